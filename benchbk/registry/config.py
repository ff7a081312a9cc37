"""registry.toml: the workspace's file laid over the default one, validated."""

import tomllib
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from pydantic import BaseModel, Field, ValidationError

from benchbk.data.options import DataOptions
from benchbk.errors import InputError, unknown
from benchbk.protocol import Protocol, Settings
from benchbk.report.suite_spec import SuiteReport

FORMAT = 1
Values = dict[str, Annotated[list[Any], Field(min_length=1)]]
Model = TypeVar("Model", bound=BaseModel)


class Limits(Settings):
    jobs: int | None = Field(default=None, ge=1, le=4096)
    timeout: float = Field(default=1800.0, gt=0, allow_inf_nan=False)
    memory: float | None = Field(default=None, gt=0, allow_inf_nan=False)


class Axes(Settings):
    """A product of stages. An empty axis means all of it."""

    extractors: tuple[str, ...] = ()
    scalers: tuple[str, ...] = ()
    samplers: tuple[str, ...] = ()
    classifiers: tuple[str, ...] = ()


class Reference(Settings):
    extractor: str
    scaler: str
    sampler: str


class Grid(Settings):
    reference: Reference
    include: tuple[str, ...] = ()


class KeptForSuites(Axes):
    methods: tuple[str, ...] = ()
    datasets: tuple[str, ...] = ()


class Exclusion(Settings):
    extractor: str = "*"
    scaler: str = "*"
    sampler: str = "*"
    classifier: str = "*"
    method: str = "*"
    dataset: str = "*"
    reason: str = "excluded in registry.toml"


class Variant(Settings):
    base: str | None = None
    params: dict[str, Any] = Field(default_factory=dict)
    grid: Values = Field(default_factory=dict)
    search: Values = Field(default_factory=dict)


class NamedMethod(Settings):
    classifier: str
    sampler: str | None = None
    extractor: str | None = None
    scaler: str | None = None
    family: str = ""
    description: str = ""


class DataFile(DataOptions):
    path: str
    transactions: str | None = None


class Suite(SuiteReport):
    protocol: Protocol = Protocol()
    methods: tuple[str, ...] = ()
    grids: tuple[Axes, ...] = ()


class Registry(Settings):
    format: int = Field(default=FORMAT, ge=1)
    protocol: Protocol = Protocol()
    limits: Limits = Limits()
    grid: Grid
    suite_only: KeptForSuites = KeptForSuites()
    exclude: tuple[Exclusion, ...] = ()
    extractors: dict[str, Variant] = Field(default_factory=dict)
    scalers: dict[str, Variant] = Field(default_factory=dict)
    samplers: dict[str, Variant] = Field(default_factory=dict)
    classifiers: dict[str, Variant] = Field(default_factory=dict)
    methods: dict[str, NamedMethod] = Field(default_factory=dict)
    datasets: dict[str, DataFile] = Field(default_factory=dict)
    suites: dict[str, Suite] = Field(default_factory=dict)


def packaged(name: str) -> Path:
    """The folder of one of the packages that carry the shipped plugins and registry."""
    spec = find_spec(name)
    assert spec is not None and spec.submodule_search_locations is not None
    return Path(next(iter(spec.submodule_search_locations)))


def read_registry(workspace: Path) -> Registry:
    tables = _read(packaged("benchbk_defaults") / "registry.toml")
    if (own := workspace / "registry.toml").exists():
        tables = _overlay(tables, _read(own))
    if isinstance(version := tables.get("format"), int) and version > FORMAT:
        raise InputError(f"registry.toml has format {version}, from a newer benchbk; upgrade to read it")
    return validated(Registry, tables, "registry.toml: ")


def validated(model: type[Model], values: Mapping[str, Any], where: str = "") -> Model:
    """Build a settings model, or name the first thing wrong in one line."""
    try:
        return model.model_validate(values)
    except ValidationError as failure:
        error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
        *tables, key = map(str, error["loc"] or ("",))
        if error["type"] == "extra_forbidden":
            inside = f"[{'.'.join(tables)}] has an " if tables else ""
            raise InputError(f"{where}{inside}{unknown('key', key, _keys(model, tables))}") from None
        raise InputError(f"{where}{'.'.join([*tables, key])}: {error['msg']}") from None


def _keys(annotation: Any, tables: list[str]) -> list[str]:
    """The keys allowed in the table that `tables` leads to."""
    if not (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        return [key for inner in get_args(annotation) for key in _keys(inner, tables)]
    fields = annotation.model_fields
    for depth, name in enumerate(tables, 1):
        if name in fields:
            return _keys(fields[name].annotation, tables[depth:]) or list(fields)
    return list(fields)


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path.name} is not valid UTF-8 TOML: {error}") from None


def _overlay(default: dict[str, Any], own: dict[str, Any], table: str = "") -> dict[str, Any]:
    """Tables merge key by key, and other values replace the default."""
    merged = default | own
    for key in default.keys() & own.keys():
        if isinstance(default[key], dict) and isinstance(own[key], dict):
            merged[key] = _overlay(default[key], own[key], key)
        elif table == "suite_only" and isinstance(own[key], list):
            # Keeping one more method out of the grid must not let all the slow ones in.
            merged[key] = default[key] + [name for name in own[key] if name not in default[key]]
    return merged

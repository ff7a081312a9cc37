"""What a stage's results depend on: its parameters, its source with all that it imports, and libraries."""

import ast
import inspect
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from importlib import metadata
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from benchbk.digests import digest, text_digest
from benchbk.registry.importer import Importer, SourceFile

# Declarations only: no score depends on them.
INERT = {
    "benchbk",
    "benchbk.data.dataset",
    "benchbk.engine.child",
    "benchbk.errors",
    "benchbk.hooks",
    "benchbk.protocol",
    "benchbk.results",
}
ENGINE = "benchbk.engine.cells"
ALWAYS_USED = ("numpy", "pandas", "scipy", "sklearn")


@dataclass(frozen=True)
class Fingerprint:
    definition: str
    """Digest of what the author wrote. Published rows are carried over while this is unchanged."""
    libraries: Mapping[str, str]
    own_code: frozenset[str]
    """Digests of the benchbk modules that it runs."""


class Fingerprinter:
    def __init__(self, files: Mapping[str, SourceFile]) -> None:
        self._snapshot = Importer(files).files
        self._source = cache(self._find_source)
        self._imports = cache(self._find_imports)

    def of(self, settings: Any, plugin_module: str, package: str = "") -> Fingerprint:
        modules = {plugin_module, ENGINE, *ALWAYS_USED, *filter(None, [package])}
        described = describe(settings, modules)
        home = plugin_module.partition(".")[0]
        authored, own_code, libraries = set(), set(), dict[str, str]()
        for module in self._reached(modules, home):
            if (file := self._source(module, home)) is None:
                libraries |= library_versions(module.partition(".")[0])
            elif module.startswith("benchbk."):
                own_code.add(text_digest(file.content))
            elif file.content:
                authored.add(text_digest(file.content))
        return Fingerprint(digest(described, sorted(authored)), libraries, frozenset(own_code))

    def _reached(self, modules: Iterable[str], home: str) -> set[str]:
        reached: set[str] = set()
        waiting = list(modules)
        while waiting:
            module = waiting.pop()
            top = module.partition(".")[0]
            if module not in reached and module not in INERT and top not in sys.stdlib_module_names:
                reached.add(module)
                waiting += self._imports(module, home)
        return reached

    def _find_source(self, module: str, home: str) -> SourceFile | None:
        """The source of a module that can be edited without a new version number, else None."""
        if module in self._snapshot:
            return self._snapshot[module]
        top, *inner = module.split(".")
        spec = None if top == "__main__" or top in self._snapshot else _spec(top)
        if spec is None:
            return None
        locations = list(spec.submodule_search_locations or ())
        start = Path(locations[0] if locations else spec.origin or "")
        is_installed = bool({"site-packages", "dist-packages"} & set(start.parts))
        if is_installed and top not in ("benchbk", home):
            return None
        path = start.joinpath(*inner)
        for candidate in (path / "__init__.py", path.with_suffix(".py")):
            if candidate.is_file():
                return SourceFile(str(candidate), candidate.read_bytes(), candidate.name == "__init__.py")
        return None

    def _find_imports(self, module: str, home: str) -> list[str]:
        if (file := self._source(module, home)) is None:
            return []
        package = module if file.is_package else module.rpartition(".")[0]
        try:
            return list(_imported(file.content, package))
        except (SyntaxError, ImportError):
            return []  # Its own digest is in the key, and whatever imports it will say what is wrong.


def _spec(top: str) -> Any:
    return getattr(sys.modules[top], "__spec__", None) if top in sys.modules else find_spec(top)


def _imported(content: bytes, package: str) -> Iterator[str]:
    for node in _import_statements(content):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
            continue
        source = resolve_name("." * node.level + (node.module or ""), package)
        yield source
        for alias in node.names:
            yield f"{source}.{alias.name}"
            if source == "benchbk.estimators":  # It exports lazily, so its source names no module.
                yield getattr(getattr(sys.modules.get(source), alias.name, None), "__module__", source)


@cache
def _import_statements(content: bytes) -> list[ast.Import | ast.ImportFrom]:
    return [node for node in ast.walk(ast.parse(content)) if isinstance(node, ast.Import | ast.ImportFrom)]


@cache
def _distributions() -> Mapping[str, list[str]]:
    return metadata.packages_distributions()


@cache
def library_versions(package: str) -> dict[str, str]:
    """The version of each installed distribution that provides a top-level package."""
    names = _distributions().get(package, [])
    return {name: metadata.version(name) for name in names if name != "benchbk"}


def parameters_of(estimator: Any) -> dict[str, Any]:
    if hasattr(estimator, "get_params"):
        return dict(estimator.get_params(deep=False))
    return dict(getattr(estimator, "__dict__", {}))


def describe(value: Any, modules: set[str]) -> Any:
    """A value as JSON that is the same in every process. Adds the modules behind it to `modules`."""
    again = partial(describe, modules=modules)
    match value:
        case None | bool() | int() | str():
            return value
        case float():
            return float(value) if np.isfinite(value) else str(value)
        case np.generic():
            return again(value.item())
        case np.ndarray():
            return again(value.tolist())
        case Mapping():
            return {str(key): again(item) for key, item in value.items()}
        case list() | tuple():
            return [again(item) for item in value]
        case set() | frozenset():
            return sorted((again(item) for item in value), key=repr)
        case partial():
            return again([value.func, value.args, value.keywords])
    if inspect.isclass(value) or inspect.isroutine(value):
        return _describe_code(value, modules)
    if hasattr(value, "get_params"):
        return {"class": again(type(value)), **again(_changed(value))}
    if getattr(value, "__dict__", None) is not None and type(value).__module__ not in ("pandas", "builtins"):
        return {"class": again(type(value)), **again(vars(value))}
    return {"class": again(type(value)), "state": digest(cloudpickle.dumps(value))}


def _describe_code(code: Any, modules: set[str]) -> Any:
    module, name = code.__module__ or "builtins", code.__qualname__
    modules.add(module)
    if module == "__main__":  # A notebook or script has no source to follow, only the objects themselves.
        return [name, digest(cloudpickle.dumps(code))]
    captured = [cell.cell_contents for cell in getattr(code, "__closure__", None) or ()]
    settings = [describe(value, modules) for value in captured if not callable(value)]
    if "<" in name and hasattr(code, "__code__"):  # Lambdas share a name.
        settings += [
            code.__code__.co_firstlineno,
            digest(code.__code__.co_code, describe(code.__defaults__, modules)),
        ]
    return [name, *settings] if settings else name


def _changed(estimator: Any) -> dict[str, Any]:
    """The parameters that differ from the class's defaults, which its library's version covers."""
    defaults = inspect.signature(type(estimator).__init__).parameters
    return {
        key: value
        for key, value in parameters_of(estimator).items()
        if key not in defaults or repr(value) != repr(defaults[key].default)
    }

"""Any estimator, parameter or function as JSON that is the same in every process."""

import copyreg
import inspect
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from benchbk.digests import digest, frame_digest

# What Python and scikit-learn add to a class on their own.
CLASS_BOOKKEEPING = ("_abc_impl", "_sklearn_auto_wrap_output_keys", "_repr_html_")


class Describer:
    def __init__(self) -> None:
        self.modules: set[str] = set()
        """Those behind all that was described. Their source, or their library's version, covers the rest."""
        self._within: list[int] = []

    def __call__(self, value: Any) -> Any:
        if id(value) in self._within:
            return f"cycle {self._within.index(id(value))}"
        self._within.append(id(value))
        try:
            return self._describe(value)
        finally:
            self._within.pop()

    def _describe(self, value: Any) -> Any:
        match value:
            case None | bool() | int() | str():
                return value
            case float():
                return float(value) if np.isfinite(value) else str(value)
            case bytes():
                return digest(value)
            case np.ndarray() | np.generic():
                return self(value.tolist())
            case pd.DataFrame() | pd.Series():
                return frame_digest(value.reset_index(allow_duplicates=True))
            case Mapping():
                return {str(key): self(item) for key, item in value.items()}
            case list() | tuple() | Iterator():
                return [self(item) for item in value]
            case set() | frozenset():
                return sorted(map(self, value), key=repr)
            case ModuleType():
                self.modules.add(value.__name__)
                return value.__name__
            case MethodType():
                return self([value.__self__, value.__func__])
            case staticmethod() | classmethod():
                return self(value.__func__)
            case property():
                return self(value.fget)
            case CodeType():
                return self([value.co_code, value.co_names, value.co_consts])
            case type() | FunctionType():
                return self._code(value)
        return self._object(value)

    def _object(self, value: Any) -> Any:
        if hasattr(value, "get_params"):
            return {"class": self(type(value)), **self(_changed_parameters(value))}
        if value is np.random.mtrand._rand:
            return "the global generator, which each stage seeds"
        if type(value).__module__.startswith("scipy.stats") and hasattr(value, "dist"):
            return self([type(value.dist), value.args, value.kwds])
        # Whatever pickling would keep of it.
        reduce = copyreg.dispatch_table.get(type(value))
        return self([type(value), reduce(value) if reduce else value.__reduce_ex__(4)])

    def _code(self, code: Any) -> Any:
        """A name that can be imported is enough. What was made at run time, or in a script, is spelt out."""
        module, name = code.__module__ or "builtins", code.__qualname__
        self.modules.add(module)
        in_script = module == "__main__"
        if not (in_script or "<" in name):
            return name
        if isinstance(code, type):
            members = {key: member for key, member in vars(code).items() if _is_authored(key, member)}
            return [name, self(code.__bases__), self(members)]
        seen = inspect.getclosurevars(code)
        settings = [code.__defaults__, code.__kwdefaults__, seen.nonlocals]
        if in_script:
            used = {key: code.__globals__[key] for key in _names(code.__code__) if key in code.__globals__}
            return [name, self([code.__code__, used, *settings])]
        # Bytecode differs between Pythons. With the file's digest, the place tells two lambdas apart.
        column = min((start for _, _, start, _ in code.__code__.co_positions() if start), default=0)
        return [name, code.__code__.co_firstlineno, column, self(settings)]


def _is_authored(key: str, member: Any) -> bool:
    if isinstance(member, FunctionType):
        return True
    is_request = key.startswith("set_") and key.endswith("_request")
    return not (key.startswith("__") or key in CLASS_BOOKKEEPING or is_request)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _changed_parameters(estimator: Any) -> dict[str, Any]:
    """Those that differ from the class's defaults, which its source or its library's version covers."""
    defaults = inspect.signature(type(estimator).__init__).parameters
    return {
        key: value
        for key, value in estimator.get_params(deep=False).items()
        if not (key in defaults and _is_plain(value) and repr(value) == repr(defaults[key].default))
    }


def _is_plain(value: Any) -> bool:
    return (
        all(map(_is_plain, value))
        if isinstance(value, tuple)
        else isinstance(value, int | float | str | None)
    )

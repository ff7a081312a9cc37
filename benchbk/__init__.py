"""Find out which way of predicting bankruptcy really works on your imbalanced data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from benchbk.errors import InputError
from benchbk.hooks import Component, Download, Method, Metric, Source, hookimpl

if TYPE_CHECKING:
    from benchbk.api import *  # noqa: F403

__all__ = ["Component", "Download", "InputError", "Method", "Metric", "Source", "hookimpl"]


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that `--help` does not wait for scikit-learn."""
    if name.startswith("_") or name not in (api := import_module("benchbk.api")).__all__:
        raise AttributeError(f"module 'benchbk' has no attribute {name!r}")
    return getattr(api, name)


def __dir__() -> list[str]:
    return [*__all__, *import_module("benchbk.api").__all__]

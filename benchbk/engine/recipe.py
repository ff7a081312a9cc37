"""A method as a worker runs it: four stages, each a pickled unfitted object."""

import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Stage:
    axis: str
    name: str
    key: str
    pickled: bytes
    """Unpickled only when its cell runs, so that a stage that cannot be rebuilt fails alone."""
    metadata: tuple[str, ...] = ()
    max_rows: int | None = None
    search: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    chosen: Mapping[str, Any] = field(default_factory=dict)
    """The point of `search` that is being tried, or that won."""

    def build(self, seed: int) -> Any:
        """A fresh copy with each unset `random_state` filled, or None for a stage that does nothing."""
        estimator = pickle.loads(self.pickled)
        unset = {
            key: seed
            for key, value in all_parameters(estimator).items()
            if value is None and key.rpartition("__")[2] == "random_state"
        }
        set_parameters(estimator, {**unset, **self.chosen})
        return estimator


Recipe = tuple[Stage, ...]
"""Extractor, scaler, sampler, classifier."""


def all_parameters(estimator: Any) -> dict[str, Any]:
    """Nested ones too. An object without `get_params` has its attributes as parameters."""
    if hasattr(estimator, "get_params"):
        return dict(estimator.get_params(deep=True))
    return dict(getattr(estimator, "__dict__", {}))


def set_parameters(estimator: Any, parameters: Mapping[str, Any]) -> None:
    if parameters and hasattr(estimator, "set_params"):
        estimator.set_params(**parameters)
    else:
        for key, value in parameters.items():
            setattr(estimator, key, value)

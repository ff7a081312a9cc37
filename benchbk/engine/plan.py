"""Which cells still have to run, grouped by the stages that they share."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from benchbk.engine.recipe import Recipe
from benchbk.errors import InputError

MOST_CELLS = 2_000_000
Stored = Mapping[str, tuple[str, float | None]]


@dataclass(frozen=True)
class Planned:
    name: str
    key: str
    recipe: Recipe


@dataclass(eq=False)
class Job:
    """The cells of one fold that share a resampling."""

    group: "Group"
    shared: tuple[str, ...]
    """The keys of the extractor, scaler and sampler."""
    methods: deque[Planned] = field(default_factory=deque)


@dataclass(eq=False)
class Group:
    """The jobs of one fold that share an extractor."""

    position: int
    jobs: list[Job] = field(default_factory=list)
    started: float | None = None
    preparing_seconds: float | None = None


@dataclass
class Plan:
    groups: list[Group] = field(default_factory=list)
    new: int = 0
    reused: int = 0
    timed_out: int = 0
    """Of the reused cells, those that stand as timed out."""


def refuse_too_many_cells(cells: int) -> None:
    if cells > MOST_CELLS:
        raise InputError(f"the plan has {cells:,} cells, and the limit is {MOST_CELLS:,}; narrow it")


def make_plan(
    methods: Iterable[Planned], fold_keys: list[str], stored: Callable[[str], Stored], time_limit: float
) -> Plan:
    """A failed cell runs again; one that timed out, only if `time_limit` is above the one it had."""
    # Two names for the same stages share one result. Tuned methods go last, as they disturb shared stages.
    distinct = sorted(
        {m.key: m for m in methods}.values(), key=lambda m: (any(s.search for s in m.recipe), m.name)
    )
    by_extractor: dict[str, dict[tuple[str, ...], list[Planned]]] = {}
    for method in distinct:
        shared = tuple(stage.key for stage in method.recipe[:3])
        by_extractor.setdefault(shared[0], {}).setdefault(shared, []).append(method)

    plan = Plan()
    for position, fold_key in enumerate(fold_keys):
        known = stored(fold_key)
        for by_sampler in by_extractor.values():
            group = Group(position)
            for shared, sharing in by_sampler.items():
                waiting = deque(m for m in sharing if _is_due(known.get(m.key), time_limit))
                plan.new += len(waiting)
                if waiting:
                    group.jobs.append(Job(group, shared, waiting))
            if group.jobs:
                plan.groups.append(group)
        plan.timed_out += sum(
            known.get(m.key, ("",))[0] == "timeout" and not _is_due(known[m.key], time_limit)
            for m in distinct
        )
    plan.reused = len(distinct) * len(fold_keys) - plan.new
    return plan


def _is_due(stored: tuple[str, float | None] | None, time_limit: float) -> bool:
    if stored is None:
        return True
    status, earlier_limit = stored
    return status == "failed" if earlier_limit is None else time_limit > earlier_limit

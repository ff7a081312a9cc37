"""Publishing leaderboards from stored results, and questions about those results. Nothing here fits."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from benchbk.api.observer import Observer
from benchbk.api.options import Names, WorkspaceKeywords, given, names, overridden
from benchbk.api.workspace import Workspace
from benchbk.engine.experiment import Experiment
from benchbk.engine.store import Placed, Store
from benchbk.errors import InputError, unknown
from benchbk.publishing.assembly import assemble
from benchbk.publishing.manifest import Published, describe_board
from benchbk.publishing.membership import Member, members
from benchbk.publishing.placement import choose_folder
from benchbk.publishing.writing import keep_copy, write_board, write_index
from benchbk.report.comparison import Comparison
from benchbk.report.comparison import compare as compare_on_board
from benchbk.report.summary import summarize
from benchbk.results import Board

FORMATS = ("markdown", "html", "latex", "json")


@dataclass(frozen=True, eq=False, repr=False)
class Leaderboard:
    dataset: str
    folder: Path
    metric: str
    answer: list[str]
    ranking: pd.DataFrame
    """A row for each ranked method, best first."""
    pairwise: pd.DataFrame
    scores: pd.DataFrame
    """A row for each method and fold, as in scores.csv."""
    warnings: Mapping[str, int]

    def __repr__(self) -> str:
        return "\n".join([f"Leaderboard of {self.dataset}, in {self.folder}", *self.answer])


class BoardKeywords(WorkspaceKeywords, total=False):
    dataset: str
    """A data set's name, or a folder under reports/ such as "american-5x1"."""
    suite: str
    metric: str
    rope: float


class ReportKeywords(BoardKeywords, total=False):
    formats: Names
    out: str | Path


def checked_formats(formats: Names | None) -> tuple[str, ...]:
    for name in set(names(formats)) - set(FORMATS):
        raise unknown("format", name, FORMATS)
    return names(formats)


def publish(
    workspace: Workspace,
    store: Store,
    placed: Placed,
    formats: Iterable[str],
    observer: Observer,
    carry_over: bool = True,
) -> Leaderboard:
    reports, experiment = workspace.root / placed.reports, placed.experiment
    folder = reports / placed.folder
    published = Published.read(folder)
    current = members(experiment, workspace.catalog, store, published if carry_over else None)
    board = assemble(experiment, workspace.catalog, store, current, published)
    if published and (dropped := _dropped(published, placed, current)):
        copy = workspace.relative(keep_copy(published, workspace.private / "replaced"))
        observer.tell(
            f"{len(dropped)} methods' rows are replaced or no longer current; the old scores are in {copy}."
        )
    summary = summarize(board)
    manifest = describe_board(board, experiment, {member.record.name for member in current if member.merged})
    stored = [member.record.name for member in current if member.stored_key]
    write_board(folder, board, summary, manifest, formats, published, stored)
    write_index(reports, observer.tell)
    leaderboard = Leaderboard(
        experiment.data.name,
        folder,
        experiment.protocol.metric,
        summary.answer,
        summary.ranking,
        summary.pairwise,
        board.scores,
        board.warnings,
    )
    observer.published(leaderboard)
    return leaderboard


def _dropped(published: Published, placed: Placed, current: list[Member]) -> list[str]:
    """The published methods that will not be on the leaderboard as they were."""
    same_folds = published.is_extended_by(placed.experiment)
    staying = {member.record.key for member in current if same_folds}
    return [name for name in published.manifest["methods"] if published.record(name).key not in staying]


def rebuild(*, observer: Observer | None = None, **keywords: Unpack[ReportKeywords]) -> list[Leaderboard]:
    """Rebuild the leaderboards of all stored runs, or of one data set or suite."""
    options = given(keywords, ReportKeywords)
    formats, workspace, observer = (
        checked_formats(options.get("formats")),
        Workspace(options),
        observer or Observer(),
    )
    with workspace.reading() as store:
        chosen = stored_experiments(workspace, store, options)
    leaderboards = []
    with workspace.writing() as store:
        for placed in chosen:
            reports = workspace.reports if "out" in options else workspace.root / placed.reports
            published = Published.read(reports / placed.folder)
            if published and not published.has_data_of(placed.experiment):
                observer.tell(f"{reports / placed.folder} now holds other data, and is left as it is.")
                continue
            target = Placed(
                workspace.relative(reports), choose_folder(reports, placed.experiment), placed.experiment
            )
            leaderboards.append(publish(workspace, store, target, formats, observer))
    for problem in workspace.catalog.problems:
        observer.tell(f"Broken plugin: {problem}")
    return leaderboards


def stored_experiments(workspace: Workspace, store: Store, options: Mapping[str, Any]) -> list[Placed]:
    """Those that match the `dataset` and `suite` options, under the `metric` and `rope` options."""
    chosen = store.experiments()
    if suite := options.get("suite"):
        if suite not in (suites := {placed.experiment.suite for placed in chosen} - {""}):
            raise unknown("stored suite", suite, sorted(suites))
        chosen = [placed for placed in chosen if placed.experiment.suite == suite]
    if dataset := options.get("dataset"):
        known = {placed: (placed.experiment.data.name, placed.folder) for placed in chosen}
        if not (chosen := [placed for placed in chosen if dataset in known[placed]]):
            raise unknown(
                "stored data set", dataset, sorted({name for pair in known.values() for name in pair})
            )
    if not chosen:
        raise InputError("no leaderboard is stored here yet; `benchbk run` makes one")
    if (metric := options.get("metric")) and metric not in workspace.catalog.metrics:
        raise unknown("metric", metric, workspace.catalog.metrics)
    return [
        replace(
            placed,
            experiment=replace(placed.experiment, protocol=overridden(placed.experiment.protocol, options)),
        )
        for placed in chosen
    ]


def current_members(
    workspace: Workspace, store: Store, placed: Placed
) -> tuple[list[Member], Published | None]:
    published = Published.read(workspace.root / placed.reports / placed.folder)
    return members(placed.experiment, workspace.catalog, store, published), published


def _board_with(
    workspace: Workspace, store: Store, options: Mapping[str, Any], *methods: str
) -> tuple[Experiment, Board, list[str]]:
    """The latest leaderboard that holds these methods, and their names on it."""
    chosen = stored_experiments(workspace, store, options)
    if len(datasets := sorted({placed.experiment.data.name for placed in chosen})) > 1:
        raise InputError(f"there are results for {', '.join(datasets)}; choose one with --dataset")
    wanted = [found.name if (found := workspace.catalog.find(name)) else name for name in methods]
    known: list[str] = []
    for placed in sorted(chosen[::-1], key=lambda placed: placed.folder != options.get("dataset")):
        current, published = current_members(workspace, store, placed)
        if set(wanted) <= set(here := [member.record.name for member in current]):
            board = assemble(placed.experiment, workspace.catalog, store, current, published)
            return placed.experiment, board, wanted
        known += here
    for name in set(wanted) - set(known):
        raise InputError(f"{datasets[0]} has no current results for it: {unknown('method', name, known)}")
    raise InputError(f"{' and '.join(wanted)} were never run on the same folds")


def predictions(method: str, **keywords: Unpack[BoardKeywords]) -> pd.DataFrame:
    """A method's out-of-fold scores: row, repeat, fold, label, score."""
    options = given(keywords, BoardKeywords)
    workspace = Workspace(options)
    with workspace.reading() as store:
        experiment, board, (name,) = _board_with(workspace, store, options, method)
        if (cells := board.cells(name)) is None:
            raise InputError(f"the store lacks scores of {name} on some folds; run it here first")
    rows = np.arange(len(board.labels)) if experiment.source_rows is None else experiment.source_rows
    tables = [
        pd.DataFrame(
            {
                "row": rows[fold.test],
                "repeat": fold.repeat,
                "fold": fold.number,
                "label": board.labels[fold.test],
                "score": cell.scores,
            }
        )
        for fold, cell in zip(board.folds, cells, strict=True)
        if fold.scored
    ]
    return pd.concat(tables, ignore_index=True)


def compare(a: str, b: str, **keywords: Unpack[BoardKeywords]) -> Comparison:
    """The difference between two methods, its interval and p-value, and how probable each verdict is."""
    options = given(keywords, BoardKeywords)
    workspace = Workspace(options)
    with workspace.reading() as store:
        _, board, (first, second) = _board_with(workspace, store, options, a, b)
        return compare_on_board(board, first, second)


def failures(method: str | None = None, **keywords: Unpack[BoardKeywords]) -> pd.DataFrame:
    """Each stored cell that failed or timed out, with its cause and traceback."""
    options = given(keywords, BoardKeywords)
    workspace = Workspace(options)
    name = found.name if method and (found := workspace.catalog.find(method)) else method
    rows = []
    with workspace.reading() as store:
        for placed in stored_experiments(workspace, store, options):
            experiment = placed.experiment
            for member in current_members(workspace, store, placed)[0]:
                if member.stored_key and name in (None, member.record.name):
                    rows += [
                        (
                            placed.folder,
                            member.record.name,
                            fold.repeat,
                            fold.number,
                            cell.status,
                            cell.reason,
                            cell.traceback,
                        )
                        for fold, cell in zip(
                            experiment.folds,
                            store.cells(member.stored_key, experiment.fold_keys),
                            strict=True,
                        )
                        if cell and cell.status in ("failed", "timeout")
                    ]
    return pd.DataFrame(
        rows, columns=["leaderboard", "method", "repeat", "fold", "status", "reason", "traceback"]
    )

"""The middle of a leaderboard: families, the worth of each stage, and the figures."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchbk.report import draw_board
from benchbk.report import model as m
from benchbk.report import wording as w
from benchbk.report.curves import curves_of
from benchbk.report.effects import Effect, effect_of
from benchbk.report.measures import Measures
from benchbk.report.page_ranking import TIE, rank_table
from benchbk.report.summary import Summary, rank
from benchbk.stats.evidence import all_pairs

LEADERS = 4
LARGEST_MATRIX = 20


def families(measures: Measures) -> Iterator[m.Block]:
    methods = measures.board.methods
    for family in sorted({record.family for record in methods.values()} - {""}):
        members = [name for name, record in methods.items() if record.family == family]
        names = [name for name in measures.tested if name in members]
        if len(names) < 2:
            continue
        pairs = all_pairs(measures.evidence.select(names), measures.protocol.alpha)
        absent = sorted(set(members) - set(names))
        yield m.Heading(w.capital(family))
        yield rank_table(measures, rank(measures, names, pairs), {})
        note = (
            f"Ranks and ties ({TIE}) are among these {len(names)} alone, so adding other methods does not "
            f"move them: {w.family_note(measures.protocol, len(pairs))}."
        )
        yield m.Paragraph([note, " Missing: ", *w.listing(absent), "."] if absent else note)
        if len(names) <= LARGEST_MATRIX:
            yield _matrix(measures, names, pairs)


def _matrix(measures: Measures, names: list[str], pairs: pd.DataFrame) -> m.Block:
    alpha = measures.protocol.alpha
    p = pairs.set_index(["a", "b"])["p_adjusted"].to_dict()

    def cell(a: str, b: str) -> m.Text:
        if (a, b) not in p:
            return ""
        return m.Strong(w.p_value(p[a, b]).text) if p[a, b] < alpha else w.p_value(p[a, b])

    rows = [[m.Name(a), *(cell(a, b) for b in names[1:])] for a in names[:-1]]
    note = f"Adjusted p-values. In bold, below {alpha:g}: the row is significantly better than the column."
    return m.Folded("Pairwise matrix", [m.Paragraph(note), m.Table(["", *map(m.Name, names[1:])], rows)])


def stages(summary: Summary) -> Iterator[m.Block]:
    measures = summary.measures
    if summary.resampling:
        yield from _stage(measures, summary.resampling)
        yield from _gains(measures, summary.resampling)
    for axis in ("classifier", "extractor", "scaler"):
        if effect := effect_of(measures, axis):
            yield from _stage(measures, effect)


def _stage(measures: Measures, effect: Effect) -> Iterator[m.Block]:
    protocol = measures.protocol
    verdicts = dict.fromkeys(effect.better, "better") | dict.fromkeys(effect.worse, "worse")
    rows: list[list[m.Text]] = []
    for row in effect.table.itertuples():
        test: list[m.Text] = [""] * 4
        if row.Index != effect.base:
            test = [
                w.difference(row.difference),
                w.interval(row.low, row.high),
                w.p_value(row.p_adjusted),
            ]
            test.append(verdicts.get(row.Index, "tied"))
        rows.append([m.Name(row.Index), w.number(row.mean), w.number(row.mean_rank, ".1f"), *test])
    header: list[m.Text] = [w.capital(effect.axis), w.metric_heading(protocol.metric), "Mean rank"]
    is_reference = effect.base == measures.board.reference.get(effect.axis)
    header += [
        ["Against ", m.Name(effect.base) if is_reference else "the best"],
        w.confidence(protocol),
        "Adjusted p",
        "Verdict",
    ]
    yield m.Heading(f"By {effect.axis}")
    yield m.Table(header, rows)
    note = (
        f"Each row averages the same {w.count(effect.part.shape[1], 'combination')} of the other stages: "
        f"{w.family_note(protocol, effect.family)}."
    )
    absent = sorted(set(measures.grid[effect.axis]) - set(effect.table.index))
    yield m.Paragraph([note, " Too few results to include: ", *w.listing(absent), "."] if absent else note)


def _gains(measures: Measures, effect: Effect) -> Iterator[m.Block]:
    if effect.base != measures.board.reference.get("sampler"):
        return
    means = effect.part.map(measures.scores.mean(axis=1).get)
    gains = measures.sign * (means.drop(effect.base) - means.loc[effect.base])
    table = gains.T.groupby(level="classifier").mean().T.loc[effect.table.index.drop(effect.base)]
    if table.shape[1] > 1:
        caption = (
            f"Gain in {measures.label} over no sampling; positive (blue) is better. "
            "Single cells are not tested, and small ones may be noise."
        )
        yield m.Figure("gains", caption, partial(draw_board.gains, table=table))


def figures(summary: Summary) -> Iterator[m.Block]:
    blocks = [*_curves(summary.measures), *_cost(summary), *_pairwise(summary)]
    if blocks:
        yield from [m.Heading("A closer look"), *blocks]


def _curves(measures: Measures) -> Iterator[m.Block]:
    board = measures.board
    leaders = {name: curves_of(board, board.cells(name) or ()) for name in measures.stored[:LEADERS]}
    if not leaders:
        return
    who = "leaders" if list(leaders) == measures.ranked[:LEADERS] else "best methods with stored scores"
    over = "test periods" if board.protocol.out_of_time else "folds of the first repeat"
    caption = (
        f"The {who}, over the {over}. "
        "Calibration is drawn for methods that give probabilities; resampling inflates them."
    )
    tested = np.concatenate([fold.test for fold in measures.folds if not fold.repeat])
    draw = partial(draw_board.curves, leaders=leaders, base_rate=float(board.labels[tested].mean()))
    yield m.Figure("curves", caption, draw)


def _cost(summary: Summary) -> Iterator[m.Block]:
    label, timed = summary.measures.label, summary.ranking.dropna(subset="seconds")
    if len(timed) > 2:
        caption = f"{w.capital(label)} against time. Nothing faster beats those on the line."
        yield m.Figure("cost", caption, partial(draw_board.cost, ranking=timed, metric=label))


def _pairwise(summary: Summary) -> Iterator[m.Block]:
    pairs, names = summary.pairwise, pd.Index(summary.measures.tested)
    if len(names) < 3:
        return
    shown = pairs[pairs["p_adjusted"] < summary.measures.protocol.alpha]
    if shown.empty:
        yield m.Paragraph(f"None of the {len(pairs):,} pairs of methods differs significantly.")
        return
    wins = np.zeros((len(names), len(names)), dtype=np.int8)
    wins[names.get_indexer(shown["a"]), names.get_indexer(shown["b"])] = 1
    caption = f"Every pair of methods, the best first: {len(shown):,} of {len(pairs):,} differ significantly."
    yield m.Figure(
        "pairwise", caption, partial(draw_board.pairwise, names=list(names), verdicts=wins - wins.T)
    )

"""Metrics of flags. Except for `gmean_youden`, the threshold is chosen on other folds."""

import math
from collections.abc import Callable
from operator import attrgetter

import benchbk
from benchbk.stats.metrics import Confusion, Outcome


def gmean(counts: Confusion) -> float:
    return math.sqrt(counts.sensitivity * counts.specificity)


def balanced_accuracy(counts: Confusion) -> float:
    return (counts.sensitivity + counts.specificity) / 2


def mcc(counts: Confusion) -> float:
    caught, missed, false_alarms, cleared = counts
    margins = (caught + missed) * (caught + false_alarms) * (cleared + missed) * (cleared + false_alarms)
    return (caught * cleared - missed * false_alarms) / math.sqrt(margins) if margins else 0.0


def gmean_youden(outcome: Outcome) -> float:
    return gmean(outcome.ranking.confusion(outcome.ranking.youden_threshold()))


def expected_cost(outcome: Outcome) -> float:
    if outcome.thresholds is None:
        return math.nan
    counts = outcome.ranking.confusion(outcome.thresholds.cheapest)
    return (outcome.protocol.cost_ratio * counts.missed + counts.false_alarms) / len(outcome.labels)


def at_youden(function: Callable[[Confusion], float], description: str) -> benchbk.Metric:
    return benchbk.Metric(
        lambda outcome: function(outcome.confusion) if outcome.confusion else math.nan,
        description=f"{description}, at the Youden threshold of other folds",
        takes="outcome",
    )


@benchbk.hookimpl
def benchbk_metrics() -> dict[str, benchbk.Metric]:
    return {
        "gmean": at_youden(gmean, "Geometric mean of sensitivity and specificity"),
        "sensitivity": at_youden(attrgetter("sensitivity"), "Share of bankrupt firms flagged"),
        "specificity": at_youden(attrgetter("specificity"), "Share of healthy firms cleared"),
        "balanced_accuracy": at_youden(balanced_accuracy, "Mean of sensitivity and specificity"),
        "mcc": at_youden(mcc, "Matthews correlation"),
        "gmean_youden": benchbk.Metric(
            gmean_youden,
            description="The papers' optimistic G-mean, at the test fold's own Youden threshold",
            takes="outcome",
        ),
        "expected_cost": benchbk.Metric(
            expected_cost,
            description="Cost per firm in false alarms, with a missed bankruptcy costing cost_ratio of them",
            higher_is_better=False,
            takes="outcome",
        ),
    }

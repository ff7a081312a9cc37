"""Metrics of the order of the scores, with no threshold to choose."""

import benchbk
from benchbk.stats.metrics import Outcome, outcome_auc

RISKIEST_SHARE = 0.05


def average_precision(outcome: Outcome) -> float:
    ranking = outcome.ranking
    return (ranking.caught / (ranking.caught + ranking.false_alarms)).sum() / len(ranking.bankrupt)


def ks(outcome: Outcome) -> float:
    counts = outcome.ranking.confusion(outcome.ranking.youden_threshold())
    return counts.sensitivity - (1 - counts.specificity)


def recall_at_5pct(outcome: Outcome) -> float:
    ranking, rows = outcome.ranking, len(outcome.labels)
    bankrupt = ranking.bankrupt
    above = rows - bankrupt.searchsorted(bankrupt, "right") - ranking.healthy.searchsorted(bankrupt, "right")
    tied = ranking.caught + ranking.false_alarms - above
    # Firms tied at the cut share the places that are left.
    chance = (RISKIEST_SHARE * rows - above) / tied
    return chance[chance > 0].clip(max=1).sum() / len(bankrupt)


@benchbk.hookimpl
def benchbk_metrics() -> dict[str, benchbk.Metric]:
    described = {
        "auc": (outcome_auc, "Area under the ROC curve"),
        "average_precision": (average_precision, "Area under the precision-recall steps"),
        "ks": (ks, "Kolmogorov-Smirnov: the largest lead of the hit rate over the false-alarm rate"),
        "recall_at_5pct": (recall_at_5pct, "Share of bankrupt firms found among the riskiest 5%"),
    }
    return {
        name: benchbk.Metric(function, description=text, takes="outcome")
        for name, (function, text) in described.items()
    }

"""The Brier score, for methods that give probabilities."""

import benchbk
from benchbk.stats.metrics import Counts, Floats


def brier(labels: Counts, probabilities: Floats) -> float:
    errors = probabilities - labels
    return (errors * errors).sum() / len(errors)


@benchbk.hookimpl
def benchbk_metrics() -> dict[str, benchbk.Metric]:
    description = "Mean squared error of the probabilities"
    return {
        "brier": benchbk.Metric(brier, description=description, higher_is_better=False, takes="probabilities")
    }

import benchbk
from benchbk.estimators.gradient_boosting import GradientBoosting


@benchbk.hookimpl
def benchbk_classifiers() -> dict[str, benchbk.Component]:
    return {
        "gradient-boosting": benchbk.Component(
            GradientBoosting(),
            description="Histogram gradient boosting, with scikit-learn's defaults.",
            citation="Friedman 2001; Ke et al. 2017",
        )
    }

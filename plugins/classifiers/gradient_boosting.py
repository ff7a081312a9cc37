from sklearn.ensemble import HistGradientBoostingClassifier

import benchbk


@benchbk.hookimpl
def benchbk_classifiers() -> dict[str, benchbk.Component]:
    return {
        "gradient-boosting": benchbk.Component(
            HistGradientBoostingClassifier(),
            description="scikit-learn's histogram gradient booster, with its defaults.",
            citation="Friedman 2001; Ke et al. 2017",
        )
    }

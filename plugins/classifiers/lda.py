from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import benchbk


@benchbk.hookimpl
def benchbk_classifiers() -> dict[str, benchbk.Component]:
    return {
        "lda": benchbk.Component(
            LinearDiscriminantAnalysis(),
            description="Linear discriminant analysis.",
            citation="Fisher 1936; Barboza, Kimura, Altman 2017",
        ),
    }

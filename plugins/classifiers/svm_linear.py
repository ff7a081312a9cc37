from sklearn.svm import LinearSVC

import benchbk


@benchbk.hookimpl
def benchbk_classifiers() -> dict[str, benchbk.Component]:
    return {
        "svm-linear": benchbk.Component(
            LinearSVC(dual=False, tol=1e-3),
            description="A linear support vector machine, with the squared hinge loss.",
            citation="Barboza, Kimura, Altman 2017",
        ),
    }

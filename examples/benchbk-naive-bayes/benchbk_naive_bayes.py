"""Gaussian naive Bayes on normal scores, registered through the `benchbk` entry point."""

from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer

import benchbk


@benchbk.hookimpl
def benchbk_classifiers() -> dict[str, benchbk.Component]:
    normal_scores = QuantileTransformer(n_quantiles=50, output_distribution="normal")
    classifier = make_pipeline(normal_scores, GaussianNB())
    return {"naive-bayes": benchbk.Component(classifier, description="Gaussian naive Bayes")}

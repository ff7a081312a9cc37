"""Categories in a file to score, spelt as the training data spelt them."""

from collections.abc import Iterable, Mapping

import pandas as pd

from benchbk.data import names


def as_in_training(features: pd.DataFrame, known: Mapping[str, list[str]]) -> tuple[pd.DataFrame, list[str]]:
    """The features with NORTH as North and 1 as 01, and a note on each column with values never seen."""
    features, notes = features.copy(deep=False), []
    for column, categories in known.items():
        spellings = _spellings(categories)
        exact = set(categories)
        respelt = {
            v: v if v in exact else spellings.get(_loosely(v), v) for v in features[column].cat.categories
        }
        features[column] = features[column].astype(object).map(respelt).astype("str").astype("category")
        if unseen := [value for value in respelt.values() if value not in exact]:
            rows = int(features[column].isin(unseen).sum())
            notes.append(
                f"{column!r} has values that training never saw, in {rows:,} row(s): {names.listed(unseen)}."
            )
    return features, notes


def _spellings(categories: Iterable[str]) -> dict[str, str]:
    """Where training told two spellings apart, neither stands in for a third."""
    forms = pd.Series({category: _loosely(category) for category in categories}, dtype=object)
    return {form: str(category) for category, form in forms.drop_duplicates(keep=False).items()}


def _loosely(value: str) -> str:
    return value.lstrip("0") if value.isdecimal() else names.clean(value).casefold()

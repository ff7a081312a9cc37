"""Which rows survive edited nearest neighbours and Tomek links."""

from benchbk.estimators.base import Array


def edited_rows(X: Array, labels: Array, k: int, kind_sel: str, engine: str) -> Array:
    from imblearn.under_sampling import EditedNearestNeighbours

    stock = EditedNearestNeighbours(sampling_strategy="all", n_neighbors=k, kind_sel=kind_sel)
    stock.fit_resample(X, labels)
    return stock.sample_indices_


def unlinked_rows(X: Array, labels: Array, engine: str) -> Array:
    from imblearn.under_sampling import TomekLinks

    stock = TomekLinks(sampling_strategy="all")
    stock.fit_resample(X, labels)
    return stock.sample_indices_

"""The 14 baselines as a careful user of scikit-learn and imbalanced-learn would run them.

    python benchmarks/stock_loop.py folds.npz --jobs 2 --out stock.csv [--intelex]

It imports nothing from benchbk. The .npz holds X (missing values as NaN), y (0/1), `seeds` (one a fold), and
`train_0`, `test_0`, `train_1`... Optional `fit_0` and `held_0`, positions within the training rows, give
HAOC's inner split. Each resampling is done once and shared; SAMME stands in for SAMME.R.
"""

import argparse
import csv
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from joblib import Parallel, delayed, parallel_config

Rows = tuple[Any, Any]
RATIOS = (0.003, 0.01, 0.02, 0.04, 0.08, 0.16, 0.4, 1.0)
# Method -> (sampler, classifier), slowest first so that the cores finish together.
CELLS = {
    "OSE-BG": ("ose", "BG"),
    "OSE-MLP": ("ose", "MLP"),
    "BG": ("none", "BG"),
    "OSE-RF": ("ose", "RF"),
    "OSE-AB": ("ose", "AB"),
    "RF": ("none", "RF"),
    "RFCI": ("iht", "CBoost"),
    "AB": ("none", "AB"),
    "MLP": ("none", "MLP"),
    **{f"CUS-{name}": ("cus", name) for name in ("BG", "RF", "MLP", "AB")},
}


def timed(intelex: bool, work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """The result and its CPU seconds. Estimators are imported inside the work, after any patching."""
    if intelex:
        from sklearnex import patch_sklearn

        patch_sklearn(verbose=False)
    warnings.simplefilter("ignore")
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def prepare(X: Any, y: Any, train: Any, test: Any) -> tuple[Rows, Rows]:
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    steps = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    return (steps.fit_transform(X[train]), y[train]), (steps.transform(X[test]), y[test])


def resample(name: str, rows: Rows, seed: int, ratio: float = 1.0) -> Rows:
    from imblearn.combine import SMOTEENN
    from imblearn.under_sampling import ClusterCentroids, InstanceHardnessThreshold

    kind = {"ose": SMOTEENN, "cus": ClusterCentroids, "iht": InstanceHardnessThreshold}[name]
    return kind(sampling_strategy=ratio, random_state=seed).fit_resample(*rows)


def fit_cboost(X: Any, y: Any, seed: int) -> Any:
    from sklearn.cluster import KMeans
    from sklearn.ensemble import AdaBoostClassifier

    healthy, weights = X[y == 0], np.ones(len(y))
    clusters = KMeans(min(45, len(healthy)), random_state=seed).fit(healthy)
    weights[y == 0] = 1 / (1 + np.linalg.norm(healthy - clusters.cluster_centers_[clusters.labels_], axis=1))
    return AdaBoostClassifier(n_estimators=50, random_state=seed).fit(X, y, weights / weights.sum())


def classify(name: str, train: Rows, test: Rows, seed: int) -> float:
    from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, RandomForestClassifier
    from sklearn.metrics import roc_auc_score
    from sklearn.neural_network import MLPClassifier

    models = {
        "BG": BaggingClassifier(n_estimators=150, max_samples=0.2),
        "AB": AdaBoostClassifier(n_estimators=50, learning_rate=0.1),
        "RF": RandomForestClassifier(n_estimators=100, max_depth=5),
        "MLP": MLPClassifier((50, 5), max_iter=150, learning_rate_init=0.01),
    }
    model = (
        fit_cboost(*train, seed)
        if name == "CBoost"
        else models[name].set_params(random_state=seed).fit(*train)
    )
    return float(roc_auc_score(test[1], model.predict_proba(test[0])[:, 1]))


def haoc(train: Rows, test: Rows, seed: int, split: Rows | None) -> float:
    from sklearn.model_selection import StratifiedShuffleSplit

    def score(ratio: float, fit: Rows, held: Rows) -> float:
        grown = resample("ose", fit, seed, ratio)
        if len(np.unique(grown[1])) < 2:  # At low ratios the cleaning can erase the minority.
            return 0.0
        return classify("CBoost", grown, held, seed)

    X, y = train
    split = split or next(StratifiedShuffleSplit(1, test_size=0.25, random_state=seed).split(X, y))
    fit, held = ((X[part], y[part]) for part in split)
    own = max(np.mean(labels) / (1 - np.mean(labels)) + 1 / np.sum(labels == 0) for labels in (y, fit[1]))
    return score(max((r for r in RATIOS if r >= own), key=lambda r: score(r, fit, held)), train, test)


def run(data: Any, jobs: int, intelex: bool) -> list[tuple[str, int, float, float]]:
    """(Method, fold, AUC, CPU seconds). Methods that share a resampling share its seconds."""
    seeds, X, y = [int(seed) for seed in data["seeds"]], data["X"], data["y"]
    folds = range(len(seeds))
    train, test = zip(*(prepare(X, y, data[f"train_{f}"], data[f"test_{f}"]) for f in folds), strict=True)
    splits = [(data[f"fit_{f}"], data[f"held_{f}"]) if f"fit_{f}" in data else None for f in folds]

    def each(tasks: dict[tuple[str, int], tuple[Any, ...]]) -> dict[tuple[str, int], tuple[Any, float]]:
        with parallel_config("loky", inner_max_num_threads=1):
            # No read-only memory maps: scikit-learn-intelex cannot take them.
            pool = Parallel(jobs, batch_size=1, max_nbytes=None)
            return dict(
                zip(tasks, pool(delayed(timed)(intelex, *task) for task in tasks.values()), strict=True)
            )

    first = each(
        {("HAOC", f): (haoc, train[f], test[f], seeds[f], splits[f]) for f in folds}
        | {(name, f): (resample, name, train[f], seeds[f]) for name in ("iht", "ose", "cus") for f in folds}
    ) | {("none", f): (train[f], 0.0) for f in folds}
    second = each(
        {
            (method, f): (classify, classifier, first[sampler, f][0], test[f], seeds[f])
            for method, (sampler, classifier) in CELLS.items()
            for f in folds
        }
    )
    results = [("HAOC", f, *first["HAOC", f]) for f in folds]
    samplers = [sampler for sampler, _ in CELLS.values()]
    for (method, f), (auc, seconds) in second.items():
        sampler = CELLS[method][0]
        results.append((method, f, auc, seconds + first[sampler, f][1] / samplers.count(sampler)))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folds", help="the .npz file")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--intelex", action="store_true", help="patch with scikit-learn-intelex")
    parser.add_argument("--out", type=argparse.FileType("w"), default=sys.stdout, help="CSV; default: print")
    options = parser.parse_args()
    from threadpoolctl import threadpool_limits

    start = time.perf_counter()
    with np.load(options.folds) as data, threadpool_limits(1):
        results = run(data, options.jobs, options.intelex)
    csv.writer(options.out, lineterminator="\n").writerows([("method", "fold", "auc", "seconds"), *results])
    cpu = sum(result[3] for result in results)
    print(f"{time.perf_counter() - start:.1f} s of wall clock, {cpu:.1f} s of CPU", file=sys.stderr)


if __name__ == "__main__":
    main()

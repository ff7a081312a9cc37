"""Do the fast engines give the stock libraries' answers? Mean AUC over the same folds and seeds.

Where the two differ by more than 0.005, the stock engine runs again under other seeds, until the range of
its own means is as wide as the gap or the seeds run out. "Apart" means that it never was.
"""

import argparse
from functools import partial

import numpy as np
from _engines import Trial, baselines, shipped, timed, trials
from joblib import Parallel, delayed
from tabulate import tabulate

CLOSE = 0.005
OTHERS = ["decision-tree", "cboost", "logistic", "svm", "svm-nystroem", "smote-tomek/decision-tree"]
LARGEST_FOR_SVM = 20_000


def one_fold(fold: Trial, methods: list[str], engine: str, reseed: int) -> list[tuple[float, float]]:
    """(AUC, CPU seconds) by method. The first method to use a sampler pays for it."""
    results = [timed(partial(fold.auc, method, engine, reseed)) for method in methods]
    fold.samples.clear()
    return results


def means(
    folds: list[Trial], methods: list[str], engine: str, reseed: int, jobs: int
) -> dict[str, np.ndarray]:
    results = Parallel(jobs)(delayed(one_fold)(fold, methods, engine, reseed) for fold in folds)
    return dict(zip(methods, np.mean(results, axis=0), strict=True))


def compare(folds: list[Trial], methods: list[str], seeds: int, jobs: int) -> list[list[object]]:
    fast, stock = (means(folds, methods, engine, 0, jobs) for engine in ("benchbk", "sklearn"))
    gaps = {method: fast[method][0] - stock[method][0] for method in methods}
    reruns = {method: [stock[method][0]] for method in methods if abs(gaps[method]) > CLOSE}
    for reseed in range(1, seeds):
        if doubtful := [method for method, aucs in reruns.items() if np.ptp(aucs) < abs(gaps[method])]:
            for method, (auc, _) in means(folds, doubtful, "sklearn", reseed, jobs).items():
                reruns[method].append(auc)
    rows = []
    for method, gap in gaps.items():
        spread = np.ptp(reruns[method]) if method in reruns else None
        verdict = "close" if spread is None else "within spread" if abs(gap) <= spread else "APART"
        rows.append(
            [
                method,
                fast[method][0],
                stock[method][0],
                gap,
                spread,
                verdict,
                fast[method][1],
                stock[method][1],
            ]
        )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", nargs="+", default=["polish-5year", "american", "spanish"])
    parser.add_argument("--methods", nargs="+", help="baselines, classifiers, or sampler/classifier")
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument(
        "--seeds", type=int, default=5, help="the most seeds that the stock engine runs under"
    )
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    headers = ["method", "fast AUC", "stock AUC", "gap", "stock's spread", "verdict", "fast s", "stock s"]
    for name in options.datasets:
        dataset = shipped("dataset")[name].load()
        others = [method for method in OTHERS if method != "svm" or len(dataset.labels) <= LARGEST_FOR_SVM]
        methods = options.methods or baselines() + others
        rows = compare(trials(dataset, options.folds), methods, options.seeds, options.jobs)
        print(
            f"\n{name}{' (simulated)' * dataset.simulated}: means over {options.folds} folds; seconds are CPU"
        )
        print(tabulate(rows, headers, floatfmt=".4f"), flush=True)


if __name__ == "__main__":
    main()

"""Each sampler and classifier that has two engines, on few rows and on many columns. Simulated data.

The wide table is the 19 statement items plus independent normal noise: the hardest case for a search tree.
"""

import argparse
from functools import partial
from typing import Any

import numpy as np
from _engines import Trial, configured, shipped, simulated, timed, trial
from tabulate import tabulate

SAMPLERS = ["smote-tomek", "smote-enn", "cus", "iht"]
CLASSIFIERS = [
    "bagging",
    "adaboost",
    "random-forest",
    "mlp",
    "decision-tree",
    "cboost",
    "logistic",
    "svm",
    "svm-nystroem",
    "HAOC",
]


def shaped(rows: int, columns: int) -> Trial:
    X, y = simulated(rows, rows // 10)
    X = np.hstack([X, np.random.default_rng(0).normal(size=(rows, max(0, columns - X.shape[1])))])
    return trial(X, y, np.arange(rows), np.arange(0, rows, 4))


def seconds(fold: Trial, name: str, engine: str, repeats: int) -> float:
    def work() -> Any:
        if name in SAMPLERS:
            return configured(shipped("sampler")[name].estimator, engine, 0).fit_resample(*fold.train)
        return fold.auc(name, engine)

    times = [timed(work)[1]]
    while len(times) < repeats and min(times) < 1:  # The least of a few, which leaves out compiling.
        times.append(timed(work)[1])
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--few-rows", type=int, default=500)
    parser.add_argument("--wide-rows", type=int, default=2000)
    parser.add_argument("--wide-columns", type=int, default=300)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--methods", nargs="+", default=SAMPLERS + CLASSIFIERS)
    options = parser.parse_args()
    for name in options.methods:
        seconds(shaped(200, 19), name, "benchbk", 1)
    for rows, columns in ((options.few_rows, 19), (options.wide_rows, options.wide_columns)):
        table, measure = [], partial(seconds, shaped(rows, columns), repeats=options.repeats)
        for name in options.methods:
            fast, stock = measure(name, "benchbk"), measure(name, "sklearn")
            table.append([name, fast, stock, stock / fast])
        print(f"\n{rows:,} simulated rows × {columns} columns; CPU seconds")
        print(
            tabulate(table, ["method", "fast", "stock", "stock / fast"], floatfmt=("", ".4f", ".4f", ".1f"))
        )


if __name__ == "__main__":
    main()

"""Time and peak memory of one fold of OSE-RF, and of HAOC at a fixed ratio, at ten times the rows.

Each measurement is a fresh process that holds one simulated fold. Peak memory is given whole, and above
what the process held before it read the data.
"""

import argparse
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from _engines import simulated, timed, trial
from tabulate import tabulate

from benchbk.estimators import HAOC, SMOTEENN, RandomForest

METHODS = {
    "OSE-RF": lambda X, y: RandomForest(random_state=0).fit(*SMOTEENN(random_state=0).fit_resample(X, y)),
    "HAOC[ratio=0.08]": lambda X, y: HAOC(0.08, random_state=0).fit(X, y),
}


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def save_fold(firms: int, bankrupt: int, file: Path) -> None:
    held = np.arange(firms) % 5 == 0
    fold = trial(*simulated(firms, bankrupt), ~held, held)
    np.savez(file, X=fold.train[0], y=fold.train[1], test=fold.test[0])


def measure(method: str, file: Path) -> tuple[float, float, float]:
    small = np.random.default_rng(0).normal(size=(500, 19))
    METHODS[method](small, np.arange(500) < 20).predict_proba(small)  # Loads the compiled kernels.
    idle = peak_megabytes()
    fold = dict(np.load(file))
    _, seconds = timed(lambda: METHODS[method](fold["X"], fold["y"]).predict_proba(fold["test"]))
    return seconds, peak_megabytes(), peak_megabytes() - idle


def apart(function: Any, *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--firms", type=int, default=120_355)
    parser.add_argument("--bankrupt", type=int, default=307)
    parser.add_argument("--times", type=int, default=10)
    options = parser.parse_args()
    table = []
    with tempfile.TemporaryDirectory() as folder:
        files = {times: Path(folder) / f"{times}.npz" for times in (1, options.times)}
        for times, file in files.items():
            apart(save_fold, options.firms * times, options.bankrupt * times, file)
        for method in METHODS:
            small, large = (np.array(apart(measure, method, file)) for file in files.values())
            table += [
                [method, f"{options.firms:,}", *small],
                ["", f"{options.firms * options.times:,}", *large],
            ]
            table.append(["", "ratio", *(large / small)])
    print(tabulate(table, ["method", "simulated firms", "CPU s", "peak MB", "above idle"], floatfmt=".1f"))


if __name__ == "__main__":
    main()

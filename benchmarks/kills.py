"""Kill a run at random moments, resume it, and compare it with an undisturbed one."""

import argparse
import random
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

import pandas as pd
from _runs import BENCHBK, measure, workspace

PLUGIN = """
import time
import numpy as np
import benchbk

class Noting:
    def __init__(self, number, random_state=None):
        self.number, self.random_state = number, random_state
    def fit(self, X, y):
        with open("fits.log", "a") as log:
            log.write(f"{self.number}-{self.random_state}\\n")
        time.sleep(0.05)
        self.details_ = {"cell": f"{self.number}-{self.random_state}"}
        self.weights_ = np.random.default_rng([self.number, self.random_state]).normal(size=X.shape[1])
    def decision_function(self, X):
        return X @ self.weights_

@benchbk.hookimpl
def benchbk_classifiers():
    return {f"n{number}": Noting(number) for number in range(20)}
"""
RUN = [
    *BENCHBK,
    "run",
    "--dataset=korea-sim",
    "--repeats=4",
    "--jobs=2",
    *(f"--method=raw/smote/n{n}" for n in range(20)),
]
CELLS = 400


def stored(folder: Path) -> set[str]:
    path = folder / ".benchbk" / "store.sqlite"
    with (
        suppress(sqlite3.OperationalError),
        closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as store,
    ):
        return {cell for (cell,) in store.execute("SELECT json_extract(facts, '$.details.cell') FROM cells")}
    return set()


def fits(folder: Path) -> list[str]:
    log = folder / "fits.log"
    return log.read_text().split() if log.exists() else []


def disturb(folder: Path, dice: random.Random, undisturbed_seconds: float) -> str:
    """Kill one run: at any moment from its start, or at one shortly after it begins to fit."""
    (folder / "fits.log").unlink(missing_ok=True)
    process = subprocess.Popen(RUN, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    is_fitting = len(stored(folder)) < CELLS and dice.random() < 0.7
    while is_fitting and not fits(folder) and process.poll() is None:
        time.sleep(0.01)
    time.sleep(dice.uniform(0, 0.8 if is_fitting else undisturbed_seconds / 3))
    process.send_signal(dice.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM]))
    if process.wait() == 0:  # It got to the end first, so the next one has a report to write again.
        (folder / "reports" / "korea-sim" / "README.md").unlink()
        return "finished"
    return "killed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    kills, dice = parser.parse_args().kills, random.Random(0)
    with workspace(noting=PLUGIN) as calm, workspace(noting=PLUGIN) as rough:
        seconds = measure(RUN, calm).seconds
        done = lost = refitted = in_flight = 0
        while done < kills:
            before = stored(rough)
            done += disturb(rough, dice, seconds) == "killed"
            after, started = stored(rough), set(fits(rough))
            lost, refitted = lost + len(before - after), refitted + len(before & started)
            in_flight = max(in_flight, len(started - after))
        before = stored(rough)
        (rough / "fits.log").unlink(missing_ok=True)
        measure(RUN, rough)
        refitted += len(before & set(fits(rough)))
        first, second = (
            pd.read_csv(f / "reports/korea-sim/scores.csv").drop(columns="seconds") for f in (calm, rough)
        )
    print(f"{kills} kills of a run of {CELLS} cells on 2 workers; {len(before)} were stored by the last kill")
    print(
        f"finished cells lost: {lost}; fitted twice: {refitted}; most cells in flight at a kill: {in_flight}"
    )
    print(f"same scores as the undisturbed run: {first.equals(second)}")


if __name__ == "__main__":
    main()

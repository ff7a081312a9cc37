"""Hands jobs to workers, so that shared stages stay with the cells that use them."""

import threading
import time
from collections import deque
from math import inf

from benchbk.engine.plan import Group, Job, Plan

SOONEST_HELP_SECONDS = 1.0


class Schedule:
    """A worker keeps to one group, longest job first. With no group left, it helps with another's."""

    def __init__(self, plan: Plan) -> None:
        self.finished = threading.Event()
        self._changed = threading.Condition()
        self._fresh = deque(plan.groups)
        self._begun: list[Group] = []
        self._unfinished = sum(len(group.jobs) for group in plan.groups)
        self._seconds: dict[tuple[str, ...], float] = {}
        self.error: BaseException | None = None

    def take(self, last: Job | None) -> Job | None:
        """The next job for the worker that did `last`, or None when the run is over."""
        with self._changed:
            while not self.finished.is_set():
                if group := self._choose_group(last):
                    scaler = last and last.shared[1]
                    job = max(
                        group.jobs,
                        key=lambda job: (job.shared[1] == scaler, self._seconds.get(job.shared, inf)),
                    )
                    group.jobs.remove(job)
                    return job
                self._changed.wait(0.05)
        return None

    def _choose_group(self, last: Job | None) -> Group | None:
        if last and last.group.jobs:
            return last.group
        self._begun = [group for group in self._begun if group.jobs]
        while self._fresh:
            if (group := self._fresh.popleft()).jobs:
                self._begun.append(group)
                return group
        return max(filter(_worth_helping, self._begun), key=lambda group: len(group.jobs), default=None)

    def prepared(self, job: Job, cell_seconds: float, preparing_seconds: float) -> None:
        """Note what extracting and scaling cost, which a helper would have to spend again."""
        if job.group.started is None:
            job.group.preparing_seconds = preparing_seconds
            job.group.started = time.monotonic() - cell_seconds

    def done(self, job: Job, seconds: float) -> None:
        with self._changed:
            self._seconds[job.shared] = seconds
            self._unfinished -= 1
            if not self._unfinished:
                self.stop()

    def give_back(self, job: Job) -> None:
        """Its worker is gone, so another takes over the rest of the job and of its group."""
        with self._changed:
            job.group.jobs.append(job)
            self._fresh.appendleft(job.group)

    def stop(self, error: BaseException | None = None) -> None:
        with self._changed:
            self.error = self.error or error
            self.finished.set()
            self._changed.notify_all()


def _worth_helping(group: Group) -> bool:
    if group.started is None or group.preparing_seconds is None:
        return False
    return time.monotonic() - group.started > max(SOONEST_HELP_SECONDS, 4 * group.preparing_seconds)

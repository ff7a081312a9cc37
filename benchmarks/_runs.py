"""Runs commands as a user would, in a scratch workspace, and measures them."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import psutil

BENCHBK = [sys.executable, "-P", "-m", "benchbk"]


@dataclass(frozen=True)
class Measured:
    seconds: float
    own_gb: float
    """Peak resident memory of the command's own process."""
    total_gb: float
    """The same, with all of its children."""
    output: str


@contextmanager
def workspace(**plugins: str) -> Iterator[Path]:
    with TemporaryDirectory() as name:
        (folder := Path(name) / "work" / "plugins").mkdir(parents=True)
        for plugin, source in plugins.items():
            (folder / f"{plugin}.py").write_text(source)
        yield folder.parent


def measure(
    command: list[Any], folder: Path, until: Callable[[], bool] | None = None, **popen: Any
) -> Measured:
    """Run a command to its end, or kill it as soon as `until` holds."""
    own = total = 0
    with TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = psutil.Popen(list(map(str, command)), cwd=folder, stdout=output, stderr=output, **popen)
        while process.poll() is None and not (until and until()):
            with suppress(psutil.Error):
                sizes = [each.memory_info().rss for each in (process, *process.children(recursive=True))]
                own, total = max(own, sizes[0]), max(total, sum(sizes))
                process.wait(0.01 if until else 0.2)
        seconds = time.perf_counter() - started
        if process.poll() is None:
            process.kill()
            process.wait()
        elif process.returncode:
            output.seek(0)
            raise subprocess.SubprocessError(output.read())
        output.seek(0)
        return Measured(seconds, own / 1e9, total / 1e9, output.read())

"""Which folder under reports/ a leaderboard goes to."""

import re
from pathlib import Path

from benchbk.engine.experiment import Experiment
from benchbk.errors import InputError
from benchbk.protocol import Protocol
from benchbk.publishing.manifest import SCORES, Published

LONGEST_FOLDER_NAME = 60
USED_BY_INDEX = {"readme.md", "figures"}


def slug(name: str) -> str:
    """A name as one harmless path component."""
    safe = re.sub(r"[^\w.-]+|\.{2,}", "-", name)[:LONGEST_FOLDER_NAME].strip(".-") or "data"
    return f"{safe}-data" if safe.casefold() in USED_BY_INDEX else safe


def choose_folder(reports: Path, experiment: Experiment, replace: bool = False) -> str:
    """The data set's own folder, or one beside it if that holds a leaderboard of another protocol."""
    name = experiment.data.name
    base = "/".join(slug(part) for part in (experiment.suite, name) if part)
    beside = f"{base}-{_label(experiment.protocol)}"
    for folder in (base, beside, f"{beside}-{experiment.folds_digest[:6]}"):
        published = Published.read(reports / folder)
        if published is None:
            _refuse_strangers(reports / folder)
            return folder
        if replace:
            return folder
        if not published.has_data_of(experiment):
            if published.manifest["data"]["source"] != experiment.source:
                raise InputError(
                    f"{reports / folder} holds the leaderboard of other data named {name!r}; "
                    "give this data another with --name, or use --replace"
                )
            if published.has_protocol_of(experiment):
                return folder  # The same source, edited since.
        elif published.is_extended_by(experiment):
            if (published.folder / SCORES).exists() and not published.is_intact(SCORES):
                raise InputError(f"{published.folder / SCORES} was edited; restore it, or use --replace")
            return folder
    raise InputError(f"no free folder for {name!r} under {reports}; use --name or --replace")


def _label(protocol: Protocol) -> str:
    words = ["out-of-time" if protocol.out_of_time else f"{protocol.folds}x{protocol.repeats}"]
    words += [f"gap{protocol.gap}"] * bool(protocol.out_of_time and protocol.gap)
    words += [f"seed{protocol.seed}"] * bool(protocol.seed)
    words += [f"cost{protocol.cost_ratio:g}"] * (protocol.cost_ratio != Protocol().cost_ratio)
    return "-".join(words)


def _refuse_strangers(folder: Path) -> None:
    for name in ("README.md", SCORES):
        if (folder / name).exists():
            raise InputError(
                f"{folder / name} has no run.json beside it; move it away, or use --name or --out"
            )

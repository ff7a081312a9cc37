"""The formats of a report. Light, so that a command can check its options before any work."""

from collections.abc import Iterable

from benchbk.errors import unknown

FORMATS = ("markdown", "html", "latex", "json")


def check_formats(names: Iterable[str]) -> None:
    for name in names:
        if name not in FORMATS:
            raise unknown("format", name, FORMATS)

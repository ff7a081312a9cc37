"""The error for input that the user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches

MOST_NAMES_SHOWN = 40


class InputError(ValueError):
    """Bad input. The message is one line that names the cause; the command line exits with 2."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest one or else the choices."""
    names = list(known)
    by_folded = {choice.casefold(): choice for choice in names}
    if nearest := get_close_matches(name.casefold(), by_folded, n=1):
        return InputError(f"unknown {kind} {name!r}; did you mean {by_folded[nearest[0]]!r}?")
    more = ", ..." if len(names) > MOST_NAMES_SHOWN else ""
    choices = ", ".join(names[:MOST_NAMES_SHOWN]) or "none"
    return InputError(f"unknown {kind} {name!r}; the choices are: {choices}{more}")

"""How to read a table of firms: command-line options, API keywords and [datasets.NAME] alike."""

from typing import Literal

from pydantic import field_validator

from benchbk.protocol import Settings


class DataOptions(Settings):
    target: str | None = None
    positive: str | int | float | bool | None = None
    id: tuple[str, ...] = ()
    time: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    items: dict[str, str] = {}  # noqa: RUF012
    transaction_columns: dict[str, str] = {}  # noqa: RUF012
    """payer, payee, amount or date -> the column of the transactions file."""
    credit: str = ""
    simulated: bool = False
    block: str = ""

    @field_validator("id", "drop", "keep", "categories", mode="before")
    @classmethod
    def _one_or_several(cls, names: object) -> object:
        return (names,) if isinstance(names, str) else () if names is None else names

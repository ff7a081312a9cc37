"""How to read a table of firms: command-line options, API keywords and [datasets.NAME] alike."""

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
    decimal: str | None = None
    items: dict[str, str] = {}  # noqa: RUF012
    transaction_columns: dict[str, str] = {}  # noqa: RUF012
    """payer, payee, amount or date -> the column of the transactions file."""
    credit: str = ""
    simulated: bool = False
    block: str = ""

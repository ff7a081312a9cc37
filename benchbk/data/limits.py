"""The largest input that is read. Anything beyond is refused before it fills the memory."""

from benchbk.errors import InputError

MOST_ROWS = 20_000_000
MOST_COLUMNS = 5_000
MOST_CELLS = 200_000_000
MOST_BYTES = 4 * 2**30
MOST_PACKING = 500
"""Tables pack about tenfold. A file that unpacks to this many times its size holds none."""
ALWAYS_UNPACKED = 64 * 2**20


def check_shape(rows: int, columns: int) -> None:
    for count, most, unit in (
        (columns, MOST_COLUMNS, "columns"),
        (rows, MOST_ROWS, "rows"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if count > most:
            raise InputError(f"the table has more than the limit of {most:,} {unit}")


def check_size(unpacked: int, packed: int) -> None:
    if unpacked > MOST_BYTES:
        raise InputError(f"its unpacked size is over the limit of {MOST_BYTES:,} bytes")
    if unpacked > max(ALWAYS_UNPACKED, MOST_PACKING * packed):
        raise InputError(f"its unpacked size is over the limit of {MOST_PACKING} times its packed size")

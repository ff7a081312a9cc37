"""From a file to a table."""

from pathlib import Path

import pandas as pd

from benchbk.data.options import DataOptions
from benchbk.errors import InputError


def read_table(path: str | Path, options: DataOptions) -> pd.DataFrame:
    path = Path(path)
    if not path.is_file():
        raise InputError(f"no such file: {path}")
    if path.suffix == ".parquet":
        return pd.read_parquet(path)
    if path.suffix == ".arff":
        from scipy.io import arff

        table = pd.DataFrame(arff.loadarff(path)[0])
        return table.apply(lambda column: column.str.decode("utf-8") if column.dtype == object else column)
    with path.open(encoding=options.encoding or "utf-8") as file:
        separator = max(",;\t", key=file.readline().count)
    return pd.read_csv(path, sep=separator, encoding=options.encoding, float_precision="round_trip")

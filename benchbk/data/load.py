"""From a file or a DataFrame to a data set."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchbk.data.dataset import Dataset
from benchbk.data.groups import connect, equal_rows
from benchbk.data.options import DataOptions
from benchbk.data.reading import read_table
from benchbk.errors import InputError, unknown

Table = str | Path | pd.DataFrame


def load(
    source: Table, *, name: str | None = None, transactions: Table | None = None, **options: Any
) -> Dataset:
    lists = {
        key: (options[key],)
        for key in ("id", "drop", "keep", "categories")
        if isinstance(options.get(key), str)
    }
    given = DataOptions(**options | lists)
    table = source.reset_index(drop=True) if isinstance(source, pd.DataFrame) else read_table(source, given)
    target = given.target or table.columns[-1]
    roles = {target: "label"} | dict.fromkeys(given.id, "id") | dict.fromkeys(given.drop, "dropped")
    roles |= {given.time: "period"} if given.time else {}
    for column in roles.keys() - set(table):
        raise unknown("column", column, table)
    positive = {str(given.positive)} if given.positive is not None else {"1", "1.0", "True", "YES", "yes"}
    labels = table[target].astype(str).isin(positive).to_numpy(np.int64)
    if labels.min() == labels.max():
        raise InputError(f"the label {target!r} has one class only")
    features = {}
    for column in table:
        if column not in roles or column in given.keep:
            number = pd.api.types.is_numeric_dtype(table[column]) and column not in given.categories
            features[column] = (
                table[column].astype(float) if number else table[column].astype("str").astype("category")
            )
            roles.setdefault(column, "number" if number else "category")
    frame = pd.DataFrame(features)
    ids = table[list(given.id)].astype(str).agg("|".join, axis=1).to_numpy(object) if given.id else None
    tables = {}
    if transactions is not None:
        links = transactions if isinstance(transactions, pd.DataFrame) else read_table(transactions, given)
        tables["transactions"] = links.astype({"payer": "str", "payee": "str"}).astype(
            {"payer": "category", "payee": "category"}
        )
    return Dataset(
        name or ("data" if isinstance(source, pd.DataFrame) else Path(source).stem),
        frame,
        labels,
        connect([equal_rows(frame), *([equal_rows(table[list(given.id)])] if given.id else [])]),
        ids,
        table[given.time].to_numpy(np.int64) if given.time else None,
        given.items,
        tables,
        roles,
        credit=given.credit,
        simulated=given.simulated,
        block=given.block,
    )

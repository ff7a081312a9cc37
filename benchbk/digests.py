"""Short content digests, the same on every machine."""

import hashlib
import json
from typing import Any

import numpy as np
import pandas as pd

DIGITS = 24


def digest(*parts: Any) -> str:
    """Digest of bytes, numeric arrays and JSON values."""
    state = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            state.update(f"{part.dtype.str}{part.shape}".encode())
            state.update(np.ascontiguousarray(part).data)
        else:
            content = part if isinstance(part, bytes) else json.dumps(part, sort_keys=True).encode()
            state.update(b"%d:%s" % (len(content), content))
    return state.hexdigest()[:DIGITS]


def text_digest(content: bytes) -> str:
    """Digest of a text file, whichever line ends a checkout gave it."""
    return digest(content.replace(b"\r\n", b"\n"))


def frame_digest(frame: pd.DataFrame) -> str:
    return digest([(str(name), _column_digest(column)) for name, column in frame.items()])


def _column_digest(column: pd.Series) -> str:
    if pd.api.types.is_numeric_dtype(column):
        values = column.to_numpy(np.float64, na_value=np.nan)
        # One bit pattern for NaN and one for zero, whichever reader made them.
        return digest(np.where(np.isnan(values), np.nan, values + 0.0))
    codes, values = pd.factorize(column)
    return digest(codes.astype(np.int64), values.astype(str).tolist())

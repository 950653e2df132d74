"""A table's values as the text that the library reads."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import Handle, call, lib

_CELLS_AT_ONCE = 1 << 21


def cell_text(value: object) -> str:
    """A missing one is "?", since a row of empty cells would be passed over."""
    if isinstance(value, str | bytes):
        text = value.decode() if isinstance(value, bytes) else str(value)
        return text if text.strip() else "?"
    if isinstance(value, float | np.floating) and abs(float(value)) < 1e15 and float(value).is_integer():
        return str(int(value))
    return "?" if str(value) in ("nan", "None", "<NA>", "NaT") else str(value)


def _distinct_texts(column: NDArray[Any]) -> tuple[list[str], NDArray[np.intp]]:
    """The texts of a column's values, and each row's place among them. Few values are spelt twice."""
    if column.dtype.kind not in "biufU":
        known: dict[str, int] = {}
        texts = (value if type(value) is str else cell_text(value) for value in column)
        places = np.array([known.setdefault(text, len(known)) for text in texts], np.intp)
        return [text if text.strip() else "?" for text in known], places
    values, places = np.unique(column, return_inverse=True)
    if column.dtype != np.float64:
        return list(map(cell_text, values)), places
    spelt = list(map(repr, values.tolist()))
    for place in np.flatnonzero((values == np.trunc(values)) | np.isnan(values)):
        spelt[place] = cell_text(values[place])
    return spelt, places


def _spell(column: NDArray[Any], addresses: NDArray[np.uintp]) -> NDArray[np.uint8]:
    """Sets each row's address to a C string in the result."""
    texts, places = _distinct_texts(column)
    spelt = np.frombuffer("\0".join(["", *texts, ""]).encode(), np.uint8)
    starts = np.flatnonzero(spelt == 0)[:-1] + 1
    if len(starts) != len(texts):
        raise ValueError("a cell holds a NUL character")
    addresses[:] = (starts + spelt.ctypes.data)[places]
    return spelt


def add_columns(sheet: Handle, columns: Iterable[Any]) -> None:
    """Adds their rows to a sheet, as the lines from 1 on."""
    arrays = list(map(np.asarray, columns))
    lengths = {len(array) for array in arrays}
    if len(lengths) > 1:
        raise ValueError(f"the columns differ in length, from {min(lengths)} rows to {max(lengths)}")
    rows, step = max(lengths, default=0), _CELLS_AT_ONCE // (len(arrays) + 1) + 1
    for first in range(0, rows, step):
        cells = np.empty((min(step, rows - first), len(arrays)), np.uintp)
        texts = [_spell(array[first : first + step], cells[:, c]) for c, array in enumerate(arrays)]
        for line, address in enumerate(range(cells.ctypes.data, cells.ctypes.data + cells.nbytes, cells.strides[0])):
            call(lib.accgen_sheet_add, sheet, address, len(texts), first + line + 1)

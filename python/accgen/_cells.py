"""A frame's columns, of any library, as the numbers and texts that a sheet takes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import Handle, call, lib, strings

_CATEGORICAL = ("categor", "enum", "dictionary")  # as pandas, polars and Arrow start the names of such types


def cell_text(value: object) -> str:
    """A missing one is "?"."""
    if isinstance(value, str | bytes):
        text = value.decode() if isinstance(value, bytes) else str(value)
        return text if text.strip() else "?"
    if isinstance(value, float | np.floating) and abs(float(value)) < 1e15 and float(value).is_integer():
        return str(int(value))
    return "?" if str(value) in ("nan", "None", "<NA>", "NaT") else str(value)


def are_missing(values: NDArray[Any]) -> NDArray[np.bool_]:
    """None, NaN and their like in pandas."""
    if values.dtype.kind != "O":
        return np.asarray(values != values)
    return np.array([not isinstance(value, str | bytes) and cell_text(value) == "?" for value in values], bool)


def frame_names(frame: Any) -> list[Any]:
    return list(frame.column_names if hasattr(type(frame), "column_names") else frame.columns)


def frame_columns(frame: Any) -> list[Any]:
    names = frame_names(frame)
    return [frame.iloc[:, c] if hasattr(frame, "iloc") else frame[name] for c, name in enumerate(names)]


def _distinct_texts(values: NDArray[Any]) -> tuple[list[str], NDArray[np.int32]]:
    """With each row's place among them."""
    if values.dtype.kind == "O":
        known: dict[str, int] = {}
        texts = (value if type(value) is str else cell_text(value) for value in values)
        places = np.array([known.setdefault(text, len(known)) for text in texts], np.int32)
        return list(known), places
    distinct, inverse = np.unique(values, return_inverse=True)
    if values.dtype.kind == "m":
        seconds = (distinct / np.timedelta64(1, "s")).tolist()
        return [f"{each!r} s" if each == each else "" for each in seconds], inverse.astype(np.int32)
    return list(map(cell_text, distinct)), inverse.astype(np.int32)


def add_column(sheet: Handle, name: str, column: Any) -> None:
    kind = getattr(column, "dtype", getattr(column, "type", ""))
    is_categorical, heading = str(kind).lower().startswith(_CATEGORICAL), strings([name])[0]
    values = np.asarray(column.to_pylist(), object) if str(kind).startswith("dictionary") else np.asarray(column)
    is_exact = values.dtype.kind in "bf" or (values.dtype.kind in "iu" and not (abs(values) >= 2**53).any())
    if is_exact and not is_categorical:
        call(lib.accgen_sheet_add_numbers, sheet, heading, values, len(values))
        return
    texts, places = _distinct_texts(values)
    call(lib.accgen_sheet_add_texts, sheet, heading, strings(texts), len(texts), places, len(places), is_categorical)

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
    return [column for _, column in frame.items()] if hasattr(frame, "iloc") else [frame[name] for name in names]


def _distinct_texts(values: NDArray[Any]) -> tuple[list[str], NDArray[np.int32]]:
    """With each row's place among them."""
    if values.dtype.kind == "O":
        texts = [value if type(value) is str else cell_text(value) for value in values.tolist()]
        known = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        return list(known), np.fromiter(map(known.__getitem__, texts), np.int32, len(texts))
    distinct, inverse = np.unique(values, return_inverse=True)
    if values.dtype.kind == "m":
        seconds = (distinct / np.timedelta64(1, "s")).tolist()
        return [f"{each!r} s" if each == each else "" for each in seconds], inverse.astype(np.int32)
    return list(map(cell_text, distinct)), inverse.astype(np.int32)


def _add_texts(sheet: Handle, heading: Any, texts: list[str], places: NDArray[np.int32], is_categorical: bool) -> None:
    call(lib.accgen_sheet_add_texts, sheet, heading, strings(texts), len(texts), places, len(places), is_categorical)


def add_column(sheet: Handle, name: str, column: Any) -> None:
    kind, heading = str(getattr(column, "dtype", getattr(column, "type", ""))), strings([name])[0]
    if kind == "category" and hasattr(column, "cat"):  # pandas has a code for each row already, and -1 for a gap
        texts, places = _distinct_texts(np.asarray(column.array.categories))
        _add_texts(sheet, heading, [*texts, "?"], np.append(places, np.int32(len(texts)))[column.array.codes], True)
        return
    is_categorical = kind.lower().startswith(_CATEGORICAL)
    values = np.asarray(column.to_pylist(), object) if kind.startswith("dictionary") else np.asarray(column)
    is_exact = values.dtype.kind in "bf" or (values.dtype.kind in "iu" and not (abs(values) >= 2**53).any())
    if is_exact and not is_categorical:
        call(lib.accgen_sheet_add_numbers, sheet, heading, values, len(values))
    else:
        _add_texts(sheet, heading, *_distinct_texts(values), is_categorical)

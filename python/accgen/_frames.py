"""Rows for a model that was trained on a table. They go through the library's own reader of tables, cell by cell."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from ._library import Handle, Options, call, decoded, lib, strings
from ._model import Model

_NUMBER, _CATEGORY, _LABEL = range(3)


class _Sheet(Handle):
    free = lib.accgen_sheet_free


class _Rows(Handle):
    free = lib.accgen_dataset_free


def _cells(column: Any) -> Iterator[str]:
    for value in np.asarray(column):
        text = value.decode() if isinstance(value, bytes) else str(value)
        is_missing = not text.strip() or (not isinstance(value, str) and text in ("nan", "None", "<NA>", "NaT"))
        yield "?" if is_missing else text  # a row of empty cells would be passed over


def _read(model: Model, header: Iterable[str], columns: list[Any]) -> Handle:
    sheet, rows, options = _Sheet(), _Rows(), Options({"header": "yes"})
    call(lib.accgen_sheet_new, b"X", b",", sheet.out)
    lib.accgen_sheet_for_model(sheet, model)
    call(lib.accgen_sheet_add, sheet, strings(header), len(columns), 0)
    for line, cells in enumerate(zip(*map(_cells, columns), strict=True), 1):
        call(lib.accgen_sheet_add, sheet, strings(cells), len(cells), line)
    options.run(lib.accgen_sheet_take, sheet, 1, options, rows.out)
    return rows


class Layout:
    """The columns of a model's table."""

    def __init__(self, model: Model) -> None:
        self.model, self.roles = model, model.part("column_roles")
        self.names = [decoded(lib.accgen_model_column_name(model, c)) for c in range(len(self.roles))]
        self.has_codes, self.has_categories = len(model.part("missing_codes")) > 0, _CATEGORY in self.roles
        self.features = int(model.part("index_range")[1])

    def named(self, role: int) -> list[str]:
        return [name for name, own in zip(self.names, self.roles, strict=True) if own == role]

    def rows(self, X: Any) -> Handle | None:
        """None if X needs no reading: it has a number for each feature, and a column for each category."""
        if hasattr(X, "columns"):
            return self._of_frame(X)
        if self.has_categories or sparse.issparse(X):
            return None
        x = np.asarray(X)
        if x.ndim != 2 or x.dtype.kind not in "iuf" or x.shape[1] != len(self.named(_NUMBER)):
            return None
        return self._of_numbers(list(x.T)) if self.has_codes or np.isnan(x).any() else None

    def _of_numbers(self, columns: list[Any]) -> Handle:
        numbers, gaps = iter(columns), [None] * len(columns[0])
        return self._in_order([next(numbers) if role == _NUMBER else gaps for role in self.roles])

    def _in_order(self, columns: list[Any]) -> Handle:
        names = self.names
        if not any(names):
            names = [f"column {c + 1}" for c in range(len(columns))]
        elif len(columns) == len(names) - 1:
            names = [name for name, role in zip(names, self.roles, strict=True) if role != _LABEL]
        if len(names) != len(columns):
            raise ValueError(f"X has {len(columns)} columns with no names, and the model's table has {len(self.names)}")
        return _read(self.model, names, columns)

    def _of_frame(self, frame: Any) -> Handle | None:
        names = list(frame.columns)
        columns = [
            np.asarray(frame.iloc[:, c] if hasattr(frame, "iloc") else frame[name]) for c, name in enumerate(names)
        ]
        is_numeric = all(column.dtype.kind in "biuf" for column in columns)
        by_name = any(self.names) and all(isinstance(name, str) for name in names)
        has_features = len(names) == self.features and is_numeric
        if self.has_categories:
            given = {str(name).lower() for name in names}
            if by_name and all(name.lower() in given for name in self.named(_CATEGORY)):
                return _read(self.model, names, columns)
            if has_features:
                return None
        elif has_features and (not by_name or names == self.named(_NUMBER)):
            if not self.has_codes and not any(np.isnan(column).any() for column in columns):
                return None
            if len(names) == len(self.named(_NUMBER)):
                return self._of_numbers(columns)
        return _read(self.model, names, columns) if by_name else self._in_order(columns)

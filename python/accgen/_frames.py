"""Rows that go through the library's own reader of tables, cell by cell: for a model or sources that have a table."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy import sparse

from ._cells import add_column, frame_columns, frame_names
from ._data import Rows, label_text, usual_names
from ._library import Handle, Options, call, decoded, lib, strings
from ._model import CATEGORY, LABEL, NINES, NUMBER, Model, ModelView, Sheet


def _sheet_of(follow: Callable[[Handle, Any], None], guide: Any, header: Iterable[str], columns: list[Any]) -> Sheet:
    sheet = Sheet()
    call(lib.accgen_sheet_new, b"X", b",", sheet.out)
    follow(sheet, guide)
    for name, column in zip(header, columns, strict=True):
        add_column(sheet, name, column)
    return sheet


def _read_cells(
    follow: Callable[[Handle, Any], None], guide: Any, header: Iterable[str], columns: list[Any], **settings: Any
) -> Rows:
    rows, options = Rows(), Options(settings)
    options.run(lib.accgen_sheet_take, _sheet_of(follow, guide, header, columns), 1, options, rows.out)
    return rows


def _columns_of(X: Any) -> tuple[list[Any], list[Any]]:
    """Their names, and their cells."""
    if not hasattr(X, "columns"):
        x = np.asarray(X)
        if x.ndim != 2:
            raise ValueError(f"Expected 2D array, got {x.ndim}D array instead")
        return list(range(x.shape[1])), list(x.T)
    return frame_names(X), frame_columns(X)


def _named_columns(X: Any) -> tuple[list[str], list[Any]]:
    names, columns = _columns_of(X)
    return names if all(isinstance(name, str) for name in names) else usual_names(len(names)), columns


def column_names(X: Any) -> list[str]:
    return _named_columns(X)[0]


def needs_reading(X: Any, sources: list[ModelView]) -> bool:
    """Whether X has a source's columns as they were before they were encoded, filled in or picked from."""
    known = {name.lower(): role for model in sources for name, role in model.column_roles()}
    if not known or sparse.issparse(X):
        return False
    names = _named_columns(X)[0]
    roles = [known.get(name.lower()) for name in names]
    if not any(role is not None for role in roles):
        return False
    is_picked_from = not hasattr(X, "columns") and None in roles
    return is_picked_from or CATEGORY in roles or has_text_or_gaps(X)


def has_text_or_gaps(X: Any) -> bool:
    try:
        columns = map(np.asarray, _columns_of(X)[1])
        return any(column.dtype.kind in "USmM" or np.isnan(column.astype(float)).any() for column in columns)
    except (TypeError, ValueError):
        return True


def read_table(
    X: Any,
    y: Any,
    follow: Callable[[Handle, Any], None],
    guide: Any,
    scores: Any = None,
    classes: Any = None,
    **settings: Any,
) -> Rows:
    """`follow` is one of the library's calls that tell a sheet what to expect. y is None, or as for a Dataset."""
    names, columns = _named_columns(X)
    names, columns = [*names, *(scores or {})], [*columns, *(scores or {}).values()]
    if y is None:
        return _read_cells(follow, guide, names, columns, **settings)
    sheet, rows, options = _sheet_of(follow, guide, names, columns), Rows(), Options(settings)
    named = (None, 0) if classes is None else (strings(map(label_text, classes)), len(classes))
    options.run(lib.accgen_sheet_take_labelled, sheet, b"label", y, len(y), *named, options, rows.out)
    return rows


class Layout:
    """The columns of a model's table."""

    def __init__(self, model: Model) -> None:
        self.model, self.roles = model, model.part("column_roles")
        self.names = [decoded(lib.accgen_model_column_name(model, c)) for c in range(len(self.roles))]
        self.has_codes, self.has_categories = len(model.part("missing_codes")) > 0, CATEGORY in self.roles
        self.has_affixes = model.part("has_affix").any()
        self.features = len(model.part("fills"))

    def named(self, role: int) -> list[str]:
        return [name for name, own in zip(self.names, self.roles, strict=True) if own == role]

    def rows(self, X: Any, **settings: Any) -> Rows | None:
        """None if X needs no reading: it has a number for each feature, and a column for each category."""
        if hasattr(X, "columns"):
            return self._of_frame(X, settings)
        if self.has_categories or sparse.issparse(X):
            return None
        x = np.asarray(X)
        if x.ndim != 2 or x.dtype.kind not in "iuf" or x.shape[1] != len(self.named(NUMBER)):
            return None
        return self._of_numbers(list(x.T)) if self._may_have_gaps(x) else None

    def _may_have_gaps(self, x: Any) -> bool:
        has_nines = self.model.part("never_negative").any() and np.isin(x, [float(code) for code in NINES]).any()
        return bool(self.has_codes or has_nines or np.isnan(x).any())

    def _of_numbers(self, columns: list[Any]) -> Rows:
        numbers, gaps = iter(columns), np.full(len(columns[0]), np.nan)
        named = [name or f"column {c + 1}" for c, name in enumerate(self.names)]
        as_they_stand = {"numeric": [named[c] for c in np.flatnonzero(self.model.part("has_affix")[: len(named)])]}
        return self._in_order([next(numbers) if role == NUMBER else gaps for role in self.roles], as_they_stand)

    def _in_order(self, columns: list[Any], settings: dict[str, Any]) -> Rows:
        names = self.names
        if not any(names):
            names = [f"column {c + 1}" for c in range(len(columns))]
        elif len(columns) == len(names) - 1:
            names = [name for name, role in zip(names, self.roles, strict=True) if role != LABEL]
        if len(names) != len(columns):
            raise ValueError(f"X has {len(columns)} columns with no names, and the model's table has {len(self.names)}")
        return _read_cells(lib.accgen_sheet_for_model, self.model, names, columns, **settings)

    def _of_frame(self, frame: Any, settings: dict[str, Any]) -> Rows | None:
        names, columns = _columns_of(frame)
        by_name = any(self.names) and all(isinstance(name, str) for name in names)
        given = {str(name).lower() for name in names}
        if self.has_categories:
            is_encoded = not (by_name and all(name.lower() in given for name in self.named(CATEGORY)))
        else:
            is_encoded = not by_name or names == self.named(NUMBER)
        arrays = list(map(np.asarray, columns)) if is_encoded and len(names) == self.features else []
        if arrays and all(array.dtype.kind in "biuf" for array in arrays) and not (by_name and self.has_affixes):
            has_gaps = any(map(self._may_have_gaps, arrays))
            return self._of_numbers(columns) if has_gaps and not self.has_categories else None
        if by_name:
            return _read_cells(lib.accgen_sheet_for_model, self.model, names, columns, **settings)
        return self._in_order(columns, settings)

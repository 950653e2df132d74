"""Arrays as the library's datasets, which borrow them."""

from ctypes import POINTER, c_double, cast
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ._cells import cell_text
from ._library import Handle, call, lib, strings

Array = NDArray[Any]


def label_text(label: object) -> str:
    """True, 1 and 1.0 are one label, as they are in Python."""
    if isinstance(label, bytes):
        return label.decode()
    is_whole = isinstance(label, bool | np.bool_ | float | np.floating) and float(label).is_integer()
    return str(int(label)) if is_whole else str(label)  # type: ignore[call-overload]


def usual_names(count: int) -> list[str]:
    """For columns that have none."""
    return [f"x{c}" for c in range(count)]


def dense(matrix: Any) -> Array:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, np.float64)


class Rows(Handle):
    free = lib.accgen_dataset_free

    def weigh(self, weights: Array) -> None:
        call(lib.accgen_dataset_set_weights, self, weights)

    def set_keys(self, **keys: Any) -> None:
        """`group`, `time` or `by`: None, or a value for each row."""
        rows = lib.accgen_dataset_rows(self)
        for name, values in keys.items():
            if values is not None:
                if len(values) != rows:
                    raise ValueError(f"X has {rows} rows, and the values for {name} have {len(values)}")
                call(lib.accgen_dataset_set_key, self, name.encode(), strings(map(cell_text, np.asarray(values))))

    def name_labels(self, classes: Array) -> None:
        """The labels so far are positions in `classes`."""
        call(lib.accgen_dataset_name_labels, self, strings(map(label_text, classes)), len(classes))

    def codes(self) -> Array:
        """The library's label for each row."""
        labels = cast(lib.accgen_dataset_labels(self), POINTER(c_double))
        return np.ctypeslib.as_array(labels, (lib.accgen_dataset_rows(self),)).astype(np.int64)

    def set_privileged(self, privileged: "Rows") -> None:
        self.borrowed.append(privileged)
        call(lib.accgen_dataset_set_privileged, self, privileged)


class Dataset(Rows):
    """`x` is dense or CSR. `y` holds positions in `classes`, or without those the values."""

    def __init__(
        self, x: Any, y: Array | None = None, classes: Array | None = None, columns: Array | None = None
    ) -> None:
        super().__init__()
        if x.dtype not in (np.float64, np.float32):
            x = x.astype(np.float64)
        kind = int(x.dtype == np.float32)
        if sparse.issparse(x):
            if not x.has_canonical_format:
                x = x.copy()
                x.sum_duplicates()
            parts = (
                np.ascontiguousarray(x.data),
                np.ascontiguousarray(x.indices, np.int32),
                np.ascontiguousarray(x.indptr, np.int64),
            )
            values, indices, offsets = parts
            self.borrowed.append(parts)
            call(lib.accgen_dataset_sparse, values, kind, indices, offsets, *x.shape, y, self.out)
        else:
            if not x.flags.aligned or any(stride % x.itemsize for stride in x.strides):
                x = x.copy()
            self.borrowed.append(x)
            strides = (stride // x.itemsize for stride in x.strides)
            call(lib.accgen_dataset_dense, x, kind, *x.shape, *strides, y, self.out)
        if classes is not None:
            self.name_labels(classes)
        if columns is not None:
            call(lib.accgen_dataset_name_columns, self, strings(columns))

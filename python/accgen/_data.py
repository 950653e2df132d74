"""Arrays as the library's datasets, which borrow them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ._library import Handle, call, lib, strings

Array = NDArray[Any]


def address(array: Array | None) -> int | None:
    return None if array is None else array.ctypes.data


def label_text(label: object) -> str:
    """True, 1 and 1.0 are one label, as they are in Python."""
    if isinstance(label, bytes):
        return label.decode()
    is_whole = isinstance(label, bool | np.bool_ | float | np.floating) and float(label).is_integer()
    return str(int(label)) if is_whole else str(label)  # type: ignore[call-overload]


class Dataset(Handle):
    """`x` is float32 or float64, dense or CSR. `y` holds positions in `classes`."""

    free = lib.accgen_dataset_free

    def __init__(
        self, x: Any, y: Array | None = None, classes: Sequence[object] | Array = (), columns: Array | None = None
    ) -> None:
        super().__init__()
        labels = None if y is None else np.ascontiguousarray(y, np.float64)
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
            values, indices, offsets = map(address, parts)
            self.borrowed.append(parts)
            call(lib.accgen_dataset_sparse, values, kind, indices, offsets, *x.shape, address(labels), self.out)
        else:
            if not x.flags.aligned or any(stride % x.itemsize for stride in x.strides):
                x = x.copy()
            self.borrowed.append(x)
            strides = (stride // x.itemsize for stride in x.strides)
            call(lib.accgen_dataset_dense, address(x), kind, *x.shape, *strides, address(labels), self.out)
        if y is not None:
            call(lib.accgen_dataset_name_labels, self, strings(map(label_text, classes)), len(classes))
        if columns is not None:
            call(lib.accgen_dataset_name_columns, self, strings(columns))

    def weigh(self, weights: Array) -> None:
        weights = np.ascontiguousarray(weights, np.float64)
        call(lib.accgen_dataset_set_weights, self, address(weights))

    def set_privileged(self, privileged: "Dataset") -> None:
        self.borrowed.append(privileged)
        call(lib.accgen_dataset_set_privileged, self, privileged)

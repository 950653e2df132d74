"""Whether the copy of a pipeline answers as the pipeline does. It trims cells and takes some for gaps."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse

from ._called import as_fitted
from ._data import Array, Dataset, dense
from ._frames import read_table
from ._library import Handle, Options, call, lib
from ._model import Model

_MOST_ROWS = 2000


def _pairs(estimator: Any, values: Array) -> Array:
    """As a model has them: one for each pair of classes, in favour of the first."""
    count = len(getattr(estimator, "classes_", ()))
    if values.ndim == 1:
        return (-values if count else values)[:, None]
    first, second = np.triu_indices(count, 1)
    return values if hasattr(estimator, "support_vectors_") else values[:, first] - values[:, second]


def _own_values(steps: list[Any], X: Any) -> Array:
    *transformers, estimator = steps
    x = as_fitted(steps[0], X)
    for step in transformers:
        x = step.transform(x)
    if hasattr(estimator, "_pairwise"):
        return dense(estimator._pairwise(x))
    if getattr(estimator, "decision_function_shape", "") == "ovr":
        return _pairs(estimator, dense(estimator._decision_function(x)))
    return _pairs(estimator, dense(getattr(estimator, "decision_function", estimator.predict)(x)))


def _copys_values(model: Model, X: Any, shape: tuple[int, ...]) -> Array:
    data: Handle = read_table(X, None, lib.accgen_sheet_for_model, model) if model.columns() else Dataset(dense(X))
    values = np.empty(shape)
    call(lib.accgen_predict, model, data, Options({}), None, values, None)
    return values


def copy_differs(model: Model, steps: list[Any], X: Any) -> bool:
    """False too where the pipeline cannot answer, as on rows that lack one of its columns."""
    if sparse.issparse(X) or len(steps) < 2:
        return False
    rows = X if hasattr(X, "columns") else np.asarray(X)
    rows = rows[:: len(rows) // _MOST_ROWS + 1]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            own = _own_values(steps, rows)
        except (ValueError, TypeError, KeyError):
            return False
        if own.shape[1] != len(model.part("rho")):
            return False
        try:
            return not np.allclose(_copys_values(model, rows, own.shape), own, atol=1e-4 * (1 + own.std()))
        except ValueError:
            return True

"""What can be done with rows that have no labels."""

import numbers
import os
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ._data import Array, Dataset
from ._functions import load
from ._inputs import ARRAYS, options_of
from ._library import Handle, Options, lib
from ._model import Model
from ._sources import Sources
from ._svc import SVC
from ._table import Report, Table


def check(model: Any, X: Any, *, random_state: int = 0) -> Table:
    """Tests whether X has drifted from the rows that the model was trained on. `summary["drifted"]` says so.

    The rows are the columns that moved most. `model` is anything that can be a source.
    """
    if isinstance(model, str | os.PathLike):
        model = load(model)
    data: Handle
    if isinstance(model, SVC):
        check_is_fitted(model)
        handle, data = model._model, model._rows(X)[0]
    else:
        estimator = SVC()
        X = validate_data(estimator, X, **ARRAYS)
        names = getattr(estimator, "feature_names_in_", None)
        sources = Sources({"the model": model}, X, names is not None, trusted=False, any_columns=False)
        handle, data = lib.accgen_sources_model(sources, 0), Dataset(X, columns=names)
    options, report = Options({"seed": random_state}), Report()
    options.run(lib.accgen_check, handle, data, options, report.out)
    return report.table()


class _Inputs:
    def __init__(self, estimator: SVC, X: Any, X_labelled: Any, y_labelled: Any) -> None:
        X = validate_data(estimator, X, **ARRAYS)
        names = getattr(estimator, "feature_names_in_", None)
        estimator._is_sparse, estimator.shape_fit_ = sparse.issparse(X), X.shape
        self.data, self.labelled, self.classes = Dataset(X, columns=names), None, np.empty(0)
        if (X_labelled is None) != (y_labelled is None):
            raise ValueError("give both X_labelled and y_labelled, or neither")
        if y_labelled is not None and len(y_labelled):
            X_labelled, y = validate_data(estimator, X_labelled, y_labelled, reset=False, **ARRAYS)
            check_classification_targets(y)
            self.classes, positions = np.unique(y, return_inverse=True)
            self.labelled = Dataset(X_labelled, positions, self.classes, names)
        self.sources = Sources(estimator.sources, X, names is not None, trusted=False, any_columns=False)
        self.options = Options(options_of(estimator, has_sources=True))


def adapt(X: Any, sources: Any, *, X_labelled: Any = None, y_labelled: Any = None, **params: Any) -> SVC:
    """Returns an `SVC` that is fitted to X from the sources alone, or with the help of a few labelled rows.

    `params` are `SVC`'s. No label has confirmed the result, as its `explain` says.
    """
    estimator, model = SVC(sources=sources, **params), Model()
    if estimator.class_weight is not None:
        raise ValueError("adapt takes no class_weight")
    given = _Inputs(estimator, X, X_labelled, y_labelled)
    arguments = given.data, given.sources, given.labelled, given.options, model.out
    given.options.run(lib.accgen_adapt, *arguments, verbose=bool(estimator.verbose))
    estimator._adopt(model, model.labels([*given.sources.labels, *given.classes]))
    estimator.class_weight_ = np.ones(len(estimator.classes_))
    return estimator


def suggest(
    X: Any, count: int, sources: Any = None, *, X_labelled: Any = None, y_labelled: Any = None, **params: Any
) -> Array:
    """Returns the rising indices of the `count` rows of X that are most worth labelling.

    Rows of X that are in `X_labelled` are not picked again. `params` are `SVC`'s, such as `scale` and `random_state`.
    """
    if not isinstance(count, numbers.Integral) or count < 1:
        raise ValueError(f"count must be a whole number from 1, not {count!r}")
    estimator = SVC(sources=sources, **params)
    given = _Inputs(estimator, X, X_labelled, y_labelled)
    rows = np.empty(min(count, estimator.shape_fit_[0]), np.uintp)  # the library refuses more
    arguments = given.data, given.sources, given.labelled, min(count, 2**31), given.options, rows
    given.options.run(lib.accgen_suggest, *arguments, verbose=bool(estimator.verbose))
    return rows.astype(np.intp)

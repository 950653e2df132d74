"""What can be done with rows that have no labels."""

import numbers
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import validate_data

from ._called import scores_of, with_scores
from ._data import Array, Rows
from ._frames import read_table
from ._functions import estimator_for
from ._inputs import ARRAYS, further_rows, open_sources, options_of
from ._library import Options, lib
from ._model import Model
from ._sources import Sources
from ._svc import SVC
from ._without_classes import SVR


def _array_rows(estimator: SVC, X: Any, sources: Sources) -> Rows:
    scores = scores_of(sources.called, X)
    X = validate_data(estimator, X, **ARRAYS)
    names = getattr(estimator, "feature_names_in_", None)
    estimator._column_names = sources.column_names(X.shape[1]) if scores and names is None else names
    estimator._is_sparse, estimator.shape_fit_ = sparse.issparse(X), X.shape
    sources.check_columns(X, has_names=names is not None)
    return with_scores(X, scores, estimator._column_names)


class _Inputs:
    def __init__(self, estimator: SVC, X: Any, X_labelled: Any, y_labelled: Any) -> None:
        if (X_labelled is None) != (y_labelled is None):
            raise ValueError("give both X_labelled and y_labelled, or neither")
        self.sources = open_sources(estimator, X)
        if estimator._reads_table:
            self.data = read_table(
                X, None, lib.accgen_sheet_for_unlabelled, self.sources, scores_of(self.sources.called, X)
            )
        else:
            self.data = _array_rows(estimator, X, self.sources)
        self.classes = np.unique([] if y_labelled is None else y_labelled)
        self.labelled = further_rows(estimator, X_labelled, y_labelled, self.data) if len(self.classes) else None
        self.options = Options(options_of(estimator, has_sources=True))


def adapt(X: Any, sources: Any, *, X_labelled: Any = None, y_labelled: Any = None, **params: Any) -> SVC:
    """Returns an `SVC` that is fitted to X from the sources alone, or with the help of a few labelled rows.

    `params` are `SVC`'s. No label has confirmed the result, as its `explain` says.
    """
    estimator: SVC = estimator_for(sources, params)
    model = Model()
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
    params = {"method": "auto"} | params  # which reads a frame as a table, with or without sources
    estimator = estimator_for(sources, params)
    if sources is None and y_labelled is not None and type_of_target(y_labelled) == "continuous":
        estimator = SVR(**params)
    given = _Inputs(estimator, X, X_labelled, y_labelled)
    rows = np.empty(min(count, estimator.shape_fit_[0]), np.uintp)  # the library refuses more
    arguments = given.data, given.sources, given.labelled, min(count, 2**31), given.options, rows
    given.options.run(lib.accgen_suggest, *arguments, verbose=bool(estimator.verbose))
    return rows.astype(np.intp)

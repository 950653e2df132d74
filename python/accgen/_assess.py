"""Reports on a model of any kind."""

import numbers
import os
from ctypes import c_void_p
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils import check_array
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, column_or_1d

from ._boosters import as_estimator
from ._called import CalledSource, is_callable_source, with_scores
from ._cells import are_missing
from ._data import Array, Dataset, Rows, label_text, usual_names
from ._estimator import Estimator
from ._frames import column_names, needs_reading, read_table
from ._functions import estimator_of
from ._inputs import ARRAYS
from ._library import Options, call, lib, strings
from ._model import Model
from ._sources import Sources
from ._table import Report, Table


class _Judged(NamedTuple):
    """A model, and the rows as it reads them."""

    model: Any
    data: Rows


def _are_values(y: Any) -> bool:
    labels = np.asarray(y).ravel()
    return y is not None and labels.dtype.kind == "f" and type_of_target(labels[~np.isnan(labels)]) == "continuous"


def _opened(model: Any, y: Any = None) -> Any:
    if not isinstance(model, str | os.PathLike):
        return as_estimator(model)
    return estimator_of(Model.load(model, "epsilon_svr" if _are_values(y) else "c_svc"), os.fspath(model))


def _given_scores(scores: Any, y: Any) -> dict[str, Array]:
    """An array of several columns has one for each of y's classes, in sorted order."""
    if hasattr(scores, "columns"):
        names = [
            str(name) if "P(" in str(name) or scores.shape[1] == 1 else f"P({label_text(name)})"
            for name in scores.columns
        ]
    elif np.ndim(scores) == 1:
        names = [str(getattr(scores, "name", None) or "score")]
    else:
        labels = np.arange(np.shape(scores)[1]) if y is None else np.unique(np.asarray(y)[~are_missing(np.asarray(y))])
        names = [f"P({label_text(label)})" for label in labels]
    values = check_array(np.asarray(scores).reshape(len(scores), -1), dtype=np.float64, input_name="scores")
    if len(names) != values.shape[1]:
        raise ValueError(f"the scores have {values.shape[1]} columns, and y has {len(names)} classes; pass a frame")
    return dict(zip(names, values.T, strict=True))


def _scores_rows(scores: dict[str, Array], y: Any, has_values: bool) -> Rows:
    x, names = np.column_stack(list(scores.values())), np.array(list(scores), object)
    if y is None:
        return Dataset(x, columns=names)
    y = column_or_1d(np.asarray(y))
    if len(y) != len(x):
        raise ValueError(f"there are {len(x)} rows of scores, and y has {len(y)}")
    is_known = ~are_missing(y)
    classes = None if has_values else np.unique(y[is_known])
    labels = np.zeros(len(y))
    labels[is_known] = y[is_known] if classes is None else np.searchsorted(classes, y[is_known])
    data = Dataset(x, labels, classes, names)
    call(lib.accgen_dataset_set_labels, data, np.where(is_known, labels if has_values else data.codes(), np.nan))
    return data


def _by_scores(model: Any, X: Any, y: Any) -> _Judged:
    """`model` is called on X, or is the scores themselves."""
    if is_callable_source(model):
        scores, has_values = CalledSource("the model", model).scores(X), not hasattr(model, "classes_")
    elif np.ndim(model) in (1, 2):
        scores, has_values = _given_scores(model, y), _are_values(y)
    else:
        raise TypeError(f"model must be a path, a fitted estimator or an array of scores, not a {type(model).__name__}")
    data, sources, made = _scores_rows(scores, y, has_values), Sources(None), Model()
    call(lib.accgen_sources_add_scores, sources, strings(scores), len(scores), b"scores", 0)
    options = Options({"type": "epsilon_svr" if has_values else "c_svc"})
    options.run(lib.accgen_model_of_scores, sources, 0, data, options, made.out)
    return _Judged(made, data)


def _judged(model: Any, X: Any, y: Any) -> _Judged:
    model = _opened(model, y)
    if not isinstance(model, Estimator):
        return _by_scores(model, X, y)
    data = model._labelled_rows(X, y)
    return _Judged(model._model, data)


def assess(
    model: Any,
    X: Any,
    y: Any,
    *,
    by: Any = None,
    groups: Any = None,
    positive: Any = None,
    threshold: Any = None,
    confidence: float | None = None,
) -> Table:
    """How good a model is on these rows. Each figure has its 95% interval.

    `model` is a path, any fitted estimator, or an array of scores, for which X may be None. A dict of several shows
    them side by side, with each one's differences from the first.

    `by` has a value for each row, such as its site or date, and gives the figures for each in `parts["by"]`. Intervals
    allow for `groups`. Of two classes, `positive` is the event, which `threshold` is the least probability of. With
    `confidence`, it says how often the ranges or the possible labels held the truth.
    """
    if isinstance(model, list | tuple) and model and not isinstance(model[0], numbers.Real | list):
        model = {f"model {number}": each for number, each in enumerate(model)}
    models = model if isinstance(model, dict) else {"": model}
    judged = [_judged(each, X, y) for each in models.values()]
    for each in judged:
        each.data.set_keys(by=by, group=groups)
    event = None if positive is None else label_text(positive)
    given = {
        "positive": event,
        "confidence": confidence,
        "threshold": threshold if event is None or threshold is None else f"{event}={threshold}",
    }
    options, report = Options({name: value for name, value in given.items() if value is not None}), Report()
    if len(judged) == 1:
        options.run(lib.accgen_assess, *judged[0], options, report.out)
    else:
        handles = [(c_void_p * len(judged))(*(each[i]._as_parameter_ for each in judged)) for i in range(2)]
        options.run(lib.accgen_assess_together, *handles, strings(map(str, models)), len(judged), options, report.out)
    return report.table()


def _plain_rows(X: Any, scores: dict[str, Array]) -> Rows:
    if not sparse.issparse(X):
        return read_table(X, None, lambda sheet, _: lib.accgen_sheet_without_label(sheet), None, scores)
    return with_scores(check_array(X, **ARRAYS), scores, usual_names(X.shape[1]) if scores else None)


def _with_vectors(model: Any, X: Any) -> _Judged | None:
    """None for a model that keeps no vectors of its rows."""
    if isinstance(model, Estimator):
        check_is_fitted(model)
        return _Judged(model._model, model._rows(X)[0])
    sources = Sources({"the model": model}) if is_callable_source(model) else None
    if sources is None or sources.called or sources.models[0].part("holds_weights")[0]:
        return None
    if needs_reading(X, sources.models):
        return _Judged(sources.borrowed[0], read_table(X, None, lib.accgen_sheet_for_model, sources.models[0]))
    x, names = check_array(X, **ARRAYS), np.array(column_names(X), object) if hasattr(X, "columns") else None
    sources.check_columns(x, has_names=names is not None)
    return _Judged(sources.borrowed[0], Dataset(x, columns=names))


def check(model: Any, X: Any, *, reference: Any = None, random_state: int = 0) -> Table:
    """Tests whether X has drifted from the rows that the model was trained on. `summary["drifted"]` says so.

    The rows are the columns that moved most. `model` is a path, any fitted estimator, or an array of X's scores. One
    that keeps nothing of its rows, such as a forest, needs some of them as `reference`. Then it may be None, too.
    """
    model = _opened(model)
    judged, earlier = _with_vectors(model, X), None
    if reference is None:
        judged = judged or _by_scores(model, X, None)
    elif judged:
        earlier = (_with_vectors(model, reference) or judged).data
    elif model is None:
        judged, earlier = _Judged(None, _plain_rows(X, {})), _plain_rows(reference, {})
    else:
        called = CalledSource("the model", model) if is_callable_source(model) else None
        scores = called.scores(X) if called else _given_scores(model, None)
        earlier = _plain_rows(reference, called.scores(reference) if called else {})
        judged = _Judged(_by_scores(model, X, None).model, _plain_rows(X, scores))
    options, report = Options({"seed": random_state}), Report()
    options.run(lib.accgen_check_against, judged.model, earlier, judged.data, options, report.out)
    return report.table()

"""Sources that cannot be copied into a model. They are called, and their answers become further columns of X."""

import re
import warnings
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, special
from sklearn.pipeline import Pipeline

from ._cells import frame_names
from ._data import Array, Dataset, dense, label_text

# A bare label is taken to be right this often, beyond chance.
_SURENESS = 0.8


def is_callable_source(estimator: object) -> bool:
    return any(hasattr(estimator, name) for name in ("predict_proba", "decision_function", "predict"))


def _select(X: Any, names: list[Any]) -> Any:
    return X.select(names) if hasattr(type(X), "select") else X[names]


def _plain(name: object) -> str:
    """LightGBM respells names."""
    return re.sub(r"\W", "_", str(name))


def _with_gaps(name: str, X: Any, lacking: list[Any]) -> Any:
    warnings.warn(f"X lacks the column '{lacking[0]}' of {name}, which gets gaps there", stacklevel=2)
    if hasattr(X, "assign"):
        return X.reindex(columns=[*X.columns, *lacking])
    raise ValueError(f"X lacks the column '{lacking[0]}' of {name}; add it, or pass a pandas frame")


def as_fitted(estimator: Any, X: Any, order: Any = None, name: str = "a source") -> Any:
    """The columns that it knows by name. If it knows none of X's names, they come in `order`."""
    if not hasattr(X, "columns"):
        return X
    known = getattr(estimator, "feature_names_in_", getattr(estimator, "feature_names_", None))
    given = {_plain(column): column for column in frame_names(X)} | {column: column for column in frame_names(X)}
    found = [given.get(column, given.get(_plain(column))) for column in ([] if known is None else known)]
    if all(column is None for column in found) or all(column.isdigit() for column in map(str, known)):  # type: ignore[arg-type]
        X = _select(X, list(order)) if order is not None and set(order) <= set(given.values()) else X
        return np.asarray(X) if known is None and hasattr(estimator, "n_features_in_") else X
    wanted = [column if own is None else own for column, own in zip(known, found, strict=True)]  # type: ignore[arg-type]
    lacking = [column for column in wanted if column not in given]
    return _select(_with_gaps(name, X, lacking) if lacking else X, wanted)


def _least_margins(pairs: Array, count: int) -> Array:
    first, second = np.triu_indices(count, 1)
    margins = np.full((len(pairs), count, count), np.inf)
    margins[:, first, second], margins[:, second, first] = pairs, -pairs
    return np.asarray(margins.min(axis=2))


def _last_step(estimator: Any) -> Any:
    while isinstance(estimator, Pipeline) or hasattr(estimator, "best_estimator_"):
        estimator = estimator[-1] if isinstance(estimator, Pipeline) else estimator.best_estimator_
    return estimator


class CalledSource(NamedTuple):
    name: str
    estimator: Any
    order: Any = None  # of the columns that it was first called on

    def headings(self) -> list[str]:
        if not hasattr(self.estimator, "classes_"):
            return [self.name]
        return [f"{self.name}:P({label_text(label)})" for label in self.estimator.classes_]

    def _probabilities(self, X: Any) -> Any:
        classes = np.asarray(self.estimator.classes_)
        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(X)
        is_pairwise = getattr(_last_step(self.estimator), "decision_function_shape", "") == "ovo" and len(classes) > 2
        if hasattr(self.estimator, "decision_function"):
            values = dense(self.estimator.decision_function(X))
            values = _least_margins(values, len(classes)) if is_pairwise else values
            return special.softmax(np.column_stack([0 * values, values]) if values.ndim == 1 else values, axis=1)
        is_predicted = np.asarray(self.estimator.predict(X))[:, None] == classes
        return _SURENESS * is_predicted + (1 - _SURENESS) / len(classes)

    def scores(self, X: Any) -> dict[str, Array]:
        rows = as_fitted(self.estimator, X, self.order, self.name)
        try:
            values = dense(
                self._probabilities(rows) if hasattr(self.estimator, "classes_") else self.estimator.predict(rows)
            )
        except (ValueError, TypeError, KeyError) as error:
            raise ValueError(f"{self.name} cannot predict these rows: {error}") from error
        columns = values.reshape(len(values), -1).T
        if len(columns) != len(self.headings()):
            raise TypeError(f"{self.name} predicts several values; pass one that is fitted to the value that you need")
        if not np.isfinite(columns).all():
            raise ValueError(f"{self.name} gives a score that is not a finite number")
        return dict(zip(self.headings(), columns, strict=True))


def scores_of(sources: Iterable[CalledSource], X: Any) -> dict[str, Array]:
    return {heading: column for source in sources for heading, column in source.scores(X).items()}


def with_scores(x: Any, scores: dict[str, Array], names: Any, y: Any = None, classes: Any = None) -> Dataset:
    if not scores:
        return Dataset(x, y, classes, names)
    columns = np.column_stack(list(scores.values()))
    joined = sparse.hstack([x, columns], "csr") if sparse.issparse(x) else np.hstack([x, columns])
    return Dataset(joined, y, classes, np.array([*names, *scores], object))

"""Sources that cannot be copied into a model. They are called, and their answers become further columns of X."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, special

from ._cells import frame_names
from ._data import Array, Dataset, dense, label_text

# A bare label is taken to be right this often, beyond chance.
_SURENESS = 0.8


def is_callable_source(estimator: object) -> bool:
    return any(hasattr(estimator, name) for name in ("predict_proba", "decision_function", "predict"))


def as_fitted(estimator: Any, X: Any) -> Any:
    """The columns that it knows by name, or an array if it knows no names."""
    known = getattr(estimator, "feature_names_in_", None)
    if not hasattr(X, "columns"):
        return X
    if known is None:
        return np.asarray(X) if hasattr(estimator, "n_features_in_") else X
    if not set(known) <= set(frame_names(X)):
        return X
    return X.select(list(known)) if hasattr(type(X), "select") else X[list(known)]


class CalledSource(NamedTuple):
    name: str
    estimator: Any

    def headings(self) -> list[str]:
        if not hasattr(self.estimator, "classes_"):
            return [self.name]
        return [f"{self.name}:P({label_text(label)})" for label in self.estimator.classes_]

    def _probabilities(self, X: Any) -> Any:
        classes = np.asarray(self.estimator.classes_)
        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(X)
        is_pairwise = getattr(self.estimator, "decision_function_shape", "") == "ovo" and len(classes) > 2
        if hasattr(self.estimator, "decision_function") and not is_pairwise:
            values = dense(self.estimator.decision_function(X))
            return special.softmax(np.column_stack([0 * values, values]) if values.ndim == 1 else values, axis=1)
        is_predicted = np.asarray(self.estimator.predict(X))[:, None] == classes
        return _SURENESS * is_predicted + (1 - _SURENESS) / len(classes)

    def scores(self, X: Any) -> dict[str, Array]:
        X = as_fitted(self.estimator, X)
        values = dense(self._probabilities(X) if hasattr(self.estimator, "classes_") else self.estimator.predict(X))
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

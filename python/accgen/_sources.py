"""Earlier models, from files and from scikit-learn's objects."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from ._boosters import as_estimator
from ._called import CalledSource, is_callable_source
from ._cells import frame_names
from ._convert import KERNEL_MODELS, LINEAR_MODELS, converted
from ._copies import copy_differs
from ._data import Array, dense, usual_names
from ._frames import column_names
from ._library import Handle, Options, call, lib, strings
from ._model import NUMBER, Model, ModelView, existing, feature_count
from ._pipelines import WAY_OUT, unused_columns
from ._table import explanation


class BlendedSource:
    """Stands for a source in a pickle: its function, on means of its rows."""

    def __init__(self, model: Model, like: Any) -> None:
        self.model = model
        self.__dict__ |= {
            name: getattr(like, name) for name in ("classes_", "n_features_in_", "_called") if hasattr(like, name)
        }

    def __repr__(self) -> str:
        return "BlendedSource()"


def _unwrapped(source: Any) -> Any:
    while isinstance(source, FrozenEstimator) or hasattr(source, "best_estimator_"):
        source = source.estimator if isinstance(source, FrozenEstimator) else source.best_estimator_
    return source


def _steps(source: Any) -> list[Any]:
    source = _unwrapped(source)
    if not isinstance(source, Pipeline):
        return [source]
    return [inner for _, step in source.steps if step not in (None, "passthrough") for inner in _steps(step)]


def _check_source(name: str, source: Any) -> None:
    if isinstance(source, BlendedSource):
        return
    if not is_callable_source(source):
        raise TypeError(
            f"{name} is a {type(source).__name__}, and must be a path, or a fitted estimator with predict_proba, "
            "decision_function or predict"
        )
    estimator = _steps(source)[-1]
    try:
        if isinstance(estimator, BaseEstimator):
            check_is_fitted(estimator)
    except NotFittedError:
        raise NotFittedError(
            f"{name} is not fitted. In a parameter grid, wrap each source in FrozenEstimator"
        ) from None


def _copied(name: str, source: Any) -> Model:
    """Raises TypeError if no model can have the source's function."""
    if isinstance(source, BlendedSource):
        return source.model
    *steps, estimator = _steps(source)
    is_ours = hasattr(type(estimator), "_is_one_expansion")
    if estimator._called and steps if is_ours else not isinstance(estimator, KERNEL_MODELS + LINEAR_MODELS):
        raise TypeError(
            f"{name} is a {type(estimator).__name__} that can only be called, which cannot be done here. It must "
            "be an SVM such as SVC or SVR, a linear model such as LogisticRegression, a pipeline over one, or a path"
        )
    model: Model = estimator._model if is_ours and not steps else converted(estimator, steps)
    return model


def without_rows(sources: Any, least: int, called: Sequence[Any]) -> Any:
    """The same sources, with a stand-in for each object that has vectors. Those that must be called stay."""
    if isinstance(sources, dict):
        return {name: without_rows(source, least, called) for name, source in sources.items()}
    if isinstance(sources, list | tuple):
        return type(sources)(without_rows(source, least, called) for source in sources)
    estimator = _steps(sources)[-1]
    if isinstance(estimator, LINEAR_MODELS) or any(sources is other for other in called):
        return sources
    with warnings.catch_warnings():  # the fit gave them
        warnings.simplefilter("ignore")
        try:
            model = _copied("a source", sources)
        except TypeError:  # such as a path
            return sources
        summary = explanation(model).summary
        is_blended = not summary["raw_rows"] and (summary["blend"] or 0) >= least
        return BlendedSource(model if is_blended else model.blended(least), estimator)


def _check_scaled_once(name: str, model: ModelView, estimator: Any, x: Any) -> None:
    if x.shape[1] != estimator.n_features_in_ or x.shape[1] != model.part("index_range")[1] or sparse.issparse(x):
        return
    _, centres, spreads = model.scaling(x.shape[1])
    theirs, ours = dense(estimator.support_vectors_), x[:1000]

    def mismatch(rows: Array) -> float:
        gap, spread = np.linalg.norm(rows.mean(axis=0) - theirs.mean(axis=0)), np.linalg.norm(theirs.std(axis=0))
        return float(
            np.log1p(gap / (spread + 1e-300))
            + abs(np.log((np.linalg.norm(rows.std(axis=0)) + 1e-300) / (spread + 1e-300)))
        )

    if mismatch(ours) + 0.7 < mismatch((ours - centres) / spreads):
        warnings.warn(
            f"X looks already scaled, and {name} scales it again. "
            "Pass X in its own units, or only pipe[-1] as the source",
            stacklevel=4,
        )


class Sources(Handle):
    """`labels` lists the estimators' classes, so that kept ones come back as they were."""

    free = lib.accgen_sources_free

    def __init__(self, given: Any, *, trusted: bool = False, rows: Any = None, kind: str = "c_svc") -> None:
        """Each copy of a pipeline is held against the pipeline on `rows`. Coefficients get the type `kind`."""
        super().__init__()
        self.have_fills = False
        self._first_steps: list[Any] = []
        self.trust, self.labels = int(trusted), list[object]()
        self.models: list[ModelView] = []
        self.called: list[CalledSource] = []
        self.scored: list[CalledSource] = []  # those that are sources themselves, and not a source's
        self._origins: list[tuple[str, Any]] = []  # per model: its name, and the estimator or None
        call(lib.accgen_sources_new, self.out)
        if not isinstance(given, dict):
            listed = [] if given is None else given if isinstance(given, list | tuple) else [given]
            given = {f"source {number}": source for number, source in enumerate(listed)}
        for key, source in given.items():
            is_path = isinstance(source, str | os.PathLike)
            if is_path and lib.accgen_is_table_of_terms(existing(source)):
                self._add_model(Path(source).name, Model.load(source, kind))
            elif is_path:
                options = Options({})
                options.run(lib.accgen_sources_load, self, strings([existing(source)]), 1, self.trust, options)
            else:
                self._add(str(key), as_estimator(source), rows)
            while address := lib.accgen_sources_model(self, len(self.models) + len(self.scored)):
                self.models.append(ModelView(address))
                self._origins.append((os.fspath(source), None) if is_path else (str(key), source))

    def _add(self, name: str, source: Any, rows: Any) -> None:
        _check_source(name, source)
        self.labels.extend(getattr(_steps(source)[-1], "classes_", ()))
        self._first_steps.append(_steps(source)[0])
        try:
            model = _copied(name, source)
            inner = self._further_called(name, _steps(source)[-1])
            if rows is not None and not inner and copy_differs(model, _steps(source), rows):
                raise TypeError(f"{name} reads these rows in a way that a model cannot. {WAY_OUT}")
        except TypeError:
            if getattr(_steps(source)[-1], "kernel", None) == "precomputed":
                raise
            self._add_called(name, source, frame_names(rows) if hasattr(rows, "columns") else None)
        else:
            self.called += [each for each in inner if all(each.name != other.name for other in self.called)]
            self._add_model(name, model)

    def _further_called(self, name: str, estimator: Any) -> list[CalledSource]:
        """An update of a called source still needs that one's scores, and so a chain calls only the first."""
        inner: list[CalledSource] = list(getattr(estimator, "_called", ()))
        clashes = any(a.name == b.name and a.estimator is not b.estimator for a in inner for b in self.called)
        if clashes:
            raise TypeError(f"{name} has a source that can only be called, which cannot be done here")
        return inner

    def _add_called(self, name: str, source: Any, order: Any) -> None:
        while any(name == other.name for other in self.called):
            name += "'"
        self.scored.append(CalledSource(name, source, order))
        self.called.append(self.scored[-1])
        headings = self.called[-1].headings()
        call(lib.accgen_sources_add_scores, self, strings(headings), len(headings), strings([name])[0], self.trust)

    def _add_model(self, name: str, model: Model) -> None:
        self.have_fills |= model.has_fills
        self.borrowed.append(model)
        call(lib.accgen_sources_add, self, model, strings([name])[0], self.trust)

    def dropped_columns(self, X: Any) -> list[str]:
        """Those of X that a pipeline drops, and no other source knows. That is how people exclude a leak."""
        if not self._first_steps:
            return []
        dropped, used = set[str](), {column.name for model in self.models for column in model.columns()}
        for step in self._first_steps:
            names = getattr(step, "feature_names_in_", usual_names(getattr(step, "n_features_in_", 0)))
            unused = {names[c] for c in unused_columns(step)}
            dropped, used = dropped | unused, used | (set(names) - unused)
        return (
            [name for name in column_names(X) if name in dropped - used] if dropped and not sparse.issparse(X) else []
        )

    def column_names(self, count: int) -> list[str]:
        """For an array that gains columns of scores: a source's own names, so that its columns still match."""
        named = ([column.name for column in model.columns() if column.role == NUMBER] for model in self.models)
        return next((names for names in named if len(names) == count and all(names)), usual_names(count))

    def check_columns(self, x: Any, *, has_names: bool, any_columns: bool = False) -> None:
        for model, (name, source) in zip(self.models, self._origins, strict=True):
            *steps, estimator = _steps(source)
            scored = sum(len(inner.headings()) for inner in getattr(estimator, "_called", ()))
            fewest = feature_count(model, name) - scored  # a file does not say how many columns its data had
            columns = getattr(estimator, "n_features_in_", x.shape[1])
            by_name = has_names and lib.accgen_model_feature_name(model, 0)
            if (fewest > x.shape[1] or columns != x.shape[1]) and not any_columns and not by_name:
                raise ValueError(f"X has {x.shape[1]} features, but {name} has {fewest}")
            if steps and not isinstance(estimator, LINEAR_MODELS):
                _check_scaled_once(name, model, estimator, x)

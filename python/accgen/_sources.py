"""Earlier models, from files and from scikit-learn's objects."""

import os
import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import svm
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from ._data import Array, Dataset
from ._library import Handle, Options, call, lib, strings
from ._model import Model, PathLike, existing, feature_count

WAY_OUT = "Transform X with pipe[:-1], and pass pipe[-1] as the source"


def dense(matrix: Any) -> Array:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, np.float64)


def kernel_options(estimator: Any) -> dict[str, object]:
    kernel = "precomputed" if callable(estimator.kernel) else estimator.kernel
    return {
        "kernel": "polynomial" if kernel == "poly" else kernel,
        "degree": estimator.degree,
        "coef0": estimator.coef0,
    }


def _unwrapped(source: Any) -> Any:
    while isinstance(source, FrozenEstimator) or hasattr(source, "best_estimator_"):
        source = source.estimator if isinstance(source, FrozenEstimator) else source.best_estimator_
    return source


def _steps(source: Any) -> list[Any]:
    source = _unwrapped(source)
    if not isinstance(source, Pipeline):
        return [source]
    return [inner for _, step in source.steps if step not in (None, "passthrough") for inner in _steps(step)]


def _scaling(steps: list[Any]) -> tuple[Array, Array]:
    """The centres and spreads that the steps come to."""
    centres, spreads = np.zeros(1), np.ones(1)
    for step in steps:
        if type(step) is StandardScaler:
            centre = step.mean_ if step.with_mean else np.zeros(step.n_features_in_)
            spread = step.scale_ if step.with_std else np.ones(step.n_features_in_)
        elif type(step) is MinMaxScaler and not step.clip:
            centre, spread = -step.min_ / step.scale_, 1 / step.scale_
        else:
            raise TypeError(
                f"a source's pipeline may scale, but the step {step!r} cannot be part of a model. {WAY_OUT}"
            )
        centres, spreads = centres + spreads * centre, spreads * spread
    return centres, spreads


def _weighted_classes(estimator: Any) -> Array:
    """scikit-learn lists a class whose rows all had weight 0, but predicts as if it were the last of them."""
    classes = np.asarray(estimator.classes_[: len(estimator.n_support_)])
    if len(classes) < len(estimator.classes_):
        warnings.warn(
            f"a source had a class of weight 0. Like its own predict, this takes it to know {classes.tolist()}",
            stacklevel=6,
        )
    return classes


def _converted(estimator: Any, steps: list[Any]) -> Model:
    """A model with the estimator's decisions, behind the scalers."""
    options = kernel_options(estimator)
    is_ours = hasattr(estimator, "_model")
    if options["kernel"] == "precomputed":
        raise TypeError("a source with a precomputed or callable kernel has no vectors to transfer")
    if is_ours and not estimator._is_one_expansion():
        raise TypeError(f"this source has a scaling or terms of its own, and cannot follow a scaler too. {WAY_OUT}")
    centres, spreads = _scaling(steps) if steps else (None, None)
    vectors = estimator.support_vectors_
    if centres is not None and spreads is not None:
        vectors = (
            vectors.multiply(spreads).tocsr()
            if sparse.issparse(vectors) and not centres.any()
            else dense(vectors) * spreads + centres
        )
    classes, sign = _weighted_classes(estimator), -1 if len(estimator.classes_) == 2 else 1
    names = getattr([*steps, estimator][0], "feature_names_in_", None)
    data = Dataset(vectors, np.repeat(np.arange(len(classes)), estimator.n_support_), classes, names)
    coefficients, rho = sign * dense(estimator.dual_coef_).T, -sign * dense(estimator.intercept_)
    options["gamma"] = max(estimator.gamma_ if is_ours else estimator._gamma, 1e-300)
    if is_ours and estimator._model.part("holds_weights")[0]:
        options["vectors"] = "weights"
    model = Model()
    call(lib.accgen_model_new, data, coefficients, rho, centres, spreads, Options(options), model.out)
    return model


def _check_scaled_once(name: str, steps: list[Any], estimator: Any, x: Any) -> None:
    if x.shape[1] != estimator.n_features_in_ or sparse.issparse(x):
        return
    centres, spreads = _scaling(steps)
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

    def __init__(self, given: Any, x: Any, has_names: bool, *, trusted: bool, any_columns: bool) -> None:
        super().__init__()
        self.trust, self.labels, self.count = int(trusted), list[object](), 0
        call(lib.accgen_sources_new, self.out)
        if not isinstance(given, dict):
            listed = [] if given is None else given if isinstance(given, list | tuple) else [given]
            given = {f"source {number}": source for number, source in enumerate(listed)}
        for key, source in given.items():
            is_path = isinstance(source, str | os.PathLike)
            name, columns = (
                (os.fspath(source), self._add_files(source)) if is_path else (str(key), self._add(str(key), source, x))
            )
            while model := lib.accgen_sources_model(self, self.count):
                self.count += 1
                fewest = feature_count(model, name)
                by_name = has_names and lib.accgen_model_feature_name(model, 0)
                if (fewest > x.shape[1] or columns not in (0, x.shape[1])) and not any_columns and not by_name:
                    raise ValueError(f"X has {x.shape[1]} features, but {name} has {fewest}")

    def _add_files(self, path: PathLike) -> int:
        """Returns 0: a file does not say how many columns its data had."""
        options = Options({})
        options.run(lib.accgen_sources_load, self, strings([existing(path)]), 1, self.trust, options)
        return 0

    def _add(self, name: str, source: Any, x: Any) -> int:
        *steps, estimator = _steps(source)
        is_ours = hasattr(type(estimator), "_is_one_expansion")
        if not is_ours and not isinstance(estimator, svm.SVC | svm.NuSVC):
            raise TypeError(
                f"{name} is a {type(estimator).__name__}, and must be a fitted SVC or NuSVC, "
                "a pipeline or search over one, or a path"
            )
        if not hasattr(estimator, "classes_"):
            raise NotFittedError(f"{name} is not fitted. In a parameter grid, wrap each source in FrozenEstimator")
        model = estimator._model if is_ours and not steps else _converted(estimator, steps)
        if steps:
            _check_scaled_once(name, steps, estimator, x)
        self.labels.extend(estimator.classes_)
        self.borrowed.append(model)
        call(lib.accgen_sources_add, self, model, strings([name])[0], self.trust)
        return int(getattr(estimator, "n_features_in_", 0))

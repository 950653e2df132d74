"""A fitted scikit-learn estimator, behind its pipeline's steps, as a model with the same decisions."""

import warnings
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn import linear_model, svm
from sklearn.base import is_regressor

from ._data import Array, Dataset, dense, usual_names
from ._library import Options, call, lib, strings
from ._model import Model
from ._pipelines import WAY_OUT, Feature, follow

KERNEL_MODELS = (svm.SVC, svm.NuSVC, svm.SVR, svm.NuSVR, svm.OneClassSVM)
LINEAR_MODELS = (
    svm.LinearSVC,
    linear_model.LogisticRegression,
    linear_model.SGDClassifier,
    linear_model.RidgeClassifier,
    linear_model.RidgeClassifierCV,
    svm.LinearSVR,
    linear_model.LinearRegression,
    linear_model.Ridge,
    linear_model.RidgeCV,
    linear_model.ElasticNet,
    linear_model.BayesianRidge,
    linear_model.HuberRegressor,
    linear_model.SGDRegressor,
)


def kernel_options(estimator: Any) -> dict[str, object]:
    kernel = "precomputed" if callable(estimator.kernel) else estimator.kernel
    return {
        "kernel": "polynomial" if kernel == "poly" else kernel,
        "degree": estimator.degree,
        "coef0": estimator.coef0,
    }


class _Expansion(NamedTuple):
    """In the units that the estimator sees, and laid out as in a model file."""

    vectors: Any
    positions: Array | None
    classes: Array | None
    coefficients: Array
    rho: Array
    options: dict[str, object]


def _weighted_classes(estimator: Any) -> Array:
    """scikit-learn lists a class whose rows all had weight 0, but predicts as if it were the last of them."""
    classes = np.asarray(estimator.classes_[: len(estimator.n_support_)])
    if len(classes) < len(estimator.classes_):
        warnings.warn(
            f"a source had a class of weight 0. Like its own predict, this takes it to know {classes.tolist()}",
            stacklevel=7,
        )
    return classes


def _of_kernel_model(estimator: Any) -> _Expansion:
    options, is_ours = kernel_options(estimator), hasattr(estimator, "_model")
    if options["kernel"] == "precomputed":
        raise TypeError("a source with a precomputed or callable kernel has no vectors to transfer")
    if is_ours and not estimator._is_one_expansion():
        raise TypeError(f"this source has a scaling or terms of its own, and cannot follow a scaler too. {WAY_OUT}")
    options["gamma"] = max(estimator.gamma_ if is_ours else estimator._gamma, 1e-300)
    if is_ours and estimator._model.part("holds_weights")[0]:
        options["vectors"] = "weights"
    if not hasattr(estimator, "classes_"):
        options["type"] = "epsilon_svr" if is_regressor(estimator) else "one_class"
        duals, rho = dense(estimator.dual_coef_).T, -dense(estimator.intercept_)
        return _Expansion(estimator.support_vectors_, None, None, duals, rho, options)
    classes, sign = _weighted_classes(estimator), -1 if len(estimator.classes_) == 2 else 1
    positions = np.repeat(np.arange(len(classes)), estimator.n_support_)
    coefficients, rho = sign * dense(estimator.dual_coef_).T, -sign * dense(estimator.intercept_)
    return _Expansion(estimator.support_vectors_, positions, classes, coefficients, rho, options)


def _of_linear_model(estimator: Any) -> _Expansion:
    """Each class has its weights as one vector, so a pair's decision is the difference of the two scores."""
    weights = np.atleast_2d(dense(estimator.coef_))
    offsets = np.broadcast_to(estimator.intercept_, len(weights))
    options: dict[str, object] = {"kernel": "linear", "vectors": "weights"}
    if is_regressor(estimator) and len(weights) > 1:
        raise TypeError("a source predicts several values; pass one that is fitted to the value that you need")
    if is_regressor(estimator):
        return _Expansion(weights, None, None, np.ones(1), -offsets, options | {"type": "epsilon_svr"})
    count = len(estimator.classes_)
    options["probability"] = isinstance(estimator, linear_model.LogisticRegression)  # its decisions are log odds
    if count == 2:
        weights, offsets = np.vstack([0 * weights, weights]), np.append(0, offsets)
    first, second = np.triu_indices(count, 1)
    signs = np.where(np.arange(count - 1) >= np.arange(count)[:, None], 1.0, -1.0)
    return _Expansion(weights, np.arange(count), estimator.classes_, signs, offsets[second] - offsets[first], options)


def _unscaled(vectors: Any, centres: Array, spreads: Array) -> Any:
    if sparse.issparse(vectors) and not centres.any():
        return vectors.multiply(spreads).tocsr()
    return dense(vectors) * spreads + centres


def _with_baselines(features: list[Feature], vectors: Any) -> tuple[list[Feature], Any]:
    """A table has a feature for every category. One that the encoder dropped is dropped by the scaling instead."""
    for column, baseline in {each.column: each.baseline for each in features if each.baseline}.items():
        others = [f for f, each in enumerate(features) if each.column == column]
        fill = 1 - sum(features[f].fill for f in others)
        features = [*features, Feature(column, baseline, spread=np.inf, fill=fill)]
        vectors = np.column_stack([dense(vectors), 1 - dense(vectors[:, others]).sum(axis=1)])
    return features, vectors


def _affine_map(features: list[Feature]) -> tuple[Array, Array]:
    return np.array([each.centre for each in features]), np.array([each.spread for each in features])


def _declare(data: Dataset, features: list[Feature], names: Any) -> None:
    columns = [list(group) for _, group in groupby(features, lambda feature: feature.column)]
    if any(len(group) > 1 and group[0].category is None for group in columns):
        raise TypeError(f"a source's pipeline uses a column both as a number and as categories. {WAY_OUT}")
    widths = np.array([len(group) * (group[0].category is not None) for group in columns], np.uintp)
    texts = strings(feature.category or "" for feature in features)
    fills = [feature.centre if feature.fill is None else feature.fill for feature in features]
    headings = strings(names[group[0].column] for group in columns)
    call(lib.accgen_dataset_declare_columns, data, len(columns), headings, widths, texts, fills)


def converted(estimator: Any, steps: list[Any]) -> Model:
    parts = _of_linear_model(estimator) if isinstance(estimator, LINEAR_MODELS) else _of_kernel_model(estimator)
    first = [*steps, estimator][0]
    names, centres, spreads = getattr(first, "feature_names_in_", None), None, None
    if not steps:
        data = Dataset(parts.vectors, parts.positions, parts.classes, names)
    else:
        given = follow(steps, [Feature(c) for c in range(first.n_features_in_)])
        given, vectors = _with_baselines(given, _unscaled(parts.vectors, *_affine_map(given)))
        order = sorted(range(len(given)), key=lambda f: (given[f].column, (given[f].category or "").encode()))
        features, vectors = [given[f] for f in order], vectors[:, order]
        centres, spreads = _affine_map(features)
        is_table = len(features) != first.n_features_in_ or any(feature.fill is not None for feature in features)
        data = Dataset(vectors, parts.positions, parts.classes, None if is_table else names)
        if is_table:
            _declare(data, features, usual_names(first.n_features_in_) if names is None else names)
    model = Model()
    model.has_fills = bool(steps) and any(feature.fill is not None for feature in given)
    call(lib.accgen_model_new, data, parts.coefficients, parts.rho, centres, spreads, Options(parts.options), model.out)
    return model

"""From an estimator's parameters and arrays to the library's options, dataset and sources."""

import numbers
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils import check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d, validate_data

from ._called import scores_of, with_scores
from ._cells import are_missing
from ._convert import kernel_options
from ._data import Array, Dataset, Rows, dense, label_text
from ._frames import has_text_or_gaps, needs_reading, read_table
from ._library import lib
from ._sources import Sources

_TABLE_OPTIONS = ("ignore", "categorical", "numeric", "missing", "case", "decimal")
_HARD_TUBE = 1e12  # the C that stands for a regression's inf
ARRAYS: dict[str, Any] = {"accept_sparse": "csr", "dtype": (np.float64, np.float32)}


def class_factors(class_weight: Mapping[Any, float] | str | None, classes: Array, counts: Array) -> Array:
    if class_weight == "balanced":
        return np.asarray(counts.sum() / (len(classes) * counts))
    if class_weight is not None and not isinstance(class_weight, Mapping):
        raise ValueError(f"class_weight must be None, 'balanced' or a dict, not {class_weight!r}")
    given = class_weight or {}
    if set(given) - set(classes.tolist()) and set(classes.tolist()) - set(given):
        raise ValueError(f"class_weight has the labels {list(given)}, and y has {classes.tolist()}")
    return np.array([given.get(label, 1) for label in classes.tolist()], np.float64)


def options_of(estimator: Any, has_sources: bool) -> dict[str, Any]:

    seed = estimator.random_state or 0
    options = kernel_options(estimator) | {
        "tolerance": estimator.tol,
        "cache": estimator.cache_size,
        "shrinking": bool(estimator.shrinking),
        "probability": not isinstance(estimator.probability, str) and bool(estimator.probability),
        "max_iterations": 0 if estimator.max_iter == -1 else estimator.max_iter or 1,
        "threads": estimator._threads(),
        "seed": seed if isinstance(seed, numbers.Integral) else check_random_state(seed).randint(2**31),
        "type": estimator._type,
        "nu": estimator.nu,
        "epsilon": estimator.epsilon,
        "cost": _HARD_TUBE if np.inf == estimator.C and estimator._type.endswith("svr") else estimator.C,
        "gamma": 1e-300 if estimator.gamma == 0 else estimator.gamma,
        "method": estimator.method,
        "scale": estimator.scale,
        "blend": estimator.blend,
        "max_vectors": estimator.max_vectors,
        "keep": None if estimator.keep is None else bool(estimator.keep),
        "tune": bool(estimator.tune) or None,
    }
    options |= estimator.method_params or {}
    options.pop("trust", None)
    chooses = options.get("tune") or (options["method"] or ("auto" if has_sources else "none")) in ("auto", "carried")
    if options["gamma"] is None and not chooses:
        options["gamma"] = "scale"
    if isinstance(options.get("map"), Mapping):
        options["map"] = {label_text(old): label_text(new) for old, new in options["map"].items()}  # type: ignore[attr-defined]
    return {name: value for name, value in options.items() if value is not None}


def _row_weights(sample_weight: Any, rows: int) -> Array:
    if sample_weight is None:
        return np.ones(rows)
    given = np.full(rows, sample_weight) if isinstance(sample_weight, numbers.Real) else sample_weight
    weights: Array = check_array(given, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, and y has {(rows,)}")
    weights = np.maximum(weights, 0)  # as in scikit-learn, a negative weight leaves its row out
    if not weights.any():
        raise ValueError("Sample weights must contain at least one non-zero number.")
    return weights


def _weigh(estimator: Any, data: Rows, classes: Array, y: Array, sample_weight: Any, options: dict[str, Any]) -> Array:
    """Returns each class's factor."""
    weights = _row_weights(sample_weight, len(y))
    factors = class_factors(estimator.class_weight, classes, np.bincount(y))
    if sample_weight is not None or not factors.all():
        data.weigh(weights * ((factors[y] != 0) | (estimator._type == "nu_svc")))
    if estimator.class_weight == "balanced" and sample_weight is None:
        options["class_weight"] = "balanced"
    elif estimator.class_weight is not None:
        present = np.bincount(y, weights) * factors != 0
        codes = data.codes()[np.unique(y, return_index=True)[1]]
        options["weight"] = dict(zip(codes[present], factors[present], strict=True))
    keeps = options.get("keep", estimator.sources is not None and estimator._is_auto())
    if np.count_nonzero(np.bincount(y, weights) * factors) < 2 and not keeps:
        raise ValueError("The number of classes has to be greater than one; got 1 class")
    return factors


def _is_table(estimator: Any, X: Any, sources: Sources) -> bool:
    if callable(estimator.kernel) or estimator.kernel == "precomputed" or sparse.issparse(X):
        return False
    if needs_reading(X, sources.models) or sources.have_fills or sources.dropped_columns(X):
        return True
    if hasattr(X, "columns"):
        knows_columns = all(model.column_roles() for model in sources.models)
        return bool(estimator._is_auto()) and (knows_columns or has_text_or_gaps(X))
    return bool(sources.called) and has_text_or_gaps(X)


def open_sources(estimator: Any, X: Any) -> Sources:
    """Also settles whether X is read as a table, and if so records its columns."""
    trusted = bool((estimator.method_params or {}).get("trust", estimator.trust))
    sources = Sources(estimator.sources, trusted=trusted, rows=X, kind=estimator._type)
    estimator._called, estimator._reads_table = sources.called, _is_table(estimator, X, sources)
    if estimator._reads_table:
        validate_data(estimator, X, skip_check_array=True)
        estimator._is_sparse, estimator.shape_fit_ = False, np.shape(X)
    return sources


def _are_whole(y: Array) -> bool:
    if y.dtype.kind == "f":
        return bool(np.isfinite(y).all() and (y == np.trunc(y)).all())
    return y.dtype.kind in "iub"


class Labels(NamedTuple):
    """As a dataset takes them."""

    numbers: Array | None  # each row's position among the classes, or its value
    classes: Array | None

    @classmethod
    def of(cls, estimator: Any, y: Any) -> "Labels":
        if y is None:
            return cls(None, None)
        if estimator._type.endswith("svr"):
            return cls(check_array(y, ensure_2d=False, dtype=np.float64, input_name="y"), None)
        if not _are_whole(y):  # the check is slow beside a small fit
            check_classification_targets(y)
        classes = np.unique(y)
        return cls(np.searchsorted(classes, y), classes)


class Inputs(NamedTuple):
    data: Rows
    sources: Sources
    options: dict[str, Any]
    classes: Array


def _table_rows(estimator: Any, X: Any, y: Any, follow: Any, guide: Any, **settings: Any) -> tuple[Rows, Labels]:
    labels = Labels.of(estimator, None if estimator._type == "one_class" else column_or_1d(y))
    scores = scores_of(estimator._called, X)
    settings |= {name: value for name, value in (estimator.method_params or {}).items() if name in _TABLE_OPTIONS}
    settings["type"] = estimator._type
    return read_table(X, labels.numbers, follow, guide, scores, labels.classes, **settings), labels


def further_rows(estimator: Any, X: Any, y: Any, like: Rows) -> Rows:
    """Labelled rows in the columns that the estimator has seen."""
    if estimator._reads_table:
        return _table_rows(estimator, X, y, lib.accgen_sheet_like_dataset, like)[0]
    x, y = validate_data(estimator, X, y, reset=False, **ARRAYS)
    return with_scores(x, scores_of(estimator._called, X), estimator._column_names, *Labels.of(estimator, y))


def _array_rows(estimator: Any, X: Any, y: Any, sources: Sources) -> tuple[Rows, Labels]:
    scores = scores_of(sources.called, X)
    if callable(estimator.kernel):
        estimator._training_rows, given_shape = X, X.shape if hasattr(X, "shape") else (len(X),)
        X = dense(estimator.kernel(X, X))
    # The library checks that the values are finite.
    is_gram = kernel_options(estimator)["kernel"] == "precomputed"
    checks = {"ensure_all_finite": is_gram, "dtype": ARRAYS["dtype"], "accept_sparse": not is_gram and "csr"}
    if estimator._type == "one_class":
        X = validate_data(estimator, X, **checks)
    else:
        X, y = validate_data(estimator, X, y, **checks)
    labels = Labels.of(estimator, y)
    if is_gram and X.shape[0] != X.shape[1]:
        raise ValueError(f"Precomputed matrix must be a square matrix. Input is a {X.shape} matrix.")
    estimator._is_sparse = sparse.issparse(X)
    estimator.shape_fit_ = given_shape if callable(estimator.kernel) else X.shape
    names = getattr(estimator, "feature_names_in_", None)
    estimator._column_names = sources.column_names(X.shape[1]) if scores and names is None else names
    data = with_scores(X, scores, estimator._column_names, *labels)
    sources.check_columns(X, has_names=names is not None, any_columns=estimator.method == "hmca")
    return data, labels


def prepare(estimator: Any, X: Any, y: Any, sample_weight: Any, privileged: Any = None) -> Inputs:
    if hasattr(y, "dtype") and np.ndim(y) == 1 and np.asarray(y).dtype == object and are_missing(np.asarray(y)).any():
        raise ValueError(f"y has no label in row {are_missing(np.asarray(y)).argmax()}; leave such rows out")
    sources = open_sources(estimator, X)
    if estimator._reads_table:
        data, (positions, classes) = _table_rows(
            estimator, X, y, lib.accgen_sheet_with_sources, sources, ignore=sources.dropped_columns(X)
        )
    else:
        data, (positions, classes) = _array_rows(estimator, X, y, sources)
    options = options_of(estimator, bool(sources.models or sources.called) and privileged is None)
    if classes is not None and positions is not None:
        estimator.class_weight_ = _weigh(estimator, data, classes, positions, sample_weight, options)
    elif sample_weight is not None:
        data.weigh(_row_weights(sample_weight, lib.accgen_dataset_rows(data)))
    if privileged is not None:
        data.set_privileged(Dataset(check_array(privileged, **ARRAYS)))
    return Inputs(data, sources, options, np.empty(0) if classes is None else classes)

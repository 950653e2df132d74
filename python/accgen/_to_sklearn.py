"""A model as scikit-learn's own objects, which predict and pickle without accgen."""

import re
import string
from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import svm
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, Normalizer, OneHotEncoder, StandardScaler
from sklearn.utils.extmath import safe_sparse_dot

from ._data import Array, dense
from ._model import CATEGORY, KERNELS, LABEL, LEAST_SCORE, NUMBER, Column, Model, Order

_ASCII_FOLDS = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)  # the library folds no other letters


def _function(function: Any, example: Any, **arguments: Any) -> Any:
    return FunctionTransformer(function, kw_args=arguments).fit(example)


def _standardiser(centres: Array, spreads: Array) -> Any:
    scaler = StandardScaler(with_mean=bool(centres.any())).fit(np.zeros((1, len(centres))))
    scaler.mean_, scaler.scale_, scaler.var_ = centres, spreads, spreads**2
    return scaler


def _signed_log(width: int) -> list[Any]:
    """log(1 + max(x, 0)) - log(1 + max(-x, 0)), from functions that a pickle can name."""
    row, identity = np.zeros((1, width)), sparse.eye(width, format="csr")
    return [
        _function(safe_sparse_dot, row, b=sparse.hstack([identity, -identity], "csr"), dense_output=True),
        _function(np.clip, np.tile(row, 2), a_min=0, a_max=None),
        _function(np.log1p, np.tile(row, 2)),
        _function(safe_sparse_dot, np.tile(row, 2), b=sparse.vstack([identity, -identity], "csr")),
    ]


def _log_odds(width: int, *, against_rest: bool) -> list[Any]:
    """log(p), less log(1 - p) if it is against the rest."""
    row, identity, ones = np.zeros((1, width)), np.eye(width), np.ones(width)
    return [
        _function(safe_sparse_dot, row, b=np.hstack([identity, -identity]), dense_output=True),
        _standardiser(np.append(0 * ones, -ones), np.tile(ones, 2)),
        _function(np.clip, np.tile(row, 2), a_min=LEAST_SCORE, a_max=None),
        _function(np.log, np.tile(ones, (1, 2))),
        _function(np.dot, np.tile(row, 2), b=np.vstack([identity, -identity * against_rest])),
    ]


def _ramp_steps(ramps: Array, order: Array) -> list[Any]:
    indices, _, lows, highs, factors = ramps.T
    places = np.argsort(order)[indices.astype(int) - 1]
    return [
        _function(np.take, np.zeros((1, len(order))), indices=places, axis=1),
        _function(np.clip, lows[None], a_min=lows, a_max=highs),
        _standardiser(np.clip(0, lows, highs), 1 / factors),
    ]


def _scaling_steps(model: Model, term: int, width: int, order: Array) -> list[Any]:
    if len(ramps := model.part("ramps", term).reshape(-1, 5)):
        return _ramp_steps(ramps, order)
    kind, centres, spreads = model.scaling(width, term)
    if kind in ("none", "unit"):
        return [Normalizer().fit(np.zeros((1, width)))] * (kind == "unit")
    steps = _signed_log(width) if kind == "log" else []
    if kind in ("log_probability", "logit"):
        steps = _log_odds(width, against_rest=kind == "logit")
    return [*steps, _standardiser(centres[order], spreads[order])]


def _applied(steps: list[Any], x: Array) -> Array:
    for step in steps if len(x) else []:
        x = step.transform(x)
    return np.ascontiguousarray(x)


def _scaled_vectors(model: Model, term: int, steps: list[Any], width: int, order: Array) -> Array:
    if not model.part("is_scaled", term)[0]:
        return _applied(steps, model.vectors(width, term).toarray()[:, order])
    coded = model.part("ramps", term)[1::5].astype(int)
    return dense(model.vectors(coded.max(), term)[:, coded - 1] if len(coded) else model.vectors(width, term)[:, order])


def _kernel_of(model: Model, term: int) -> dict[str, Any]:
    kind, degree, gamma, coef0 = model.part("kernel", term).tolist()
    return {"kernel": KERNELS[int(kind)], "degree": int(degree), "gamma": gamma, "coef0": coef0}


def _machine(model: Model, labels: Array, kernel: dict[str, Any], vectors: Array, sizes: Array, duals: Array) -> Any:
    """It is given the model's order of classes, and gets the sorted one that scikit-learn's metrics expect."""
    rho, slopes, offsets = (model.part(name) for name in ("rho", "sigmoid_a", "sigmoid_b"))
    order = Order(model, labels, sizes)
    labels, vectors, sizes = labels[order.classes], vectors[order.vectors], sizes[order.classes]
    duals, rho = order.rearranged(duals), order.signs * rho[order.pairs]
    if len(slopes) and model.type().endswith("svc"):
        slopes, offsets = slopes[order.pairs], order.signs * offsets[order.pairs]
    if model.type().endswith("svc"):
        result = svm.SVC(**kernel, **({"probability": True} if len(slopes) else {}))
        result.classes_, result.class_weight_, sign = labels, np.ones(len(labels)), -1 if len(labels) == 2 else 1
    else:
        result, sign, sizes = svm.SVR(**kernel), 1, np.full(2, len(vectors))
    if model.type() == "one_class":
        result = svm.OneClassSVM(**kernel)
        result.offset_ = rho
    result.__dict__.update(
        support_=np.arange(len(vectors), dtype=np.int32),
        support_vectors_=np.ascontiguousarray(vectors),
        dual_coef_=sign * duals.T,
        intercept_=-sign * rho,
        n_features_in_=vectors.shape[1],
        shape_fit_=vectors.shape,
        fit_status_=0,
        _n_support=sizes.astype(np.int32),
        _dual_coef_=np.ascontiguousarray(duals.T),
        _intercept_=-rho,
        _gamma=kernel.get("gamma", 0.0),
        _probA=slopes,
        _probB=offsets,
        _effective_probability=len(slopes) > 0,
        _sparse=False,
    )
    return result


def _output_values(model: Model, term: int, vectors: Array, count: int) -> list[Any]:
    """Steps that give a term's part of each output. Nystroem multiplies kernel values by a matrix."""
    kernel, centres = _kernel_of(model, term), np.zeros(vectors.shape[1])
    if kernel["kernel"] == "rbf":  # its distances come from products, which cancel far from 0
        centres = vectors.mean(axis=0)
    owners = np.repeat(np.arange(count), model.part("class_sizes", term).astype(int))
    duals = model.part("coefficients", term).reshape(len(owners), count - 1)
    matrix = duals.T
    if not model.part("class_functions")[0]:
        first, second = (side[:, None] for side in np.triu_indices(count, 1))
        matrix = duals.T[second[:, 0] - 1] * (owners == first) + duals.T[first[:, 0]] * (owners == second)
    if kernel["degree"] == 0:  # which Nystroem refuses. For a polynomial, that is the constant 1.
        kernel |= {"degree": 1} | ({"gamma": 0.0, "coef0": 1.0} if kernel["kernel"] == "poly" else {})
    step = Nystroem(**kernel, n_components=1).fit(np.zeros((1, vectors.shape[1])))
    step.components_, step.normalization_, step._n_features_out = vectors - centres, matrix, len(matrix)
    return [_standardiser(centres, np.ones(len(centres))), step]


def _estimator_steps(model: Model, labels: Array, width: int, order: Array) -> list[Any]:
    count, parts = len(labels), []
    for term in range(int(model.part("terms")[0])):
        steps = _scaling_steps(model, term, width, order)
        parts.append((steps, _scaled_vectors(model, term, steps, width, order)))
    has_class_functions = model.part("class_functions")[0]
    if len(parts) == 1 and not has_class_functions:
        steps, vectors = parts[0]
        duals = model.part("coefficients").reshape(len(vectors), count - 1)
        return [*steps, _machine(model, labels, _kernel_of(model, 0), vectors, model.part("class_sizes"), duals)]
    terms = [
        make_pipeline(*steps, *_output_values(model, term, vectors, count))
        for term, (steps, vectors) in enumerate(parts)
        if len(vectors)
    ] or [_function(np.dot, np.zeros((1, width)), b=np.zeros((width, count - 1)))]
    # A linear SVC then adds up each pair's parts.
    sizes: Array
    if has_class_functions:  # a class has one vector, which picks its function
        picks, sizes = -np.eye(count)[:, 1:], np.ones(count, np.intp)
        duals = np.where(np.arange(count - 1) < np.arange(count)[:, None], -1.0, 1.0)
    else:
        first, second = np.triu_indices(count, 1)
        picks, sizes, duals = np.eye(len(first)), np.bincount(first, minlength=count), np.eye(count - 1)[second - 1]
    sums = np.tile(picks, len(terms))
    return [make_union(*terms), _machine(model, labels, {"kernel": "linear"}, sums, sizes, duals)]


def _gap_reader(columns: list[Column], codes: list[float]) -> Any:
    """Finds NaN, and each code in turn. A matrix picks and adds what they find."""
    row, marks = np.zeros((1, len(columns))), [np.nan, *codes]
    finders = [MissingIndicator(missing_values=np.nan, features="all", sparse=False).fit(row)]
    finders += [_function(partial(np.equal, code), row) for code in codes]
    picks = [
        np.outer([np.isnan(code) or code == mark for mark in marks], np.arange(len(columns)) == place).ravel()
        for place, column in enumerate(columns)
        for code in column.gaps.values()
    ]
    matrix = np.array(picks, np.float64).T
    return make_pipeline(make_union(*finders), _function(np.dot, matrix.T, b=matrix))


def _number_reader(columns: list[Column]) -> Any:
    codes = sorted({float(code) for code in columns[0].codes if re.fullmatch(r"[+-]?[0-9.]+(e[+-]?[0-9]+)?", code)})
    fills = np.array([[column.fills[0] for column in columns]])
    imputers = [SimpleImputer(missing_values=code, keep_empty_features=True).fit(fills) for code in (np.nan, *codes)]
    for imputer in imputers:
        imputer.statistics_ = fills[0]
    reader = make_pipeline(*imputers)
    if any(column.gaps for column in columns):
        reader = make_union(reader, _gap_reader(columns, codes))
    if not columns[0].name:
        return make_pipeline(_function(np.asarray, fills, dtype=np.float64), reader)
    import pandas as pd

    to_floats = methodcaller("to_numpy", dtype=np.float64, na_value=np.nan)  # NumPy alone fails on pd.NA
    return make_pipeline(_function(pd.DataFrame, fills), _function(to_floats, fills), reader)


def _category_reader(column: Column) -> Any:
    """Cells become trimmed text, as which a whole number may have gained ".0"."""
    rows = dict.fromkeys(
        ["", "?", "NA", "nan", "None", "<NA>", *column.codes], np.append(column.fills, [1] * len(column.gaps))
    )
    for text, row in zip(column.categories, np.eye(len(column.categories), len(rows[""])), strict=True):
        rows |= {text + ".0": row} if text.lstrip("-").isdigit() else {}
        rows[text] = row
    folds = [partial(np.char.translate, table=_ASCII_FOLDS)] * column.ignores_case
    rows = {text.translate(_ASCII_FOLDS) if folds else text: row for text, row in rows.items()}
    texts = np.array(sorted(rows))[:, None]
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(texts)
    values = np.array([rows[text] for text in texts[:, 0]])
    cleaners = [_function(function, texts) for function in (np.char.strip, *folds)]
    return make_pipeline(
        _function(np.asarray, texts, dtype=str), *cleaners, encoder, _function(np.dot, values.T, b=values)
    )


def _table_reader(columns: list[Column]) -> tuple[Any, Array]:
    """With the model's feature for each that it gives."""
    by_codes: dict[tuple[str, ...], list[int]] = {}
    for place, column in enumerate(columns):
        if column.role == NUMBER:
            by_codes.setdefault(column.codes, []).append(place)
    groups = [*by_codes.values(), *([place] for place, column in enumerate(columns) if column.role == CATEGORY)]
    readers = [
        _number_reader([columns[p] for p in group])
        if columns[group[0]].role == NUMBER
        else _category_reader(columns[group[0]])
        for group in groups
    ]
    features: list[int] = []
    for group in groups:
        features += [columns[p].first + i for p in group for i in range(len(columns[p].fills))]
        features += [feature for p in group for feature in columns[p].gaps]
    order = np.array(features)
    if len(groups) == 1 and len(groups[0]) == len(columns) and not columns[0].name:
        return readers[0], order
    example: Any = np.zeros((1, len(columns)), object)
    if all(columns[p].name for group in groups for p in group):
        import pandas as pd

        example = pd.DataFrame(example, columns=[column.name or f" {p}" for p, column in enumerate(columns)])
    frozen = [
        (str(g), FrozenEstimator(reader), group) for g, (reader, group) in enumerate(zip(readers, groups, strict=True))
    ]
    return ColumnTransformer(frozen).fit(example), order


def _at_least_zero(machine: Any) -> Any:
    clip = FunctionTransformer(inverse_func=partial(np.maximum, 0.0), check_inverse=False)
    result = TransformedTargetRegressor(svm.SVR(), transformer=clip).fit(np.zeros((1, 1)), [0.0])
    result.regressor_ = machine
    return result


def to_sklearn(model: Model, labels: Array, width: int, *, reads_table: bool, is_sparse: bool, **params: Any) -> Any:
    if KERNELS[int(model.part("kernel")[0])] == "precomputed" or len(labels) < 2:
        raise ValueError("a model with a precomputed kernel, or of one class, cannot be converted")
    steps, order = [], np.arange(width)
    if reads_table:
        given = model.columns()[: len(model.part("column_roles"))]
        reader, order = _table_reader([column for column in given if column.role != LABEL])
        steps.append(reader)
        fills = np.append(model.part("fills"), model.gap_features()[:, 2])
        if len(lacking := np.setdiff1d(np.arange(len(fills)), order)):  # of the columns that only sources had
            example, order, fills = np.zeros((1, len(order))), np.append(order, lacking), fills[lacking]
            steps.append(_function(np.dot, example, b=np.eye(example.size, len(order))))
            steps.append(_standardiser(np.append(example, -fills), np.ones(len(order))))
    steps += _estimator_steps(model, labels, width, order)
    steps[-1].set_params(**params)
    if model.part("is_never_negative")[0]:
        steps[-1] = _at_least_zero(steps[-1])
    if not reads_table and (is_sparse or len(steps) > 1):  # the other steps take only dense rows
        steps.insert(
            0, _function(safe_sparse_dot, np.zeros((1, width)), b=sparse.eye(width, format="csr"), dense_output=True)
        )
    return make_pipeline(*steps) if len(steps) > 1 else steps[0]

"""An exact SVC on a Dask array that is too large for one worker.

A row outside the margin does not change the optimum. So the fit starts on a sample, each block sends the rows that most
violate the model, and that repeats until none does. Only those rows travel, and they must fit in this process.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from . import _svc
from ._data import Array
from ._inputs import class_factors

__all__ = ["SVC"]


class _Rows(NamedTuple):
    numbers: Array
    x: Any
    y: Array
    weights: Array


def _picked(rows: _Rows, picks: Array) -> _Rows:
    return _Rows(*(part[picks] for part in rows))


def _joined(parts: list[_Rows]) -> _Rows:
    numbers, xs, ys, weights = zip(*parts, strict=True)
    x = sparse.vstack(xs, format="csr") if sparse.issparse(xs[0]) else np.concatenate(xs)
    rows = _Rows(np.concatenate(numbers), x, np.concatenate(ys), np.concatenate(weights))
    return _picked(rows, np.argsort(rows.numbers))


def _block(start: int, x: Any, y: Array, weights: Array) -> _Rows:
    if not np.all(np.isfinite(weights) & (weights >= 0)):
        raise ValueError("a sample weight is negative or not finite")
    rows = _Rows(start + np.arange(len(y)), x.tocsr() if sparse.issparse(x) else x, y, weights)
    return rows if weights.all() else _picked(rows, np.flatnonzero(weights))


def _survey(rows: _Rows) -> tuple[Array, Array, float, float]:
    """The classes and their counts, and the values' mean and variance."""
    x = rows.x.astype(np.float64)
    mean = x.mean() if len(rows.y) else 0.0
    variance = 0.0 if len(rows.y) == 0 else x.multiply(x).mean() - mean**2 if sparse.issparse(x) else x.var()
    return *np.unique(rows.y, return_counts=True), float(mean), float(variance)


def _sample(rows: _Rows, classes: Array, shares: Array) -> _Rows:
    """Evenly spaced rows of each class, and one at least."""
    groups = (np.flatnonzero(rows.y == label) for label in classes)
    return _picked(
        rows, np.concatenate([group[:: int(np.ceil(1 / share))] for group, share in zip(groups, shares, strict=True)])
    )


def _violators(rows: _Rows, model: _svc.SVC, taken: Array, most: int) -> _Rows:
    margins = np.full(len(rows.y), np.inf)
    for start in range(0, len(rows.y), 4096):
        part = _picked(rows, np.arange(start, min(start + 4096, len(rows.y))))
        values, own = model._pairwise(part.x), np.searchsorted(model.classes_, part.y)[:, None]
        signed = np.where(model._order.first == own, values, np.where(model._order.second == own, -values, np.inf))
        margins[start : start + 4096] = np.where(np.isin(part.y, model.classes_), signed.min(axis=1), np.inf)
    margins[np.isin(rows.numbers, taken)] = np.inf
    worst = np.argsort(margins, kind="stable")[:most]
    return _picked(rows, worst[margins[worst] < 1 - model.tol / 2])


def _apply(x: Any, model: _svc.SVC, method: str, like: Array) -> Any:
    return getattr(model, method)(x) if x.shape[0] else like[:0]


class SVC(_svc.SVC):
    """`accgen.SVC` for Dask arrays, without sources, probabilities or scaling. Predictions are Dask arrays.

    Parameters
    ----------
    sample_size : int, default=5000
        About how many rows the first round fits.
    rows_per_block : int, default=2000
        The most that a block sends in one round.

    Attributes
    ----------
    n_rounds_, n_rows_moved_ : int
    """

    def __init__(
        self,
        *,
        C: float | None = None,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: float | str | None = None,
        coef0: float = 0.0,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Mapping[Any, float] | str | None = None,
        verbose: bool = False,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        n_jobs: int | None = None,
        sources: Any = None,
        probability: bool = False,
        sample_size: int = 5000,
        rows_per_block: int = 2000,
    ) -> None:
        super().__init__(C=C, kernel=kernel, degree=degree, gamma=gamma, coef0=coef0, tol=tol, cache_size=cache_size)
        self.class_weight, self.verbose, self.n_jobs = class_weight, verbose, n_jobs
        self.decision_function_shape, self.break_ties = decision_function_shape, break_ties
        self.sources, self.probability = sources, probability
        self.sample_size, self.rows_per_block = sample_size, rows_per_block

    def _blocks(self, X: Any, y: Any, sample_weight: Any) -> list[Any]:
        X = _by_rows(X)
        y, weights = (
            _by_position(part) for part in (y, da.ones(X.shape[0]) if sample_weight is None else sample_weight)
        )
        if not y.shape == weights.shape == X.shape[:1]:
            raise ValueError(f"X, y and sample_weight have the shapes {X.shape}, {y.shape} and {weights.shape}")
        parts = (part.to_delayed().ravel() for part in (X, y.rechunk(X.chunks[:1]), weights.rechunk(X.chunks[:1])))
        return [dask.delayed(_block)(*block) for block in zip(np.cumsum([0, *X.chunks[0][:-1]]), *parts, strict=True)]

    def _settle(self, blocks: list[Any], features: int) -> tuple[_svc.SVC, Array, Array]:
        """An estimator whose gamma and class weights are those of all the rows, and the classes with their counts."""
        labels, sizes, means, variances = zip(*dask.compute(*map(dask.delayed(_survey), blocks)), strict=True)
        classes, positions = np.unique(np.concatenate(labels), return_inverse=True)
        counts, rows = np.bincount(positions, np.concatenate(sizes)), [part.sum() for part in sizes]
        variance = np.average(variances + (means - np.average(means, weights=rows)) ** 2, weights=rows)
        params = {
            name: value
            for name, value in self.get_params(deep=False).items()
            if name not in ("sample_size", "rows_per_block")
        }
        if self.gamma in (None, "scale"):
            params["gamma"] = 1 / (features * variance) if variance > 0 else 1.0
        params["class_weight"] = dict(
            zip(classes.tolist(), class_factors(self.class_weight, classes, counts), strict=True)
        )
        return _svc.SVC(**params), classes, counts

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "SVC":  # type: ignore[override]
        """Finds the optimum on all the rows, to `tol`."""
        if self.sources is not None or self.probability or self.kernel == "precomputed" or callable(self.kernel):
            raise ValueError("accgen.dask.SVC takes no sources, no probability, and no precomputed or callable kernel")
        if self.sample_size < 1 or self.rows_per_block < 1:
            raise ValueError("sample_size and rows_per_block must be 1 or more")
        blocks = self._blocks(X, y, sample_weight)
        model, classes, counts = self._settle(blocks, X.shape[1])
        shares = np.maximum(self.sample_size / counts.sum(), self.sample_size / (10 * len(classes) * counts))
        rows = _joined(list(dask.compute(*(dask.delayed(_sample)(block, classes, shares) for block in blocks))))
        rounds = 0
        while True:
            rounds += 1
            model.fit(rows.x, rows.y, rows.weights)
            shared = [dask.delayed(value, traverse=False) for value in (model, rows.numbers)]
            found = dask.compute(*(dask.delayed(_violators)(block, *shared, self.rows_per_block) for block in blocks))
            if not any(len(part.y) for part in found):
                break
            rows = _joined([rows, *found])
        for name in set(vars(model)) - set(model.get_params()):
            setattr(self, name, getattr(model, name))
        self.support_, self.n_rounds_, self.n_rows_moved_ = rows.numbers[model.support_], rounds, len(rows.y)
        self.shape_fit_, self._local = X.shape, model
        return self

    def _by_blocks(self, X: Any, method: str) -> Any:
        check_is_fitted(self)
        model = self._local.set_params(decision_function_shape=self.decision_function_shape, break_ties=self.break_ties)
        if not isinstance(X, da.Array):
            return getattr(model, method)(X)
        X, like = _by_rows(X), getattr(model, method)(np.zeros((1, self.n_features_in_)))
        shared = dask.delayed(model, traverse=False)
        results = (dask.delayed(_apply)(block, shared, method, like) for block in X.to_delayed().ravel())
        return da.concatenate(
            [
                da.from_delayed(result, (rows, *like.shape[1:]), like.dtype)
                for result, rows in zip(results, X.chunks[0], strict=True)
            ]
        )

    def predict(self, X: Any) -> Any:
        return self._by_blocks(X, "predict")

    def decision_function(self, X: Any) -> Any:
        return self._by_blocks(X, "decision_function")


def _by_position(values: Any) -> Any:
    """Dask would order a pandas object by its index."""
    if hasattr(values, "to_dask_array"):
        return values.to_dask_array(lengths=True)
    return (
        values
        if isinstance(values, da.Array)
        else da.asarray(values if sparse.issparse(values) else np.asarray(values))
    )


def _by_rows(X: Any) -> Any:
    X = _by_position(X)
    if X.ndim != 2 or np.isnan(X.shape).any():
        raise ValueError("X must have two dimensions and known chunk sizes; see compute_chunk_sizes")
    return X.rechunk({1: -1})

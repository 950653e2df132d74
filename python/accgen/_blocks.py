"""A Dask array or data frame as blocks of rows, and the tasks that run on them."""

from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np
from scipy import sparse

from ._data import Array


class Rows(NamedTuple):
    numbers: Array
    x: Any
    y: Array
    weights: Array

    def picked(self, picks: Array) -> "Rows":
        return Rows(*(getattr(part, "iloc", part)[picks] for part in self))


def joined(*parts: Rows) -> Rows:
    numbers, xs, ys, weights = zip(*parts, strict=True)
    if hasattr(xs[0], "iloc"):
        import pandas

        x = pandas.concat(xs, ignore_index=True)
    else:
        x = sparse.vstack(xs, format="csr") if sparse.issparse(xs[0]) else np.concatenate(xs)
    return Rows(np.concatenate(numbers), x, np.concatenate(ys), np.concatenate(weights))


def as_is(value: Any) -> Any:
    return dask.delayed(value, traverse=False)


def is_frame(X: Any) -> bool:
    return hasattr(X, "columns")


def _blocks_of(values: Any) -> list[Any]:
    """Optimised one by one, X and y would each get a shuffle of their own, which orders the rows differently."""
    if is_frame(values) and not dask.is_dask_collection(values):
        return [dask.delayed(values, traverse=False)]
    if hasattr(values, "partitions") and not isinstance(values, da.Array):
        return list(values.to_delayed(optimize_graph=False))
    array = (
        values
        if isinstance(values, da.Array)
        else da.asarray(values if sparse.issparse(values) else np.asarray(values))
    )
    return list((array.rechunk({1: -1}) if array.ndim == 2 else array).to_delayed(optimize_graph=False).ravel())


def _check_rows(X: Any) -> None:
    if not is_frame(X) and (np.ndim(X) != 2 or np.isnan(np.shape(X)).any()):
        raise ValueError("X must have two dimensions and known chunk sizes; see compute_chunk_sizes")


def _shape(block: Any) -> tuple[int, ...]:
    return tuple(block.shape)


def _computed_together(*parts: Any) -> list[tuple[list[Any], list[tuple[int, ...]]]]:
    """Each part's blocks, which are kept, and their shapes."""
    kept = dask.persist(*map(_blocks_of, parts), optimize_graph=False)
    shapes = dask.compute(*([dask.delayed(_shape)(block) for block in blocks] for blocks in kept))
    return list(zip(kept, shapes, strict=True))


def row_blocks(X: Any) -> tuple[list[Any], tuple[int, ...]]:
    """Delayed blocks of whole rows, and their lengths. Finding a frame's lengths computes it, so it is then kept."""
    _check_rows(X)
    if not is_frame(X):
        return _blocks_of(X), X.chunks[0]
    [(blocks, shapes)] = _computed_together(X)
    return blocks, tuple(shape[0] for shape in shapes)


def _as_array(blocks: list[Any], shapes: list[tuple[int, ...]]) -> Any:
    """By position: Dask would order a pandas object by its index."""
    pieces = zip(map(dask.delayed(np.asarray), blocks), shapes, strict=True)
    return da.concatenate([da.from_delayed(piece, shape, object) for piece, shape in pieces])


def _labelled(start: int, x: Any, y: Array, weights: Array) -> Rows:
    if not np.all(np.isfinite(weights) & (weights >= 0)):
        raise ValueError("a sample weight is negative or not finite")
    rows = Rows(start + np.arange(len(y)), x.tocsr() if sparse.issparse(x) else x, np.asarray(y), weights)
    return rows if weights.all() else rows.picked(np.flatnonzero(weights))


def labelled_blocks(X: Any, y: Any, sample_weight: Any) -> tuple[list[Any], tuple[int, int]]:
    """Blocks of `Rows`, which are computed once and kept, and the shape of X."""
    _check_rows(X)
    (xs, shapes), *labelled = _computed_together(X, y, *([] if sample_weight is None else [sample_weight]))
    lengths = tuple(shape[0] for shape in shapes)
    shape = sum(lengths), shapes[0][1]
    y, weights = _as_array(*labelled[0]), da.ones(shape[0]) if sample_weight is None else _as_array(*labelled[1])
    if not y.shape == weights.shape == shape[:1]:
        raise ValueError(f"X, y and sample_weight have the shapes {shape}, {y.shape} and {weights.shape}")
    others = (part.rechunk((lengths,)).to_delayed() for part in (y, weights))
    parts = zip(np.cumsum([0, *lengths[:-1]]), xs, *others, strict=True)
    return list(dask.persist(*(dask.delayed(_labelled)(*part) for part in parts))), shape


def moments(rows: Rows) -> tuple[int, float, float]:
    """The number of rows, and the mean and variance of their values."""
    if len(rows.y) == 0:
        return 0, 0.0, 0.0
    x: Any = np.asarray(rows.x, np.float64) if is_frame(rows.x) else rows.x.astype(np.float64)
    mean = x.mean()
    return len(rows.y), float(mean), float(x.multiply(x).mean() - mean**2 if sparse.issparse(x) else x.var())


def class_counts(rows: Rows) -> tuple[Array, Array]:
    return np.unique(rows.y, return_counts=True)


def evenly_spaced(rows: Rows, shares: dict[Any, float] | float) -> Rows:
    """A share of the rows, or of each class's, and one at least."""
    groups = (
        [(np.flatnonzero(rows.y == label), share) for label, share in shares.items()]
        if isinstance(shares, dict)
        else [(np.arange(len(rows.y)), shares)]
    )
    return rows.picked(np.sort(np.concatenate([group[:: int(np.ceil(1 / share))] for group, share in groups])))


def violators(rows: Rows, model: Any, taken: Array, most: int) -> Rows:
    """The rows that lie farthest inside the margin, or outside the tube."""
    slacks = np.full(len(rows.y), np.inf)
    for start in range(0, len(rows.y), 4096):
        part = rows.picked(np.arange(start, min(start + 4096, len(rows.y))))
        slacks[start : start + 4096] = _slacks(part, model)
    slacks[np.isin(rows.numbers, taken)] = np.inf
    worst = np.argsort(slacks, kind="stable")[:most]
    return rows.picked(worst[slacks[worst] < -model.tol / 2])


def _slacks(rows: Rows, model: Any) -> Any:
    if not hasattr(model, "classes_"):
        return model.epsilon_ - abs(model.predict(rows.x) - rows.y)
    values, own = model._pairwise(rows.x), np.searchsorted(model.classes_, rows.y)[:, None]
    signed = np.where(model._order.first == own, values, np.where(model._order.second == own, -values, np.inf))
    return np.where(np.isin(rows.y, model.classes_), signed.min(axis=1) - 1, np.inf)

"""`auto` on Dask: it trains on a sample, and the refit to all rows needs only sums from each block."""

import pickle
from typing import Any

import dask
import numpy as np

from . import _blocks
from ._blocks import Rows, as_is
from ._data import Array
from ._inputs import class_factors
from ._library import Options, Summer, call, lib


def _classes_of(rows: Rows, has_classes: bool) -> Array:
    return rows.y if has_classes else np.zeros(len(rows.y))


def _class_counts(rows: Rows, has_classes: bool) -> tuple[Array, Array]:
    return np.unique(_classes_of(rows, has_classes), return_counts=True)


def _sampled(rows: Rows, has_classes: bool, classes: Array, before: Array, shares: Array) -> Rows:
    """By the rule of `accgen_sample_shares`. `before` has each class's rows in the earlier blocks."""
    own, places = np.searchsorted(classes, _classes_of(rows, has_classes)), np.zeros(len(rows.y), np.uint64)
    for c in np.unique(own):
        places[own == c] = before[c] + np.arange(np.count_nonzero(own == c))
    picks = np.flatnonzero(places * np.uint64(2654435769) % 2**32 < shares[own] * 2**32)
    return rows._replace(weights=rows.weights * (shares.min() / shares[own])).picked(picks)


def _labelled(model: Any, rows: Rows) -> Any:
    data = model._labelled_rows(rows.x, rows.y)
    data.weigh(rows.weights)
    return data


def _sums(rows: Rows, model: Any, pair: int, point: Array) -> Array:
    sums, options = np.zeros(len(point)), Options({"threads": model._threads()})
    if len(rows.y):
        call(lib.accgen_refit_sums, model._model, _labelled(model, rows), pair, point, len(point), options, sums)
    return sums


def _refit(model: Any, sample: Rows, blocks: list[Any]) -> int:
    """Returns the number of passes."""
    shared = dask.delayed(pickle.loads)(pickle.dumps(model)).persist()
    failures: list[BaseException] = []
    passes = 0

    def add_up(_user: object, pair: int, point: Any, size: int, sums: Any) -> int:
        nonlocal passes
        passes += 1
        try:
            at = as_is(np.ctypeslib.as_array(point, (size,)).copy())
            parts = [dask.delayed(_sums)(block, shared, pair, at) for block in blocks]
            while len(parts) > 1:  # with grids, a block's sums can take megabytes
                parts = [dask.delayed(sum)(parts[first : first + 8]) for first in range(0, len(parts), 8)]
            np.ctypeslib.as_array(sums, (size,))[:] = dask.compute(*parts)[0]
        except BaseException as failure:  # none may pass through the library
            failures.append(failure)
        return len(failures)

    options = Options({"threads": model._threads()} | ({"max_vectors": model.max_vectors} if model.max_vectors else {}))
    try:
        call(lib.accgen_refit, model._model, _labelled(model, sample), Summer(add_up), None, options)
    except ValueError as error:
        raise (failures or [error])[0] from None
    model._read_offsets()
    return passes


def fit_by_sums(model: Any, blocks: list[Any], is_weighted: bool) -> tuple[Rows, int]:
    """Fits a local estimator as it would fit itself to all the rows. Returns the sample, and the number of passes."""
    has_classes = model._type == "c_svc"
    found = dask.compute(*(dask.delayed(_class_counts)(block, has_classes) for block in blocks))
    classes = np.unique(np.concatenate([labels for labels, _ in found]))
    counts = np.zeros((len(blocks) + 1, len(classes)), np.int64)
    for row, (labels, sizes) in zip(counts[1:], found, strict=True):
        row[np.searchsorted(classes, labels)] = sizes
    *before, sizes = counts.cumsum(axis=0)
    shares = sizes.astype(np.float64)
    lib.accgen_sample_shares(shares, len(shares))
    tasks = (
        dask.delayed(_sampled)(block, has_classes, *map(as_is, (classes, earlier, shares)))
        for block, earlier in zip(blocks, before, strict=True)
    )
    sample = _blocks.joined(*dask.compute(*tasks))
    if np.all(shares == 1):
        model.fit(sample.x, sample.y, sample.weights if is_weighted else None)
        return sample, 0
    model.method_params = {"sample_of": int(sizes.sum())}
    if model.class_weight == "balanced":  # the sample's own counts would not do
        factors = dict(zip(classes.tolist(), class_factors("balanced", classes, sizes), strict=True))
        model.class_weight = factors if is_weighted else None
        model.method_params |= {} if is_weighted else {"class_weight": "balanced"}
    model.fit(sample.x, sample.y, sample.weights)
    return sample, _refit(model, sample, blocks)

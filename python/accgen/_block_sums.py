"""`auto` on Dask: it holds a sample, and needs only sums from each block."""

import copy
import functools
import pickle
from typing import Any

import dask
import numpy as np

from . import _blocks
from ._blocks import Rows, as_is
from ._data import Array
from ._inputs import prepare
from ._library import Options, Summer, call, lib
from ._model import Model, ModelView


def _classes_of(rows: Rows, has_classes: bool) -> Array:
    return rows.y if has_classes else np.zeros(len(rows.y))


def _class_counts(rows: Rows, has_classes: bool) -> tuple[Array, Array]:
    return np.unique(_classes_of(rows, has_classes), return_counts=True)


def _sampled(rows: Rows, has_classes: bool, classes: Array, before: Array, shares: Array) -> Rows:
    """`before` has each class's rows in the earlier blocks."""
    own, is_taken = np.searchsorted(classes, _classes_of(rows, has_classes)), np.zeros(len(rows.y), bool)
    for c, count in zip(*np.unique(own, return_counts=True), strict=True):
        taken = np.zeros(count, np.uint8)
        lib.accgen_sample_rows(shares[c], int(before[c]), int(count), None, taken)
        is_taken[own == c] = taken
    return rows.picked(np.flatnonzero(is_taken))


def _sums(rows: Rows, reader: Any, point: Array) -> Array:
    sums, options = np.zeros(len(point)), Options({"threads": reader._threads()})
    if len(rows.y):
        data = reader._labelled_rows(rows.x, rows.y)
        data.weigh(rows.weights)
        call(lib.accgen_block_sums, reader._model, data, point, len(point), options, sums)
    return sums


def _train(model: Any, sample: Rows, shares: Array, blocks: list[Any], *, is_weighted: bool) -> int:
    """Returns the number of passes."""
    given = prepare(model, sample.x, sample.y, sample.weights if is_weighted else None)
    if model.class_weight == "balanced":  # the library counts all the rows, and not just the sample's
        given.options.pop("weight", None)
        given.options["class_weight"] = "balanced"
    failures: list[BaseException] = []
    passes = 0

    @functools.lru_cache(maxsize=1)
    def shared(frame: bytes) -> Any:
        """An estimator with the frame for its model reads the blocks as the result will."""
        reader = copy.copy(model)
        reader._adopt_trained(Model(frame), given)
        reader.sources = reader.sources and ()
        return dask.delayed(pickle.loads)(pickle.dumps(reader)).persist()

    def add_up(_user: object, frame: int, point: Any, size: int, sums: Any) -> int:
        nonlocal passes
        passes += 1
        try:
            reader = shared(ModelView(frame).file())
            at = as_is(np.ctypeslib.as_array(point, (size,)).copy())
            parts = [dask.delayed(_sums)(block, reader, at) for block in blocks]
            while len(parts) > 1:  # with many classes, a block's sums can take megabytes
                parts = [dask.delayed(sum)(parts[first : first + 8]) for first in range(0, len(parts), 8)]
            np.ctypeslib.as_array(sums, (size,))[:] = dask.compute(*parts)[0]
        except BaseException as failure:  # none may pass through the library
            failures.append(failure)
        return len(failures)

    options, result = Options(given.options), Model()
    try:
        arguments = given.data, shares, given.sources, Summer(add_up), None, options, result.out
        options.run(lib.accgen_train_by_sums, *arguments, verbose=bool(model.verbose))
    except ValueError as error:
        raise (failures or [error])[0] from None
    model._adopt_trained(result, given)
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
    own = np.searchsorted(classes, _classes_of(sample, has_classes))
    row_shares = (np.bincount(own) / sizes)[own]
    return sample, _train(model, sample, row_shares, blocks, is_weighted=is_weighted)

"""SVMs on a Dask array or data frame that is too large for one worker.

`auto` trains on a sample, and then needs only sums from each block. For the exact SVM, a row outside the margin does
not change the optimum. So the fit starts on a sample, each block sends the rows that most violate the model, and that
repeats until none does. Only those rows travel, and they must fit on one worker.
"""

import warnings
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import dask
import dask.array as da
import numpy as np
from sklearn.base import clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from . import _blocks, _svc, _without_classes
from ._block_sums import fit_by_sums
from ._blocks import Rows, as_is
from ._data import Array
from ._estimator import Estimator
from ._inputs import class_factors, options_of
from ._library import Options, lib

__all__ = ["SVC", "SVR"]


class _Round(NamedTuple):
    model: Any
    numbers: Array  # of the rows that it was fitted to
    warned: list[Warning]


def _fit_round(template: Any, rows: Rows, n_sampled: int, factors: dict[Any, float], last: _Round | None) -> _Round:
    model = clone(template)
    weights = rows.weights * np.array([factors[label] for label in rows.y.tolist()]) if factors else rows.weights
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model._train(rows.x, rows.y, weights, round_of=(n_sampled, last and last.model._model))
    return _Round(model, rows.numbers, [warning.message for warning in caught if isinstance(warning.message, Warning)])


def _violators(rows: Rows, last: _Round, most: int) -> Rows:
    return _blocks.violators(rows, last.model, last.numbers, most)


def _count(rows: Rows) -> int:
    return len(rows.y)


def _apply(x: Any, model: Any, method: str, like: Array) -> Any:
    return getattr(model, method)(x) if x.shape[0] else like[:0]


class _OnBlocks(Estimator):
    _local_class: ClassVar[type]
    sample_size: int
    rows_per_block: int
    gamma: Any
    scale: str | None

    def _sample(self, blocks: list[Any], template: Any) -> tuple[Any, dict[Any, float]]:
        """Returns the shares of rows to take, and each class's factor."""
        return self.sample_size / sum(dask.compute(*map(dask.delayed(_count), blocks))), {}

    def _local_params(self) -> dict[str, Any]:
        params: dict[str, Any] = self.get_params(deep=False)
        del params["sample_size"], params["rows_per_block"]
        return params

    def _template(self, blocks: list[Any], X: Any, features: int) -> Any:
        """An estimator for one machine. Where gamma follows from the raw values, it is that of all the rows."""
        params = self._local_params()
        is_chosen = self.gamma is None and (self.tune or self._is_auto())
        is_raw = self.scale == "none" or (self.scale is None and not self._is_auto())
        has_text = _blocks.is_frame(X) and any(kind.kind not in "biuf" for kind in X.dtypes)
        if self.gamma in (None, "scale") and is_raw and not is_chosen and not has_text:
            rows, means, variances = np.transpose(dask.compute(*map(dask.delayed(_blocks.moments), blocks)))
            variance = np.average(variances + (means - np.average(means, weights=rows)) ** 2, weights=rows)
            params["gamma"] = 1 / (features * variance) if variance > 0 else 1.0
        return self._local_class(**params)

    def _trains_by_sums(self) -> bool:
        local = self._local_class(**self._local_params())
        return self._is_auto() and bool(lib.accgen_trains_by_sums(Options(options_of(local, has_sources=True))))

    def _fit_on_blocks(self, X: Any, y: Any, sample_weight: Any) -> None:
        if self.kernel == "precomputed" or callable(self.kernel):
            raise ValueError("accgen.dask takes no precomputed or callable kernel")
        if self.sample_size < 1 or self.rows_per_block < 1:
            raise ValueError("sample_size and rows_per_block must be 1 or more")
        blocks, shape = _blocks.labelled_blocks(X, y, sample_weight)
        template = self._template(blocks, X, shape[1])
        if self._trains_by_sums():
            sample, self.n_rounds_ = fit_by_sums(template, blocks, sample_weight is not None)
            self._adopt_round(_Round(template, sample.numbers, []), shape)
        else:
            self._fit_in_rounds(template, blocks, shape)

    def _fit_in_rounds(self, template: Any, blocks: list[Any], shape: tuple[int, int]) -> None:
        shares, factors = self._sample(blocks, template)
        found = dask.persist(*(dask.delayed(_blocks.evenly_spaced)(block, as_is(shares)) for block in blocks))
        n_sampled = sum(dask.compute(*map(dask.delayed(_count), found)))

        def fit(template: Any, rows: Any, last: Any) -> Any:
            return dask.delayed(_fit_round)(as_is(template), rows, n_sampled, as_is(factors), last).persist()

        # Rounds need the exact function on single rows. The last fit alone adds what the user asked for.
        bare = clone(template).set_params(
            blend=0, max_vectors=None, **({"probability": False} if self.probability else {})
        )
        finishes = self.probability or self.max_vectors or self.blend or (self.blend is None and template._is_auto())
        rows: Any = None
        last, self.n_rounds_ = None, 0
        while last is None or any(dask.compute(*map(dask.delayed(_count), found))):
            rows = dask.delayed(_blocks.joined)(*(found if rows is None else (rows, *found))).persist()
            last = fit(bare, rows, last)
            found = dask.persist(*(dask.delayed(_violators)(block, last, self.rows_per_block) for block in blocks))
            self.n_rounds_ += 1
        self._adopt_round((fit(template, rows, last) if finishes else last).compute(), shape)
        if factors:
            self.class_weight_ = np.array([factors[label] for label in self.classes_.tolist()])

    def _adopt_round(self, last: _Round, shape: tuple[int, int]) -> None:
        model = self._local = last.model
        for name in set(vars(model)) - set(model.get_params()):
            setattr(self, name, getattr(model, name))
        self.support_ = np.where(model.support_ < 0, -1, last.numbers[model.support_])
        self.shape_fit_, self.n_rows_moved_ = shape, len(last.numbers)
        for warning in last.warned:
            warnings.warn(warning, stacklevel=4)

    def _by_blocks(self, X: Any, method: str, **params: Any) -> Any:
        check_is_fitted(self)
        model = self._local.set_params(**params)
        if not dask.is_dask_collection(X):
            return getattr(model, method)(X)
        blocks, lengths = _blocks.row_blocks(X)
        first = (
            next(block for block, rows in zip(blocks, lengths, strict=True) if rows) if _blocks.is_frame(X) else None
        )
        like = getattr(model, method)(np.zeros((1, X.shape[1])) if first is None else first.head(1).compute())
        shared = as_is(model)
        results = (dask.delayed(_apply)(block, shared, method, like) for block in blocks)
        pieces = zip(results, lengths, strict=True)
        return da.concatenate([da.from_delayed(result, (rows, *like.shape[1:]), like.dtype) for result, rows in pieces])


class SVC(_OnBlocks, _svc.SVC):
    """`accgen.SVC` for Dask arrays and data frames. Predictions on those are Dask arrays.

    With sources or `method="auto"`, and no setting that only an SVM obeys, the model is that of one machine.
    Otherwise it is the exact SVM, whose scaling, tuning and probabilities come from the first round's sample.

    Parameters
    ----------
    sample_size : int, default=5000
        About how many rows the exact SVM's first round fits.
    rows_per_block : int, default=2000
        The most that a block sends in one round.

    Attributes
    ----------
    n_rounds_, n_rows_moved_ : int
    """

    _local_class = _svc.SVC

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
        method: str | None = None,
        probability: bool = False,
        sample_size: int = 5000,
        rows_per_block: int = 2000,
        scale: str | None = None,
        trust: bool = False,
        tune: bool = False,
        blend: int | None = None,
        max_vectors: int | None = None,
    ) -> None:
        _svc.SVC.__init__(self)
        self._keep_params(locals())

    def _sample(self, blocks: list[Any], template: Any) -> tuple[Any, dict[Any, float]]:
        labels, sizes = zip(*dask.compute(*map(dask.delayed(_blocks.class_counts), blocks)), strict=True)
        classes, positions = np.unique(np.concatenate(labels), return_inverse=True)
        counts, rule = np.bincount(positions, np.concatenate(sizes)), self.class_weight
        metric = "balanced" if rule == "balanced" else "accuracy"
        template.set_params(class_weight=None, method_params={"metric": metric})
        shares = np.maximum(self.sample_size / counts.sum(), self.sample_size / (10 * len(classes) * counts))
        factors = class_factors(rule, classes, counts)
        return dict(zip(classes.tolist(), shares, strict=True)), dict(zip(classes.tolist(), factors, strict=True))

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "SVC":  # type: ignore[override]
        """Trains on all the rows."""
        self._fit_on_blocks(X, y, sample_weight)
        return self

    def predict(self, X: Any) -> Any:
        return self._by_blocks(
            X, "predict", break_ties=self.break_ties, decision_function_shape=self.decision_function_shape
        )

    def decision_function(self, X: Any) -> Any:
        return self._by_blocks(X, "decision_function", decision_function_shape=self.decision_function_shape)

    @available_if(_svc._has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        return self._by_blocks(X, "predict_proba")

    @available_if(_svc._has_probabilities)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Any) -> Any:
        return self._by_blocks(X, "predict_log_proba")


class SVR(_OnBlocks, _without_classes.SVR):
    """`accgen.SVR` in the same way. For the exact SVR every row outside the tube travels, so it suits a wide one."""

    _local_class = _without_classes.SVR

    def __init__(
        self,
        *,
        C: float | None = None,
        epsilon: float | None = None,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: float | str | None = None,
        coef0: float = 0.0,
        tol: float = 1e-3,
        cache_size: float = 200,
        verbose: bool = False,
        n_jobs: int | None = None,
        sources: Any = None,
        method: str | None = None,
        trust: bool = False,
        scale: str | None = None,
        tune: bool = False,
        blend: int | None = None,
        max_vectors: int | None = None,
        sample_size: int = 5000,
        rows_per_block: int = 2000,
    ) -> None:
        _without_classes.SVR.__init__(self)
        self._keep_params(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "SVR":  # type: ignore[override]
        """Trains on all the rows."""
        self._fit_on_blocks(X, y, sample_weight)
        return self

    def predict(self, X: Any) -> Any:
        return self._by_blocks(X, "predict")

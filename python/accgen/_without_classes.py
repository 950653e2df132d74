"""The estimators that have one function: regression, and one class."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from sklearn.base import OutlierMixin, RegressorMixin

from ._data import Array
from ._estimator import Estimator
from ._library import lib
from ._model import Model

AnyRegressor = TypeVar("AnyRegressor", bound="Regressor")


class OneFunction(Estimator):
    def _adopt(self, model: Model, labels: Array) -> None:
        super()._adopt(model, np.arange(2))  # which keeps the order of its one pair
        self.n_support_, self.n_iter_ = self.n_support_[:1], int(self.n_iter_[0])


class Regressor(RegressorMixin, OneFunction):  # type: ignore[misc]
    def fit(
        self: AnyRegressor, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None, times: Any = None
    ) -> AnyRegressor:
        """Trains on X and y, and on the sources. Folds for tuning split none of the `groups`, and follow `times`."""
        self._train(X, y, sample_weight, group=groups, time=times)
        return self

    def predict(self, X: Any) -> Array:
        return self._predict(X, 0)[:, 0]

    def predict_interval(self, X: Any, confidence: float = 0.9) -> Array:
        """A low and a high value for each row, between which the truth lies as often as `confidence`."""
        return self._answer(lib.accgen_predict_interval, X, (2,), confidence=confidence)


class SVR(Regressor):
    """Epsilon-support vector regression that can learn from earlier models.

    It has the parameters and fitted attributes of `sklearn.svm.SVR`, and the further ones of `SVC`.

    Parameters
    ----------
    C, gamma, epsilon : default=None
        Without sources or `tune`, None is 1.0, "scale" and 0.1. `tune` chooses them in the values' own units.
        With sources, None for all gives "auto", which is no SVM.
    sources : estimator, path, or list or dict of them, default=None
        As in `SVC`, but regressors: kernel or linear. Their offsets and units may differ from the data's.
    """

    _type = "epsilon_svr"

    def __init__(
        self,
        *,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: float | str | None = None,
        coef0: float = 0.0,
        tol: float = 1e-3,
        C: float | None = None,
        epsilon: float | None = None,
        tune: bool = False,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
        sources: Any = None,
        method: str | None = None,
        method_params: Mapping[str, Any] | None = None,
        scale: str | None = None,
        n_jobs: int | None = None,
        blend: int | None = None,
        max_vectors: int | None = None,
        trust: bool = False,
    ) -> None:
        self._keep_params(locals())

    @property
    def epsilon_(self) -> float:
        """The tube that was given or chosen."""
        return float(next(iter(self._model.part("epsilon")), np.nan))


class NuSVR(Regressor):
    """`SVR` with `nu` in place of the tube, as `sklearn.svm.NuSVR`: at least that part of the rows are vectors."""

    _type = "nu_svr"

    def __init__(
        self,
        *,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: float | str | None = None,
        coef0: float = 0.0,
        tol: float = 1e-3,
        nu: float = 0.5,
        C: float | None = None,
        tune: bool = False,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
        sources: Any = None,
        method: str | None = None,
        method_params: Mapping[str, Any] | None = None,
        scale: str | None = None,
        n_jobs: int | None = None,
        blend: int | None = None,
        max_vectors: int | None = None,
        trust: bool = False,
    ) -> None:
        self._keep_params(locals())


class OneClassSVM(OutlierMixin, OneFunction):  # type: ignore[misc]
    """Finds outliers, as `sklearn.svm.OneClassSVM`. Those of its `sources` that accept the rows give their vectors."""

    _type = "one_class"

    def __init__(
        self,
        *,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: float | str | None = None,
        coef0: float = 0.0,
        tol: float = 1e-3,
        nu: float = 0.5,
        trust: bool = False,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
        sources: Any = None,
        method: str | None = None,
        method_params: Mapping[str, Any] | None = None,
        scale: str | None = None,
        n_jobs: int | None = None,
        blend: int | None = None,
        max_vectors: int | None = None,
    ) -> None:
        self._keep_params(locals())

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "OneClassSVM":
        """y is ignored."""
        self._train(X, None, sample_weight)
        return self

    @property
    def offset_(self) -> Array:
        return np.asarray(-self.intercept_)

    def predict(self, X: Any) -> Array:
        """1, or -1 for an outlier."""
        return self._predict(X, 0)[:, 0].astype(np.intp)

    def decision_function(self, X: Any) -> Array:
        """Below 0 for an outlier."""
        return self._predict(X, 1)[:, 0]

    def score_samples(self, X: Any) -> Array:
        return np.asarray(self.decision_function(X) + self.offset_)

"""The scikit-learn estimator."""

from collections.abc import Mapping
from typing import Any, TypeVar

import joblib
import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from ._data import Array, Dataset, label_text
from ._fitted import FittedModel
from ._frames import Layout
from ._inputs import ARRAYS, prepare
from ._library import Handle, Options, call, lib
from ._model import Model
from ._sources import dense

Self = TypeVar("Self", bound="SVC")

# A prediction on fewer values than this is over before anyone could interrupt it.
_BRIEF = 10_000


def _has_probabilities(estimator: "SVC") -> bool:
    if isinstance(estimator.probability, str) or not estimator.probability:
        raise AttributeError("predict_proba is not available when probability=False")
    return True


class SVC(FittedModel, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """C-support vector classification that can learn from earlier models.

    It has the parameters and fitted attributes of `sklearn.svm.SVC`. These differ or are new:

    Parameters
    ----------
    C, gamma : default=None
        Without sources None is 1.0 and "scale". With them the method "auto" chooses. `C_` and `gamma_` hold the result.
    sources : estimator, path, or list or dict of them, default=None
        Fitted `SVC`, `NuSVC` or `accgen.SVC` objects, alone or behind a `StandardScaler` or `MinMaxScaler`, fitted
        searches over those, model files, or folders of them. A dict names them. They survive `clone`.
    method : str, default=None
        "auto" with sources, else "none". Also "accgen", "asvm", "pmt", "mmkt", "greedytl", "mtsvm", "hmca", "svmplus".
    method_params : dict, default=None
        Any of the library's options, such as `{"tune": True}`, `{"keep": True}` or `{"map": {"elk": "deer"}}`.
        `{"trust": True}` trusts all the sources.
    scale : {"none", "range", "standard", "log", "unit"}, default=None
        A scaling that the model stores. None follows the sources.
    n_jobs : int, default=None
        Threads. None is as many as the CPUs allow. The model does not depend on it.
    random_state : int or RandomState, default=None
        The seed of folds and samples. None is 0, so fits repeat.

    Attributes
    ----------
    support_ : ndarray
        The support vectors' rows in X, or -1 for one that came from a source or a file.
    """

    def __init__(
        self,
        *,
        C: float | None = None,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: float | str | None = None,
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Mapping[Any, float] | str | None = None,
        verbose: bool = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
        sources: Any = None,
        method: str | None = None,
        method_params: Mapping[str, Any] | None = None,
        scale: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.C, self.kernel, self.degree, self.gamma, self.coef0 = C, kernel, degree, gamma, coef0
        self.shrinking, self.probability, self.tol, self.cache_size = shrinking, probability, tol, cache_size
        self.class_weight, self.verbose, self.max_iter = class_weight, verbose, max_iter
        self.decision_function_shape, self.break_ties = decision_function_shape, break_ties
        self.sources, self.method, self.method_params = sources, method, method_params
        self.random_state, self.scale, self.n_jobs = random_state, scale, n_jobs

    _layout: Layout
    class_weight_: Array
    shape_fit_: tuple[int, ...]
    _training_rows: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = not tags.input_tags.pairwise
        return tags

    def __sklearn_clone__(self: Self) -> Self:
        """A plain clone would unfit the sources."""
        params = self.get_params(deep=False)
        twin = type(self)(
            **{name: value if name == "sources" else clone(value, safe=False) for name, value in params.items()}
        )
        if hasattr(self, "_metadata_request"):
            twin._metadata_request = clone(self._metadata_request, safe=False)
        return twin

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    # ---- Fitting ----

    def _threads(self) -> int:
        if self.n_jobs in (None, -1):
            return 0
        return int(joblib.effective_n_jobs(self.n_jobs)) if self.n_jobs and self.n_jobs < 0 else int(self.n_jobs or -1)

    def fit(self: Self, X: Any, y: Any, sample_weight: Any = None, privileged: Any = None) -> Self:
        """Trains on X and y, and on the sources. `privileged` holds further features of each row, for "svmplus"."""
        if hasattr(self, "_model"):
            del self._model
        for name in ("_layout", "_fewest_features"):  # those of a loaded model
            self.__dict__.pop(name, None)
        data, sources, values, classes = prepare(self, X, y, sample_weight, privileged)
        options, model = Options(values), Model()
        converged = options.run(lib.accgen_train, data, sources, options, model.out, verbose=bool(self.verbose))
        labels = model.labels([*sources.labels, *classes] if values.get("keep") else classes)
        self._adopt(
            model, labels.astype(classes.dtype) if len(labels) <= len(classes) and not values.get("keep") else labels
        )
        self.fit_status_ = int(not converged)
        factors = dict(zip(map(label_text, classes), self.class_weight_, strict=True))
        self.class_weight_ = np.array([factors.get(label_text(label), 1.0) for label in self.classes_])
        return self

    # ---- Prediction ----

    def _rows(self, X: Any) -> tuple[Handle, int, int]:
        if hasattr(self, "_layout") and (rows := self._layout.rows(X)):
            return rows, len(X), _BRIEF
        if callable(self.kernel):
            X = dense(self.kernel(X, self._training_rows))
        is_named = hasattr(self, "feature_names_in_")
        is_ready = type(X) is np.ndarray and X.ndim == 2 and X.dtype in ARRAYS["dtype"] and len(X) > 0
        if not (is_ready and not is_named and X.shape[1] == getattr(self, "n_features_in_", 0)):
            X = validate_data(self, X, reset=False, ensure_all_finite=self.kernel == "precomputed", **ARRAYS)
        if X.shape[1] < getattr(self, "_fewest_features", 0):
            raise ValueError(f"X has {X.shape[1]} features, but the model has {self._fewest_features}")
        # With names, the library fills in the columns that only a source had.
        names = self.feature_names_in_ if is_named and self.sources is not None else None
        return Dataset(X, columns=names), X.shape[0], X.size

    def _predict(self, X: Any, output: int) -> Array:
        """Labels, decisions or probabilities, in the model's own order."""
        if not hasattr(self, "_model"):
            check_is_fitted(self)
        data, rows, size = self._rows(X)
        result = np.empty((rows, (1, len(self._order.pairs), len(self.classes_))[output]))
        options = Options({"threads": threads} if (threads := self._threads()) else {})
        run = call if size < _BRIEF else options.run
        outputs = (result if i == output else None for i in range(3))
        run(lib.accgen_predict, self._model, data, options, *outputs)
        return result

    def _pairwise(self, X: Any) -> Array:
        return np.asarray(self._predict(X, 1)[:, self._order.pairs] * self._order.signs)

    def decision_function(self, X: Any) -> Array:
        """As scikit-learn's: one value for two classes, and else one per class or per pair."""
        pairwise = self._pairwise(X)
        if len(self.classes_) == 2:
            return -pairwise[:, 0]
        if self.decision_function_shape == "ovo":
            return pairwise
        first, second = (
            sparse.eye(len(self.classes_), format="csr")[side] for side in (self._order.first, self._order.second)
        )
        votes, confidence = (pairwise >= 0) @ first + (pairwise < 0) @ second, pairwise @ (first - second)
        return np.asarray(votes + confidence / (3 * (np.abs(confidence) + 1)))

    def predict(self, X: Any) -> Array:
        """The class with most votes, which near a boundary may not be the most probable one."""
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError("break_ties must be False when decision_function_shape is 'ovo'")
        if self.break_ties and len(getattr(self, "classes_", ())) > 2:
            positions = self.decision_function(X).argmax(axis=1)
        else:
            codes = self._predict(X, 0)[:, 0]
            positions = self._order.positions(codes)
        return np.asarray(self.classes_[positions])

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        """One column for each of `classes_`."""
        probabilities = self._predict(X, 2)
        return probabilities[:, self._order.classes]

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Any) -> Array:
        return np.asarray(np.log(self.predict_proba(X)))

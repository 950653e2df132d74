"""The scikit-learn estimator."""

import warnings
from collections.abc import Mapping
from typing import Any, TypeVar

import joblib
import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from ._data import Array, Dataset, dense, label_text
from ._fitted import FittedModel
from ._frames import Layout, read_table
from ._inputs import ARRAYS, prepare
from ._library import Handle, Options, call, lib
from ._model import Model
from ._sources import Sources
from ._table import Report, Table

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
        Fitted SVMs or linear classifiers, alone or behind imputers, scalers and one-hot encoders; fitted searches over
        those; model files, or folders of them. A dict names them. They survive `clone`.
    trust : bool, default=False
        The sources are known to be related: few rows cannot vote them out, though clear evidence can.
    keep : bool, default=False
        Keeps the classes that only the sources know.
    tune : bool, default=False
        Chooses whichever of C and gamma is None by cross-validation. The method "auto" always does.
    blend : int, default=None
        Makes each vector the mean of at least this many rows, so that the model holds no row. Share it with `save`.
    method : str, default=None
        "auto" with sources, else "none". Also "accgen", "asvm", "pmt", "mmkt", "greedytl", "mtsvm", "hmca", "svmplus".
    method_params : dict, default=None
        Any of the library's options, such as `{"map": {"elk": "deer"}}`. They overrule the other parameters.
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
        trust: bool = False,
        keep: bool = False,
        tune: bool = False,
        blend: int | None = None,
    ) -> None:
        self.C, self.kernel, self.degree, self.gamma, self.coef0 = C, kernel, degree, gamma, coef0
        self.shrinking, self.probability, self.tol, self.cache_size = shrinking, probability, tol, cache_size
        self.class_weight, self.verbose, self.max_iter = class_weight, verbose, max_iter
        self.decision_function_shape, self.break_ties = decision_function_shape, break_ties
        self.sources, self.method, self.method_params = sources, method, method_params
        self.random_state, self.scale, self.n_jobs = random_state, scale, n_jobs

        self.trust, self.keep, self.tune, self.blend = trust, keep, tune, blend

    # For pickles and subclasses that lack them.
    trust = keep = tune = _warns_of_pickling = False
    blend: int | None = None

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

    def __getstate__(self) -> Any:
        if self._warns_of_pickling and self.sources is not None:
            warnings.warn(
                "the model is blended, but its pickle holds its sources too, and they hold rows. Share it with save()",
                stacklevel=2,
            )
        return super().__getstate__()

    # ---- Fitting ----

    def _note_sources(self, sources: Sources) -> None:
        is_blended = int((self.method_params or {}).get("blend", self.blend) or 0) > 1
        self._warns_of_pickling = is_blended and sources.objects_hold_rows()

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
        self._note_sources(sources)
        factors = dict(zip(map(label_text, classes), self.class_weight_, strict=True))
        self.class_weight_ = np.array([factors.get(label_text(label), 1.0) for label in self.classes_])
        return self

    # ---- Prediction ----

    def _rows(self, X: Any) -> tuple[Handle, int, int]:
        if self._reads_table:
            return read_table(X, None, lib.accgen_sheet_for_model, self._model), len(X), _BRIEF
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

    def importance(self, X: Any, y: Any = None) -> Table:
        """Which columns matter: how many predictions change, and with y what is lost, when each is shuffled."""
        check_is_fitted(self)
        data, rows, _ = self._rows(X)
        if y is not None:
            known = dict(zip(map(label_text, self.classes_), self._order.codes, strict=True))
            codes = np.array([known.get(label_text(label), np.nan) for label in y])
            if len(codes) != rows:
                raise ValueError(f"X has {rows} rows, and y has {len(codes)}")
            call(lib.accgen_dataset_set_labels, data, codes)
        options, report = Options({"threads": self._threads()}), Report()
        options.run(lib.accgen_importance, self._model, data, options, report.out, verbose=bool(self.verbose))
        return report.table()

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

"""The scikit-learn estimator."""

import numbers
from collections.abc import Mapping
from typing import Any, TypeVar

import joblib
import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import check_array, check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ._data import Array, Dataset, label_text
from ._frames import Layout
from ._library import Handle, Options, call, lib
from ._model import KERNELS, Model, Order, PathLike, feature_count
from ._sources import Sources, dense, kernel_options
from ._table import Report, Table

Self = TypeVar("Self", bound="SVC")

_ARRAYS: dict[str, Any] = {"accept_sparse": "csr", "dtype": (np.float64, np.float32)}
# A prediction on fewer values than this is over before anyone could interrupt it.
_BRIEF = 10_000


def _has_probabilities(estimator: "SVC") -> bool:
    if isinstance(estimator.probability, str) or not estimator.probability:
        raise AttributeError("predict_proba is not available when probability=False")
    return True


class SVC(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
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
        self.decision_function_shape, self.break_ties, self.random_state = (
            decision_function_shape,
            break_ties,
            random_state,
        )
        self.sources, self.method, self.method_params, self.scale, self.n_jobs = (
            sources,
            method,
            method_params,
            scale,
            n_jobs,
        )

    _model: Model
    _layout: Layout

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

    def _options(self, has_sources: bool) -> dict[str, Any]:
        if self.decision_function_shape not in ("ovr", "ovo"):
            raise ValueError(f"decision_function_shape must be 'ovr' or 'ovo', not {self.decision_function_shape!r}")
        seed = self.random_state or 0
        options = kernel_options(self) | {
            "tolerance": self.tol,
            "cache": self.cache_size,
            "shrinking": bool(self.shrinking),
            "probability": hasattr(self, "predict_proba"),
            "max_iterations": 0 if self.max_iter == -1 else self.max_iter or 1,
            "threads": self._threads(),
            "seed": seed if isinstance(seed, numbers.Integral) else check_random_state(seed).randint(2**31),
            "cost": self.C,
            "gamma": 1e-300 if self.gamma == 0 else self.gamma,
            "method": self.method,
            "scale": self.scale,
        }
        options |= self.method_params or {}
        chooses = options.get("tune") or (options["method"] or ("auto" if has_sources else "none")) == "auto"
        if options["gamma"] is None and not chooses:
            options["gamma"] = "scale"
        if isinstance(options.get("map"), Mapping):
            options["map"] = {label_text(old): label_text(new) for old, new in options["map"].items()}  # type: ignore[attr-defined]
        return {name: value for name, value in options.items() if value is not None}

    def _weigh(self, data: Dataset, classes: Array, y: Array, sample_weight: Any, options: dict[str, Any]) -> Array:
        """Returns each class's factor."""
        weights = np.ones(len(y))
        if sample_weight is not None:
            given = np.full(len(y), sample_weight) if isinstance(sample_weight, numbers.Real) else sample_weight
            weights = check_array(given, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
        if weights.shape != y.shape:
            raise ValueError(f"sample_weight has the shape {weights.shape}, and y has {y.shape}")
        factors = class_factors(self.class_weight, classes, np.bincount(y))
        if sample_weight is not None or not factors.all():
            data.weigh(weights * (factors[y] != 0))
            if not weights.any():
                raise ValueError("Sample weights must contain at least one non-zero number.")
        if self.class_weight == "balanced" and sample_weight is None:
            options["class_weight"] = "balanced"
        elif self.class_weight is not None:
            present = np.bincount(y, weights) * factors != 0
            codes = data.codes()[np.unique(y, return_index=True)[1]]
            options["weight"] = dict(zip(codes[present], factors[present], strict=True))
        if np.count_nonzero(np.bincount(y, weights) * factors) < 2 and not options.get("keep"):
            raise ValueError("The number of classes has to be greater than one; got 1 class")
        return factors

    def _prepare(
        self, X: Any, y: Any, sample_weight: Any, privileged: Any = None
    ) -> tuple[Dataset, Sources, dict[str, Any], Array]:
        if callable(self.kernel):
            self._training_rows, given_shape = X, X.shape if hasattr(X, "shape") else (len(X),)
            X = dense(self.kernel(X, X))
        # The library checks that the values are finite.
        is_gram = kernel_options(self)["kernel"] == "precomputed"
        X, y = validate_data(
            self, X, y, ensure_all_finite=is_gram, dtype=_ARRAYS["dtype"], accept_sparse=not is_gram and "csr"
        )
        if y.dtype.kind not in "iub":
            check_classification_targets(y)
        classes, positions = np.unique(y, return_inverse=True)
        if is_gram and X.shape[0] != X.shape[1]:
            raise ValueError(f"Precomputed matrix must be a square matrix. Input is a {X.shape} matrix.")
        self._is_sparse = sparse.issparse(X)
        self.shape_fit_ = given_shape if callable(self.kernel) else X.shape
        names = getattr(self, "feature_names_in_", None)
        data = Dataset(X, positions, classes, names)
        trusted = bool((self.method_params or {}).get("trust"))
        sources = Sources(self.sources, X, names is not None, trusted=trusted, any_columns=self.method == "hmca")
        options = self._options(sources.count > 0 and privileged is None)
        options.pop("trust", None)
        self.class_weight_ = self._weigh(data, classes, positions, sample_weight, options)
        if privileged is not None:
            data.set_privileged(Dataset(check_array(privileged, **_ARRAYS)))
        return data, sources, options, classes

    def fit(self: Self, X: Any, y: Any, sample_weight: Any = None, privileged: Any = None) -> Self:
        """Trains on X and y, and on the sources. `privileged` holds further features of each row, for "svmplus"."""
        if hasattr(self, "_model"):
            del self._model
        for name in ("_layout", "_fewest_features"):  # those of a loaded model
            self.__dict__.pop(name, None)
        data, sources, values, classes = self._prepare(X, y, sample_weight, privileged)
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

    def _adopt(self, model: Model, labels: Array) -> None:
        order = self._order = Order(model, labels)
        self._model = model
        self.classes_ = labels[order.classes]
        self.support_ = model.part("rows")[order.vectors].astype(np.int32)
        self.n_support_ = model.part("class_sizes")[order.classes].astype(np.int32)
        self.n_iter_ = model.part("iterations")[order.pairs].astype(np.int64)
        self.intercept_ = -self._sign() * order.signs * model.part("rho")[order.pairs]
        self.C_, self.gamma_ = float(next(iter(model.part("cost")), np.nan)), float(model.part("kernel")[2])
        self.fit_status_ = 0

    # ---- The model's parts ----

    def _sign(self) -> int:
        """With two classes, scikit-learn's decisions favour the second."""
        return -1 if len(self.classes_) == 2 else 1

    def _is_one_expansion(self) -> bool:
        return bool(self._model.part("terms")[0] == 1 and self.explain().summary["scaling"] == "none")

    def _one_term(self) -> Model:
        check_is_fitted(self)
        if self._model.part("terms")[0] > 1:
            raise AttributeError("this model is a sum over several kernels, and has no one set of support vectors")
        return self._model

    @property
    def support_vectors_(self) -> Any:
        """In X's own units, even if the model scales."""
        model = self._one_term()
        if KERNELS[int(model.part("kernel")[0])] == "precomputed":
            return np.empty((0, 0))
        vectors = model.vectors(max(getattr(self, "n_features_in_", 0), feature_count(model, "the model")))[
            self._order.vectors
        ]
        return vectors if self._is_sparse else vectors.toarray()

    @property
    def dual_coef_(self) -> Any:
        model = self._one_term()
        coefficients = self._sign() * self._order.coefficients(model).T
        return sparse.csr_matrix(coefficients) if self._is_sparse else coefficients

    @property
    def coef_(self) -> Any:
        if KERNELS[int(self._one_term().part("kernel")[0])] != "linear" or not self._is_one_expansion():
            raise AttributeError("coef_ is only available when using a linear kernel with no scaling")
        coefficients, vectors = dense(self.dual_coef_), self.support_vectors_
        blocks = np.split(np.arange(coefficients.shape[1]), self.n_support_.cumsum())
        return np.array(
            [
                coefficients[b - 1, blocks[a]] @ vectors[blocks[a]] + coefficients[a, blocks[b]] @ vectors[blocks[b]]
                for a, b in zip(self._order.first, self._order.second, strict=True)
            ]
        )

    def _sigmoids(self, part: str) -> Array:
        check_is_fitted(self)
        numbers = self._model.part(part)
        return numbers[self._order.pairs] if len(numbers) else numbers

    @property
    def probA_(self) -> Array:
        """Per pair of classes, the first has the probability 1 / (1 + exp(probA_ f + probB_)), if f favours it."""
        return self._sigmoids("sigmoid_a")

    @property
    def probB_(self) -> Array:
        offsets = self._sigmoids("sigmoid_b")
        return offsets * self._order.signs if len(offsets) else offsets

    def explain(self) -> Table:
        """For each source, whether it was used, why, and what it gave."""
        check_is_fitted(self)
        report = Report()
        call(lib.accgen_explain, self._model, report.out)
        return report.table()

    def save(self, path: PathLike) -> None:
        """Writes the command's model file."""
        check_is_fitted(self)
        self._model.save(path)

    # ---- Prediction ----

    def _rows(self, X: Any) -> tuple[Handle, int, int]:
        if hasattr(self, "_layout") and (rows := self._layout.rows(X)):
            return rows, len(X), _BRIEF
        if callable(self.kernel):
            X = dense(self.kernel(X, self._training_rows))
        is_named = hasattr(self, "feature_names_in_")
        is_ready = type(X) is np.ndarray and X.ndim == 2 and X.dtype in _ARRAYS["dtype"] and len(X) > 0
        if not (is_ready and not is_named and X.shape[1] == getattr(self, "n_features_in_", 0)):
            X = validate_data(self, X, reset=False, ensure_all_finite=self.kernel == "precomputed", **_ARRAYS)
        if X.shape[1] < getattr(self, "_fewest_features", 0):
            raise ValueError(f"X has {X.shape[1]} features, but the model has {self._fewest_features}")
        # With names, the library fills in the columns that only a source had.
        return (
            Dataset(X, columns=self.feature_names_in_ if is_named and self.sources is not None else None),
            X.shape[0],
            X.size,
        )

    def _predict(self, X: Any, output: int) -> Array:
        """Labels, decisions or probabilities, in the model's own order."""
        if not hasattr(self, "_model"):
            check_is_fitted(self)
        data, rows, size = self._rows(X)
        result = np.empty((rows, (1, len(self._order.pairs), len(self.classes_))[output]))
        options = Options({"threads": threads} if (threads := self._threads()) else {})
        run = call if size < _BRIEF else options.run
        run(
            lib.accgen_predict,
            self._model,
            data,
            options,
            *(result if i == output else None for i in range(3)),
        )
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


def class_factors(class_weight: Mapping[Any, float] | str | None, classes: Array, counts: Array) -> Array:
    if class_weight == "balanced":
        return np.asarray(counts.sum() / (len(classes) * counts))
    if class_weight is not None and not isinstance(class_weight, Mapping):
        raise ValueError(f"class_weight must be None, 'balanced' or a dict, not {class_weight!r}")
    given = class_weight or {}
    if set(given) - set(classes.tolist()) and set(classes.tolist()) - set(given):
        raise ValueError(f"class_weight has the labels {list(given)}, and y has {classes.tolist()}")
    return np.array([given.get(label, 1) for label in classes.tolist()], np.float64)


def load(path: PathLike) -> SVC:
    """Reads a model of accgen's or of LIBSVM's. Column c is the file's index c + 1.

    A model that was trained on a table reads a data frame as `accgen predict` reads the table.
    """
    model = Model.load(path)
    kind, degree, gamma, coef0 = model.part("kernel").tolist()
    estimator = SVC(
        kernel=KERNELS[int(kind)],
        degree=int(degree),
        gamma=gamma or None,
        coef0=coef0,
        C=next(iter(model.part("cost").tolist()), None),
        probability=len(model.part("sigmoid_a")) > 0,
    )
    estimator._adopt(model, model.labels())
    estimator._is_sparse = False
    # A file does not say how many columns its data had after the last that it uses, unless it names them.
    estimator._fewest_features = count = feature_count(model, str(path))
    if (names := model.feature_names(count)) is not None:
        estimator.n_features_in_, estimator.feature_names_in_ = count, names
    if len(model.part("column_roles")):
        estimator._layout = Layout(model)
    return estimator


def compare(
    X: Any,
    y: Any,
    sources: Any,
    *,
    X_test: Any = None,
    y_test: Any = None,
    cv: int = 5,
    sample_weight: Any = None,
    **params: Any,
) -> Table:
    """Measures every method, the data alone and each source, by repeated cross-validation or on the test rows.

    `params` are `SVC`'s. `summary["verdict"]` says whether transfer helps.
    """
    estimator = SVC(sources=sources, **params)
    data, loaded, values, _ = estimator._prepare(X, y, sample_weight)
    if estimator.gamma is None and "gamma" not in (estimator.method_params or {}):
        values.pop("gamma", None)
    if not isinstance(cv, numbers.Integral) or cv < 2:
        raise ValueError(f"cv must be a number of folds from 2, not {cv!r}")
    test = None
    if X_test is not None or y_test is not None:
        X_test, y_test = validate_data(estimator, X_test, y_test, reset=False, **_ARRAYS)
        classes, positions = np.unique(y_test, return_inverse=True)
        test = Dataset(X_test, positions, classes, getattr(estimator, "feature_names_in_", None))
    options, report = Options(values), Report()
    options.run(lib.accgen_compare, data, loaded, test, cv, options, report.out, verbose=bool(estimator.verbose))
    return report.table()

"""The classifiers."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from scipy import sparse
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from ._cells import are_missing
from ._data import Array, Rows, label_text
from ._estimator import Estimator
from ._inputs import Inputs
from ._library import call, lib
from ._model import Model

Self = TypeVar("Self", bound="Classifier")


def _has_probabilities(estimator: "Classifier") -> bool:
    is_asked = not isinstance(estimator.probability, str) and estimator.probability
    is_given = estimator._is_auto() and (not hasattr(estimator, "_model") or len(estimator._model.part("sigmoid_a")))
    if not is_asked and not is_given:
        raise AttributeError("predict_proba is not available when probability=False")
    return True


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    decision_function_shape: str
    break_ties: bool
    class_weight_: Array

    def fit(
        self: Self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        privileged: Any = None,
        *,
        groups: Any = None,
        times: Any = None,
    ) -> Self:
        """Trains on X and y, and on the sources. `privileged` holds further features of each row, for "svmplus".

        The folds that tune the model and fit its probabilities split none of the `groups`, and follow the `times`.
        """
        if self.decision_function_shape not in ("ovr", "ovo"):
            raise ValueError(f"decision_function_shape must be 'ovr' or 'ovo', not {self.decision_function_shape!r}")
        self._train(X, y, sample_weight, privileged, group=groups, time=times)
        return self

    def _adopt(self, model: Model, labels: Array) -> None:
        super()._adopt(model, labels)
        self.classes_ = labels[self._order.classes]

    def _adopt_trained(self, model: Model, given: Inputs) -> None:
        classes = given.classes
        keeps = given.options.get("keep") or len(model.codes()) > len(classes)
        labels = model.labels([*given.sources.labels, *classes] if keeps else classes)
        self._adopt(model, labels.astype(classes.dtype) if len(labels) <= len(classes) and not keeps else labels)
        factors = dict(zip(map(label_text, classes), self.class_weight_, strict=True))
        self.class_weight_ = np.array([factors.get(label_text(label), 1.0) for label in self.classes_])

    def _set_labels(self, data: Rows, y: Array) -> None:
        """A class that the model lacks counts too. None and NaN are no label."""
        is_labelled = ~are_missing(y)
        labels, positions = np.unique(y[is_labelled], return_inverse=True)
        known = dict(zip(map(label_text, self.classes_), self._order.codes, strict=True))
        call(lib.accgen_dataset_set_labels, data, np.resize(positions, len(y)))
        codes = np.full(len(y), np.nan)
        if len(labels):
            data.name_labels(labels)
            own = data.codes()[np.unique(positions, return_index=True)[1]]
            codes[is_labelled] = np.array(
                [known.get(label_text(label), code) for label, code in zip(labels, own, strict=True)]
            )[positions]
        call(lib.accgen_dataset_set_labels, data, codes)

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
        """The most probable class under "auto". Else that with most votes, which near a boundary may be another."""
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
        if hasattr(self, "_model") and not len(self._model.part("sigmoid_a")):
            raise NotFittedError("predict_proba is not available when fitted with probability=False")
        probabilities = self._predict(X, 2)
        return probabilities[:, self._order.classes]

    def predict_set(self, X: Any, confidence: float = 0.9) -> Array:
        """For each of `classes_`, whether it is possible. The possible ones hold the truth as often as `confidence`."""
        check_is_fitted(self)
        possible = self._answer(lib.accgen_predict_set, X, (len(self.classes_),), np.uint8, confidence=confidence)
        return possible[:, self._order.classes].astype(bool)

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Any) -> Array:
        return np.asarray(np.log(self.predict_proba(X)))


class SVC(Classifier):
    """C-support vector classification that can learn from earlier models.

    It has the parameters and fitted attributes of `sklearn.svm.SVC`. These differ or are new:

    Parameters
    ----------
    C, gamma : default=None
        Without sources None is 1.0 and "scale". With them, None for both gives "auto", which is no SVM, and
        either one gives "carried", which chooses the other. `C_` and `gamma_` hold the result.
    sources : estimator, path, or list or dict of them, default=None
        Fitted classifiers of any kind, model files, or folders of them. A dict names them. They survive `clone`. SVMs
        and linear models are copied into the new model, and any other is called whenever that predicts.
    trust : bool, default=False
        The sources are known to be related: few rows cannot vote them out, though clear evidence can.
    keep : bool, default=None
        Whether to keep the classes that only the sources know. With None, "auto" keeps those of the sources it uses.
    tune : bool, default=False
        Chooses whichever of C and gamma is None by cross-validation. The method "carried" always does.
    blend : int, default=None
        Each vector is the mean of at least this many rows, so that the model holds no row. None is 3 for "auto", and
        else 0, which keeps rows. Unless it is 0, a fitted estimator's pickle has blended copies of its sources.
    max_vectors : int, default=None
        The most vectors that the model may have. `explain` says what that cost.
    method : str, default=None
        "auto" with sources, else "none". Also "carried", "accgen", "asvm", "pmt", "mmkt", "greedytl", "mtsvm", "hmca"
        and "svmplus". "auto" and "carried" always have `predict_proba`, and take frames with text and gaps.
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
        The support vectors' rows in X, or -1 for one that is a mean, or came from a source or a file.
    """

    _type = "c_svc"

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
        keep: bool | None = None,
        tune: bool = False,
        blend: int | None = None,
        max_vectors: int | None = None,
    ) -> None:
        self._keep_params(locals())


class NuSVC(Classifier):
    """Classification with `nu` in place of C: at most that part of the rows are errors, and at least that part vectors.

    It has the parameters and fitted attributes of `sklearn.svm.NuSVC`, and `gamma`, `tune`, `blend`, `max_vectors`,
    `scale`, `n_jobs` and `method_params` as in `SVC`. `class_weight` has no effect, as in scikit-learn, and gives a
    warning.
    """

    _type = "nu_svc"
    sources = method = None

    def __init__(
        self,
        *,
        nu: float = 0.5,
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
        method_params: Mapping[str, Any] | None = None,
        scale: str | None = None,
        n_jobs: int | None = None,
        tune: bool = False,
        blend: int | None = None,
        max_vectors: int | None = None,
    ) -> None:
        self._keep_params(locals())

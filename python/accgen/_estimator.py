"""What all the estimators share: fitting, and the way to the library's predictions."""

import copy
import inspect
from collections.abc import Mapping
from typing import Any, ClassVar, TypeVar

import joblib
import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from ._called import scores_of, with_scores
from ._cells import are_missing, frame_names
from ._contributions import Contributions
from ._data import Array, Rows, dense, usual_names
from ._fitted import FittedModel
from ._frames import Layout, read_table
from ._inputs import ARRAYS, Inputs, prepare
from ._library import Options, call, decoded, lib
from ._model import LABEL, Model
from ._sources import without_rows
from ._table import Report, Table

Self = TypeVar("Self", bound="Estimator")

# A prediction on fewer values than this is over before anyone could interrupt it.
_BRIEF = 10_000
_USUAL_BLEND = 3


class Estimator(FittedModel, BaseEstimator):  # type: ignore[misc]
    _type: ClassVar[str]  # as the library names it

    # Unless they are asked for, these are a splitter's.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": False, "times": False}

    # For the types that lack these parameters.
    trust = tune = probability = False
    keep: bool | None = None
    blend: int | None = None
    max_vectors: int | None = None
    C: float | None = None
    nu: float | None = None
    epsilon: float | None = None
    class_weight: Mapping[Any, float] | str | None = None
    random_state: Any = None

    kernel: Any
    sources: Any
    method: str | None
    method_params: Mapping[str, Any] | None
    n_jobs: int | None
    verbose: bool
    _layout: Layout
    shape_fit_: tuple[int, ...]
    _training_rows: Any
    _column_names: Any = None  # of X, as the library was told them

    def _keep_params(self, given: Mapping[str, Any]) -> None:
        """Takes a constructor's `locals()`."""
        for name, value in given.items():
            if name not in ("self", "__class__"):
                setattr(self, name, value)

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
        """A fitted estimator's pickle holds no source's rows."""
        state, blend = super().__getstate__(), self._option("blend")
        if not hasattr(self, "_model") or blend in (0, 1):
            return state
        called = [source.estimator for source in self._called]
        return state | {"sources": without_rows(self.sources, blend or _USUAL_BLEND, called)}

    def __copy__(self: Self) -> Self:
        """A copy stays here, so unlike a pickle it has the very sources."""
        twin = object.__new__(type(self))
        twin.__dict__.update(vars(self))
        return twin

    def __deepcopy__(self: Self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = object.__new__(type(self))
        twin.__dict__.update(copy.deepcopy(vars(self), memo))
        return twin

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle of an earlier release lacks the newer parameters, which get their defaults."""
        parameters = inspect.signature(type(self).__init__).parameters.values()
        super().__setstate__({each.name: each.default for each in parameters if each.default is not each.empty} | state)

    # ---- Fitting ----

    def _option(self, name: str) -> Any:
        overruling = self.method_params if isinstance(self.method_params, Mapping) else {}
        return overruling.get(name, getattr(self, name))

    def _is_auto(self) -> bool:
        """Or "carried", which auto becomes under an SVM's settings."""
        method = self._option("method")
        has_sources = self.sources is not None and not (
            isinstance(self.sources, list | tuple | dict) and not self.sources
        )
        return bool(method in ("auto", "carried") or (method is None and has_sources))

    def _threads(self) -> int:
        if self.n_jobs in (None, -1):
            return 0
        return int(joblib.effective_n_jobs(self.n_jobs)) if self.n_jobs and self.n_jobs < 0 else int(self.n_jobs or -1)

    def _train(
        self,
        X: Any,
        y: Any,
        sample_weight: Any,
        privileged: Any = None,
        round_of: tuple[int, Model | None] | None = None,
        **keys: Any,
    ) -> None:
        """`round_of` makes it one round of many: the size of the fair sample, and the last round's model."""
        for name in ("_model", "_layout", "_fewest_features"):  # the last two are a loaded model's
            self.__dict__.pop(name, None)
        given = prepare(self, X, y, sample_weight, privileged)
        given.data.set_keys(**keys)
        options, model = Options(given.options), Model()
        arguments = given.data, *(round_of or ()), given.sources, options, model.out
        converged = options.run(
            lib.accgen_train_round if round_of else lib.accgen_train, *arguments, verbose=bool(self.verbose)
        )
        self._adopt_trained(model, given)
        self.fit_status_ = int(not converged)

    def _adopt_trained(self, model: Model, given: Inputs) -> None:
        self._adopt(model, model.labels())

    # ---- Prediction ----

    def _rows(self, X: Any) -> tuple[Rows, int, int]:
        scores = scores_of(self._called, X)
        settings = {name: value for name, value in (self.method_params or {}).items() if name in ("numeric", "decimal")}
        if self._reads_table:
            return read_table(X, None, lib.accgen_sheet_for_model, self._model, scores, **settings), len(X), _BRIEF
        if hasattr(self, "_layout") and (rows := self._layout.rows(X, **settings)):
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
        return with_scores(X, scores, self._column_names if scores else names), X.shape[0], X.size

    def _predict(self, X: Any, output: int) -> Array:
        """Labels, decisions or probabilities, in the model's own order."""
        if not hasattr(self, "_model"):
            check_is_fitted(self)
        data, rows, size = self._rows(X)
        result = np.empty((rows, (1, len(self._order.pairs), len(self._order.classes))[output]))
        options = Options({"threads": threads} if (threads := self._threads()) else {})
        run = call if size < _BRIEF else options.run
        outputs = (result if i == output else None for i in range(3))
        run(lib.accgen_predict, self._model, data, options, *outputs)
        return result

    def _answer(
        self, function: Any, X: Any, shape: tuple[int, ...], dtype: type = np.float64, **settings: Any
    ) -> Array:
        """From one of the library's calls that fill an array, which has this shape for each row."""
        check_is_fitted(self)
        data, rows, _ = self._rows(X)
        result: Array = np.empty((rows, *shape), dtype)
        options = Options({"threads": self._threads(), **settings})
        options.run(function, self._model, data, options, result)
        return result

    def novelty(self, X: Any) -> Array:
        """For each row, the percentage of training rows that lie nearer to what the model knows."""
        return self._answer(lib.accgen_novelty, X, ())

    def _places_of_columns(self, X: Any) -> dict[str, int]:
        """For each of X's columns and each called source's: its place among the model's, or -1."""
        count, roles = lib.accgen_model_columns(self._model), self._model.part("column_roles")
        own = [decoded(lib.accgen_model_column_name(self._model, c)) for c in range(len(roles))]
        given = list(map(str, frame_names(X))) if hasattr(X, "columns") else usual_names(np.shape(X)[1])
        given += [heading for source in self._called for heading in source.headings()]
        places = {name.lower(): place for place, name in enumerate(own) if name}
        if (
            all(name.lower() in map(str.lower, given) for name, role in zip(own, roles, strict=True) if role < LABEL)
            and own
        ):
            return {name: places.get(name.lower(), -1) for name in given}
        used = [place for place, role in enumerate(roles) if role < LABEL] if own else range(max(count, len(given)))
        names = given if len(given) == len(used) else [own[place] or f"x{place}" for place in used]
        return {name: place if place < count else -1 for name, place in zip(names, used, strict=True)}

    def contributions(self, X: Any) -> Contributions:
        """What each column adds to each row's value or log odds, beyond `base_values`: its Shapley value.

        Of two classes, the log odds are the second's. Of more, each class has its own, against the mean of all.
        """
        check_is_fitted(self)
        classes = self._order.classes if hasattr(self, "classes_") else np.zeros(1, int)
        baselines = np.empty(len(classes))

        def share(model: Any, data: Any, options: Any, amounts: Array, error: Any) -> int:
            return int(lib.accgen_contributions(model, data, options, amounts, baselines, error))

        amounts = self._answer(share, X, (lib.accgen_model_columns(self._model), len(classes)))
        places, outputs = self._places_of_columns(X), classes if len(classes) > 2 else classes[-1]
        amounts = np.pad(amounts, [(0, 0), (0, 1), (0, 0)])[:, list(places.values())]
        return Contributions.of(amounts[..., outputs], baselines[outputs], list(places))

    def _set_labels(self, data: Rows, y: Array) -> None:
        call(lib.accgen_dataset_set_labels, data, np.where(are_missing(y), np.nan, y).astype(np.float64))

    def _labelled_rows(self, X: Any, y: Any) -> Rows:
        """y may be None."""
        check_is_fitted(self)
        data, rows, _ = self._rows(X)
        if y is not None:
            if len(y) != rows:
                raise ValueError(f"X has {rows} rows, and y has {len(y)}")
            self._set_labels(data, column_or_1d(np.asarray(y)))
        return data

    def importance(self, X: Any, y: Any = None) -> Table:
        """Which columns matter: how many predictions change, and with y what is lost, when each is shuffled."""
        data = self._labelled_rows(X, y)
        options, report = Options({"threads": self._threads()}), Report()
        options.run(lib.accgen_importance, self._model, data, options, report.out, verbose=bool(self.verbose))
        return report.table()

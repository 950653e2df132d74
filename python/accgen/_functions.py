"""The package's functions."""

import numbers
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from ._data import Rows
from ._frames import Layout
from ._inputs import further_rows, prepare
from ._library import Options, call, lib
from ._model import KERNELS, Model, PathLike, feature_count
from ._sources import Sources
from ._svc import SVC
from ._table import Report, Table
from ._without_classes import SVR, NuSVR, OneClassSVM

_ESTIMATORS = {kind._type: kind for kind in (SVC, OneClassSVM, SVR, NuSVR)}


def load(path: PathLike) -> Any:
    """Reads a model of accgen's or of LIBSVM's, as the estimator of its type. Column c is the file's index c + 1.

    A model that was trained on a table reads a data frame as `accgen predict` reads the table.
    """
    return estimator_of(Model.load(path), str(path))


def estimator_of(model: Model, name: str) -> Any:
    kind, degree, gamma, coef0 = model.part("kernel").tolist()
    # A nu-SVC is an SVC too, as it is one in all but its training.
    estimator = _ESTIMATORS[model.type().replace("nu_svc", "c_svc")]()
    params = {"kernel": KERNELS[int(kind)], "degree": int(degree), "gamma": gamma or None, "coef0": coef0}
    params |= {name: value for name in ("nu", "epsilon") for value in model.part(name).tolist()}
    params |= {"C": next(iter(model.part("cost").tolist()), None), "probability": len(model.part("sigmoid_a")) > 0}
    if not model.is_svm():
        params = {"method": "auto"}
    estimator.set_params(**{name: value for name, value in params.items() if name in estimator.get_params()})
    estimator._adopt(model, model.labels())
    estimator._is_sparse = False
    # A file does not say how many columns its data had after the last that it uses, unless it names them.
    estimator._fewest_features = count = feature_count(model, name)
    if (names := model.feature_names(count)) is not None:
        estimator.n_features_in_, estimator.feature_names_in_ = count, names
    if len(model.part("column_roles")):
        estimator._layout = Layout(model)
    return estimator


def estimator_for(sources: Any, params: dict[str, Any]) -> Any:
    """Of the first source's kind."""
    with warnings.catch_warnings():  # the fit gives them
        warnings.simplefilter("ignore")
        loaded = Sources(sources)
    predicts_values = loaded.scored and not hasattr(loaded.scored[0].estimator, "classes_")
    first = loaded.models[0].type() if loaded.models else "epsilon_svr" if predicts_values else "c_svc"
    kind = SVC if first.endswith("svc") else SVR if first.endswith("svr") else OneClassSVM
    if kind is not SVC and "random_state" in params and "random_state" not in kind().get_params():
        params = params | {
            "method_params": {"seed": params["random_state"] or 0, **(params.get("method_params") or {})}
        }
        del params["random_state"]
    return kind(sources=sources, **params)


def _set_splits(data: Rows, splits: Any) -> None:
    pairs = list(splits)
    roles = np.zeros((len(pairs), lib.accgen_dataset_rows(data)), np.uint8)
    for role, (trained, tested) in zip(roles, pairs, strict=True):
        role[trained], role[tested] = 1, 2
    if not pairs:
        raise ValueError("cv gives no split")
    call(lib.accgen_dataset_set_splits, data, len(roles), roles)


def compare(
    X: Any,
    y: Any,
    sources: Any,
    *,
    X_test: Any = None,
    y_test: Any = None,
    cv: Any = 5,
    groups: Any = None,
    times: Any = None,
    sample_weight: Any = None,
    **params: Any,
) -> Table:
    """Measures every method, the data alone and each source, by repeated cross-validation or on the test rows.

    `params` are `SVC`'s, or `SVR`'s if the first source is a regressor.
    `cv` is a number of folds, any of scikit-learn's splitters, or a list of splits. No fold splits one of the `groups`,
    and with `times` each is judged by a model of earlier rows. `summary["verdict"]` says whether transfer helps.
    """
    estimator = estimator_for(sources, params)
    data, loaded, values, _ = prepare(estimator, X, y, sample_weight)
    if estimator.gamma is None and "gamma" not in (estimator.method_params or {}):
        values.pop("gamma", None)
    data.set_keys(group=groups, time=times)
    if not isinstance(cv, str) and (hasattr(cv, "split") or isinstance(cv, Iterable)):
        _set_splits(data, cv.split(X, y, groups) if hasattr(cv, "split") else cv)
        cv = 0
    elif not isinstance(cv, numbers.Integral) or cv < 2:
        raise ValueError(f"cv must be a splitter, or a number of folds from 2, not {cv!r}")
    test = None if X_test is None and y_test is None else further_rows(estimator, X_test, y_test, data)
    options, report = Options(values), Report()
    options.run(lib.accgen_compare, data, loaded, test, cv, options, report.out, verbose=bool(estimator.verbose))
    return report.table()

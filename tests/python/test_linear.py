"""The linear path, against the optimality conditions and LIBSVM's objective."""

import numpy as np
import pytest
from scipy import sparse
from sklearn import svm

import accgen

TUBE = 0.1


def problem(kind, features, is_regression, rows=1700):
    rng = np.random.default_rng(features)
    x = rng.normal(size=(rows, features))
    x = {"binary": 1.0 * (x > 1), "sparse": x * (rng.random(x.shape) < 0.03)}.get(kind, x)
    score = x @ rng.normal(size=features)
    score = (score - score.mean()) / score.std() * (kind != "noise") + 0.5 * rng.normal(size=rows)
    if kind == "unscaled":
        x = (x + 10) * 10 ** rng.uniform(-2, 3, features)
    return x, score if is_regression else np.where(score > 0.4, 1, -1), rng.integers(1, 4, rows).astype(float)


def betas(model, rows):
    beta = np.zeros(rows)
    beta[model.support_] = sparse.csr_matrix(model.dual_coef_).toarray()[0]
    return beta


def objective(beta, x, y, tube):
    return np.sum((beta @ x) ** 2) / 2 - beta @ y + tube * np.abs(beta).sum()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("is_regression", [False, True])
@pytest.mark.parametrize(
    ("kind", "features", "cost", "rows"),
    [
        ("unscaled", 12, 1000, 1700),
        ("unscaled", 12, 1000, 200),
        ("unscaled", 260, 10, 1700),
        ("binary", 4, 1, 1700),
        ("noise", 5, 100, 1700),
        ("sparse", 150, 10, 1700),
        ("sparse", 2600, 0.01, 1700),
    ],
)
def test_the_optimum_is_reached(kind, features, cost, rows, is_regression):
    x, y, weights = problem(kind, features, is_regression, rows)
    model = (accgen.SVR if is_regression else accgen.SVC)(kernel="linear", C=cost)
    model.fit(sparse.csr_matrix(x) if kind == "sparse" else x, y, weights)
    beta, tube, bound = betas(model, rows), TUBE * is_regression, cost * weights
    upper, lower = bound * (is_regression | (y > 0)), -bound * (is_regression | (y < 0))
    assert np.all((lower <= beta) & (beta <= upper))
    assert abs(beta.sum()) < 1e-10 * np.abs(beta).sum()
    gain = y - x.astype(np.longdouble) @ (beta @ x.astype(np.longdouble)) - model.intercept_[0]
    assert (gain + np.where(beta < 0, tube, -tube))[beta < upper].max() < 1e-3
    assert (gain + np.where(beta > 0, -tube, tube))[beta > lower].min() > -1e-3


@pytest.mark.parametrize("name", ["SVC", "SVR"])
@pytest.mark.parametrize(("kind", "features", "cost"), [("plain", 10, 0.3), ("sparse", 300, 0.1)])
def test_the_objective_is_libsvms(name, kind, features, cost):
    x, y, weights = problem(kind, features, name == "SVR")
    ours, theirs = (getattr(module, name)(kernel="linear", C=cost).fit(x, y, weights) for module in (accgen, svm))
    found, expected = (objective(betas(model, len(y)), x, y, TUBE * (name == "SVR")) for model in (ours, theirs))
    assert found == pytest.approx(expected, rel=1e-5)
    assert ours.intercept_ == pytest.approx(theirs.intercept_, abs=5e-3)


def test_many_classes_tuning_and_probabilities_repeat_on_any_threads():
    x, y, _ = problem("plain", 8, True, rows=3000)
    y = np.digitize(y, [-0.5, 0.5])
    one, two = (
        accgen.SVC(kernel="linear", tune=True, probability=True, n_jobs=n, cache_size=n).fit(x, y) for n in (1, 2)
    )
    assert np.array_equal(one.predict_proba(x), two.predict_proba(x))
    assert np.mean(one.predict(x) == svm.SVC(kernel="linear", C=one.C_).fit(x, y).predict(x)) > 0.995


def test_long_weights_meet_sparse_rows():
    x = sparse.random(300, 20000, 0.005, "csr", random_state=0)
    model = accgen.SVC(kernel="linear").fit(x, np.arange(300) % 2)
    expected = x @ model.coef_.toarray()[0] + model.intercept_
    assert model.decision_function(x) == pytest.approx(expected, abs=1e-5)

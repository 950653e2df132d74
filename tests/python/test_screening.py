"""Wide data is solved and predicted in low precision first. Plain sums in double say whether the result is exact."""

import platform
from pathlib import Path

import numpy as np
import pytest
from sklearn import calibration, svm
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel

from accgen import SVC, SVR
from accgen._library import _Events, lib

ROWS, FEATURES = 2400, 260


@pytest.fixture(params=["best", "avx2", "avx512bw"])
def path(request, monkeypatch):
    """Paths without VNNI round more coarsely."""
    if request.param != "best":
        flag = {"avx2": " avx2 ", "avx512bw": " avx512_vnni "}[request.param]
        if platform.system() != "Linux" or flag not in Path("/proc/cpuinfo").read_text():
            pytest.skip(f"this CPU lacks{flag}")
        monkeypatch.setenv("ACCGEN_SIMD", request.param)


def embeddings(seed, rows=ROWS):
    """Two classes that overlap a little, in a few directions of many."""
    rng, y = np.random.default_rng(seed), np.arange(rows) % 2
    latent = rng.normal(size=(rows, 6)) + 1.1 * y[:, None]
    return latent @ rng.normal(size=(6, FEATURES)) / 40 + rng.normal(size=(rows, FEATURES)) / 200, y, rng


def noisy_values(x, rng):
    return np.sin(x[:, 1:40].sum(axis=1) / 2) + 0.15 * rng.normal(size=len(x))


def plain(x, y, rng):
    pass


def one_huge_column(x, y, rng):
    x[:, 0] = 3 * rng.normal(size=len(y))


def outliers(x, y, rng):
    x[rng.choice(len(y), 20), rng.choice(FEATURES, 20)] = 300


def twins_with_opposite_labels(x, y, rng):
    x[1:200:2] = x[0:200:2] + 1e-4 * rng.normal(size=(100, FEATURES))


def large_offset(x, y, rng):
    x += 1e4


def label_below_the_rounding(x, y, rng):
    x[:, :200] = 5e-4 * (2 * y[:, None] - 1)


CASES = [(plain, 10), (plain, 0.1), (plain, 1e4), (one_huge_column, 10), (outliers, 10), (large_offset, 10)]
CASES += [(twins_with_opposite_labels, 10), (label_below_the_rounding, 10), (label_below_the_rounding, 300)]


@pytest.mark.parametrize(("spoil", "cost"), CASES)
def test_the_optimum_and_the_labels_are_exact(spoil, cost, path):
    x, y, rng = embeddings(1, ROWS + 1000)
    spoil(x, y, rng)
    model = SVC(C=cost, gamma=0.3).fit(x[:ROWS], y[:ROWS])
    centred = x - np.median(x, axis=0)
    values = rbf_kernel(centred, centred[model.support_], gamma=0.3) @ model.dual_coef_[0] + model.intercept_
    alpha = np.zeros(ROWS)
    alpha[model.support_] = abs(model.dual_coef_[0])
    margins = ((2 * y - 1) * values)[:ROWS]
    assert margins[alpha < cost].min() > 1 - 1e-3
    assert margins[alpha > 0].max() < 1 + 1e-3
    assert np.array_equal(model.predict(x), values > 0)


@pytest.mark.parametrize(
    ("spoil", "unit"), [(plain, 1), (plain, 1e3), (plain, 0.1), (outliers, 1), (one_huge_column, 1)]
)
def test_a_regression_is_exact_in_any_unit(spoil, unit):
    x, y, rng = embeddings(2)
    values = unit * noisy_values(x, rng)
    spoil(x, y, rng)
    weights = rng.integers(0, 20, ROWS).clip(0, 1)
    model = SVR(C=unit, epsilon=0.3 * unit, gamma=0.3, tol=1e-3 * unit).fit(x, values, weights)
    errors = (values - rbf_kernel(x, x[model.support_], gamma=0.3) @ model.dual_coef_[0] - model.intercept_) / unit
    beta = np.zeros(ROWS)
    beta[model.support_] = model.dual_coef_[0] / unit
    assert np.abs(errors[np.abs(beta) < weights]).max() < 0.3 + 1e-3
    assert (np.sign(beta) * errors)[beta != 0].min() > 0.3 - 1e-3


def test_a_limit_on_the_iterations_is_not_spent_on_samples():
    x, y, _ = embeddings(4)
    with pytest.warns(ConvergenceWarning):
        model = SVC(C=1, gamma=0.3, max_iter=60).fit(x, y)
    assert model.n_iter_ == 60
    assert model.n_support_.min() > 30


def test_rows_on_the_boundary_get_the_exact_side():
    x, y, _ = embeddings(2)
    model = SVC(C=1, gamma=0.3).fit(x, y)
    low, high = x[model.predict(x) == 0][:200], x[model.predict(x) == 1][:200]
    for _ in range(14):
        middle = (low + high) / 2
        above = (model.decision_function(middle) > 0)[:, None]
        low, high = np.where(above, low, middle), np.where(above, middle, high)
    assert not model.predict(low).any()
    assert model.predict(high).all()


def test_many_classes_repeat_for_any_threads_and_cache():
    x, y, _ = embeddings(3, 3600)
    y[::3] = 2
    x[::3] += 0.06
    models = [SVC(C=3, gamma=0.3, n_jobs=jobs, cache_size=cache).fit(x, y) for jobs, cache in [(1, 1), (3, 300)]]
    assert np.array_equal(models[0].dual_coef_, models[1].dual_coef_)
    exact = models[0].set_params(decision_function_shape="ovo").decision_function(x) > 0
    votes = np.column_stack([exact[:, :2].sum(1), 1 - exact[:, 0] + exact[:, 2], 2 - exact[:, 1:].sum(1)])
    assert np.array_equal(models[0].predict(x), votes.argmax(1))


@pytest.fixture
def screened(monkeypatch):
    """Gets a number for each pair that is solved."""
    if lib.accgen_simd() == b"portable":
        pytest.skip("this CPU has no products of bytes")
    found, handle = [], _Events.handle

    def note(self, event, user):
        found.append(lib.accgen_event_number(event, b"screened"))
        return handle(self, event, user)

    monkeypatch.setattr(_Events, "handle", note)
    return found


def test_these_fits_are_screened(path, screened):
    x, y, _ = embeddings(1)
    SVC(C=10, gamma=0.3).fit(x, y)
    assert np.nansum(screened) == 1


@pytest.mark.parametrize(("tube", "is_screened"), [(0.3, True), (0.05, False)])
def test_a_regression_is_screened_with_vnni_if_most_rows_lie_in_its_tube(screened, tube, is_screened):
    if platform.system() != "Linux" or "_vnni " not in Path("/proc/cpuinfo").read_text():
        pytest.skip("this CPU lacks VNNI")
    x, _, rng = embeddings(2)
    SVR(epsilon=tube, gamma=0.3).fit(x, noisy_values(x, rng))
    assert np.nansum(screened) == is_screened


def test_carried_vectors_are_screened_and_keep_their_probabilities(screened, monkeypatch):
    x, y, _ = embeddings(5, ROWS + 1600)
    source = SVC(gamma=0.3).fit(x[-600:], y[-600:])
    model = SVC(sources=[source], C=10, gamma=0.3, blend=0, probability=True, method_params={"svm_share": 1})
    found = model.fit(x[:ROWS], y[:ROWS]).predict_proba(x[ROWS:-600])
    assert np.nansum(screened) == 1
    assert model.explain()[0]["vectors"] > 0
    monkeypatch.setenv("ACCGEN_SIMD", "portable")
    assert np.abs(model.fit(x[:ROWS], y[:ROWS]).predict_proba(x[ROWS:-600]) - found).mean() < 0.003


@pytest.mark.parametrize("features", [10, 300])
def test_folds_on_the_rows_near_the_margin_give_libsvms_probabilities(features):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3400, 4))
    y = x[:, 0] + x[:, 1] ** 2 + 0.2 * rng.logistic(size=len(x)) > 1
    x = x @ rng.normal(size=(4, features))
    ours = SVC(C=10, probability=True).fit(x[:2400], y[:2400])
    oracle = calibration.CalibratedClassifierCV(svm.SVC(C=10), ensemble=False).fit(x[:2400], y[:2400])
    assert len(ours.support_) < 800
    assert np.abs(ours.predict_proba(x[2400:]) - oracle.predict_proba(x[2400:])).mean() < 0.005

"""Problems whose kernel no cache holds, against the optimality conditions and the bound on memory."""

import multiprocessing
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import normalize

from accgen import SVC, SVR

ROWS = 17000


@pytest.mark.parametrize("is_regression", [False, True])
def test_sparse_rows_end_optimal_with_any_threads_and_cache(is_regression):
    rng, y = np.random.default_rng(0), np.arange(ROWS) % 2 * 2 - 1
    x = sparse.hstack([(y + 0.5 * rng.normal(size=ROWS))[:, None], sparse.random(ROWS, 900, 0.005, random_state=0)])
    x, tube = x.tocsr(), 0.7 * is_regression
    kind, more = (SVR, {"epsilon": tube}) if is_regression else (SVC, {})
    model, again = (kind(gamma=0.1, n_jobs=n, cache_size=n**4, **more).fit(x, y) for n in (1, 3))
    beta = np.zeros(ROWS)
    beta[model.support_] = model.dual_coef_.toarray()[0]
    assert (model.dual_coef_ != again.dual_coef_).nnz == 0
    gain = y - rbf_kernel(x, x[model.support_], gamma=0.1) @ beta[model.support_] - model.intercept_
    upper, lower = 1.0 * (is_regression | (y > 0)), -1.0 * (is_regression | (y < 0))
    assert (gain + np.where(beta < 0, tube, -tube))[beta < upper].max() < 1e-3
    assert (gain + np.where(beta > 0, -tube, tube))[beta > lower].min() > -1e-3


def megabytes(name):
    return int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def fit_words_within_the_bound(rows=50000, features=1000000, per_row=120):
    rng, y = np.random.default_rng(0), np.arange(rows) % 2
    words = (features ** rng.random((rows, per_row))).astype(np.int32) - 1
    words[:, :5] = 2 * rng.integers(10, 60, (rows, 5)) + y[:, None]
    x = sparse.csr_matrix((np.ones(words.size), words.ravel(), np.arange(rows + 1) * per_row), (rows, features))
    x.sum_duplicates()
    x = normalize(x.sign())
    Path("/proc/self/clear_refs").write_text("5")
    before = megabytes("VmRSS")
    SVC(C=10, gamma=1, tol=0.1, n_jobs=2).fit(x, y)
    assert megabytes("VmHWM") - before < 2 * 12 * x.nnz / 2**20 + 200 + 50


@pytest.mark.skipif(sys.platform != "linux", reason="the peak is read from /proc")
def test_a_large_sparse_fit_takes_twice_its_data_and_the_cache():
    process = multiprocessing.get_context("spawn").Process(target=fit_words_within_the_bound)  # with a fresh heap
    process.start()
    process.join()
    assert process.exitcode == 0

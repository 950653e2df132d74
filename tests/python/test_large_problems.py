"""Problems whose kernel no cache holds, against the optimality conditions."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel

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

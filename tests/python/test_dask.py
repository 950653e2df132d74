"""accgen on a local cluster of two workers."""

import os
import signal

import dask.array as da
import joblib
import numpy as np
import pandas as pd
import pytest
from dask.distributed import Client
from helpers import blobs
from sklearn import svm
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV

import accgen.dask

X, Y = blobs(0, rows=6000, features=6, labels=(3, 1, 2), spread=0.6)


@pytest.fixture(scope="module")
def client():
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        yield client


def objective(model):
    total, kernel = 0, rbf_kernel(model.support_vectors_, gamma=model.gamma_)
    block = np.repeat(np.arange(len(model.classes_)), model.n_support_)
    for a, b in zip(*np.triu_indices(len(model.classes_), 1), strict=True):
        beta = np.where(block == a, model.dual_coef_[b - 1], 0) + np.where(block == b, model.dual_coef_[a], 0)
        total += beta @ kernel @ beta / 2 - np.abs(beta).sum()
    return total


@pytest.mark.parametrize("order", [np.arange(6000), np.argsort(Y)], ids=["mixed", "sorted"])
def test_the_fit_is_that_of_one_machine(client, order):
    x, y, weights = X[order], Y[order], np.arange(6000) % 3 + 0.5
    one = accgen.SVC(C=3, class_weight="balanced").fit(x, y, weights)
    many = accgen.dask.SVC(C=3, class_weight="balanced", sample_size=200, rows_per_block=40)
    many.fit(da.from_array(x, (1100, 4)), da.from_array(y, 700), da.from_array(weights))
    assert objective(many) == pytest.approx(objective(one), rel=1e-4)
    assert many.n_rows_moved_ < 2000
    assert np.array_equal(many.support_vectors_, x[many.support_])
    assert np.mean(many.predict(da.from_array(x, 2500)).compute() == one.predict(x)) > 0.999
    assert many.decision_function(da.from_array(x, 2500)).compute().shape == (6000, 3)


def test_a_killed_worker_changes_nothing(client, monkeypatch):
    fits, fit = [], accgen.SVC.fit

    def fit_and_kill(model, *arguments):
        fits.append(1)
        if len(fits) == 2:
            os.kill(next(iter(client.run(os.getpid).values())), signal.SIGKILL)
        return fit(model, *arguments)

    expected = objective(accgen.SVC().fit(X, Y))
    monkeypatch.setattr(accgen.SVC, "fit", fit_and_kill)
    many = accgen.dask.SVC(sample_size=200, rows_per_block=40).fit(da.from_array(X, 1000).persist(), Y)
    assert len(fits) > 2
    assert objective(many) == pytest.approx(expected, rel=1e-4)


def test_a_search_with_sources_runs_on_the_cluster(client):
    search = GridSearchCV(accgen.SVC(sources=svm.SVC().fit(X[:300], Y[:300])), {"C": [1, 10]}, cv=2)
    local = search.fit(X[300:330], Y[300:330]).cv_results_["mean_test_score"]
    with joblib.parallel_config(backend="dask", n_jobs=-1):
        assert np.array_equal(search.fit(X[300:330], Y[300:330]).cv_results_["mean_test_score"], local)


@pytest.mark.parametrize("params", [{"sources": "model"}, {"probability": True}])
def test_sources_and_probabilities_are_refused(params):
    with pytest.raises(ValueError, match="no sources"):
        accgen.dask.SVC(**params).fit(X, Y)


def test_pandas_labels_and_weights_go_by_position():
    x, y = blobs(0)
    index, weights = np.random.default_rng(0).permutation(len(y)), np.linspace(0.1, 3, len(y))
    rows = da.from_array(x, chunks=(50, 6))
    plain = accgen.dask.SVC().fit(rows, y, weights)
    indexed = accgen.dask.SVC().fit(pd.DataFrame(x, index), pd.Series(y, index), pd.Series(weights, index))
    assert indexed.decision_function(x) == pytest.approx(plain.decision_function(x), abs=1e-2)

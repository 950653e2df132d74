"""accgen on a local cluster of two workers."""

import os
import signal

import dask
import dask.array as da
import dask.dataframe as dd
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


SOURCE = svm.SVC().fit(*blobs(1, rows=600, features=6, labels=(3, 1, 2), spread=0.6, shift=0.2))


@pytest.fixture
def computes(client, monkeypatch):
    """A worker is killed before the fourth."""
    computes, compute = [], dask.compute

    def compute_and_kill(*arguments):
        computes.append(1)
        if len(computes) == 4:
            os.kill(next(iter(client.run(os.getpid).values())), signal.SIGKILL)
        return compute(*arguments)

    client.wait_for_workers(2)
    monkeypatch.setattr(dask, "compute", compute_and_kill)
    return computes


def overlapping(seed, rows):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 4))
    return x, x[:, 0] * x[:, 1] + np.sin(2 * x[:, 2]) + rng.logistic(size=rows) / 2


def test_auto_gives_one_machines_probabilities_though_a_worker_is_killed(computes):
    (x, y), names = overlapping(0, 30000), np.array(["no", "yes"])
    y, settings = names[1 * (y > 1)], {"method": "auto", "class_weight": "balanced", "max_vectors": 200}
    many = accgen.dask.SVC(**settings).fit(da.from_array(x, 7000), y)
    assert len(computes) > 4
    assert many.n_rows_moved_ < 21000
    assert many.explain().summary["rows_behind"] == pytest.approx(30000)
    one, rows = accgen.SVC(**settings).fit(x, y), overlapping(1, 5000)[0]
    assert abs(many.predict_proba(rows) - one.predict_proba(rows)).mean() < 0.001
    assert np.mean(many.predict(rows) == one.predict(rows)) > 0.995


@pytest.mark.parametrize("rows", [500, 25000])
def test_a_regression_on_a_frame_takes_sources(rows):
    x, y = overlapping(0, rows)
    frame = pd.DataFrame(x, columns=list("abcd"))
    settings = {"sources": svm.SVR().fit(frame[:300] + 0.1, 2 * y[:300]), "max_vectors": 200}
    many = accgen.dask.SVR(**settings).fit(dd.from_pandas(frame, npartitions=3), y)
    assert abs(many.predict(frame) - accgen.SVR(**settings).fit(frame, y).predict(frame)).mean() < 0.01


def test_sources_and_a_cost_give_the_labels_of_one_machine_though_a_worker_is_killed(computes):
    settings = {"C": 3, "gamma": 0.2, "sources": SOURCE}
    many = accgen.dask.SVC(**settings, sample_size=500, rows_per_block=60).fit(da.from_array(X, 1000), Y)
    assert len(computes) > 4
    assert many.explain().summary["carried_vectors"] > 0
    rows = blobs(2, rows=20000, features=6, spread=0.6)[0]
    assert (
        np.mean(many.predict(rows) == accgen.SVC(**settings, method_params={"svm_share": 1}).fit(X, Y).predict(rows))
        >= 0.999
    )


def test_blocks_are_computed_once_and_rounds_resume():
    computed = []

    def note(block):
        computed.append(1)
        return block

    rows = da.from_array(X, (1000, 6)).map_blocks(note, meta=X[:0])
    with dask.config.set(scheduler="synchronous"):
        many = accgen.dask.SVC(C=30, sample_size=200, rows_per_block=40).fit(rows, Y)
    assert (len(computed), many.n_rounds_ > 2) == (6, True)
    assert many.n_iter_.sum() < accgen.SVC(C=30).fit(X, Y).n_iter_.sum() / 2


def test_a_frame_with_scaling_and_probabilities():
    frame = pd.DataFrame(X * [1, 10, 100, 1, 1, 1], columns=list("abcdef")).assign(kind=Y.astype(str))
    table, labels = dd.from_pandas(frame, npartitions=4), frame.pop("kind")
    settings = {"scale": "standard", "probability": True}
    many = accgen.dask.SVC(**settings, sample_size=1500).fit(table[list("abcdef")], table["kind"])
    one = accgen.SVC(**settings).fit(frame, labels)
    assert list(many.feature_names_in_) == list("abcdef")
    assert np.mean(many.predict(table[list("abcdef")]).compute() == one.predict(frame)) > 0.998
    assert abs(many.predict_proba(table[list("abcdef")]).compute() - one.predict_proba(frame)).mean() < 0.01


def test_a_regression_is_that_of_one_machine():
    x, values = X[:, :2], np.sin(X[:, 0]) + 0.1 * X[:, 2].clip(-2, 2)
    many = accgen.dask.SVR(epsilon=0.2, sample_size=200, rows_per_block=40).fit(da.from_array(x, 1000), values)
    assert many.n_rows_moved_ < 3000
    expected = accgen.SVR(epsilon=0.2).fit(x, values).predict(x)
    assert many.predict(da.from_array(x, 2500)).compute() == pytest.approx(expected, abs=0.01)


def test_a_search_with_sources_runs_on_the_cluster(client):
    search = GridSearchCV(accgen.SVC(sources=svm.SVC().fit(X[:300], Y[:300])), {"C": [1, 10]}, cv=2)
    local = search.fit(X[300:330], Y[300:330]).cv_results_["mean_test_score"]
    with joblib.parallel_config(backend="dask", n_jobs=-1):
        assert np.array_equal(search.fit(X[300:330], Y[300:330]).cv_results_["mean_test_score"], local)


def test_a_precomputed_kernel_is_refused():
    with pytest.raises(ValueError, match="no precomputed"):
        accgen.dask.SVC(kernel="precomputed").fit(X, Y)


def test_pandas_labels_and_weights_go_by_position():
    x, y = blobs(0)
    index, weights = np.random.default_rng(0).permutation(len(y)), np.linspace(0.1, 3, len(y))
    rows = da.from_array(x, chunks=(50, 6))
    plain = accgen.dask.SVC().fit(rows, y, weights)
    indexed = accgen.dask.SVC().fit(pd.DataFrame(x, index), pd.Series(y, index), pd.Series(weights, index))
    assert indexed.decision_function(x) == pytest.approx(plain.decision_function(x), abs=1e-2)

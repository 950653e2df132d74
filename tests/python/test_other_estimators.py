"""NuSVC, SVR, NuSVR and OneClassSVM beside scikit-learn's."""

import pickle

import numpy as np
import pytest
from helpers import blobs
from scipy import sparse
from sklearn import linear_model, svm
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import accgen

X, CLASSES = blobs(0, rows=200, spread=1.5, shift=1)
VALUES = np.sin(X[:, 0]) + X[:, 1] - X[:, 2] / 2


@pytest.mark.parametrize("name", ["NuSVC", "SVR", "NuSVR", "OneClassSVM"])
@pytest.mark.parametrize(("kernel", "form"), [("rbf", np.asarray), ("linear", np.asarray), ("poly", sparse.csr_matrix)])
def test_the_fit_is_scikit_learns(name, kernel, form):
    y, weights = CLASSES if name == "NuSVC" else VALUES, np.random.default_rng(0).uniform(0.5, 2, 200)
    ours, theirs = (getattr(module, name)(kernel=kernel, tol=1e-7).fit(form(X), y, weights) for module in (accgen, svm))
    assert set(theirs.get_params()) <= set(ours.get_params())
    ours.save("model")
    for model in (ours, pickle.loads(pickle.dumps(ours)), accgen.load("model")):
        for method in {"decision_function", "score_samples", "predict"} & set(dir(theirs)):
            assert getattr(model, method)(form(X + 0.1)) == pytest.approx(
                getattr(theirs, method)(form(X + 0.1)), rel=2e-3, abs=2e-3
            )
    for attribute in ("intercept_", "n_support_", "offset_", "coef_", "classes_"):
        assert hasattr(ours, attribute) == hasattr(theirs, attribute)
        assert getattr(ours, attribute, 0) == pytest.approx(getattr(theirs, attribute, 0), rel=0.02, abs=2e-3)
    assert (type(ours.n_iter_), ours.dual_coef_.shape[0]) == (type(theirs.n_iter_), theirs.dual_coef_.shape[0])


@pytest.mark.parametrize(
    "source",
    [svm.SVR(C=10), svm.NuSVR(C=10), make_pipeline(StandardScaler(), linear_model.Ridge()), accgen.SVR(tune=True)],
)
def test_regressors_are_sources(source):
    source.fit(X[60:], 1.8 * VALUES[60:] + 32)
    model, alone = (accgen.SVR(sources=each, method="auto").fit(X[:8], VALUES[:8]) for each in (source, None))
    assert model.score(X[8:60], VALUES[8:60]) > max(0.7, alone.score(X[8:60], VALUES[8:60]))
    assert model.to_sklearn().predict(X) == pytest.approx(model.predict(X), abs=1e-9)


def test_the_reports_and_plots_take_regressors():
    source = svm.SVR(C=10).fit(X[40:], VALUES[40:])
    display = accgen.ComparisonDisplay.from_data(X[:15], VALUES[:15], source)
    assert (display.table.summary["metric"], "R²" in display.ax_.get_xlabel()) == ("r2", True)
    model = accgen.SVR(sources=source, blend=0).fit(X[:15], VALUES[:15])
    assert accgen.ExplanationDisplay.from_estimator(model).im_.get_array()[0, 0] == len(source.support_)
    curve = accgen.TransferCurveDisplay.from_estimator(model, X[:40], VALUES[:40], train_sizes=[8], cv=2)
    assert curve.scores_with.mean() > curve.scores_without.mean()
    assert model.importance(X, VALUES)[0]["column"] == "feature 2"
    assert accgen.check(source, X + 9).summary["drifted"]
    assert len(accgen.suggest(X, 4, X_labelled=X[:5], y_labelled=VALUES[:5])) == 4


def test_one_class_takes_scikit_learns_as_a_source():
    model = accgen.OneClassSVM(nu=0.1, sources=svm.OneClassSVM(nu=0.1).fit(X[8:120])).fit(X[:8])
    alone = accgen.OneClassSVM(nu=0.1).fit(X[:8])
    assert np.mean(model.predict(X[120:]) == 1) > np.mean(alone.predict(X[120:]) == 1) + 0.2
    with pytest.warns(UserWarning, match="no effect"):
        accgen.NuSVC(class_weight={1: 3}).fit(X, CLASSES)

"""Estimators that cannot be copied are called. Also auto on frames."""

import pickle

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, blobs
from scipy import sparse
from sklearn import svm
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.datasets import load_svmlight_file
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Perceptron, Ridge
from xgboost import XGBClassifier

import accgen

SHAPE = {"labels": (0, 1, 2), "features": 15, "spread": 2.2}
OLD, OWN, TEST = (blobs(seed, rows=rows, **SHAPE) for seed, rows in enumerate((900, 12, 900)))


class Rule:
    """Has nothing but labels."""

    def fit(self, x, y):
        self.inner, self.classes_ = LinearDiscriminantAnalysis().fit(x, y), np.unique(y)
        return self

    def predict(self, x):
        return self.inner.predict(x)


SOURCES = [
    XGBClassifier(n_estimators=40, max_depth=2, n_jobs=1),
    RandomForestClassifier(60, random_state=0),
    CalibratedClassifierCV(svm.LinearSVC()),
    Perceptron(penalty="l2", alpha=0.01),
    Rule(),
]


@pytest.mark.parametrize("source", SOURCES, ids=type)
def test_any_classifier_is_a_source(source):
    unchanged, scores = np.mean(source.fit(*OLD).predict(TEST[0]) == TEST[1]), []
    for own in (blobs(seed, rows=12, **SHAPE) for seed in range(3, 11)):
        model = accgen.SVC(sources=source).fit(*own)
        scores.append([model.score(*TEST), accgen.SVC(method="auto").fit(*own).score(*TEST)])
    updated, alone = np.mean(scores, axis=0)
    assert updated > max(unchanged - 0.05, alone + 0.03)
    probabilities = pickle.loads(pickle.dumps(model)).predict_proba(TEST[0])
    assert np.array_equal(probabilities.argmax(axis=1), model.predict(TEST[0]))
    assert model.n_features_in_ == 15


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, lambda x: pd.DataFrame(x).add_prefix("c")])
def test_called_and_copied_sources_mix_and_compare(form):
    sources = {"forest": RandomForestClassifier(30, random_state=0), "line": LogisticRegression()}
    sources = {name: source.fit(form(OLD[0]), OLD[1]) for name, source in sources.items()}
    model = accgen.SVC(sources=sources).fit(form(OWN[0]), OWN[1])
    assert [row["used"] for row in model.explain()] == [1, 1]
    assert model.score(form(TEST[0]), TEST[1]) > sources["forest"].score(form(TEST[0]), TEST[1])
    table = accgen.compare(form(OWN[0]), OWN[1], sources, X_test=form(TEST[0]), y_test=TEST[1], method="auto")
    for row in table[-2:]:
        assert row["accuracy"] == pytest.approx(100 * sources[row["name"]].score(form(TEST[0]), TEST[1]), abs=0.5)


def test_a_regressor_of_transformed_values_is_a_source():
    x = np.random.default_rng(0).normal(size=(700, 10))
    y = np.exp(x.sum(axis=1) / 4)
    source = TransformedTargetRegressor(Ridge(), func=np.log, inverse_func=np.exp).fit(x[:400], y[:400])
    model = accgen.SVR(sources=source).fit(x[400:415], 2 * y[400:415] + 1)
    assert model.score(x[415:], 2 * y[415:] + 1) > 0.99


@pytest.mark.filterwarnings("ignore:.*missing values")
def test_gaps_go_to_a_source_that_takes_them():
    def with_gaps(x):
        return np.where(np.random.default_rng(0).random(x.shape) < 0.1, np.nan, x)

    source = XGBClassifier(n_estimators=40, max_depth=2, n_jobs=1).fit(with_gaps(OLD[0]), OLD[1])
    model = accgen.SVC(sources=source).fit(with_gaps(OWN[0]), OWN[1])
    assert model.score(with_gaps(TEST[0]), TEST[1]) > source.score(with_gaps(TEST[0]), TEST[1]) - 0.03


def test_a_logistic_regression_gives_its_own_probabilities():
    source = LogisticRegression(C=0.1).fit(*OLD)
    model = accgen.SVC(sources=source, method_params={"svm_share": 0}).fit(*OWN)
    assert np.abs(model.predict_proba(TEST[0]) - source.predict_proba(TEST[0])).mean() < 0.05


@pytest.mark.filterwarnings("ignore:.*missing values")
def test_auto_takes_a_frame_with_text_and_gaps():
    def frame(x):
        table = pd.DataFrame({"dose": 1000 * x[:, 0], "age": x[:, 1], "ward": np.where(x[:, 2] > 0, "north", "south")})
        table.loc[::7, "age"], table.loc[1::7, "ward"] = np.nan, None
        return table

    (x, y), (u, v) = (blobs(seed, rows=200, features=3, labels=("ill", "well"), spread=0.4) for seed in (0, 1))
    model = accgen.SVC(method="auto").fit(frame(x), y)
    plain = LogisticRegression().fit(x[:, :1], y).score(u[:, :1], v)
    assert model.score(frame(u), v) >= plain
    assert model.predict_proba(frame(u)).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("kind", [LogisticRegression(tol=0.01), RandomForestClassifier(30, random_state=0)], ids=type)
def test_one_row_of_each_vowel_is_not_overruled_by_other_speakers(kind):
    x, y, speakers = load_svmlight_file(ROOT / "tests" / "data" / "vowels.svm", query_id=True)
    x, gains = x.toarray(), []
    for speaker in np.unique(speakers)[:4]:
        source = clone(kind).fit(x[speakers != speaker], y[speakers != speaker])
        rows, labels = x[speakers == speaker], y[speakers == speaker]
        first = np.unique(labels, return_index=True)[1]
        models = accgen.SVC(sources=source), accgen.SVC(method="auto")
        gains.append(np.subtract(*(model.fit(rows[first], labels[first]).score(rows, labels) for model in models)))
    assert np.mean(gains) > -0.03

"""Models in and out: linear and pipeline sources, blending, and conversion to scikit-learn."""

import csv
import pickle

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from helpers import accgen as command
from helpers import blobs, predicted
from sklearn import linear_model, svm
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.inspection import permutation_importance
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, OneHotEncoder, PolynomialFeatures, RobustScaler, StandardScaler
from trained_models import CASES, scored_model, table_model, trained

import accgen
from accgen._library import lib
from accgen._sources import Sources

X, Y = blobs(0, rows=300, features=30, spread=2.5)
OWN, TEST = blobs(1, rows=15, features=30, spread=2.5), blobs(2, rows=900, features=30, spread=2.5)


def without_accgen(estimator):
    text = pickle.dumps(estimator)
    assert b"accgen" not in text
    result = pickle.loads(text)
    (result[-1] if hasattr(result, "steps") else result).decision_function_shape = "ovo"
    return result


@pytest.mark.parametrize("case", CASES)
def test_to_sklearn_gives_predicts_answers(case):
    x = trained(case)
    ours = accgen.load("model")
    if hasattr(ours, "classes_"):
        ours.set_params(decision_function_shape="ovo")
    theirs, expected = without_accgen(ours.to_sklearn()), predicted("test", "model", "--decision")
    differing = np.sum(np.abs(theirs.predict(x) - expected[:, 0]) > 1e-9)
    assert differing <= (3 if len(getattr(ours, "classes_", ())) > 2 else 0)  # votes may tie
    values, own = (getattr(each, "decision_function", each.predict)(x) for each in (theirs, ours))
    assert values == pytest.approx(own, abs=1e-9, rel=1e-9)
    assert np.sort(abs(values.reshape(len(x), -1))) == pytest.approx(np.sort(abs(expected[:, 1:])), abs=1e-9, rel=1e-9)
    if "-b 1" in case and "-s 2" not in case:
        assert np.array_equal(theirs.classes_, np.sort(ours.classes_))
        assert theirs.predict_proba(x) == pytest.approx(ours.predict_proba(x), abs=5e-3)


@pytest.mark.parametrize("columns", [1, 3])
def test_to_sklearn_reads_scores(columns):
    frame = scored_model(columns)
    values = without_accgen(accgen.load("model").to_sklearn()).decision_function(frame)
    expected = predicted("test", "model", "--decision", delimiter=",")[:, 1:]
    assert np.abs(values.reshape(len(frame), -1)) == pytest.approx(np.abs(expected), abs=1e-9)


def test_to_sklearn_reads_a_table():
    frame = table_model()
    theirs = without_accgen(accgen.load("model").to_sklearn())
    lines = list(csv.reader(command("predict", "--decision", "test", "model").stdout.splitlines()))[1:]
    assert theirs.predict(frame[["age", "tint", "size"]]).tolist() == [line[0].removeprefix("'") for line in lines]
    ours = accgen.load("model").set_params(decision_function_shape="ovo")
    assert theirs.decision_function(frame) == pytest.approx(ours.decision_function(frame), abs=1e-9)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_to_sklearn_keeps_the_meaning_of_gaps():
    kinds = np.arange(len(X)) % 8
    level = np.select([kinds == 0, kinds == 1], [np.nan, -999], 5 + X[:, 0] / 9)
    frame = pd.DataFrame({"level": level, "ticked": np.where(kinds == 2, None, "x"), "b": X[:, 1]})
    source = accgen.SVC(method="auto").fit(frame, np.minimum(kinds, 3))
    update = accgen.SVC(sources=source).fit(frame[["level", "b"]], np.minimum(kinds, 3))
    assert source.score(frame, np.minimum(kinds, 3)) == 1
    for model, rows in ((source, frame), (update, frame[["level", "b"]])):
        theirs = without_accgen(model.set_params(decision_function_shape="ovo").to_sklearn())
        assert theirs.decision_function(rows) == pytest.approx(model.decision_function(rows), abs=1e-9)


def as_file(source):
    """The model that a source becomes."""
    sources = Sources(source)
    sources.borrowed[0].save("source")
    return accgen.load("source")


LINEAR = [svm.LinearSVC(C=0.01), linear_model.LogisticRegression(C=0.05), linear_model.RidgeClassifier()]


@pytest.mark.parametrize("source", [*LINEAR, linear_model.SGDClassifier(alpha=0.5, random_state=0)], ids=type)
def test_a_linear_source_keeps_its_answers_and_helps(source):
    for rows in (Y > 0, Y > 1):
        fitted = make_pipeline(StandardScaler(), clone(source)).fit(X[rows], Y[rows])
        assert np.array_equal(as_file(fitted).predict(TEST[0]), fitted.predict(TEST[0]))
    model = accgen.SVC(sources=source.fit(X, Y)).fit(*OWN)
    assert model.score(*TEST) > accgen.SVC(method="auto").fit(*OWN).score(*TEST) + 0.04
    assert model.explain().summary["raw_rows"] <= 15


def patients(seed, rows):
    x, y = blobs(seed, rows=rows, features=5, labels=("ill", "well"), spread=1.5)
    frame = pd.DataFrame({"ref": np.arange(rows), "age": 50 + 10 * x[:, 0], "dose": x[:, 1], "rate": x[:, 4]})
    frame["ward"], frame["pain"] = np.where(x[:, 2] > 0, "north", "Zed"), np.digitize(x[:, 3], [-1, 1]) * 5.0
    frame.loc[::9, "age"], frame.loc[1::9, "ward"], frame.loc[2::9, "pain"] = np.nan, np.nan, np.nan
    return frame, y


@pytest.mark.filterwarnings("ignore:.*missing values", "ignore:.*shares 5 of", "ignore:.*counts the rows")
@pytest.mark.parametrize("last", [svm.SVC(), linear_model.LogisticRegression()], ids=type)
@pytest.mark.parametrize("drop", [None, "first"])
def test_a_pipeline_on_a_frame_is_a_source(last, drop):
    encoder = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(drop=drop))
    numbers = make_pipeline(SimpleImputer(strategy="median"), RobustScaler())
    columns = make_column_transformer(
        (encoder, ["ward"]), (numbers, ["dose", "age"]), (encoder, ["pain"]), ("drop", ["ref"]), remainder="passthrough"
    )
    source = make_pipeline(columns, MaxAbsScaler(), last).fit(*patients(0, 300))
    frame, y = patients(2, 400)
    assert as_file(source).decision_function(frame) == pytest.approx(source.decision_function(frame), abs=1e-9)
    frame, (own, own_y) = frame.drop(columns="ref"), patients(1, 16)
    own = own.drop(columns="ref")
    model = pickle.loads(pickle.dumps(accgen.SVC(sources=source, trust=True).fit(own, own_y)))
    assert model.explain()[0]["used"]
    assert model.score(frame, y) > source.score(*patients(2, 400)) - 0.08
    assert np.array_equal(model.to_sklearn().predict(frame), model.predict(frame))
    assert (
        accgen.adapt(frame, source, X_labelled=own[:3], y_labelled=own_y[:3]).score(frame, y)
        > source.score(*patients(2, 400)) - 0.1
    )
    assert accgen.compare(own, own_y, source, X_test=frame, y_test=y, method="auto").summary["test_rows"] == 400


@pytest.mark.filterwarnings("ignore:.*missing values")
def test_an_imputer_on_arrays_is_a_source():
    x = np.where(np.random.default_rng(0).random(X.shape) < 0.05, np.nan, X)
    source = make_pipeline(SimpleImputer(), StandardScaler(), svm.SVC()).fit(x[30:], Y[30:])
    model = accgen.SVC(sources=source).fit(x[:30], Y[:30])
    assert model.explain()[0]["used"]
    assert model.score(*TEST) > 0.75


@pytest.mark.parametrize(
    "source",
    [
        RandomForestClassifier(30, random_state=0),
        make_pipeline(PolynomialFeatures(1), svm.SVC()),
        make_pipeline(SimpleImputer(add_indicator=True), svm.SVC()),
        make_pipeline(make_column_transformer((StandardScaler(), [0]), (RobustScaler(), [0])), svm.SVC()),
    ],
)
def test_other_sources_are_called_with_labels_or_without(source):
    assert "source 0:P(1)" in accgen.SVC(sources=source.fit(X, Y), trust=True).fit(*OWN).explain().summary["needs"]
    assert accgen.adapt(X, source).score(X, Y) > source.score(X, Y) - 0.1


def test_parameters_and_method_params_agree():
    source, rows = svm.SVC().fit(X, Y), OWN[1] < 3
    params = {"keep": True, "trust": True, "tune": True, "blend": 2}
    first, second = (
        accgen.SVC(sources=source, **given).fit(OWN[0][rows], OWN[1][rows])
        for given in (params, {"method_params": params})
    )
    assert np.array_equal(first.predict_proba(X), second.predict_proba(X))
    assert (first.classes_.tolist(), first.explain().summary["raw_rows"]) == ([1, 2, 3], 0)


@pytest.mark.parametrize("scale", ["none", "range", "standard", "log", "unit"])
def test_coef_works_with_the_scaling(scale):
    model = accgen.SVC(kernel="linear", scale=scale, decision_function_shape="ovo").fit(*OWN)
    decisions = model.scaling_.transform(X) @ model.coef_.T + model.intercept_
    assert decisions == pytest.approx(model.decision_function(X), abs=1e-9)
    model.save("weights", weights=True)
    assert np.array_equal(accgen.load("weights").predict(X), model.predict(X))


@pytest.mark.parametrize("kind", [accgen.SVC, accgen.SVR])
@pytest.mark.parametrize("params", [{}, {"kernel": "linear", "scale": "standard"}, {"method": "auto", "blend": 0}])
def test_importance_among_many_columns_is_that_among_few(kind, params):
    """Columns of zeros change no model, but past 400 the predictions are only corrected for each shuffled column."""
    x, y = blobs(0, rows=90, features=5)
    padded = np.c_[x, np.zeros((90, 400))]

    few, many = (kind(gamma=0.2, **params).fit(rows, y).importance(rows, y) for rows in (x, padded))
    for one, other in zip(few, many, strict=False):
        assert one == pytest.approx(other, abs=0.01)


def test_export_and_importance():
    x, y = blobs(0, rows=600, features=4, spread=0.8)
    model = accgen.SVC().fit(x, y)
    assert model.export("model.onnx", "onnx") > 0
    assert np.array_equal(onnxruntime.InferenceSession("model.onnx").run(["label"], {"X": x})[0], model.predict(x))
    oracle = permutation_importance(model, x, y, scoring="balanced_accuracy", random_state=0).importances_mean
    losses = {row["column"]: row["loss"] for row in model.importance(x, y)}
    assert [losses[f"feature {c + 1}"] for c in range(4)] == pytest.approx(100 * oracle, abs=2.5)


def test_to_sklearn_needs_no_column_that_only_a_source_had():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 2)) + np.arange(90)[:, None] % 2, columns=["a", "b"])
    y = np.arange(90) % 2
    frame.assign(c=frame.a + 3, kind=["u", "v", "w"] * 30, label=y)[["kind", "a", "b", "c", "label"]].to_csv(
        "old.csv", index=False
    )
    frame.assign(label=y)[:30].to_csv("new.csv", index=False)
    command("train", "old.csv", "old")
    command("train", "--trust", "old", "new.csv", "new")
    model = accgen.load("new")
    assert model.to_sklearn().decision_function(frame) == pytest.approx(model.decision_function(frame), abs=1e-9)
    old = accgen.load("old")
    assert [lib.accgen_model_feature_name(old._model, f) for f in (0, 3, 5, 6)] == [None, b"a", b"c", None]

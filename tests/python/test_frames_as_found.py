"""Frames, labels and pipelines as people have them."""

import dask.dataframe
import numpy as np
import onnxruntime
import pandas as pd
import pytest
from helpers import accgen as command
from helpers import blobs
from scipy import sparse
from sklearn import svm
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from skops import io

import accgen
import accgen.dask

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
X, Y = blobs(0, rows=400, features=2, labels=(0, 1))
FRAME = pd.DataFrame(X, columns=["a", "b"])
HINT = np.where(np.arange(400) % 5 == 0, 1 - Y, Y)


def pipeline(*steps, **more):
    encoder = make_pipeline(*steps, OneHotEncoder(handle_unknown="ignore"))
    return make_pipeline(
        ColumnTransformer([("k", encoder, ["kind"]), ("n", StandardScaler(), ["a", "b"])], **more), LogisticRegression()
    )


@pytest.mark.parametrize(
    "order",
    [lambda rows: rows.set_index("key"), lambda rows: rows.sort_values("key"), lambda rows: rows.shuffle("key")],
)
def test_dask_keeps_each_row_with_its_label_and_weight(order):
    x, y = blobs(0, rows=1200, features=2, spread=0.05)
    frame = pd.DataFrame(x, columns=["a", "b"]).assign(label=y, weight=1.0 * (y != 2), key=np.arange(1200) * 7 % 50)
    rows = order(dask.dataframe.from_pandas(frame, npartitions=6))
    for _ in range(3):
        model = accgen.dask.SVC().fit(rows[["a", "b"]], rows.label, rows.weight)
        assert model.classes_.tolist() == [1, 3]
        assert model.score(frame[y != 2][["a", "b"]], y[y != 2]) == 1


@pytest.mark.parametrize("labels", [(" >50K", " <=50K"), ("1.0", "1"), ("NA", ""), ("a", "A"), (-9, -999)])
def test_labels_are_ys_own(labels):
    frame, y = FRAME.assign(kind=np.array(["p", "q"])[HINT]), np.array(labels)[Y]
    model = accgen.SVC(sources=pipeline().fit(frame[40:], y[40:])).fit(frame[:40], y[:40])
    assert model.classes_.tolist() == sorted(labels)
    assert model.explain().summary["sources_used"] == 1
    assert model.score(frame, y) > 0.75


@pytest.mark.parametrize(
    ("source", "kinds"),
    [
        (pipeline(), [" Paid", " Due"]),
        (pipeline(), ["NA", "EU"]),
        (pipeline(), [None, "EU"]),
        (pipeline(), [True, False]),
        (pipeline(), pd.array([True, False], "boolean")),
        (pipeline(SimpleImputer(strategy="constant", fill_value="none")), [np.nan, "EU"]),
        (pipeline(transformer_weights={"k": 0}), ["p", "q"]),
    ],
)
def test_a_pipeline_answers_as_it_does_alone(source, kinds):
    frame = FRAME.assign(kind=pd.Series(kinds)[HINT].array)
    source.fit(frame[80:], Y[80:])
    unchanged = accgen.compare(frame[:80], Y[:80], [source], method="auto", method_params={"repeats": 1})[-1]
    assert unchanged["accuracy"] == pytest.approx(100 * source.score(frame[:80], Y[:80]))


def test_gaps_may_come_only_at_predict_and_a_frame_may_follow_an_array():
    source = make_pipeline(SimpleImputer(), LogisticRegression()).fit(X[40:], Y[40:])
    gaps = FRAME.assign(a=FRAME.a.mask(FRAME.index % 9 == 0))
    for fitted, later in (
        (X, gaps.to_numpy()),
        (FRAME, gaps),
        (FRAME.set_axis(["x1", "x2"], axis=1), gaps.set_axis(["x1", "x2"], axis=1)),
    ):
        model = accgen.SVC(sources=source).fit(fitted[:40], Y[:40])
        assert model.score(later, Y) > source.score(gaps.to_numpy(), Y) - 0.05


def test_a_column_that_the_source_drops_stays_out():
    frame = FRAME.assign(kind="p", outcome=Y)
    model = accgen.SVC(sources=pipeline().fit(frame[40:], Y[40:])).fit(frame[:40], Y[:40])
    assert np.array_equal(model.predict_proba(frame), model.predict_proba(frame.assign(outcome=0)))


def test_a_frames_columns_are_decided_as_a_tables():
    frame = FRAME.assign(row=np.arange(400), seen=pd.date_range("2024-01-01", periods=400))
    model = accgen.SVC(method="auto").fit(frame, Y)
    assert np.array_equal(model.predict_proba(frame), accgen.SVC(method="auto").fit(FRAME, Y).predict_proba(FRAME))
    kept = accgen.SVC(method="auto", method_params={"numeric": "row"}).fit(frame, Y)
    assert not np.array_equal(kept.predict_proba(frame), kept.predict_proba(frame.assign(row=0)))


def test_exports_read_cells_as_the_model_does():
    x, y = blobs(0, rows=300, features=1, labels=("top", "low", "mid"), spread=3)
    frame = pd.DataFrame({"a": x[:, 0] + 20, "kind": np.char.add(" kind ", y)})
    frame.assign(label=y).to_csv("data.csv", index=False)
    command("train", "data.csv", "model")
    model, frame = accgen.load("model"), frame.assign(kind=frame.kind.str.title(), a=frame.a.mask(frame.index == 0, -9))
    model.export("model.onnx", "onnx")
    inputs = {"X": frame[["a"]].to_numpy(), "kind": frame.kind.to_numpy(object)}
    labels, decisions = onnxruntime.InferenceSession("model.onnx").run(["label", "decision"], inputs)
    assert labels.tolist() == model.predict(frame).tolist() == y.tolist()
    theirs = model.set_params(decision_function_shape="ovo").to_sklearn()
    frame = frame.assign(a=frame.a.astype("Float64").mask(frame.index == 0))
    assert theirs.decision_function(frame) == pytest.approx(model.decision_function(frame))
    assert np.sort(abs(decisions)) == pytest.approx(np.sort(abs(model.decision_function(frame))))
    assert log_loss(y, theirs.predict_proba(frame)) < 0.2


@pytest.mark.parametrize("scale", [None, "standard"])
def test_sparse_rows_give_sparse_weights_and_convert(scale):
    x = sparse.csr_matrix(X)
    model = accgen.SVC(kernel="linear", scale=scale).fit(x, Y)
    assert sparse.issparse(model.coef_)
    assert model.to_sklearn().decision_function(x) == pytest.approx(model.decision_function(x))


@pytest.mark.parametrize("weight", [0, -1])
def test_rows_without_weight_count_as_in_scikit_learn(weight):
    x, weights = X * np.where(np.arange(400) < 80, 5, 1)[:, None], np.where(np.arange(400) < 80, weight, 1.0)
    ours, theirs = (kind().fit(x, Y, weights).decision_function(x) for kind in (accgen.SVC, svm.SVC))
    assert ours == pytest.approx(theirs, abs=0.02)


def test_a_regression_takes_an_infinite_c():
    model = accgen.SVR(C=np.inf).fit(X[:20], X[:20, 0])
    assert model.predict(X[:20]) == pytest.approx(X[:20, 0], abs=0.102)


def test_skops_saves_a_model():
    model = accgen.SVC(sources=svm.SVC().fit(X[40:], Y[40:])).fit(X[:40], Y[:40])
    saved = io.dumps(model)
    assert np.array_equal(io.loads(saved, trusted=io.get_untrusted_types(data=saved)).predict(X), model.predict(X))

"""Sources, reports and plots."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import accgen as command
from helpers import blobs, predicted, save
from scipy import sparse
from sklearn import svm
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import accgen
from accgen import SVC

SHAPE = {"features": 20, "labels": (3, 1, 2), "spread": 2.0}
OLD, OWN, TEST = blobs(1, rows=300, **SHAPE), blobs(2, rows=12, **SHAPE), blobs(3, rows=300, **SHAPE)
OVO = {"decision_function_shape": "ovo"}


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "source",
    [
        svm.SVC(kernel="poly", coef0=1, **OVO),
        svm.NuSVC(**OVO),
        SVC(scale="log", **OVO),
        make_pipeline(StandardScaler(), svm.SVC(**OVO)),
        make_pipeline(MinMaxScaler((-1, 2)), SVC(kernel="linear", **OVO)),
        GridSearchCV(make_pipeline(StandardScaler(with_mean=False), svm.SVC(**OVO)), {"svc__C": [1, 3]}, cv=2),
    ],
)
def test_every_kind_of_source_keeps_its_decisions(source, classes):
    (x, y), (own_x, own_y) = ((x[y <= classes] * 3 + 1, y[y <= classes]) for x, y in (OLD, OWN))
    source = clone(source).fit(x, y)
    echo = SVC(sources=source, method="asvm", C=1e-9, method_params={"asvm_offset": False}, **OVO).fit(own_x, own_y)
    assert echo.decision_function(x) == pytest.approx(source.decision_function(x), abs=1e-3)


def test_sparse_sources_files_and_folders_give_what_the_command_gives():
    Path("models").mkdir()
    source = SVC().fit(sparse.csr_matrix(OLD[0]), OLD[1])
    source.save("models/a")
    order = np.argsort(OWN[1], kind="stable")
    command("train", "--from", "models", save("own", OWN[0][order], OWN[1][order]), "model")
    expected = predicted(save("test", *TEST), "model", "--decision")[:, 1:]
    for given in (source, "models", [Path("models/a")]):
        model = SVC(sources=given, **OVO).fit(*OWN)
        assert model.decision_function(TEST[0]) == pytest.approx(expected, abs=1e-9)
    model = SVC(sources=source, blend=0, method_params={"svm_share": 1}).fit(*OWN)
    assert (model.support_ == -1).sum() == model.explain().summary["carried_vectors"] > 0
    assert np.array_equal(model.support_vectors_[model.support_ >= 0], OWN[0][model.support_[model.support_ >= 0]])
    assert SVC(sources=svm.SVC().fit(sparse.csr_matrix(OLD[0]), OLD[1])).fit(*OWN).score(*TEST) > SVC().fit(*OWN).score(
        *TEST
    )


def test_sources_survive_clones_and_searches():
    source = svm.SVC().fit(*OLD)
    before = source.dual_coef_.copy()
    search = GridSearchCV(make_pipeline(SVC(sources=source)), {"svc__C": [1, 10]}, cv=2, n_jobs=2).fit(*OWN)
    assert search.best_estimator_[-1].explain()[0]["used"] == 1
    assert search.best_score_ > cross_val_score(SVC(), *OWN, cv=2).mean()
    assert np.array_equal(source.dual_coef_, before)


def test_what_is_no_source_is_refused_with_the_way_out():
    with pytest.raises(TypeError, match="PCA, and must be a path, or a fitted estimator with predict_proba"):
        SVC(sources=PCA(20).fit(*OLD)).fit(*OWN)
    with pytest.raises(NotFittedError):
        SVC(sources=[svm.SVC()]).fit(*OWN)
    with pytest.raises(ValueError, match="X has 20 features, but source 0 has 5"):
        SVC(sources=svm.SVC().fit(OLD[0][:, :5], OLD[1])).fit(*OWN)


def test_double_scaling_gets_a_warning(recwarn):
    source = make_pipeline(StandardScaler(), svm.SVC()).fit(OLD[0] * 10 + 50, OLD[1])
    SVC(sources=source).fit(OWN[0] * 10 + 50, OWN[1])
    assert not recwarn
    make_pipeline(StandardScaler(), SVC(sources=source)).fit(OWN[0] * 10 + 50, OWN[1])
    assert "already scaled" in str(recwarn[0].message)


def test_frames_match_a_source_by_name():
    old, own, test = (pd.DataFrame(x).add_prefix("c") for x, _ in (OLD, OWN, TEST))
    source, turned = svm.SVC().fit(old, OLD[1]), list(own.columns[:0:-1])
    with pytest.warns(UserWarning, match="shares 19"):
        model = SVC(sources=source).fit(own[turned], OWN[1])
    assert model.score(test[turned], TEST[1]) > source.score(test, TEST[1]) - 0.05


def test_lost_classes_are_announced_or_kept():
    source = svm.SVC().fit([[0], [4]], ["ant", "bee"])
    with pytest.warns(UserWarning, match="source") as caught:
        SVC(sources=source).fit([[4.1], [8]], ["bee", "cricket"])
    assert "source-only classes: ant;" in str(caught[0].message)
    kept = SVC(sources=source, method_params={"keep": True}).fit([[4.1], [8]], ["bee", "fly"])
    assert kept.predict([[0], [4], [8]]).tolist() == kept.classes_.tolist() == ["ant", "bee", "fly"]


def test_privileged_features():
    model = SVC().fit(*OWN, privileged=np.arange(12.0)[:, None])
    other = SVC().fit(*OWN, privileged=np.arange(12.0)[:, None] % 2)
    assert model.explain().summary["method"] == "svmplus"
    assert np.abs(model.decision_function(TEST[0]) - other.decision_function(TEST[0])).max() > 0.01


def test_reports_are_tables_and_plots_and_names_stay_text():
    name = "<b>$\\bad$"
    sources = {name: svm.SVC().fit(*OLD)}
    model = SVC(sources=sources).fit(*OWN)
    table = accgen.compare(*OWN, sources, X_test=TEST[0], y_test=TEST[1])
    frame = pd.DataFrame(table).set_index("name")
    assert frame.loc["auto", "accuracy"] == pytest.approx(100 * model.score(*TEST))
    assert table.summary["verdict"] in repr(table)
    assert pd.DataFrame(model.explain())["source"].tolist() == [name]
    assert "&lt;b&gt;" in model.explain()._repr_html_()
    bars, heat = accgen.ComparisonDisplay(table).plot(), accgen.ExplanationDisplay.from_estimator(model)
    curve = accgen.TransferCurveDisplay.from_estimator(model, *TEST, train_sizes=[12, 40], cv=2)
    assert heat.im_.get_array().tolist() == [[model.explain()[0][f"gave:{label}"] for label in (1, 2, 3)]]
    assert curve.scores_with[0].mean() > curve.scores_without[0].mean()
    assert [bar.lines[0].get_xdata()[0] for bar in bars.ax_.containers] == frame["gain"][1:].dropna().tolist()
    for display in (bars, heat, curve):
        display.figure_.savefig(io.BytesIO())


@pytest.mark.parametrize("dtype", [np.float32, ">f8", np.longdouble])
def test_a_sources_arrays_may_have_any_type(dtype):
    source = svm.SVC().fit(*OLD)
    echo = SVC(sources=source, method="asvm", C=1e-9, method_params={"asvm_offset": False}, **OVO)
    expected = echo.fit(*OWN).decision_function(TEST[0])
    for name in ("intercept_", "dual_coef_", "support_vectors_"):
        setattr(source, name, getattr(source, name).astype(dtype))
    assert echo.fit(*OWN).decision_function(TEST[0]) == pytest.approx(expected, abs=1e-4)


def test_weights_behind_a_scaler_are_not_taken_for_rows():
    source = make_pipeline(StandardScaler(), SVC(method="greedytl")).fit(*OLD)
    with pytest.warns(UserWarning, match="weights"):
        assert SVC(sources=source, method="accgen").fit(*OWN).explain()[0]["outcome"] == "no_rows"


def test_a_pipeline_that_saw_the_rows_gives_no_verdict():
    source = make_pipeline(MinMaxScaler(), svm.SVC()).fit(*OWN)
    with pytest.warns(UserWarning, match="same rows"):
        summary = accgen.compare(OWN[0].astype(np.float32), OWN[1], source, method="auto").summary
    assert (summary["helps"], summary["overlapping_sources"]) == (0, 1)


def test_a_source_with_a_class_of_weight_zero_serves_without_it():
    source = svm.SVC().fit(*OLD, sample_weight=OLD[1] != 3)
    with pytest.warns(UserWarning, match="weight 0"):
        row = SVC(sources=source, method_params={"trust": True}).fit(*OWN).explain()[0]
    assert (row["evidence"] > 0.7, row["gave:1"] > 0, row["gave:3"]) == (True, True, 0)

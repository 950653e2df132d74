"""accgen.SVC beside scikit-learn's."""

import pickle
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import accgen as command
from helpers import blobs, predicted, run, save, write
from scipy import sparse
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.estimator_checks import parametrize_with_checks

import accgen
from accgen import SVC

ONE_COLUMN = Path(__file__).with_name("one-column.model")


def as_in_scikit_learn(estimator):
    reason = "scikit-learn's SVC fails it too: gamma and the tolerance differ between weights and repeats"
    failures = {f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")}
    if isinstance(estimator, accgen.NuSVC):
        failures["check_class_weight_classifiers"] = "class weights have no effect on scikit-learn's NuSVC either"
    return failures


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    [
        SVC(),
        SVC(kernel="precomputed"),
        SVC(probability=True),
        SVC(sources=str(ONE_COLUMN)),
        accgen.NuSVC(),
        accgen.SVR(),
        accgen.NuSVR(),
        accgen.OneClassSVM(),
    ],
    expected_failed_checks=as_in_scikit_learn,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else matrix


@pytest.mark.parametrize("classes", [2, 10])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize(
    "params", [{}, {"C": 3, "gamma": "auto", "class_weight": "balanced", "decision_function_shape": "ovo"}]
)
def test_the_fit_is_scikit_learns(classes, form, params):
    x, y = blobs(0, rows=303, features=30, labels=tuple(range(classes))[::-1], density=0.5, spread=2)
    weights = np.random.default_rng(0).uniform(0.5, 2, 303) if params else None
    ours, theirs = (kind(tol=1e-6, **params).fit(form(x), y, weights) for kind in (SVC, svm.SVC))
    assert ours.decision_function(form(x)) == pytest.approx(theirs.decision_function(form(x)), abs=1e-3)
    assert ours.intercept_ == pytest.approx(theirs.intercept_, abs=1e-3)
    assert np.array_equal(ours.predict(form(x[::-1] * 0.3)), theirs.predict(form(x[::-1] * 0.3)))
    by_row = np.zeros((2, classes - 1, 303))
    for table, model in zip(by_row, (ours, theirs), strict=True):
        table[:, model.support_] = dense(model.dual_coef_)
    assert by_row[0] == pytest.approx(by_row[1], abs=1e-3)
    assert np.array_equal(dense(ours.support_vectors_), x[ours.support_])
    assert (ours.gamma_, ours.C_) == pytest.approx((theirs._gamma, theirs.C))


@pytest.mark.parametrize("kernel", ["linear", "poly", "precomputed", rbf_kernel])
def test_other_kernels(kernel):
    x, y = blobs(0)
    x = rbf_kernel(x) if kernel == "precomputed" else x
    ours, theirs = (kind(kernel=kernel, tol=1e-7, break_ties=True).fit(x, y) for kind in (SVC, svm.SVC))
    assert ours.decision_function(x) == pytest.approx(theirs.decision_function(x), abs=2e-3)
    assert hasattr(ours, "coef_") == (kernel == "linear")
    if kernel == "linear":
        assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-3)


def test_any_layout_is_used_where_it_lies():
    x, y = blobs(0, rows=1000, features=200)
    x = x.astype(np.float32).astype(np.float64)
    expected = SVC().fit(x, y).decision_function(x[:9])
    for form in (x.astype(np.float32), np.asfortranarray(x), np.repeat(x, 2, axis=1)[:, ::2], x[::-1].copy()[::-1]):
        tracemalloc.start()
        model = SVC().fit(form, y)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < form.nbytes / 4
        assert np.array_equal(model.decision_function(form[:9]), expected)


def test_a_model_moves_between_python_the_command_and_svm_predict():
    x, y = blobs(0)
    ours = SVC(probability=True, decision_function_shape="ovo").fit(x, y)
    ours.save("model")
    run("svm-predict", save("data", x, y), "model", "out")
    assert np.array_equal(np.loadtxt("out"), ours.predict(x))
    assert predicted("data", "model", "--decision")[:, 1:] == pytest.approx(ours.decision_function(x), abs=1e-12)
    assert np.array_equal(accgen.load("model").predict_proba(x), ours.predict_proba(x))
    run("svm-train", "-e", 1e-6, "-g", ours.gamma_, "data", "theirs")
    theirs, oracle = accgen.load("theirs"), svm.SVC(tol=1e-6).fit(x, y)
    assert theirs.classes_.tolist() == [1, 2, 3]
    for name in ("dual_coef_", "intercept_", "support_vectors_", "n_support_"):
        assert getattr(theirs, name) == pytest.approx(getattr(oracle, name), abs=1e-3)
    assert theirs.decision_function(x) == pytest.approx(oracle.decision_function(x), abs=1e-3)


def test_frames_and_tables_match_by_name():
    x, y = blobs(0, features=3)
    frame = pd.DataFrame(x, columns=["a", "b", "c"])
    ours = SVC(scale="standard").fit(frame, np.array(["", "owl", "elk", "ant"])[y])
    ours.save("model")
    frame[["c", "a", "b"]].to_csv("table.csv", index=False)
    assert command("predict", "table.csv", "model").stdout.split()[1:] == ours.predict(frame).tolist()
    assert np.array_equal(accgen.load("model").predict(frame), ours.predict(frame))
    assert np.array_equal(accgen.load("model").predict(frame[["c", "a", "b"]]), ours.predict(frame))
    with pytest.raises(ValueError, match="lacks the model's number column 2, 'b'"):
        accgen.load("model").predict(frame[["c", "a"]])


def test_a_model_with_index_zero_is_refused():
    command("train", write("data", "1 0:1 1:5 / 2 0:8 1:5"), "model")
    for use in (lambda: accgen.load("model"), lambda: SVC(sources="model").fit([[1], [2]], [1, 2])):
        with pytest.raises(ValueError, match="index 0"):
            use()


@pytest.mark.parametrize(
    "labels",
    [
        [5, 8],
        [8, 5],
        ["owl", "elk"],
        [True, False],
        [2.0, -1.0],
        [2**40, 3],
        ["2", "10"],
        ["", "x"],
        ["01", "1"],
        [2**62 + 1, 2**62],
    ],
)
def test_labels_come_back_as_given_and_columns_follow_the_classes(labels):
    x = [[-1], [1]]
    model = SVC(probability=True, sources=svm.SVC().fit(x[::-1], labels[::-1])).fit(x, labels)
    assert model.predict(x).tolist() == labels
    assert model.predict(x).dtype == np.array(labels).dtype
    assert model.classes_[model.predict_proba(x).argmax(axis=1)].tolist() == labels
    assert model.classes_[(model.decision_function(x) > 0).astype(int)].tolist() == labels


def test_what_cannot_be_fitted_is_an_ordinary_exception():
    for params, y, message in (
        ({}, [4, 4], "class"),
        ({}, [1.2, 1.7], "continuous"),
        ({"C": -1}, [1, 2], "above 0"),
        ({"method_params": {"hue": 1}}, [1, 2], "no option"),
    ):
        with pytest.raises(ValueError, match=message):
            SVC(**params).fit([[1], [2]], y)
    with pytest.raises(FileNotFoundError):
        accgen.load("nowhere")
    with pytest.warns(ConvergenceWarning, match="scaling"):
        SVC(kernel="linear", C=1e6, max_iter=100).fit([[1000], [2000], [3000], [4000]], [1, 2, 1, 2])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("weights", [[0, 1, 1, 1, 1, 1], [1, 1, 0, 0, 1, 1]])
def test_rows_of_weight_zero_are_as_if_removed(form, weights):
    x, y, kept = np.array([[0.0], [1], [4], [5], [8], [9]]), np.repeat([0, 1, 2], 2), np.flatnonzero(weights)
    weighted, fewer = SVC(gamma=0.5).fit(form(x), y, weights), SVC(gamma=0.5).fit(form(x[kept]), y[kept])
    assert np.array_equal(weighted.classes_, fewer.classes_)
    assert np.array_equal(weighted.decision_function(x), fewer.decision_function(x))
    assert np.array_equal(weighted.support_, kept[fewer.support_])
    with pytest.raises(ValueError, match="zero"):
        SVC().fit(form(x), y, np.zeros(6))


def test_a_pickle_holds_the_model_and_no_pointer():
    x, y = blobs(0)
    model = SVC(probability=True).fit(x, y)
    assert pickle.dumps(model) == pickle.dumps(SVC(probability=True).fit(x, y))
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict_proba(x), model.predict_proba(x))


def test_a_fit_that_was_stopped_says_so():
    x, y = blobs(0)
    with pytest.warns(ConvergenceWarning):
        assert SVC(max_iter=2).fit(x, y).fit_status_ == 1
    assert SVC().fit(x, y).fit_status_ == 0


def test_spellings_of_a_number_are_distinct_classes_in_weights_and_files():
    x, y = blobs(0, spread=2)
    y, weights = np.array(["", "01", "1", ""])[y], {"01": 9, "1": 1, "": 0.2}
    ours = SVC(class_weight=weights, tol=1e-6).fit(x, y)
    theirs = svm.SVC(tol=1e-6).fit(x, y, [weights[label] for label in y])
    ours.save("model")
    assert ours.predict(x).tolist() == theirs.predict(x).tolist() == accgen.load("model").predict(x).tolist()


def test_the_sigmoids_give_the_probabilities():
    x, y = blobs(0, labels=(2, 1))
    command("train", "-b", 1, save("data", x[5:], y[5:]), "one")
    command("train", "-b", 1, save("data", x[6:], y[6:]), "other")
    for model in (accgen.load("one"), accgen.load("other")):
        first = 1 / (1 + np.exp(model.probA_ * -model.decision_function(x) + model.probB_))
        assert first == pytest.approx(model.predict_proba(x)[:, 0], abs=1e-6)
    assert SVC().fit(x, y).probA_.shape == (0,)


def test_a_callable_kernel_keeps_the_shape_of_the_rows():
    assert SVC(kernel=rbf_kernel).fit(*blobs(0)).shape_fit_ == (120, 6)


def test_a_hard_margin():
    x, y = blobs(0, spread=0.2)
    assert SVC(C=np.inf).fit(x, y).dual_coef_ == pytest.approx(svm.SVC(C=1e9).fit(x, y).dual_coef_, abs=0.02)

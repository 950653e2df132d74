"""predict --threshold, the AUC and the Brier score."""

import json

import numpy as np
import pytest
from helpers import accgen, blobs, logged, predicted, refusal, save, write
from sklearn.metrics import brier_score_loss, roc_auc_score

SHAPE = {"labels": (10, 9), "spread": 2.0}


@pytest.fixture
def truth():
    accgen("train", "-b", 1, save("old", *blobs(0, **SHAPE)), "model")
    x, y = blobs(1, rows=300, **SHAPE)
    x[:40] = x[0]  # ties
    save("test", x, y)
    return y


@pytest.mark.parametrize(("rule", "column", "limit"), [("0.3", 1, 0.3), ("9=0.3", 2, 0.3), ("0", 1, 0), ("1", 1, 1)])
def test_a_threshold_cuts_the_probability(truth, rule, column, limit):
    shares = predicted("test", "model", "-b", 1)
    expected = np.where(shares[:, column] >= limit, 11 - column, 8 + column)
    assert predicted("test", "model", "--threshold", rule).tolist() == expected[:, None].tolist()
    assert np.array_equal(predicted("test", "model", "--threshold", rule, "-b", 1), np.c_[expected, shares[:, 1:]])


def test_of_text_labels_the_last_is_meant():
    accgen("train", "-b", 1, write("data", "x,ill / 1,yes / 2,yes / 8,no / 9,no"), "model")
    assert accgen("predict", "--threshold", 0, "data", "model").stdout.split() == ["predicted", *["yes"] * 4]


def test_a_threshold_that_cannot_work_is_refused(truth):
    for rule, cause in (("1.5", "from 0 to 1"), ("half", "from 0 to 1"), ("7=0.5", "no class '7'")):
        assert cause in refusal("predict", "--threshold", rule, "test", "model")
    for flags, labels, cause in (([], (1, 2), "-b 1"), (["-b", 1], (1, 2, 3), "two classes")):
        accgen("train", *flags, save("old", *blobs(0, labels=labels)), "model")
        assert cause in refusal("predict", "--threshold", 0.5, "test", "model")


def test_the_scores_are_scikit_learns(truth):
    shares, done = predicted("test", "model", "-b", 1)[:, 1], accgen("predict", "-b", 1, "test", "model", "out")
    assert logged("AUC", done.stderr) == pytest.approx(roc_auc_score(truth == 10, shares), abs=1e-4)
    assert logged("Brier score", done.stderr) == pytest.approx(brier_score_loss(truth == 10, shares), abs=1e-5)
    assert done.stdout.count("\n") == 1  # as svm-predict's


def test_cross_validation_and_compare_have_them_too():
    save("old", *blobs(0, rows=400, **SHAPE))
    flags = ["-b", 1, "-c", 1, "-g", 0.02]
    accgen("train", *flags, "old", "model")
    on_test = accgen("predict", "-b", 1, save("new", *blobs(2, rows=400, **SHAPE)), "model").stderr
    held_out = accgen("train", "-q", *flags, "-v", 5, "new").stderr
    report = json.loads(accgen("compare", "--json", *flags, "--method", "auto", "--from", "model", "new").stdout)
    auto = next(row for row in report["rows"] if row["name"] == "auto")
    for name, cell in (("AUC", "auc"), ("Brier score", "brier")):
        assert [*logged(name, held_out), auto[cell]] == pytest.approx([*logged(name, on_test)] * 2, abs=0.05)
    assert "AUC" not in accgen("train", "-q", "-b", 1, "-v", 5, save("three", *blobs(0))).stderr

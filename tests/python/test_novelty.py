"""A row's novelty is its rank among the training rows."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import roc_auc_score

import accgen


def topics(seed, rows, kinds):
    rng = np.random.default_rng(seed)
    y = np.resize(kinds, rows)
    return 0.8 * np.random.default_rng(0).normal(size=(60, 30))[y] + rng.normal(size=(rows, 30)), y


@pytest.mark.parametrize("rows", [100, 600, 5000])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_usual_rows_are_spread_evenly_and_other_classes_stand_out(rows, form):
    x, y = topics(1, rows, range(20))
    model = accgen.SVC(method="auto").fit(form(x), y)
    usual, other = (model.novelty(form(topics(2, 1000, kinds)[0])) for kinds in (range(20), range(20, 60)))
    assert np.quantile(usual, [0.25, 0.5, 0.9]) == pytest.approx([25, 50, 90], abs=12)
    assert roc_auc_score(np.arange(2000) >= 1000, np.r_[usual, other]) > 0.8
    assert 0 <= usual.min() <= other.max() <= 100


def test_check_sees_a_quarter_of_rows_that_belong_to_no_class():
    model = accgen.SVC(method="auto").fit(*topics(1, 600, range(20)))
    usual, other = topics(2, 400, range(20))[0], topics(3, 100, range(20, 60))[0]
    assert not accgen.check(model, usual).summary["drifted"]
    assert accgen.check(model, np.r_[usual[:300], other]).summary["drifted"]


def test_an_svm_has_a_novelty_too():
    x, y = topics(1, 200, range(4))
    novelty = accgen.SVC().fit(x, y).novelty(np.r_[topics(2, 50, range(4))[0], x[:1] + 5])
    assert novelty.argmax() == 50

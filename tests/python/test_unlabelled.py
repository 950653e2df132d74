"""check, adapt and suggest."""

import pickle

import numpy as np
import pandas as pd
import pytest
from helpers import accgen as command
from helpers import blobs, labels_of, save
from scipy import sparse
from sklearn import svm
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import accgen

X, Y = blobs(0, rows=240, labels=(1, 2, 3), spread=0.7)
POOL, TRUTH = blobs(1, rows=240, labels=(1, 2, 3), spread=0.7, shift=1.2)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_they_give_what_the_command_gives(form):
    source = accgen.SVC().fit(X, Y)
    source.save("source")
    command("adapt", "--from", "source", save("pool", POOL, TRUTH), "model")
    model = accgen.adapt(form(POOL), source)
    assert model.predict(form(POOL)).tolist() == labels_of("pool", "model")
    model = accgen.adapt(form(POOL), source, C=3, blend=0)
    own = model.support_ >= 0
    assert own.any()
    assert np.array_equal(sparse.csr_matrix(model.support_vectors_).toarray()[own], POOL[model.support_[own]])
    few = save("few", POOL[:6], TRUTH[:6])
    numbers = command("suggest", "--count", 7, "--from", "source", "--labelled", few, "pool").stdout.split()
    rows = accgen.suggest(form(POOL), 7, "source", X_labelled=form(POOL[:6]), y_labelled=TRUTH[:6])
    assert (rows + 1).tolist() == list(map(int, numbers))
    assert accgen.check("source", form(POOL)) == accgen.check(source, POOL)


def test_frames_text_labels_and_pipelines():
    names, columns = np.array(["", "elk", "owl", "ant"]), list("abcdef")
    source = make_pipeline(StandardScaler(), svm.SVC()).fit(pd.DataFrame(X, columns=columns), names[Y])
    pool = pd.DataFrame(POOL, columns=columns)
    model = pickle.loads(pickle.dumps(accgen.adapt(pool[columns[::-1]], source)))
    assert model.score(pool[columns[::-1]], names[TRUTH]) > source.score(pool, names[TRUTH])
    assert "No label" in model.explain().summary["caution"]
    assert accgen.check(source, pool).summary["drifted"]
    assert not accgen.check(model, pool[columns[::-1]]).summary["drifted"]
    assert set(TRUTH[accgen.suggest(pool, 3, source)]) == {1, 2, 3}


def test_suggest_reads_a_frame_as_a_table_without_any_source():
    pool = pd.DataFrame({"kind": np.array(["", "elk", "owl", "ant"])[TRUTH], "size": POOL[:, 0]})
    pool["wind"] = np.where(np.arange(len(pool)) % 4, np.nan, POOL[:, 1])  # mostly gaps, like a label to be filled in
    pool.assign(label=None).to_csv("pool.csv", index=False)
    numbers = command("suggest", "--count", 100, "pool.csv").stdout.split()
    assert (accgen.suggest(pool, 100) + 1).tolist() == list(map(int, numbers))


def test_the_plot_shows_the_column_that_moved():
    moved = pd.DataFrame(X + np.eye(6)[2] * 3, columns=list("ab$def"))
    display = accgen.DriftDisplay.from_estimator(accgen.SVC().fit(pd.DataFrame(X, columns=moved.columns), Y), moved)
    assert display.ax_.get_yticklabels()[0].get_text() == "$"
    assert [bar.get_width() > 50 for bar in display.bars_] == [True] + [False] * 5


def test_a_threshold_goes_by_scikit_learns_wrapper():
    model = FixedThresholdClassifier(accgen.SVC(probability=True), threshold=0.9).fit(X[Y < 3], Y[Y < 3])
    assert np.array_equal(model.predict(POOL) == 2, model.predict_proba(POOL)[:, 1] >= 0.9)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda source: accgen.adapt(POOL, None), "needs a source"),
        (lambda source: accgen.adapt(POOL, source, probability=True), "guesses"),
        (lambda source: accgen.adapt(POOL[:, :4], source), "4 features"),
        (lambda source: accgen.suggest(POOL, 10**12), "only 240 rows"),
        (lambda source: accgen.suggest(POOL, 0), "from 1"),
        (lambda source: accgen.suggest(POOL, 3, X_labelled=POOL), "or neither"),
        (lambda source: accgen.check(source, POOL[:3]), "needs 10"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(accgen.SVC().fit(X, Y))

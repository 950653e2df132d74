"""assess, its intervals, and compare's splitters."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from helpers import blobs
from sklearn import linear_model, metrics, model_selection

import accgen


def draw(rng, rows, level):
    x = rng.normal(size=(rows, 2))
    return x, (2 * x[:, 0] + level + rng.logistic(size=rows) > 0).astype(int)


def shares_covered(model, sample, runs=600):
    """Of the runs that give an interval, for the figures that have one often enough to tell."""
    truth = np.array([row["value"] for row in accgen.assess(model, *sample(300_000))])
    tables = [accgen.assess(model, x, y) for x, y in (sample(None) for _ in range(runs)) if np.ptp(y) > 0]
    low, high = (np.array([[row[end] for row in table] for table in tables], float) for end in ("low", "high"))
    given = np.isfinite(low).sum(axis=0)
    covered = ((low <= truth) & (truth <= high)).sum(axis=0)
    return {row["name"]: k / n for row, k, n in zip(tables[0], covered, given, strict=True) if n > runs / 3}


@pytest.mark.parametrize("rows", [50, 400])
@pytest.mark.parametrize("level", [-3.95, 0], ids=["7%", "50%"])
def test_intervals_cover_the_truth(rows, level):
    rng = np.random.default_rng(0)
    model = accgen.SVC(method="auto", max_vectors=10).fit(*draw(rng, 1000, level))
    shares = shares_covered(model, lambda count: draw(rng, count or rows, level))
    assert len(shares) == (1 if (rows, level) == (50, -3.95) else 6)
    assert all(0.91 <= share <= 0.99 for share in shares.values()), shares


@pytest.mark.parametrize("rows", [50, 400])
def test_a_regressions_intervals_cover_the_truth(rows):
    rng = np.random.default_rng(0)

    def sample(count):
        x = rng.normal(size=(count or rows, 2))
        return x, x[:, 0] + rng.normal(size=len(x))

    shares = shares_covered(accgen.SVR(kernel="linear").fit(*sample(100)), sample)
    assert len(shares) == 3
    assert all(0.91 <= share <= 0.99 for share in shares.values()), shares


def test_text_labels_parts_page_and_display():
    rng = np.random.default_rng(0)
    (x, y), (u, v), names = draw(rng, 200, 0), draw(rng, 200, 0), np.array(["well", "ill"])
    model = accgen.SVC(method="auto").fit(x, names[y])
    table = accgen.assess(model, u, names[v], by=np.arange(200) % 2, positive="ill")
    figures = {row["name"]: row["value"] for row in table}
    assert figures["auc"] == pytest.approx(metrics.roc_auc_score(v, model.predict_proba(u)[:, 0]))
    assert figures["accuracy"] == pytest.approx(100 * model.score(u, names[v]))
    assert (table.summary["positive"], len(table.parts["by"])) == ("ill", 12)
    table.save_html("page.html")
    with open("page.html") as page:
        assert "better than a guess" in page.read()
    assert list(accgen.AssessmentDisplay(table).plot().axes_) == ["calibration", "roc", "net_benefit", "confusion"]
    with pytest.raises(ValueError, match="200 rows"):
        accgen.assess(model, u, names[v], groups=[1, 2])


@pytest.mark.parametrize(
    "cv",
    [
        model_selection.GroupKFold(3),
        model_selection.TimeSeriesSplit(3),
        model_selection.ShuffleSplit(3, random_state=0),
    ],
)
@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_compare_takes_a_splitters_folds(cv):
    rng = np.random.default_rng(0)
    source, (x, y), groups = accgen.SVC().fit(*draw(rng, 200, 0)), draw(rng, 120, 0), np.arange(120) // 4
    table = accgen.compare(x, y, source, cv=cv, groups=groups, method="auto")
    tested = np.concatenate([rows for _, rows in cv.split(x, y, groups)])
    assert table[-1]["accuracy"] == pytest.approx(100 * source.score(x[tested], y[tested]))


def test_a_fit_by_groups_is_not_fooled_by_near_copies():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(80), 5)
    x, y = rng.normal(size=(80, 6))[groups] + 0.01 * rng.normal(size=(400, 6)), rng.permutation(80)[groups] % 2
    fooled, honest = (accgen.SVC(method="auto").fit(x, y, groups=each).explain() for each in (None, groups))
    assert honest.summary["skill"] < 0.1 < 0.5 < fooled.summary["skill"]


def test_no_help_is_claimed_where_the_source_is_as_good_as_can_be():
    rng = np.random.default_rng(0)
    source = linear_model.LogisticRegression().fit(*draw(rng, 5000, 0))
    params = {"method": "auto", "method_params": {"repeats": 1}}
    summaries = [accgen.compare(*draw(rng, 40, 0), source, **params).summary for _ in range(40)]
    assert sum(summary["helps"] for summary in summaries) <= 2
    assert sum(summary["beats_alone"] for summary in summaries) > 2


def test_skill_in_time_is_measured_on_the_rows_that_are_judged():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(400, 2)), rng.random(400) < np.where(np.arange(400) < 100, 0.5, 0.1)
    source = accgen.SVC(method="auto").fit(rng.normal(size=(2000, 2)), rng.random(2000) < 0.1)
    assert abs(accgen.compare(x, y, source, times=np.arange(400), cv=3, method="auto")[-1]["skill"]) < 3


def test_one_split_is_a_test_set():
    (x, y), source = blobs(0, 330, spread=2), accgen.SVC(method="auto").fit(*blobs(1, 600, spread=2))
    split = accgen.compare(x, y, source, cv=[(np.arange(30), np.arange(30, 330))], method="auto")
    given = accgen.compare(x[:30], y[:30], source, X_test=x[30:], y_test=y[30:], method="auto")
    for name in ("skill", "skill_low", "skill_high"):
        assert split[-1][name] == pytest.approx(given[-1][name])
    assert split.summary["beats_alone"] == given.summary["beats_alone"] == 1


def test_labels_may_be_lacking_as_pandas_has_it():
    x, y = blobs(0)
    model, labels = accgen.SVC(method="auto").fit(x, y.astype(str)), pd.Series(y.astype(str), dtype="string")
    labels[:20] = pd.NA
    assert accgen.assess(model, x, labels).summary["judged_rows"] == 100


def test_groups_are_routed_to_a_splitter():
    x, y = blobs(0)
    with sklearn.config_context(enable_metadata_routing=True):
        scores = model_selection.cross_val_score(
            accgen.SVC(), x, y, cv=model_selection.GroupKFold(3), params={"groups": np.arange(120) // 10}
        )
    assert scores.min() > 0.7


def test_ranges_and_sets_are_those_that_assess_counts():
    x, y = blobs(0, 300, spread=2)
    classifier, regression = accgen.SVC(method="auto").fit(x, y), accgen.SVR(method="auto").fit(x, y)
    held = classifier.predict_set(x, 0.95)[np.arange(300), np.searchsorted(classifier.classes_, y)]
    assert accgen.assess(classifier, x, y, confidence=0.95)[-2]["value"] == pytest.approx(100 * held.mean())
    low, high = regression.predict_interval(x, 0.8).T
    assert accgen.assess(regression, x, y, confidence=0.8)[-2]["value"] == pytest.approx(
        100 * np.mean((low <= y) & (y <= high))
    )
    with pytest.raises(ValueError, match="confidence"):
        regression.predict_interval(x, 90)


def test_a_converted_regression_is_never_negative_either():
    x = np.random.default_rng(0).normal(size=(200, 2))
    model = accgen.SVR(method="auto").fit(x, np.maximum(0, 3 * x[:, 0] + 3))
    assert model.predict(3 * x).min() == 0
    assert model.to_sklearn().predict(3 * x) == pytest.approx(model.predict(3 * x), abs=1e-6)

"""accgen assess, against scikit-learn's figures."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import accgen, blobs, predicted, refusal, save, write
from scipy import stats
from sklearn import linear_model, metrics


def patients(name, seed, rows=300, **columns):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 3)).round(3)
    y = (x[:, 0] - x[:, 1] + rng.logistic(size=rows) > 1).astype(int)
    pd.DataFrame(x, columns=list("abc")).assign(**columns, label=y).to_csv(name, index=False)
    return y


def assessed(*words):
    report = json.loads(accgen("assess", "--json", *words).stdout)
    return report, {row["name"]: row for row in report["rows"]}


def event_probabilities(data):
    accgen("predict", "-b", 1, data, "model", "out.csv")
    return pd.read_csv("out.csv")["P(1)"].to_numpy()


@pytest.fixture
def model():
    patients("old.csv", 0)
    accgen("train", "old.csv", "model")


def test_two_classes_have_scikit_learns_figures(model):
    y, p = patients("new.csv", 1), event_probabilities("new.csv")
    report, rows = assessed("new.csv", "model")
    line = linear_model.LogisticRegression(C=1e12, tol=1e-10).fit(np.log(p / (1 - p))[:, None], y)
    expected = {
        "accuracy": 100 * metrics.accuracy_score(y, p > 0.5),
        "balanced": 100 * metrics.balanced_accuracy_score(y, p > 0.5),
        "auc": metrics.roc_auc_score(y, p),
        "brier": metrics.brier_score_loss(y, p),
        "calibration_slope": line.coef_[0, 0],
        "observed_over_expected": y.sum() / p.sum(),
    }
    assert {name: row["value"] for name, row in rows.items()} == pytest.approx(expected, rel=1e-3)
    wilson = stats.binomtest(int(np.sum(y == (p > 0.5))), len(y)).proportion_ci(method="wilson")
    assert (rows["accuracy"]["low"], rows["accuracy"]["high"]) == pytest.approx(100 * np.array(wilson), rel=1e-4)
    confusion = [[row["predicted:0"], row["predicted:1"]] for row in report["confusion"]]
    assert confusion == metrics.confusion_matrix(y, p > 0.5).tolist()
    for row in report["thresholds"][:5]:
        flagged = p >= row["threshold"]
        assert row["sensitivity"] == pytest.approx(100 * metrics.recall_score(y, flagged))
        assert row["specificity"] == pytest.approx(100 * metrics.recall_score(y, flagged, pos_label=0))
        assert row["precision"] == pytest.approx(100 * metrics.precision_score(y, flagged))
    assert "clearly better than a guess" in report["verdict"]


def test_the_event_and_its_threshold_can_be_chosen(model):
    y, p = patients("new.csv", 1), event_probabilities("new.csv")
    rows = assessed("--positive", 0, "new.csv", "model")[1]
    assert rows["observed_over_expected"]["value"] == pytest.approx((1 - y).sum() / (1 - p).sum(), rel=1e-4)
    rows = assessed("--threshold", 0.2, "new.csv", "model")[1]
    assert rows["accuracy"]["value"] == pytest.approx(100 * np.mean(y == (p >= 0.2)))


@pytest.mark.parametrize("density", [1, 0.3])
def test_many_classes_and_regressions_have_scikit_learns_figures(density):
    (x, y), (u, v) = blobs(0, density=density), blobs(1, density=density)
    accgen("train", save("old", x, y), "model")
    answers, rows = predicted(save("new", u, v), "model")[:, 0], assessed("new", "model")[1]
    assert rows["balanced"]["value"] == pytest.approx(100 * metrics.balanced_accuracy_score(v, answers))
    assert rows["auc"]["value"] is None
    accgen("train", "-s", 3, "old", "model")
    answers, rows = predicted("new", "model")[:, 0], assessed("new", "model")[1]
    oracles = {"rmse": metrics.root_mean_squared_error, "mae": metrics.mean_absolute_error, "r2": metrics.r2_score}
    for name, oracle in oracles.items():
        assert rows[name]["low"] < rows[name]["value"] == pytest.approx(oracle(v, answers), rel=1e-5)


def test_many_classes_are_judged_by_the_probability_of_the_answer():
    accgen("train", "--method", "auto", save("old", *blobs(0, spread=2)), "model")
    x, y = blobs(1, 900, spread=3.5)
    p = predicted(save("new", x, y), "model", "-b", 1)[:, 1:][:, [1, 2, 0]]
    report, rows = assessed("new", "model")
    assert rows["auc"]["value"] == pytest.approx(
        metrics.roc_auc_score(y, p / p.sum(1)[:, None], multi_class="ovr"), abs=1e-4
    )
    assert rows["brier"]["value"] == pytest.approx(np.mean(np.sum((p - np.eye(3)[y - 1]) ** 2, 1)), rel=1e-4)
    bins = pd.DataFrame(report["calibration"])
    assert (bins.expected.mean(), bins.observed.mean()) == pytest.approx(
        (p.max(1).mean(), np.mean(p.argmax(1) + 1 == y)), rel=1e-4
    )
    assert "too sure of its answers" in report["verdict"]
    assert "as often as it expected" in assessed(save("like", *blobs(2, 150, spread=2)), "model")[0]["verdict"]


def test_net_benefit_counts_a_false_alarm_at_the_thresholds_odds(model):
    y, p = patients("new.csv", 1), event_probabilities("new.csv")
    curve = assessed("new.csv", "model")[0]["net_benefit"]
    assert curve[0]["threshold"] < 0.05 < 0.9 < curve[-1]["threshold"]
    for row in curve:
        worth = np.where(y, 1, -row["threshold"] / (1 - row["threshold"]))
        assert (row["model"], row["all"]) == pytest.approx((np.mean(worth * (p >= row["threshold"])), worth.mean()))


def test_bins_keep_ties_together_in_any_order_of_rows():
    ward = np.arange(900) % 3
    frame = pd.DataFrame(
        {"ward": np.array(list("abc"))[ward], "label": np.random.default_rng(0).random(900) < 0.2 + 0.3 * ward}
    )
    frame.sort_values("label").to_csv("rows.csv", index=False)
    accgen("train", "rows.csv", "model")
    bins = assessed("rows.csv", "model")[0]["calibration"]
    assert [row["observed"] for row in bins] == pytest.approx(frame.groupby("ward").label.mean().tolist())


def test_a_long_name_is_cut_between_characters():
    x, y = blobs(0, labels=(0, 1))
    pd.DataFrame(x, columns=list("abcdef")).assign(label=np.where(y, "x" + "é" * 150, "y" + "ü" * 150)).to_csv(
        "rows.csv", index=False
    )
    accgen("train", "rows.csv", "model")
    accgen("assess", "--html", "page.html", "rows.csv", "model")
    assert "always saying" in Path("page.html").read_text("utf-8")


def test_by_gives_each_part_what_it_gets_alone(model):
    patients("new.csv", 1, site=np.tile(["b", "a", "c"], 100))
    parts = assessed("--by", "site", "new.csv", "model")[0]["by"]
    assert [row["by"] for row in parts[::6]] == ["a", "b", "c"]
    pd.read_csv("new.csv").query("site == 'b'").to_csv("b.csv", index=False)
    assert [row | {"by": "b", "rows": 100} for row in assessed("b.csv", "model")[0]["rows"]] == parts[6:12]


def test_by_takes_many_dates_by_the_month(model):
    patients("new.csv", 1, day=pd.date_range("2024-11-01", periods=300).strftime("%d/%m/%Y"))
    parts = assessed("--by", "day", "new.csv", "model")[0]["by"][::6]
    assert [(row["by"], row["rows"]) for row in parts[:3]] == [("2024-11", 30), ("2024-12", 31), ("2025-01", 31)]


def test_copies_within_groups_do_not_narrow_the_intervals(model):
    patients("new.csv", 1, person=np.arange(300))
    pd.concat([pd.read_csv("new.csv")] * 10).to_csv("copies.csv", index=False)
    once, grouped = assessed("new.csv", "model")[1], assessed("--group", "person", "copies.csv", "model")[1]
    for name, row in once.items():
        assert grouped[name]["high"] - grouped[name]["low"] == pytest.approx(row["high"] - row["low"], rel=0.15)


def test_too_few_events_give_no_interval_and_say_so(model):
    patients("new.csv", 1, rows=15)
    report, rows = assessed("new.csv", "model")
    assert (rows["auc"]["low"], report["better_than_chance"]) == (None, None)
    assert "too few to tell" in " ".join(accgen("assess", "new.csv", "model").stdout.split())


def test_rows_that_cannot_be_judged_are_refused(model):
    assert "label" in refusal("assess", write("bare.csv", "a,b,c / 1,2,3 / 2,3,4"), "model")
    assert "one class" in refusal("assess", write("one.csv", "a,b,c,label / 1,2,3,1 / 2,3,4,1"), "model")
    assert "none of the model's" in refusal("assess", write("other.csv", "a,b,c,label / 1,2,3,no / 2,3,4,yes"), "model")
    assert "'ward'" in refusal("assess", "--by", "ward", "old.csv", "model")
    assert "old.csv" in refusal("assess", "--html", "old.csv", "old.csv", "model")

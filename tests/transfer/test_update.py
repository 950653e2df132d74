"""auto as an update: its probabilities, and what it keeps."""

from pathlib import Path

import numpy as np
import pytest
from helpers import accgen, accuracy, blobs, explained, labels_of, predicted, refusal, save, write
from scipy.special import expit
from sklearn.metrics import roc_auc_score

WEIGHTS = np.array([1.0, -0.7, 0.5, 0, 0.3])


def patients(name, seed, rows, offset=-3.25):
    """A table whose true risk is 7% on average. Returns the outcomes and the risks."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 5)).round(4)
    risk = expit(x @ WEIGHTS + offset)
    y = (rng.random(rows) < risk).astype(int)
    np.savetxt(name, np.c_[x, y], fmt="%.10g", delimiter=",", header="a,b,c,d,e,label", comments="")
    return y, risk


def risks(data, model):
    header, *lines = accgen("predict", "-b", 1, data, model).stdout.splitlines()
    return np.loadtxt(lines, delimiter=",")[:, header.split(",").index("P(1)")]


@pytest.fixture
def hospital():
    patients("old", 0, 2000)
    accgen("train", "old", "source")
    return patients("test", 1, 3000)


@pytest.mark.parametrize("rows", [30, 100, 1000])
def test_the_mean_risk_is_the_true_one(hospital, rows):
    means = []
    for seed in range(10, 16):
        patients("new", seed, rows)
        accgen("train", "--from", "source", "new", "model")
        means.append(risks("test", "model").mean())
    assert hospital[1].mean() == pytest.approx(0.07, abs=0.005)
    assert np.mean(means) == pytest.approx(0.07, abs=0.02)


def test_other_shares_are_learnt_and_said(hospital):
    patients("new", 2, 400, offset=-1)
    log = accgen("train", "--from", "source", "new", "model").stdout
    truth = patients("there", 3, 3000, offset=-1)[1]
    assert np.abs(risks("there", "model") - truth).mean() < np.abs(risks("there", "source") - truth).mean() / 3
    assert "shifted by" in explained("model")["changes"]
    assert explained("model")["changes"] in log


def test_a_month_does_not_outweigh_years(hospital):
    y, _ = hospital
    first, rows = roc_auc_score(y, risks("test", "source")), explained("source")["rows_behind"]
    for month in range(12):
        patients("month", 100 + month, 30)  # some have one class
        accgen("train", "--from", "source", "month", "next")
        Path("next").rename("source")
    assert roc_auc_score(y, risks("test", "source")) > first - 0.01
    assert rows == 2000
    assert explained("source")["rows_behind"] > 20 * 30


def test_a_batch_of_one_class_is_an_update(hospital):
    patients("quiet", 5, 20, offset=-30)
    accgen("train", "--from", "source", "quiet", "model")
    assert 0.03 < risks("test", "model").mean() < risks("test", "source").mean()


def test_the_label_is_the_most_probable_class():
    shape = {"labels": (1, 2, 3, 4, 5), "spread": 2.5}
    accgen("train", "--method", "auto", save("data", *blobs(0, rows=150, **shape)), "model")
    test = save("test", *blobs(1, rows=2000, **shape))
    assert labels_of(test, "model") == (1 + predicted(test, "model", "-b", 1)[:, 1:].argmax(axis=1)).tolist()


@pytest.mark.parametrize("flags", [[], ["--method", "auto"]])
def test_the_classes_of_a_used_source_are_kept_unless_dropped(flags):
    shape = {"labels": tuple(range(1, 8)), "features": 10}
    accgen("train", *flags, save("old", *blobs(0, rows=700, **shape)), "source")
    x, y = blobs(1, rows=70, **shape)
    test = save("test", *blobs(2, rows=1400, **shape))
    accgen("train", "--from", "source", save("new", x[y <= 3], y[y <= 3]), "kept")
    accgen("train", "--drop", "--from", "source", "new", "dropped")
    assert accuracy(test, "kept") > accuracy(test, "source") - 5
    assert set(labels_of(test, "dropped")) == {1, 2, 3}
    assert "not both" in refusal("train", "--drop", "--keep", "--from", "source", "new", "model")
    assert "not both" in refusal("train", "--keep", "--drop", "--from", "source", "new", "model")


def test_a_table_gets_auto_and_other_data_the_exact_svm():
    accgen("train", write("table", "x,label / 1,no / 2,no / 8,yes / 9,yes"), "from-table")
    accgen("train", write("rows", "0 1:1 / 0 1:2 / 1 1:8 / 1 1:9"), "from-rows")
    assert (explained("from-table")["method"], explained("from-rows")["method"]) == ("auto", "none")


def test_many_sources_give_no_more_vectors_than_the_limit():
    shape = {"labels": (1, 2), "spread": 2.5}
    Path("sources").mkdir()
    for seed in range(4):
        accgen(
            "train", "-b", 1, "-g", 0.02 + seed / 100, save("old", *blobs(seed, rows=300, **shape)), f"sources/{seed}"
        )
    words = "train", "--blend", 0, "--from", "sources", save("new", *blobs(9, rows=40, **shape))
    accgen(*words, "whole")
    accgen(*words, "--set", "carry=80", "model")
    assert explained("whole")["vectors"] > 500
    assert (
        explained("model")["vectors"] <= 2 * (80 + 40) + 1
    )  # with the data's own, in both radial parts, and the weights
    test = save("test", *blobs(10, rows=500, **shape))
    assert np.abs(predicted(test, "model", "-b", 1) - predicted(test, "whole", "-b", 1))[:, 1].mean() < 0.05


def test_compare_notices_a_large_source_that_has_seen_the_rows(hospital):
    accgen("train", "--method", "carried", "--blend", 0, "old", "source")
    write("some", "\n".join(Path("old").read_text().splitlines()[:80]))
    assert "No gain can be claimed" in accgen("compare", "--method", "auto", "--from", "source", "some").stdout


def test_predict_prints_the_accuracy_alone_as_svm_predict_does():
    accgen("train", "--method", "auto", save("data", *blobs(0)), "model")
    assert accgen("predict", "data", "model", "labels").stdout.startswith("Accuracy = ")


def test_gaps_do_not_hide_that_a_source_is_in_other_units():
    def table(name, seed, factor, has_gaps):
        x, y = blobs(seed, rows=60, features=2, spread=0.3, shift=10)
        x[::7, 0] = np.nan if has_gaps else x[::7, 0]
        np.savetxt(name, np.c_[factor * x, y], fmt="%.10g", delimiter=",", header="a,b,label", comments="")
        return name

    accgen("train", table("old", 0, 1000, False), "source")
    accgen("train", "--from", "source", table("new", 1, 1, True), "model")
    assert explained("model")["rows"][0]["outcome"] == "other_scale"


def test_one_far_value_does_not_put_a_source_on_another_scale():
    def rows(name, seed, count, far):
        x = np.random.default_rng(seed).lognormal(size=(count, 2)).round(3)
        x[0, 1] *= far
        return write(name, " / ".join(["a,b,label", *(f"{a},{b},{int(a > 1)}" for a, b in x)]))

    accgen("train", rows("old.csv", 0, 500, 1), "old")
    accgen("train", "--from", "old", rows("few.csv", 1, 30, 1000), "new")
    assert explained("new")["sources_used"] == 1


@pytest.mark.parametrize(("beyond", "keeps_means"), [(20, True), (60, False)])
def test_new_means_are_for_rows_that_have_moved_and_not_for_varied_ones(beyond, keeps_means):
    """`suggest` picks many rows from the edges."""
    rng = np.random.default_rng(0)
    for name, rows in (("old", 1200), ("new", 100)):
        x = rng.uniform(-1, 1, (rows, 3))
        x[: beyond * (name == "new"), 2] += 2.5
        y = x[:, 0] * x[:, 1] + 0.1 * rng.normal(size=rows) > 0
        np.savetxt(name, np.c_[x, y], fmt="%.6g", delimiter=",", header="a,b,c,label", comments="")
    accgen("train", "old", "source")
    accgen("train", "--from", "source", "new", "model")
    assert (explained("model")["vectors"] == explained("source")["vectors"]) == keeps_means


def test_sources_are_judged_alike_on_any_threads():
    for seed in range(4):
        patients(f"old{seed}", seed, 200, offset=-1)
        accgen("train", f"old{seed}", f"source{seed}")
    patients("new", 9, 100, offset=-1)
    sources = [word for seed in range(4) for word in ("--from", f"source{seed}")]
    logs = [accgen("train", "-q", "--threads", n, *sources, "new", f"model{n}").stderr for n in (1, 3)]
    assert (Path("model1").read_bytes(), logs[0]) == (Path("model3").read_bytes(), logs[1])

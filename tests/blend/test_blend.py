"""--blend, and linear models as their weights."""

import re
from pathlib import Path

import numpy as np
import pytest
from helpers import ModelFile, accgen, accuracy, blobs, explained, predicted, refusal, run, save, write


def held(model, x):
    """How many of the rows are among the model's vectors, to 6 digits."""
    vectors = ModelFile(model, x.shape[1]).vectors
    return int(np.isclose(x[:, None], vectors, rtol=1e-6, atol=1e-9).all(axis=2).any(axis=1).sum())


def rows_of(kind, seed):
    x, y = blobs(seed, rows=180, features=40 if kind == "sparse" else 4, density=0.15 if kind == "sparse" else 1)
    if kind == "repeated":
        return np.tile(x[:15], (12, 1)), y
    return (x.round() if kind == "lattice" else x), y


@pytest.mark.parametrize("kind", ["dense", "sparse", "repeated", "lattice"])
@pytest.mark.parametrize("flags", ["", "--scale log -b 1"])
def test_no_row_is_in_a_blended_model_or_in_one_derived_from_it(kind, flags):
    (x, y), (new_x, new_y) = rows_of(kind, 0), rows_of(kind, 1)
    accgen("train", *flags.split(), save("old", x, y), "plain")
    accgen("train", "--blend", 4, *flags.split(), "old", "blended")
    assert held("plain", x) >= explained("plain")["raw_rows"] > 0
    assert held("blended", x) == explained("blended")["raw_rows"] == 0
    accgen("train", "--trust", "blended", save("new", new_x + 0.01, new_y), "derived")
    report = explained("derived")
    assert held("derived", x) == 0 < report["raw_rows"] <= len(new_x)
    save("some", new_x[new_y != 2], new_y[new_y != 2])
    for words in ("train --trust plain new", "train --keep --from plain some", "adapt --from plain new"):
        accgen(*words.split(), "--blend", 4, "model")
        report = explained("model")
        assert (held("model", np.vstack([x, new_x + 0.01])), report["raw_rows"], report["classes"]) == (0, 0, 3)
        assert report["blend"] >= 4
        assert "reveals no single row" in report["sharing"]


def test_the_vectors_are_means_of_disjoint_groups():
    x, y = np.eye(46) + 1, np.arange(46) % 2  # a mean shows just which rows it has
    accgen("train", "-c", 1e-6, "--blend", 5, save("data", x, y), "model")
    model = ModelFile("model", 46)
    members = model.vectors > 1 + 1e-9
    assert members.sum(axis=0).tolist() == [1] * 46
    assert sorted(members.sum(axis=1)) == [5] * 6 + [8] * 2
    assert model.vectors == pytest.approx(members @ x / members.sum(axis=1, keepdims=True))


def test_it_stays_accurate_calibrated_and_ordinary():
    shape = {"features": 30, "spread": 2.5}
    test, (x, y) = save("test", *blobs(1, rows=1500, **shape)), blobs(0, rows=600, **shape)
    accgen("train", "-c", 10, "-g", "scale", save("data", x, y), "plain")
    accgen("train", "-c", 10, "-g", "scale", "-b", 1, "--blend", 5, "--threads", 1, "data", "model")
    assert accuracy(test, "model") > accuracy(test, "plain") - 1.5
    assert 100 * predicted(test, "model", "-b", 1)[:, 1:].max(axis=1).mean() == pytest.approx(
        accuracy(test, "model"), abs=8
    )
    run("svm-predict", test, "model", "out")
    assert np.array_equal(np.loadtxt("out"), predicted(test, "model")[:, 0])
    again = accgen("train", "-c", 10, "-g", "scale", "-b", 1, "--blend", 5, "--threads", 3, "data", "-")
    assert again.stdout == Path("model").read_text()
    assert "no drift" in accgen("check", test, "model").stdout


@pytest.mark.parametrize("scale", ["range", "standard", "none"])
def test_a_table_shows_no_single_value(scale):
    def table(name, seed, odd):
        x, y = blobs(seed, rows=60, features=2, labels=("ill", "well"), spread=0.1)
        x[:, 1] += np.random.default_rng(seed).normal(size=60) / 100  # so that no mean equals a value by chance
        lines = [f"{a + 50:.4f},{'tan' if b > 0 else 'red'},{b},0,{k}" for (a, b), k in zip(x, y, strict=True)]
        return write(name, " / ".join(["age,tint,b,dose,label", *lines, *odd])), x

    name, x = table("data", 0, ["117.125,mauve,0.5,7.75,ill", "50.5,?,?,0,well"])
    accgen("train", "--scale", scale, name, "plain")
    accgen("train", "--scale", scale, "--blend", 3, name, "model")
    accgen("train", "--trust", "plain", "--blend", 3, table("new", 1, [])[0], "derived")
    singles = np.r_[117.125, 7.75, 7.75 / 2, x[:, 0] + 50, x[:, 1]]
    for model, is_shown in (("plain", True), ("model", False), ("derived", False)):
        text = Path(model).read_text()
        numbers = np.array(re.findall(r"-?\d+\.\d+", text), float)
        assert ("mauve" in text, np.isclose(numbers[:, None], singles, rtol=1e-9).any()) == (is_shown, is_shown)
        assert accuracy(name, model) > 60


def test_a_class_without_a_mean_of_its_own_borrows_its_neighbours():
    x, y = blobs(0, rows=60, spread=0.2)
    x[y == 2] = x[1]
    few = np.r_[np.flatnonzero(y == 3)[:2], np.flatnonzero(y != 3)]
    accgen("train", "-c", 10, "--blend", 5, save("few", x[few], y[few]), "model")
    assert held("model", x) == 0
    assert accuracy(save("all", x, y), "model") > 90


def test_what_cannot_be_blended_is_named():
    assert "4 rows give no mean of 5" in refusal("train", "--blend", 5, save("few", *blobs(0, rows=4)), "model")
    accgen("train", "few", "source")
    assert "single rows" in refusal("train", "--blend", 5, "--method", "asvm", "--from", "source", "few", "model")
    assert "precomputed" in refusal("train", "--blend", 2, "-t", 4, write("gram", "1 0:1 1:1 / 2 0:2 2:1"), "model")
    assert not Path("model").exists()


@pytest.mark.parametrize("scale", ["none", "range", "standard", "log", "unit"])
def test_a_linear_model_saves_as_its_weights(scale):
    x, y = blobs(0, shift=3)
    accgen("train", "-t", 0, "--scale", scale, save("data", x, y), "rows")
    accgen("train", "-t", 0, "--scale", scale, "--vectors", "weights", "data", "weights")
    assert predicted("data", "weights", "--decision") == pytest.approx(
        predicted("data", "rows", "--decision"), abs=1e-9
    )
    assert (held("weights", x), explained("weights")["raw_rows"], explained("weights")["vectors"]) == (0, 0, 3)
    assert "-t 0" in refusal("train", "--vectors", "weights", "data", "model")


def test_a_source_of_weights_helps_and_a_wrong_one_does_not():
    shape = {"features": 40, "spread": 2.5}
    (x, y), test = blobs(0, rows=600, **shape), save("test", *blobs(2, rows=1500, **shape))
    for name, labels in (("good", y), ("bad", 1 + y % 3)):
        accgen("train", "-t", 0, "-c", 0.01, "--vectors", "weights", save("theirs", x, labels), name)
    accgen("train", "--method", "auto", save("own", *blobs(1, rows=18, **shape)), "alone")
    for flags in ([], ["--blend", 3]):
        accgen("train", *flags, "--from", "good", "--from", "bad", "own", "model")
        assert [row["used"] for row in explained("model")["rows"]] == [1, 0]
        assert accuracy(test, "model") > accuracy(test, "alone") + 5
    assert explained("model")["raw_rows"] == 0

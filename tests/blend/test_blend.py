"""--blend, --max-vectors, and linear models as their weights."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import ModelFile, accgen, accuracy, blobs, explained, predicted, refusal, run, save, write
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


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
    accgen("train", "--blend", 0, "--trust", "blended", save("new", new_x + 0.01, new_y), "derived")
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
    x, y = np.eye(46) + np.random.default_rng(0).random((46, 46)), np.arange(46) % 2  # so a mean shows its rows
    accgen("train", "-c", 1e-6, "--blend", 5, save("data", x, y), "model")
    shares = np.linalg.solve(x.T, ModelFile("model", 46).vectors.T).T
    members = shares > 1e-9
    assert shares.sum(axis=1) == pytest.approx(1)
    groups = members.sum(axis=1) < 23  # the others are the pair's weighted means
    assert members[groups].sum(axis=0).tolist() == [1] * 46
    assert shares[groups] == pytest.approx(members[groups] / members[groups].sum(axis=1, keepdims=True), abs=1e-9)
    assert shares.max() <= 1 / 5 + 1e-9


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
        x += np.random.default_rng(seed).normal(size=(60, 2)) / 100  # so that no mean equals a value by chance
        lines = [f"{a + 50},{'tan' if b > 0 else 'red'},{b},0,{k}" for (a, b), k in zip(x, y, strict=True)]
        return write(name, " / ".join(["age,tint,b,dose,label", *lines, *odd])), x

    name, x = table("data", 0, ["117.125,mauve,0.5,7.75,ill", "50.5,?,?,0,well"])
    accgen("train", "--scale", scale, "--blend", 0, name, "plain")
    accgen("train", "--scale", scale, name, "model")
    accgen("train", "--trust", "plain", table("new", 1, [])[0], "derived")
    singles = np.r_[117.125, 7.75, 7.75 / 2, x[:, 0] + 50, x[:, 1]]
    for model, is_shown in (("plain", True), ("model", False), ("derived", False)):
        text = Path(model).read_text()
        numbers = np.array(re.findall(r"-?\d+\.\d+", text), float)
        assert ("mauve" in text, np.isclose(numbers[:, None], singles, rtol=1e-9).any()) == (is_shown, is_shown)
        assert accuracy(name, model) > 60


@pytest.mark.parametrize("rows", [3, 5, 8])
def test_a_few_rows_in_each_class_lose_little_by_blending(rows):
    """Each class is a long streak, so the direction between two means says little."""
    rng = np.random.default_rng(rows)
    y = np.arange(4 * rows + 400) % 4
    x = 0.3 * np.eye(4, 30)[y] + np.outer(rng.normal(size=len(y)), np.ones(30)) / 5 + rng.normal(size=(len(y), 30)) / 50
    data, test = save("data", x[400:], y[400:]), save("test", x[:400], y[:400])
    for blend in (0, 3):
        accgen("train", "--method", "auto", "--blend", blend, data, f"blend-{blend}")
    assert accuracy(test, "blend-3") >= accuracy(test, "blend-0") - 3
    assert explained("blend-3")["raw_rows"] == 0
    accgen("train", "--method", "auto", "--set", "svm_share=1", data, "plain")
    run("svm-predict", test, "plain", "out")


def test_two_rows_in_each_class_give_no_mean_and_still_match_a_logistic_regression():
    x, y = load_iris(return_X_y=True)
    test, losses = save("test", x, y), []
    for first in range(0, 12, 2):
        rows = np.isin(np.arange(150) % 50, [first, first + 1])
        accgen("train", "--method", "auto", save("data", x[rows], y[rows]), "model")
        peer = make_pipeline(StandardScaler(), LogisticRegression()).fit(x[rows], y[rows])
        losses.append(100 * peer.score(x, y) - accuracy(test, "model"))
    assert np.mean(losses) <= 2


def test_a_class_without_a_mean_of_its_own_is_told_apart_by_weights():
    x, y = blobs(0, rows=60, spread=0.2)
    x[y == 2] = x[1]
    few = np.r_[np.flatnonzero(y == 3)[:2], np.flatnonzero(y != 3)]
    accgen("train", "-c", 10, "--blend", 5, save("few", x[few], y[few]), "model")
    assert held("model", x) == 0
    assert accuracy(save("all", x, y), "model") > 90


@pytest.mark.parametrize("sizes", [(2, 2), (1, 1), (1, 20), (1, 1, 1), (1, 2, 30)])
@pytest.mark.parametrize("flags", ["--method auto", "--method auto -t 0", "--blend 5 -c 100"])
def test_tiny_classes_still_give_a_useful_model(sizes, flags):
    x, y = blobs(0, rows=300, labels=range(len(sizes)), spread=0.2)
    few = np.concatenate([np.flatnonzero(y == label)[:size] for label, size in enumerate(sizes)])
    accgen("train", *flags.split(), save("few", x[few], y[few]), "model")
    accgen("train", *flags.split(), "--blend", 0, "few", "exact")
    assert held("model", x) == explained("model")["raw_rows"] == 0
    assert accuracy(save("all", x, y), "model") > accuracy("all", "exact") - 10


@pytest.mark.parametrize("method", ["accgen", "asvm", "pmt", "mmkt", "greedytl", "mtsvm", "hmca", "svmplus"])
def test_the_published_methods_can_be_blended(method):
    (x, y), test = blobs(0, rows=200), save("test", *blobs(1, rows=600))
    accgen("train", save("old", x[40:], y[40:]), "source")
    words = "train", "--method", method, "--from", "source", save("new", x[:40], y[:40])
    accgen(*words, "exact")
    accgen(*words, "--blend", 3, "model")
    assert held("model", x) == explained("model")["raw_rows"] == 0
    assert accuracy(test, "model") > accuracy(test, "exact") - 3


def test_a_precomputed_kernel_has_no_means():
    for flag in ("--blend", "--max-vectors"):
        assert "precomputed" in refusal("train", flag, 2, "-t", 4, write("gram", "1 0:1 1:1 / 2 0:2 2:1"), "model")
    assert not Path("model").exists()


def test_a_blend_is_as_large_as_asked_whatever_the_sources_was():
    x, y = blobs(0, rows=220)
    accgen("train", "-s", 3, "--blend", 2, save("old", x[20:], x[20:, 0] + y[20:]), "source")
    accgen("train", "-s", 3, "--blend", 10, "--from", "source", save("new", x[:20], x[:20, 0] + y[:20]), "model")
    assert (explained("model")["sources_used"], explained("model")["blend"] >= 10) == (1, True)


def sheet(name, *more, extra=""):
    x, y = blobs(0, rows=60, features=2, labels=("ill", "well"))
    lines = [
        f"{a},{b},{'' if n % 9 == 0 else 'xyz'[n % 3]},{extra},{k}"
        for n, ((a, b), k) in enumerate(zip(x, y, strict=True))
    ]
    return write(name, " / ".join(["a,b,kind,load,label", "?,1,x,,ill", *lines, *more]))


@pytest.mark.parametrize("flags", ["-wodd 0", "-W weights"])
def test_a_row_of_weight_zero_leaves_no_trace(flags):
    write("weights", " / ".join(["1"] * 61 + ["0"]))
    models = [
        accgen("train", *flags.split(), sheet("data", row), "-").stdout for row in ("9,1,x,,odd", "13,-4,new,7,odd")
    ]
    assert models[0] == models[1]


def test_a_value_among_gaps_is_left_out():
    assert "48211" not in accgen("train", sheet("data", "1,1,x,48211.5,ill"), "-").stdout
    assert "48211" in accgen("train", "--blend", 0, "data", "-").stdout


@pytest.mark.parametrize(
    "flags", ["-g 0.05", "--method auto", "-t 0", "-s 3", "-s 2 -n 0.2 -g 0.02", "--method auto --scale log"]
)
@pytest.mark.parametrize("most", [1, 12, 40])
def test_a_model_keeps_to_its_size_and_says_the_cost(flags, most):
    x, y = blobs(0, rows=500, spread=1.5)
    accgen("train", *flags.split(), "--blend", 3 if "auto" in flags else 0, save("data", x, y), "whole")
    log = accgen("train", *flags.split(), "--max-vectors", most, "data", "model").stdout
    report, before, after = explained("model"), predicted("data", "whole")[:, 0], predicted("data", "model")[:, 0]
    change = np.sqrt(np.mean((after - before) ** 2)) if "-s 3" in flags else 100 * np.mean(after != before)
    assert report["vectors"] <= most < report["reduced_from"] == explained("whole")["vectors"]
    assert report["reduction_change"] == pytest.approx(change, rel=1e-4)
    assert report["reduction"] in log
    assert most < 40 or change < (0.3 if "-s 3" in flags else 8)


@pytest.mark.parametrize("seen", [30, 60])
def test_compare_notices_the_rows_in_a_sources_means(seen):
    x, y = blobs(0, rows=60, labels=(1, 2))
    accgen("train", "--blend", 3, "-c", 0.1, save("old", x[:seen], y[:seen]), "source")
    done = accgen("compare", "--json", "--method", "auto", "--from", "source", save("new", x, y))
    assert (json.loads(done.stdout)["helps"], json.loads(done.stdout)["overlapping_sources"]) == (0, 1)


def test_compare_notices_rows_that_are_a_small_part_of_a_sources():
    x, y = np.random.default_rng(0).normal(size=(1100, 40)), np.arange(1100) % 2
    accgen("train", "--blend", 3, save("old", x[:1000], y[:1000]), "source")
    for rows, is_seen in ((slice(60), True), (slice(1000, None), False)):
        log = accgen("train", "--from", "source", save("new", x[rows], y[rows]), "model").stderr
        assert ("same rows" in log) == is_seen


@pytest.mark.parametrize(("features", "digits"), [(1, 2), (2, 0), (2, 1), (4, 0), (8, -0.5)])
def test_means_of_coarse_rows_match_by_chance_and_raise_no_alarm(features, digits):
    for seed in range(5):
        x, y = blobs(seed, rows=400, features=features, labels=(1, 2))
        x = np.round(x * 10**digits)
        accgen("train", "--blend", 3, "-g", "scale", save("old", x[:200], y[:200]), "source")
        assert "same rows" not in accgen("train", "--from", "source", save("new", x[200:], y[200:]), "model").stderr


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


@pytest.mark.parametrize("flags", [[], ["-c", 1], ["-s", 1]])
def test_no_mean_or_figure_is_of_one_groups_rows(flags):
    x, y = blobs(0, rows=60, features=2)
    x += np.random.default_rng(0).normal(size=x.shape) / 100
    visits = [f"{n},{a},{b},{(n + visit) % 5},{y[n]}" for n, (a, b) in enumerate(x) for visit in range(4)]
    data = write("data", " / ".join(["person,a,b,pulse,label", *visits]))
    model = accgen("train", *flags, "--group", "person", data, "-").stdout
    numbers = np.array(re.findall(r"-?\d+\.\d+", model), float)
    assert not np.isclose(numbers[:, None], x.ravel(), rtol=1e-9).any()


def test_a_word_that_one_row_of_a_source_has_stays_out():
    def texts(name, seed, rows):
        rng = np.random.default_rng(seed)
        lines = (f"{n % 2} {1 + n % 2}:1 {3 + rng.integers(300)}:1 {1000 * (seed + 1) + n}:1" for n in range(rows))
        return write(name, " / ".join(lines))

    accgen("train", "-g", 0.3, texts("old", 0, 200), "source")
    model = accgen("train", "--trust", "source", texts("new", 1, 20), "-").stdout
    assert max(map(int, re.findall(r" (\d+):", model))) < 1000

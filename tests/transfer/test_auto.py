"""The method auto: what it gains, what it refuses, and that its SVM is an ordinary one."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    ModelFile,
    accgen,
    accuracy,
    blobs,
    explained,
    labels_of,
    not_under_wine,
    predicted,
    run,
    save,
    write,
)
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.metrics.pairwise import rbf_kernel

SHAPE = {"features": 20, "labels": (1, 2, 3, 4), "spread": 2.0}
SVM_ALONE = "--set", "svm_share=1"


def source(name, seed, relabel=None, factor=1, flags=(), **shape):
    x, y = blobs(seed, **{"rows": 240, **SHAPE, **shape})
    y = y if relabel is None else relabel(y)
    accgen("train", "-q", "-c", 3, "-g", "scale", *flags, save("theirs", x * factor, y), name)
    return name


def rotated(y):
    return y % 4 + 1


def half_swapped(y):
    return np.where(y > 2, 7 - y, y)


def shuffled(y):
    return np.random.default_rng(0).permutation(y)


@pytest.fixture
def test_rows():
    return save("test", *blobs(99, rows=600, shift=0.3, **SHAPE))


def own(rows=16, seed=50, **shape):
    return save("own", *blobs(seed, rows=rows, shift=0.3, **{**SHAPE, **shape}))


def outcomes(model="model"):
    return [row["outcome"] for row in explained(model)["rows"]]


@pytest.mark.parametrize("rows", [4, 16])
def test_a_good_source_beats_the_tuned_target(test_rows, rows):
    accgen("train", "--from", source("good", 1), own(rows), "model")
    accgen("train", "--tune", "own", "alone")
    assert explained("model")["method"] == "auto"
    assert accuracy(test_rows, "model") > accuracy(test_rows, "alone") + 5


def test_wrong_sources_leave_the_tuned_target_alone():
    accgen("train", "--from", source("a", 1, rotated), "--from", source("b", 2, shuffled), own(120), "model")
    accgen("train", "--method", "auto", "own", "alone")
    assert outcomes() == ["contradicted", "contradicted"]
    assert np.array_equal(predicted("own", "model", "--decision"), predicted("own", "alone", "--decision"))


def test_wrong_classes_are_left_out():
    accgen("train", "--from", source("half", 1, half_swapped), own(60), "model")
    (row,) = explained("model")["rows"]
    assert [row[f"gave:{label}"] > 0 for label in (1, 2, 3, 4)] == [True, True, False, False]


def test_evidence_is_the_mean_auc():
    x, y = blobs(50, rows=40, shift=0.3, **SHAPE)
    accgen("train", "--from", source("good", 1), save("own", x, y), "model")
    scores, (first, second) = np.zeros((40, 4, 4)), np.triu_indices(4, 1)
    scores[:, first, second] = predicted("own", "good", "--decision")[:, 1:].clip(-2, 2)
    scores = scores.sum(axis=2) - scores.sum(axis=1)
    expected = np.mean([roc_auc_score(y == c + 1, scores[:, c]) for c in range(4)])
    assert explained("model")["rows"][0]["evidence"] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("flags", ["", "-t 0", "-t 1 -r 1", "-b 1", "-w2 3", "-W weights", "-c 2 -g 0.01"])
@pytest.mark.parametrize("density", [1, 0.3])
def test_svm_predict_reads_the_model(test_rows, flags, density):
    write("weights", " / ".join(["0.5", "2", "1", "0", "1"] * 8))
    words = *SVM_ALONE, *flags.split(), "--from", source("good", 1, density=density)
    accgen("train", *words, own(40, density=density), "model")
    run("svm-predict", test_rows, "model", "labels")
    assert outcomes() == ["used"]
    assert np.loadtxt("labels").tolist() == labels_of(test_rows, "model")


def test_own_rows_meet_the_optimality_conditions():
    x, y = blobs(50, rows=30, features=20, labels=(1, 2), spread=3.0)
    flags = ["--blend", 0, "-c", 0.7, "-g", 0.004, "-e", 1e-6, "--from", source("good", 1, labels=(1, 2), spread=3.0)]
    accgen("train", *SVM_ALONE, *flags, save("own", x, y), "model")
    model = ModelFile("model", 20)
    assert (model.gamma, explained("model")["cost"], outcomes()) == (0.004, 0.7, ["used"])
    coefficients = dict(zip(map(tuple, model.vectors), model.coefficients[:, 0], strict=True))
    alpha = np.abs([coefficients.get(tuple(row), 0) for row in x])
    sums = rbf_kernel(x, model.vectors, gamma=0.004) @ model.coefficients[:, 0]
    free = np.flatnonzero((alpha > 0) & (alpha < 0.7))[0]  # the model's own offset is fitted to the probabilities
    margin = (3 - 2 * y) * (sums - sums[free] + 3 - 2 * y[free])
    assert 0 < alpha.max() <= 0.7
    assert np.all(margin[alpha < 0.7] >= 1 - 1e-5)
    assert np.all(margin[alpha > 0] <= 1 + 1e-5)


@pytest.mark.parametrize("factor", [10, 0.1])
def test_a_source_on_another_scale_is_skipped_with_a_warning(factor):
    done = accgen("train", "-q", "--from", source("other", 1, factor=factor), own(), "model")
    assert "other is on another scale" in done.stderr
    assert outcomes() == ["other_scale"]


def test_trust_outlasts_few_rows_but_not_clear_evidence():
    good, swapped = source("good", 1, labels=(1, 2)), source("swapped", 2, lambda y: 3 - y, labels=(1, 2))
    accgen("train", "--from", good, own(2, labels=(1, 2)), "model")
    assert outcomes() == ["used"]  # two rows cannot speak against it
    accgen("train", "--from", good, "--trust", good, "own", "model")
    assert outcomes() == ["trusted"]
    accgen("train", "--trust", swapped, own(30, labels=(1, 2)), "model")
    assert outcomes() == ["contradicted"]


def test_unusable_sources_are_skipped_with_the_reason():
    accgen("train", "-t", 4, write("gram", "1 0:1 1:1 2:0 / 2 0:2 1:0 2:1"), "precomputed")
    done = accgen("train", "-q", "--from", "precomputed", "--from", source("apart", 1, labels=(1, 9)), own(), "model")
    assert outcomes() == ["no_vectors", "few_classes"]
    assert done.stderr.count("is skipped") == 2


def test_the_budget_holds_and_equal_rows_come_once():
    Path("copy").write_bytes(Path(source("good", 1)).read_bytes())
    accgen("train", "--from", "good", "--from", "copy", own(), "model")
    assert sorted(outcomes()) == ["surplus", "used"]
    accgen("train", *SVM_ALONE, "--set", "carry=50", "--from", "good", "--from", source("more", 2), "own", "model")
    given = sum(row[f"gave:{label}"] for row in explained("model")["rows"] for label in SHAPE["labels"])
    assert 40 <= given <= 50


def test_rare_classes_are_weighed_up_if_asked():
    x, y = blobs(50, rows=400, features=3, labels=(1, 2), spread=1.5)
    rare = (y == 1) | (np.arange(400) < 30)
    test = save("test", *(part[1::2] for part in blobs(51, rows=400, features=3, labels=(1, 2), spread=1.5)))
    accgen("train", "--method", "auto", "--class-weight", "balanced", save("own", x[rare], y[rare]), "balanced")
    accgen("train", "--method", "auto", "own", "plain")
    assert predicted(test, "balanced", "-b", 1)[:, 1:] == pytest.approx(
        predicted(test, "plain", "-b", 1)[:, 1:], abs=0.05
    )
    assert accuracy(test, "balanced") > accuracy(test, "plain") + 20


@pytest.mark.parametrize("centre", [0, 1.8])
def test_classes_are_balanced_by_their_shares_here_and_not_at_the_source(centre):
    rng = np.random.default_rng(0)

    def draw(rows, mean):
        x = rng.normal([mean, 0], size=(rows, 2))
        risk = 1 / (1 + np.exp(-2 * x[:, 0]))
        return x, 1 + (rng.random(rows) < risk), risk

    accgen("train", "--method", "auto", save("theirs", *draw(1000, 0)[:2]), "source")
    x, y, risk = draw(4000, centre)
    save("test", x, y)
    scores = []
    for _ in range(5):
        accgen("train", "--class-weight", "balanced", "--from", "source", save("own", *draw(30, centre)[:2]), "model")
        scores.append(balanced_accuracy_score(y, labels_of("test", "model")))
    assert np.mean(scores) > balanced_accuracy_score(y, 1 + (risk > risk.mean())) - 0.04


def test_cross_validation_gains_from_the_source():
    def measured(*flags):
        return float(accgen("train", "-q", "-v", 4, *flags, "own").stdout.split("=")[1].strip("%\n"))

    own(24)
    assert measured("--from", source("good", 1)) > measured("--tune")


def test_threads_and_cache_do_not_change_the_model():
    sources = ["--from", source("a", 1, features=60), "--from", source("b", 2, features=60)]
    own(features=60)
    models = {
        accgen("train", "-q", *flags, *sources, "own", "-").stdout
        for flags in (["--threads", 1], ["--threads", 5, "-m", 0.1])
    }
    assert len(models) == 1


@not_under_wine("Windows forbids this name")
def test_explain_counts_whose_rows_the_model_holds():
    x, y = blobs(50, rows=16, shift=0.3, **SHAPE)
    name = "é \x1b[2J" + "long" * 20
    sources = "--from", source(name, 1), "--from", source("bad", 2, rotated)
    accgen("train", "--blend", 0, *SVM_ALONE, *sources, save("own", x, y), "model")
    held, report = set(map(tuple, ModelFile("model", 20).vectors)), explained("model")
    theirs = held & set(map(tuple, ModelFile(name, 20).vectors))
    assert (report["vectors"], report["own_vectors"]) == (len(held), len(held & set(map(tuple, x))))
    assert [row["vectors"] for row in report["rows"]] == [len(theirs), 0]
    text = accgen("explain", "model").stdout
    assert "\x1b" not in text
    assert all(len(line) <= 80 for line in text.splitlines() if "longlong" not in line)
    assert f"holds {len(held)} training rows" in text


def test_explain_reads_a_libsvm_model():
    run("svm-train", own(), "model")
    report = json.loads(accgen("explain", "--json", "model").stdout)
    assert (report["method"], report["rows"], report["vectors"]) == (None, [], len(ModelFile("model", 20).vectors))

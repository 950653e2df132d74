"""--keep, --map, and models as sources of further models."""

import numpy as np
import pytest
from helpers import ModelFile, accgen, accuracy, blobs, explained, labels_of, refusal, save, write

SHAPE = {"features": 8, "labels": (1, 2, 3, 4, 5, 6), "spread": 0.8}


@pytest.mark.parametrize("flags", ["", "--method none -c 10 -g 0.1", "--method accgen -c 10 -g 0.1", "-b 1"])
@pytest.mark.parametrize("first_new", [3, 4, 6])
def test_keep_comes_near_training_on_everything(flags, first_new):
    (x, y), test = blobs(1, rows=600, **SHAPE), save("test", *blobs(2, rows=1200, **SHAPE))
    old = y <= max(3, first_new - 1)
    accgen("train", "-c", 10, "-g", 0.1, save("old", x[old], y[old]), "old.model")
    accgen("train", "-c", 10, "-g", 0.1, save("all", x, y), "all.model")
    new = save("new", x[y >= first_new], y[y >= first_new])
    done = accgen("train", *flags.split(), "--keep", "--from", "old.model", new, "model")
    assert done.stderr.count("WARNING") == done.stderr.count("same rows") == (first_new == 3 and "none" not in flags)
    assert sorted(ModelFile("model", 8).labels) == [1, 2, 3, 4, 5, 6]
    assert explained("model")["rows"][0]["outcome"] == "kept"
    assert accuracy(test, "model") > accuracy(test, "all.model") - 3


def test_lost_classes_are_announced():
    accgen("train", write("old", "1 1:0 / 2 1:4"), "source")
    assert "--keep" in accgen("train", "-q", "--from", "source", write("new", "2 1:4.1 / 3 1:8"), "model").stderr
    accgen("train", "--keep", "--from", "source", "new", "model")
    assert labels_of(write("test", "1 1:0 / 2 1:4 / 3 1:8"), "model") == [1, 2, 3]
    assert "--keep" in refusal("train", "--method", "carried", "--from", "source", write("one", "3 1:8"), "model")
    accgen("train", "--from", "source", "one", "model")
    assert labels_of("test", "model") == [1, 2, 3]


@pytest.mark.parametrize("method", ["auto", "accgen"])
def test_map_is_the_same_as_relabelling(method):
    x, y = blobs(1, labels=(1, 2, 3))
    accgen("train", save("same", x, y), "same.model")
    accgen("train", save("other", x, np.array([0, 2, 1, 9])[y]), "other.model")
    flags = ["--method", method, "--kl", "inf", save("own", *blobs(2, rows=18, labels=(1, 2, 3)))]
    accgen("train", "--from", "same.model", *flags, "a")
    accgen("train", "--from", "other.model", "--map", "2=1", "--map", "1=2", "--map", "9=3", *flags, "b")
    assert explained("b")["sources_used"] == 1
    assert np.array_equal(ModelFile("a", 6).coefficients, ModelFile("b", 6).coefficients)


def test_map_joins_several_classes():
    x, y = blobs(1, rows=300, **SHAPE)
    accgen("train", "-c", 10, save("fine", x, y), "source")
    maps = [word for label in range(1, 7) for word in ("--map", f"{label}={10 + label % 2}")]
    (x, y), (test_x, test_y) = blobs(2, rows=12, **SHAPE), blobs(3, rows=600, **SHAPE)
    accgen("train", "--from", "source", *maps, save("own", x, 10 + y % 2), "model")
    accgen("train", "--tune", "own", "alone")
    assert accuracy(save("test", test_x, 10 + test_y % 2), "model") > accuracy("test", "alone") + 2
    assert "does nothing" in accgen("train", "--from", "source", "--map", "77=10", "own", "model").stderr
    assert "both" in refusal("train", "--map", "1=2", "--map", "1=3", "own", "model")


def test_a_chain_learns_and_stays_within_its_budget():
    shape = {"features": 20, "labels": (1, 2, 3), "spread": 2.0}
    test = save("test", *blobs(99, rows=900, **shape))
    accgen("train", "--tune", save("own", *blobs(0, rows=12, **shape)), "0")
    for step in range(1, 30):
        accgen("train", "--set", "carry=60", "--trust", step - 1, save("own", *blobs(step, rows=12, **shape)), step)
        assert len(ModelFile(str(step), 20).vectors) <= 60 + 12
    accgen("train", "--tune", "own", "alone")
    assert accuracy(test, "29") > accuracy(test, "alone") + 3


def test_a_chain_that_keeps_its_classes_loses_none():
    shape = {"features": 10, "labels": (1, 2, 3, 4), "spread": 1.5}
    test = save("test", *blobs(99, rows=1200, **shape))
    accgen("train", "--tune", save("own", *blobs(0, rows=40, **shape)), "0")
    for step in range(1, 25):
        x, y = blobs(step, rows=20, **shape)
        save("own", x[y != 1 + step % 4], y[y != 1 + step % 4])
        accgen("train", "--set", "carry=80", "--keep", "--from", step - 1, "own", step)
        model = ModelFile(str(step), 10)
        assert (sorted(model.labels), len(model.vectors) <= 80 + 15) == ([1, 2, 3, 4], True)
    assert accuracy(test, "24") > accuracy(test, "0")

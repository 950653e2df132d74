"""One-class models with no flags, and the boundary of the exact one."""

import numpy as np
import pytest
from helpers import accgen, accuracy, blobs, labels_of, refusal, run, save, write


def readings(seed, errors=0, service=None, label="sound", name="data"):
    x = 5 + np.random.default_rng(seed).normal(size=(400, 2)).round(3)
    rows = (f"{a},{b},{errors},{service or 'pqrs'[n % 4]},{label}" for n, (a, b) in enumerate(x))
    return write(name, " / ".join(["a,b,errors,service,label", *rows]))


def flagged(data):
    return np.mean(np.array(accgen("predict", data, "model").stdout.split()[1:]) == "-1")


@pytest.mark.parametrize("flags", [[], ["--blend", 0], ["--scale", "log"]])
def test_a_table_flags_few_normal_rows_and_all_novel_ones(flags):
    accgen("train", "-s", 2, *flags, readings(0), "model")
    assert 0.02 < flagged(readings(1)) < 0.12
    assert flagged(readings(1, errors=9)) == flagged(readings(1, service="new")) == 1
    assert flagged(readings(1, service="?")) < 0.12


@pytest.mark.parametrize(("normal", "other"), [("sound", "faulty"), (0, 1), (1, -1)])
def test_the_training_label_is_the_normal_one(normal, other):
    accgen("train", "-s", 2, readings(0, label=normal), "model")
    assert accuracy(readings(1, label=normal), "model") > 88
    assert accuracy(readings(1, errors=9, label=other), "model") == 100


@pytest.mark.parametrize(("factor", "flags"), [(0, []), (1, []), (1e-3, ["-t", 0]), (1, ["-g", 50])])
def test_nu_bounds_the_training_rows_that_are_outside(factor, flags):
    x = factor * (3 + blobs(0)[0]) + (factor == 0)
    accgen("train", "-s", 2, "-n", 0.1, *flags, save("data", x, [1] * len(x)), "model")
    assert labels_of("data", "model").count(-1) <= 0.1 * len(x)


def test_rows_that_another_programs_model_needs_scaled_are_refused():
    x, y = blobs(0)
    run("svm-train", save("scaled", (x - x.mean(axis=0)) / x.std(axis=0), y), "model")
    assert "e1071" in refusal("predict", save("raw", 100 + 20 * x, y), "model")
    assert accuracy("scaled", "model") > 80

"""auto does no worse than what a user could do by hand."""

import numpy as np
import pytest
from helpers import accgen, accuracy, blobs, logged, predicted, save, write

SHAPE = {"features": 12, "labels": (1, 2, 3, 4, 5), "spread": 1.6}


@pytest.fixture
def test_rows():
    accgen("train", "-c", 10, "-g", "scale", save("theirs", *blobs(0, rows=500, **SHAPE)), "source")
    return save("test", *blobs(99, rows=2000, **SHAPE))


@pytest.mark.parametrize("per_class", [1, 3])
def test_a_few_rows_do_not_spoil_a_trusted_source_of_their_own_domain(test_rows, per_class):
    unchanged = accuracy(test_rows, "source")
    for seed in range(1, 6):
        accgen("train", "--trust", "source", save("own", *blobs(seed, rows=5 * per_class, **SHAPE)), "model")
        assert accuracy(test_rows, "model") > unchanged - 1.5


def test_surplus_rows_of_one_class_cost_little(test_rows):
    changes = []
    for seed in range(1, 5):
        x, y = blobs(seed, rows=1500, shift=0.3, **SHAPE)
        scores = []
        for rows in (np.arange(1500) < 20, (np.arange(1500) < 20) | (y == 2)):
            accgen("train", "--class-weight", "balanced", "--from", "source", save("own", x[rows], y[rows]), "model")
            scores.append(accuracy(test_rows, "model"))
        changes.append(scores[1] - scores[0])
    assert np.mean(changes) > -2


def test_probabilities_from_three_rows_per_class_are_calibrated(test_rows):
    accgen("train", "-b", 1, "--from", "source", save("own", *blobs(1, rows=15, **SHAPE)), "model")
    answers = predicted(test_rows, "model", "-b", 1)
    right = 100 * np.mean(answers[:, 0] == blobs(99, rows=2000, **SHAPE)[1])
    assert 100 * answers[:, 1:].max(axis=1).mean() == pytest.approx(right, abs=10)
    assert right == pytest.approx(accuracy(test_rows, "model"), abs=1)


def test_the_order_of_columns_does_not_hide_that_a_source_fits():
    def table(name, seed, rows, order):
        x, y = blobs(seed, rows=rows, features=3, labels=(1, 2))
        lines = (",".join(map(str, [*(row * [1, 10, 100])[order], k])) for row, k in zip(x, y, strict=True))
        return write(name, ",".join(np.array(["a", "b", "c"])[order]) + ",label / " + " / ".join(lines))

    accgen("train", table("theirs", 0, 300, [0, 1, 2]), "source")
    logs = [accgen("train", "--trust", "source", table("own", 1, 30, order), "m") for order in ([0, 1, 2], [2, 0, 1])]
    first, second = (logged("gamma", log.stdout) for log in logs)
    assert first == pytest.approx(second, rel=0.02)

"""auto's fit with a source, against Gaussian processes that are worked out here from the manual's table."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import accgen, explained, predicted
from scipy.special import expit, log_expit, softmax
from sklearn.metrics.pairwise import rbf_kernel

# b, its variance, whether the level stays, the variance of a, and each t with its prior weight.
HYPOTHESES = [
    (0, 0, 0, 2, dict.fromkeys((0.08, 0.4, 2, 10, 50, 250), 0.01) | {1250: 0.005}),
    (1, 0.005, 1, 0.002, {0.001: 0.2}),
    (1, 0.02, 1, 0.005, {0.01: 0.12, 0.08: 0.12, 0.4: 0.1, 2: 0.05}),
    (1, 0.02, 1, 0.2, {0.01: 0.09, 0.08: 0.09, 0.4: 0.075, 2: 0.04}),
    (1, 0.02, 1, 5, dict.fromkeys((0.01, 0.1, 1), 0.03)),
    (0.6, 0.1, 1, 0.5, dict.fromkeys((0.08, 0.4, 2), 0.03)),
    (0.8, 0.15, 0, 2, dict.fromkeys((0.08, 0.4, 2), 0.02)),
    (1, 0.15, 1, 2, dict.fromkeys((10, 50, 250), 0.01) | {1250: 0.002}),
]
ROWS = 80


def rows_and_source(seed):
    """The training rows come first. The source misses a part of the truth."""
    x = np.random.default_rng(seed).normal(size=(ROWS + 40, 3)).round(4)
    said = (1.2 * x[:, 0] - 0.6 * x[:, 1] + 0.3).round(4)
    return x, said, said + 0.4 + 1.5 * np.sin(1.5 * x[:, 2])


def train(x, heading, scores, y, *flags):
    """Returns the basis's kernel between all rows and the training rows. With --blend 0 the basis is those rows."""
    frame = pd.DataFrame(x, columns=list("abc")).assign(**{heading: scores}, label=y)
    frame[:ROWS].to_csv("own.csv", index=False)
    frame[ROWS:].to_csv("test.csv", index=False)
    accgen("train", *flags, "--blend", 0, "--scale", "none", "--scores", heading, "own.csv", "model")
    radial, linear = map(float, re.findall(r"^basis (.*)", Path("model").read_text(), re.MULTILINE))
    centred = x - x[:ROWS].mean(axis=0)
    kernel = radial * rbf_kernel(x, x[:ROWS], gamma=explained("model")["gamma"]) + linear * centred @ centred[:ROWS].T
    return kernel / np.mean(np.diag(kernel))


def priors(guide):
    """Yields each case's log weight, mean, covariance from the slope, variance of a, and t."""
    level = guide[:ROWS].mean()
    centred = guide - level
    for slope, slope_variance, keeps_level, offset_variance, cases in HYPOTHESES:
        for t, weight in cases.items():
            mean = keeps_level * level + slope * centred
            yield np.log(weight), mean, slope_variance * np.outer(centred, centred[:ROWS]), offset_variance, t


@pytest.mark.parametrize("seed", [0, 1])
def test_classes_get_the_mean_of_the_modes_by_laplaces_evidence(seed):
    x, said, truth = rows_and_source(seed)
    y = 1 * (np.random.default_rng(seed + 9).random(len(x)) < expit(truth))
    kernel, scores, values = train(x, "P(1)", expit(said), y), [], []
    for log_weight, mean, of_slope, offset_variance, t in priors(said):
        across = of_slope + 2 * (offset_variance + t * kernel)  # log odds are the difference of two classes' functions
        covariance, coefficients = across[:ROWS], np.zeros(ROWS)
        for _ in range(300):
            p = expit(mean[:ROWS] + covariance @ coefficients)
            curved = np.eye(ROWS) + (p * (1 - p))[:, None] * covariance
            coefficients += np.linalg.solve(curved, y[:ROWS] - p - coefficients) / 4
        fit = log_expit((2 * y[:ROWS] - 1) * (mean[:ROWS] + covariance @ coefficients)).sum()
        scores.append(log_weight + fit - (coefficients @ covariance @ coefficients + np.linalg.slogdet(curved)[1]) / 2)
        values.append((mean + across @ coefficients)[ROWS:])
    accgen("predict", "-b", 1, "test.csv", "model", "out.csv")
    expected = softmax(scores) @ values
    assert np.abs(expected - said[ROWS:]).mean() > 0.2
    assert pd.read_csv("out.csv")["P(1)"].to_numpy() == pytest.approx(expit(expected), abs=0.01)


@pytest.mark.parametrize("seed", [0, 1])
def test_values_get_the_mean_of_the_processes_by_their_evidence(seed):
    x, said, truth = rows_and_source(seed)
    y = truth + np.random.default_rng(seed + 9).normal(size=len(x))
    kernel, scores, values = train(x, "old", said, y, "-s", 3), [], []
    level, spread = y[:ROWS].mean(), y[:ROWS].std()
    for log_weight, mean, of_slope, offset_variance, t in priors((said - level) / spread):
        left = (y[:ROWS] - level) / spread - mean[:ROWS]
        across = of_slope * (1 + t) / left.var() + offset_variance + t * kernel  # in units of the noise
        coefficients = np.linalg.solve(across[:ROWS] + np.eye(ROWS), left)
        doubt = np.linalg.slogdet(across[:ROWS] + np.eye(ROWS))[1]
        scores.append(log_weight - (doubt + ROWS * np.log(left @ coefficients)) / 2)
        values.append((mean + across @ coefficients)[ROWS:])
    expected = level + spread * softmax(scores) @ values
    assert np.abs(expected - said[ROWS:]).mean() > 0.2
    assert predicted("test.csv", "model")[:, 0] == pytest.approx(expected, abs=0.01)

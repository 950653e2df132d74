"""auto learns which columns matter and how, and no single value leads it astray."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import accgen, blobs, explained, predicted, save


def saved(name, **columns):
    pd.DataFrame(columns).to_csv(name, index=False)
    return name


def error(data, model):
    truth = pd.read_csv(data).iloc[:, -1].to_numpy()
    return np.sqrt(np.mean((predicted(data, model)[:, 0] - truth) ** 2)) / truth.std()


def plane(name, seed, rows, wild=1):
    a, b, noise = np.random.default_rng(seed).normal(size=(3, rows)).round(3)
    level = 9 + a - b / 2 + noise / 10
    level[rows // 2] *= wild
    return saved(name, a=a, b=b, level=level.round(3))


@pytest.mark.parametrize("rows", [400, 2500])
def test_columns_of_noise_do_not_blur_the_others(rows):
    def table(name, seed, count):
        x = np.random.default_rng(seed).uniform(-2, 2, (count, 12)).round(3)
        return saved(name, **{f"x{c}": x[:, c] for c in range(12)}, level=np.sin(2 * x[:, 3]) * x[:, 7])

    accgen("train", "-s", 3, table("data", 0, rows), "model")
    assert error(table("test", 1, 500), "model") < 0.25


def test_steps_in_a_skewed_column_are_followed():
    def table(name, seed):
        income, other = np.random.default_rng(seed).lognormal(0, 2, (2, 500)).round(4)
        return saved(name, income=income, other=other, level=1.0 * (income > 0.2) - 2 * (income > 3))

    accgen("train", "-s", 3, table("data", 0), "model")
    assert error(table("test", 1), "model") < 0.35


def test_a_wild_value_does_no_harm_and_its_line_is_named():
    assert "line 102" in accgen("train", "-q", "-s", 3, plane("data", 0, 200, wild=100), "model").stderr
    assert error(plane("test", 1, 200), "model") < 0.15


def test_a_trend_goes_on_beyond_the_rows():
    for seed in range(4):
        degrees, damp = np.random.default_rng(seed).integers([0, 20], [26, 90], (300, 2)).T
        accgen("train", saved("data", degrees=degrees, damp=damp, label=1 * (degrees < 4)), "model")
        assert predicted(saved("cold", degrees=[-3, -10, -40], damp=50), "model")[:, 0].tolist() == [1, 1, 1]


def test_a_regression_from_ten_rows_is_never_far_behind_its_source():
    accgen("train", "-s", 3, plane("old", 0, 300), "source")
    before = error(plane("test", 1, 300), "source")
    for seed in range(2, 18):
        accgen("train", "-s", 3, "--from", "source", plane("own", seed, 10), "model")
        assert error("test", "model") < 1.6 * before


def test_probabilities_change_no_regression():
    accgen("train", "-s", 3, plane("old", 0, 100), "source")
    for flag in (0, 1):
        accgen("train", "-s", 3, "-b", flag, "--from", "source", plane("own", 1, 12), f"model{flag}")
    assert np.array_equal(predicted("old", "model0"), predicted("old", "model1"))


def test_a_chain_of_regressions_gains_and_does_not_grow():
    def wave(name, seed, rows):
        a, b, noise = np.random.default_rng(seed).normal(size=(3, rows)).round(3)
        return saved(name, a=a, b=b, level=np.sin(2 * a) + a * b / 2 + noise / 2)

    accgen("train", "-s", 3, wave("own", 0, 100), "0")
    for step in range(1, 16):
        accgen("train", "-s", 3, "--from", step - 1, wave("own", step, 30), step)
    assert error(wave("test", 99, 2000), "15") < 0.98 * error("test", "0")
    assert explained("15")["vectors"] == explained("0")["vectors"]
    assert 300 < explained("15")["rows_behind"] <= 100 + 15 * 30


@pytest.mark.parametrize("flags", ["-c 2", "-g 0.5", "-t 0", "--set svm_share=1", "-s 3 -p 0.1", "-s 4 -n 0.5"])
def test_settings_that_only_an_svm_obeys_give_the_method_carried(flags):
    x = np.random.default_rng(0).normal(size=30).round(3)
    data = saved("data", x=x, label=1 * (x > 0))
    accgen("train", *flags.split(), data, "model")
    assert (explained("model")["method"], explained("model")["is_svm"]) == ("carried", 1)
    accgen("train", *flags.split()[:2] * flags.startswith("-s"), data, "model")
    assert (explained("model")["method"], explained("model")["is_svm"]) == ("auto", 0)


@pytest.mark.parametrize("rows", [90, 1300])
def test_the_model_does_not_depend_on_which_class_comes_first(rows):
    x, y = blobs(0, rows=rows, labels=(3, 1, 2), spread=2.0)
    accgen("train", "--method", "auto", save("old", *blobs(1, labels=(2, 4, 1, 3), spread=2.0)), "source")
    answers = []
    for name, order in ("mixed", np.arange(rows)), ("sorted", np.argsort(y, kind="stable")):
        accgen("train", "--from", "source", save(name, x[order], y[order]), "model")
        accgen("predict", "-b", 1, "mixed", "model", "out")
        labels = Path("out").read_text().split("\n")[0].split()[1:]
        assert list(map(int, labels[:3])) == list(dict.fromkeys(y[order]))
        answers.append(np.loadtxt("out", skiprows=1)[:, 1:][:, np.argsort(labels)])
    np.testing.assert_allclose(*answers, atol=1e-5)

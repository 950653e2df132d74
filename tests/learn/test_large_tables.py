"""auto on a large table: a sample chooses the variances, and sums over all the rows give the weights."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import accgen, explained, predicted

ROWS, SMALL = 24000, ("--max-vectors", 120)


def table(name, seed, rows, kind):
    """Returns the truth: each class's probability, or the mean value."""
    rng = np.random.default_rng(seed)
    x, site = rng.uniform(-2, 2, (rows, 2)).round(4), rng.integers(0, 3, rows)
    score = 2 * np.sin(2 * x[:, 0]) * x[:, 1] + site / 2
    scores = {"rare": [0 * score, score - 4], "three": [0 * score, score, x[:, 0] - 3]}.get(kind)
    truth = np.exp(scores).T / np.exp(scores).sum(axis=0)[:, None] if scores else score
    label = (truth.cumsum(axis=1) < rng.random((rows, 1))).sum(axis=1) if scores else score + rng.normal(size=rows)
    columns = {"u": x[:, 0], "v": x[:, 1], "site": np.array(list("abc"))[site], "label": label}
    pd.DataFrame(columns).to_csv(name, index=False)
    return truth


@pytest.mark.parametrize("kind", ["rare", "three"])
def test_probabilities_come_near_the_truth(kind):
    table("rows.csv", 0, ROWS, kind)
    truth = table("new.csv", 1, 2000, kind)
    pd.read_csv("rows.csv")[:2000].to_csv("few.csv", index=False)
    errors = []
    for name in ("few.csv", "rows.csv"):
        accgen("train", *SMALL, name, "model")
        accgen("predict", "-b", 1, "new.csv", "model", "out.csv")
        found = pd.read_csv("out.csv")[[f"P({c})" for c in range(truth.shape[1])]].to_numpy()
        errors.append(np.abs(found - truth).mean())
    assert errors[1] < min(0.02, 0.6 * errors[0])
    assert found.mean(axis=0) == pytest.approx(truth.mean(axis=0), abs=0.005)
    assert (explained("model")["rows_behind"], explained("model")["raw_rows"]) == pytest.approx((ROWS, 0))


def test_a_regression_comes_near_the_truth_on_any_threads():
    table("rows.csv", 0, ROWS, "values")
    truth = table("new.csv", 1, 2000, "values")
    for threads in (1, 3):
        accgen("train", "-s", 3, *SMALL, "--threads", threads, "rows.csv", f"model{threads}")
    assert Path("model1").read_bytes() == Path("model3").read_bytes()
    assert np.abs(predicted("new.csv", "model1")[:, 0] - truth).mean() < 0.09


def test_a_source_keeps_the_class_that_a_large_table_lacks():
    table("old.csv", 2, 1500, "three")
    old = pd.read_csv("old.csv")
    old.assign(u=old.u + 6 * (old.label == 2)).to_csv("old.csv", index=False)
    accgen("train", "old.csv", "old")
    table("rows.csv", 0, ROWS + 2000, "three")
    pd.read_csv("rows.csv").query("label < 2").to_csv("rows.csv", index=False)
    accgen("train", *SMALL, "--from", "old", "rows.csv", "model")
    assert np.mean(predicted("old.csv", "model")[old.label == 2, 0] == 2) > 0.8


@pytest.mark.parametrize("rows", [1000, 20000])
def test_one_row_more_than_a_sample_holds_changes_little(rows):
    table("all.csv", 0, rows + 1, "values")
    truth, errors = table("new.csv", 1, 2000, "values"), []
    for count in (rows, rows + 1):
        pd.read_csv("all.csv")[:count].to_csv("rows.csv", index=False)
        accgen("train", "-s", 3, *SMALL, "rows.csv", "model")
        errors.append(np.abs(predicted("new.csv", "model")[:, 0] - truth).mean())
    assert errors[1] == pytest.approx(errors[0], rel=0.25)


def test_rows_that_repeat_with_a_period_are_all_seen():
    slot = np.arange(144 * 150) % 144
    level = np.random.default_rng(0).normal(size=144)[slot]
    pd.DataFrame({"slot": [f"s{n}" for n in slot], "level": level.round(3)}).to_csv("rows.csv", index=False)
    accgen("train", "-s", 3, *SMALL, "rows.csv", "model")
    assert np.abs(predicted("rows.csv", "model")[:, 0] - level).max() < 0.2


def test_rare_categories_that_the_curvature_misses_are_fitted():
    rng = np.random.default_rng(0)
    x, kind = rng.uniform(-2, 2, 30000), np.zeros(30000, int)
    kind[rng.choice(30000, 240, replace=False)] = 1 + np.arange(240) % 30
    truth = np.sin(x) + 0.5 * (kind > 0) * np.cos(kind)
    rows = pd.DataFrame({"x": x, "kind": [f"k{k}" for k in kind], "label": truth + 0.01 * rng.normal(size=30000)})
    rows.to_csv("rows.csv", index=False)
    accgen("train", "-s", 3, *SMALL, "rows.csv", "model")
    assert np.abs(predicted("rows.csv", "model")[:, 0] - truth)[kind > 0].mean() < 0.02

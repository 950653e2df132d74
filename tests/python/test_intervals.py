"""Each interval of assess holds the true figure nine times in ten or more, or is withheld."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import accgen

RUNS = 200


def coverage(model, draw, rows):
    """Per figure: the share of the runs that gave an interval, and of those that it held in."""
    x, y, _ = draw(0, 200_000)
    truths = {row["name"]: row["value"] for row in accgen.assess(model, x, y)}
    found = pd.DataFrame(
        row
        for seed in range(RUNS)
        for x, y, groups in [draw(seed + 1, rows)]
        for row in accgen.assess(model, x, y, groups=groups)
    )
    found["held"] = found.name.map(truths).between(found.low, found.high).where(found.low.notna()).astype(float)
    return found.groupby("name").held.agg(given=lambda held: held.notna().mean(), held="mean")


@pytest.mark.parametrize("rows", [50, 400])
@pytest.mark.parametrize("is_skewed", [False, True])
def test_with_lognormal_errors(rows, is_skewed):
    def draw(seed, count):
        rng = np.random.default_rng(seed)
        x, errors = rng.normal(size=(count, 1)), rng.normal(size=count)
        return x, 3 * x[:, 0] + (np.exp(errors) if is_skewed else errors), None

    found = coverage(accgen.SVR(method="auto").fit(*draw(1000, 1000)[:2]), draw, rows)
    assert (found.given == 1).all()
    assert found.held.between(0.88, 1 if is_skewed else 0.99).all(), found


@pytest.mark.parametrize("ill", [1, 3, 6, 15])
def test_with_events_in_few_groups(ill):
    def draw(seed, count):
        rng = np.random.default_rng(seed)
        groups = np.arange(count) // 10
        y = groups % 60 < ill
        return (y + 0.8 * rng.normal(size=count)[groups] + 0.6 * rng.normal(size=count))[:, None], y, groups

    found = coverage(accgen.SVC(method="auto").fit(*draw(1000, 6000)[:2]), draw, 600)
    assert (found.given[["auc", "balanced", "calibration_slope"]] == (ill >= 5)).all()
    assert not (found.held < 0.88).any(), found


def test_with_many_classes():
    def draw(seed, count):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(count, 4))
        return x, (special.softmax(1.5 * x, axis=1).cumsum(1) < rng.random((count, 1))).sum(1), None

    found = coverage(accgen.SVC(method="auto").fit(*draw(1000, 200)[:2]), draw, 150)
    assert found.held.between(0.9, 0.995).all(), found

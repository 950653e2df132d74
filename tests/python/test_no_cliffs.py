"""Nowhere in a sweep of shapes is auto far behind its source unchanged, or a logistic or ridge regression.

ACCGEN_SWEEP=fine takes many more shapes.
"""

import os

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, RidgeCV

import accgen

# Classes, rows in each, and features. One class stands for a regression.
COARSE = [
    *((2, 3, 2), (2, 1, 2000), (2, 30, 200), (2, 2500, 5), (3, 2, 20), (10, 1, 20), (10, 30, 2), (10, 5, 2000)),
    *((40, 2, 384), (40, 10, 20), (300, 1, 200), (120, 2, 20)),
    *((1, 5, 2), (1, 10, 20), (1, 30, 2000), (1, 300, 200), (1, 50000, 2)),
]
FINE = [
    *(
        (classes, each, features)
        for classes in (2, 3, 10, 40, 300)
        for each in (1, 2, 3, 10, 30)
        for features in (2, 20, 200, 2000)
        if classes * each >= 5 and classes**2 * each <= 180_000
    ),
    *((2, each, features) for each in (500, 501, 10000, 10001, 25000) for features in (2, 50)),
    *(
        (1, rows, features)
        for rows in (5, 10, 30, 100, 1000, 1001, 20000, 20001, 50000)
        for features in (2, 20, 200, 2000)
        if rows * features <= 2_100_000
    ),
]
TEST_ROWS, SOURCE_ROWS = 1500, 300


def draw(classes, rows, features, seed, moved=0.0):
    """Gaussian classes, or a noisy linear function. Another domain has somewhat other centres, or slopes."""
    centres, change = np.random.default_rng(0).normal(size=(2, classes, features))
    centres = (centres + moved * change) / np.sqrt(features)
    rng = np.random.default_rng(seed)
    noise, y = rng.normal(size=(rows, features)), np.arange(rows) % classes
    if classes == 1:
        return noise, noise @ centres[0] + rng.normal(0, 0.3, rows) * np.linalg.norm(centres[0])
    return noise + centres[y] * (1 + np.log(classes)) * max(1, features / 20) ** 0.25, y


def peer(classes):
    return RidgeCV(np.logspace(-2, 4, 13)) if classes == 1 else LogisticRegression(C=0.3, max_iter=300)


def score(model, x, y):
    """The accuracy, or 1 less the root of the share of variance that is left."""
    return model.score(x, y) if hasattr(model, "classes_") else 1 - np.sqrt(1 - model.score(x, y))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["none", "linear", "ours"])
@pytest.mark.parametrize(("classes", "each", "features"), FINE if os.getenv("ACCGEN_SWEEP") == "fine" else COARSE)
def test_auto_keeps_up(classes, each, features, kind):
    ours = accgen.SVR if classes == 1 else accgen.SVC
    theirs = draw(classes, max(SOURCE_ROWS, 3 * classes), features, 1, moved=0.2)
    source = None if kind == "none" else (peer(classes) if kind == "linear" else ours(method="auto")).fit(*theirs)
    test, leads = draw(classes, TEST_ROWS, features, 2), []
    for seed in range(3, 4 + 200 // (10 + classes * each)):  # few rows need more draws
        own = draw(classes, classes * each, features, seed)
        rivals = [peer(classes).fit(*own), *filter(None, [source])]
        found = score(ours(method="auto", sources=source).fit(*own), *test)
        leads.append([found - score(rival, *test) for rival in rivals])
    assert np.mean(leads, axis=0).max() > -0.05
    assert np.mean(leads, axis=0).min() > -0.2

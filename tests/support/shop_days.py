"""A table in which single days and shops have effects of their own, which no smooth function follows."""

import numpy as np
import pandas as pd

EFFECTS = np.random.default_rng(0).normal(size=(3, 1000))


def shop_days(seed, rows=24000, classes=2):
    """Returns the table, and the truth: each class's probability, or with one class the mean value."""
    rng = np.random.default_rng(seed)
    month, day, shop = rng.integers(1, 13, rows), rng.integers(1, 15, rows), rng.integers(0, 250, rows)
    x, kind = rng.normal(size=rows).round(4), rng.integers(0, 4, rows)
    score = x + EFFECTS[0, month * 31 + day] + EFFECTS[1, shop]
    scores = np.exp([0 * score, score, EFFECTS[2, shop]][:classes]).T
    truth = scores / scores.sum(axis=1)[:, None] if classes > 1 else score[:, None]
    label = (truth.cumsum(axis=1) < rng.random((rows, 1))).sum(axis=1) if classes > 1 else rng.normal(score)
    columns = {"month": month, "day": day, "shop": 5000 + 3 * shop, "x": x, "kind": np.array(list("abcd"))[kind]}
    return pd.DataFrame(columns | {"label": label}), truth

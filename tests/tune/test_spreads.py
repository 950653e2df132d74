"""A large table's labels show how much each column should count."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import accgen, predicted


def write(path, seed, rows, kind):
    """Two columns of twelve matter. Returns the true values or chances."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(rows, 12))
    truth = 2 * np.sin(2 * z[:, 0]) * z[:, 1] + np.cos(3 * z[:, 1])
    table = pd.DataFrame(np.exp(1.5 * z + 3) if kind == "skewed" else z).round(3).add_prefix("x")
    table["shop"] = rng.choice(list("abcde"), rows)
    table["label"] = (truth + rng.logistic(size=rows) / 2 > 0) * 1 if kind == "classes" else rng.normal(truth, 0.5)
    table.to_csv(path, index=False)
    return truth


def error_of(model, kind):
    truth = write("new.csv", 1, 2000, kind)
    values = predicted("new.csv", model)[:, 0]
    return np.mean(values != (truth > 0)) if kind == "classes" else np.abs(values - truth).mean()


@pytest.mark.parametrize(("kind", "most_error"), [("values", 0.1), ("skewed", 0.1), ("classes", 0.04)])
def test_the_columns_that_matter_are_found_on_any_threads(kind, most_error):
    write("rows.csv", 0, 21000, kind)
    for threads in (1, 3):
        accgen("train", "-s", 3 * (kind != "classes"), "--threads", threads, "rows.csv", f"model{threads}")
    assert Path("model1").read_bytes() == Path("model3").read_bytes()
    assert error_of("model1", kind) < most_error


def test_a_given_scaling_stays():
    write("rows.csv", 0, 21000, "skewed")
    accgen("train", "-s", 3, "--method", "auto", "--scale", "range", "rows.csv", "model")
    assert re.search(r"^scaling (\w+)", Path("model").read_text(), re.MULTILINE)[1] == "range"

"""--group and --time."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from helpers import accgen, explained, refusal, write


def cross_validated(*words):
    return float(re.search(r"Validation Accuracy = ([\d.]+)", accgen("train", "-v", 5, *words).stdout)[1])


def wearers(name, seed):
    """Each one's rows are near-copies, and the labels are random."""
    rng = np.random.default_rng(seed)
    wearer = rng.permutation(np.repeat(np.arange(80), 5))
    x = rng.normal(size=(80, 6))[wearer] + 0.01 * rng.normal(size=(400, 6))
    frame = pd.DataFrame(x.round(4), columns=list("abcdef"))
    frame.assign(wearer=[f"w{n}" for n in wearer], label=rng.permutation(80)[wearer] % 2).to_csv(name, index=False)
    return name


@pytest.mark.parametrize("flags", ["", "--method none -c 100 -g 1", "--method none --tune"])
def test_groups_of_near_copies_give_chance(flags):
    assert cross_validated(*flags.split(), "--ignore", "wearer", wearers("rows.csv", 0)) > 85
    assert 35 < cross_validated(*flags.split(), "--group", "wearer", "rows.csv") < 62


def test_a_model_that_was_tuned_by_groups_claims_no_skill_and_needs_no_group():
    accgen("train", "--group", "wearer", wearers("rows.csv", 0), "model")
    assert explained("model")["skill"] < 0.1
    pd.read_csv("rows.csv").drop(columns="wearer").to_csv("bare.csv", index=False)
    assert accgen("predict", "bare.csv", "model").stdout == accgen("predict", "rows.csv", "model").stdout


def test_compare_keeps_groups_whole():
    accgen("train", "--group", "wearer", wearers("old.csv", 1), "old")
    words = "--json", "--method", "auto", "--set", "repeats=1", "--group", "wearer", "--from", "old"
    report = json.loads(accgen("compare", *words, wearers("rows.csv", 0)).stdout)
    assert report["helps"] == 0
    assert all(row["accuracy"] < 65 for row in report["rows"] if row["accuracy"])


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%Y%m%d"])
def test_time_only_looks_forward(spelling):
    """Each stretch of days has its own place and label, which only its own rows give away."""
    rng = np.random.default_rng(0)
    stretch = np.arange(360) // 6
    frame = pd.DataFrame((rng.normal(size=(60, 5))[stretch] + 0.01 * rng.normal(size=(360, 5))).round(4))
    frame = frame.set_axis(list("abcde"), axis=1).assign(
        day=pd.date_range("2023-06-01", periods=360).strftime(spelling), label=rng.permutation(60)[stretch] % 2
    )
    frame.sample(frac=1, random_state=0).to_csv("rows.csv", index=False)
    flags = "--method", "none", "-c", 100, "-g", 1
    assert cross_validated(*flags, "--ignore", "day", "rows.csv") > 95
    assert cross_validated(*flags, "--time", "day", "rows.csv") < 68


def test_keys_that_cannot_make_folds_are_refused():
    rows = write("rows.csv", "x,who,when,label / 1,a,1,0 / 2,a,2,1 / 3,a,soon,0 / 4,a,4,1")
    assert "2 groups" in refusal("train", "-v", 2, "--group", "who", "--ignore", "when", rows)
    assert re.search("rows.csv.*4.*'soon'", refusal("train", "-v", 2, "--time", "when", rows))
    assert "'whom'" in refusal("train", "-v", 2, "--group", "whom", rows)
    assert "table" in refusal("train", "-v", 2, "--group", "who", write("rows.svm", "1 1:1 / 2 1:2"))

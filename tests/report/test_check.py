"""accgen check, and predict's warning."""

import json
import re

import numpy as np
import pytest
from helpers import accgen, blobs, refusal, run, save, write
from scipy import stats


def checked(x, model="model"):
    return json.loads(accgen("check", "--json", save("new", x, [0] * len(x)), model).stdout)


@pytest.mark.parametrize("flags", ["", "-t 0", "--scale standard", "--scale unit"])
@pytest.mark.parametrize("density", [1, 0.1])
def test_drift_is_told_from_none(flags, density):
    shape = {"features": 30, "density": density}
    accgen("train", *flags.split(), save("old", *blobs(0, rows=400, **shape)), "model")
    assert sum(checked(blobs(seed, rows=150, **shape)[0])["drifted"] for seed in range(1, 6)) == 0
    x = blobs(9, rows=150, **shape)[0]
    x[:, 4] += 2.5
    report = checked(x)
    assert (report["drifted"], report["rows"][0]["column"], report["columns_moved"]) == (1, "feature 5", 1)
    assert report["rows"][0]["mean"] == pytest.approx(x[:, 4].mean())


def test_a_move_towards_the_centre_is_drift_too():
    accgen("train", save("old", *blobs(0, rows=400)), "model")
    report = checked(blobs(1, rows=200, spread=0.3)[0])
    assert (report["drifted"], report["far"], report["distance_auc"] < 0.5) == (1, 0, True)


def test_the_test_of_distances_is_mann_and_whitneys():
    x, y = blobs(0, rows=60, spread=4)
    accgen("train", "-c", 0.01, save("old", x, y), "model")  # every row is a vector
    new = blobs(1, rows=80, spread=4.5)[0]
    old, now = (np.sort(np.linalg.norm(rows[:, None] - x, axis=2))[:, place] for rows, place in ((x, 1), (new, 0)))
    report, oracle = checked(new), stats.mannwhitneyu(now, old, alternative="greater")
    assert report["distance_auc"] == pytest.approx(oracle.statistic / 4800, abs=0.002)
    assert report["distance_p_value"] == pytest.approx(oracle.pvalue, rel=0.1)
    assert report["far"] == pytest.approx(100 * np.mean(now > old.max()))
    assert sum(report[f"predicted:{label}"] for label in (1, 2, 3)) == pytest.approx(100)


@pytest.mark.parametrize("kernel", [0, 2])
@pytest.mark.parametrize("spread", [0.5, 2])
def test_a_model_from_svm_train_has_only_its_vectors(kernel, spread):
    run("svm-train", "-t", kernel, save("old", *blobs(0, rows=600, spread=spread)), "model")
    same, moved = (checked(blobs(1, rows=500, spread=spread, shift=shift)[0]) for shift in (0, 8))
    assert (same["drifted"], moved["drifted"], "weaker" in same["verdict"]) == (0, 1, True)


def test_a_table_names_its_columns_and_categories():
    def table(name, seed, tints):
        rng = np.random.default_rng(seed)
        return write(
            name,
            "size,tint,label / "
            + " / ".join(f"{rng.normal(n % 2):.2f},{rng.choice(tints)},k{n % 2}" for n in range(200)),
        )

    accgen("train", table("old", 0, ["red", "tan", "tan", "tan"]), "model")
    lines = accgen("check", table("new", 1, ["red", "red", "red", "tan"]), "model").stdout.splitlines()
    assert re.search("tint=(red|tan) and 1 more have moved", " ".join(lines[-2:]))
    assert max(map(len, lines)) <= 80
    assert "a check needs 10" in refusal("check", write("few", "size,tint / 1,red"), "model")
    assert "lacks the model's" in refusal("check", write("other", "size,hue" + " / 1,red" * 12), "model")


def test_predict_warns_once_of_rows_that_are_plainly_far():
    accgen("train", save("old", *blobs(0)), "model")
    for shift, warnings in ((0, 0), (0.5, 0), (5, 1)):
        assert (
            accgen("predict", save("new", *blobs(1, rows=9000, shift=shift)), "model").stderr.count("far from")
            == warnings
        )

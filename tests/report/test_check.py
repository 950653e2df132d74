"""accgen check, and predict's warning."""

import json
import re

import numpy as np
import pytest
from helpers import accgen, accuracy, blobs, predicted, refusal, run, save, write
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


def test_a_part_of_the_training_rows_differs_but_has_not_drifted():
    accgen("train", save("old", *blobs(0, rows=400)), "model")
    x = blobs(1, rows=600)[0]
    for part in (blobs(1, rows=200, spread=0.3)[0], x[x[:, 0] > np.quantile(x[:, 0], 2 / 3)]):
        report = checked(part)
        assert (report["drifted"], report["differs"]) == (0, 1)
        accgen("check", "--fail", "new", "model")
    accgen("check", "--fail", save("new", x + 2, [0] * 600), "model", code=2)
    accgen("check", "new", "model")


def patients(name, seed, rows=600, wards=("east", "west"), gaps=0.02, too_large=0.0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 2))
    y = x.sum(axis=1) + rng.logistic(size=rows) > 0
    ward = np.where(rng.random(rows) < gaps, "", rng.choice(wards, rows))
    dose = (5 + x[:, 0]) * np.where(rng.random(rows) < too_large, 100, 1)
    lines = (f"{a:.3f},{b:.3f},{w},{int(k)}" for a, b, w, k in zip(dose, x[:, 1], ward, y, strict=True))
    return write(name, "\n".join(["dose,score,ward,label", *lines]))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"wards": ["north"]}, "a category that the model has not seen in ward"),
        ({"too_large": 0.08}, "dose is far outside"),
        ({"gaps": 0.6}, "a gap in ward"),
    ],
)
def test_new_cells_and_a_far_minority_are_drift(change, cause):
    accgen("train", patients("old.csv", 0), "model")
    report = json.loads(accgen("check", "--json", patients("new.csv", 1, **change), "model").stdout)
    assert report["drifted"] == 1
    assert cause in report["verdict"]
    assert not any(row["moved"] and "=" in row["column"] for row in report["rows"])


def test_the_expected_accuracy_is_the_mean_probability_of_the_answers():
    accgen("train", patients("old.csv", 0), "model")
    report = json.loads(accgen("check", "--json", patients("new.csv", 1, rows=4000), "model").stdout)
    probabilities = predicted("new.csv", "model", "-b", 1, delimiter=",")[:, 1:]
    assert report["expected_accuracy"] == pytest.approx(100 * probabilities.max(axis=1).mean(), abs=0.01)
    assert report["expected_accuracy"] == pytest.approx(accuracy("new.csv", "model"), abs=4)
    assert report["drifted"] == 0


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

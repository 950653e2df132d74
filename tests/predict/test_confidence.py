"""Ranges and possible labels hold the truth as often as is asked."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from helpers import accgen, blobs, refusal, save, write


def prices(name, seed, rows):
    """The errors are lopsided, and grow with the size."""
    rng = np.random.default_rng(seed)
    size, age, town = rng.uniform(1, 5, rows), rng.normal(size=rows), rng.choice(["ash", "elm"], rows)
    price = 10 * size - 2 * age + 5 * (town == "elm") + size * (rng.exponential(size=rows) - 1)
    frame = pd.DataFrame({"size": size, "age": age, "town": town, "price": price}).round(3)
    frame.to_csv(name, index=False)
    return frame


def answers(*words):
    return pd.read_csv(io.StringIO(accgen("predict", "-q", *words).stdout), dtype={"possible": str})


@pytest.mark.parametrize(("rows", "draws"), [(20, 12), (300, 3), (6000, 1)])
def test_ranges_hold_the_truth(rows, draws):
    truth, held = prices("test.csv", 99, 1500).price, {0.5: [], 0.9: []}
    for seed in range(draws):
        prices("few.csv", seed, rows)
        accgen("train", "-s", 3, "few.csv", "model")
        for confidence, shares in held.items():
            out = answers("--confidence", confidence, "test.csv", "model")
            assert list(out) == ["predicted", "low", "high"]
            assert out.predicted.between(out.low, out.high).all()
            shares.append(truth.between(out.low, out.high).mean())
    assert np.mean(held[0.9]) == pytest.approx(0.9, abs=0.04)
    assert np.mean(held[0.5]) == pytest.approx(0.5, abs=0.08)


def test_ranges_follow_the_errors_and_widen_far_from_the_rows():
    frame = prices("rows.csv", 0, 1500)
    accgen("train", "-s", 3, "rows.csv", "model")
    out = answers("--confidence", 0.9, "rows.csv", "model")
    width = out.high - out.low
    assert width[frame["size"] > 4].mean() > 2 * width[frame["size"] < 2].mean()
    assert (out.high - out.predicted).mean() > 1.4 * (out.predicted - out.low).mean()
    out = answers("--confidence", 0.9, write("far.csv", "size,age,town / 3,0,ash / 3,15,ash"), "model")
    assert (out.high - out.low)[1] > 2 * (out.high - out.low)[0]


@pytest.mark.parametrize("shift", [0, -1])
def test_only_values_that_were_negative_give_negative_answers(shift):
    x = np.random.default_rng(0).normal(size=(200, 2))
    accgen(
        "train", "-s", 3, "--method", "auto", save("rows", x, np.maximum(0, 3 * x[:, 0] + 3).round() + shift), "model"
    )
    out = answers("--confidence", 0.9, save("test", 3 * x, np.zeros(200)), "model")
    assert (out.low.min() == out.predicted.min() == 0) == (shift == 0)


@pytest.mark.parametrize(("labels", "density"), [((1, 2), 1), ((3, 1, 2, 7, 9), 1), ((3, 1, 2), 0.4)])
def test_possible_labels_hold_the_truth(labels, density):
    shape = {"labels": labels, "density": density, "spread": 2.5}
    x, y = blobs(50, 2000, **shape)
    held = []
    for seed in range(5):
        accgen("train", "--method", "auto", save("few", *blobs(seed, 100, **shape)), "model")
        out = answers("--confidence", 0.9, save("test", x, y), "model")
        sets = out.possible.str.split("|")
        assert all(str(label) in labels for label, labels in zip(out.predicted, sets, strict=True))
        held.append(np.mean([str(label) in labels for label, labels in zip(y, sets, strict=True)]))
    assert np.mean(held) == pytest.approx(0.9, abs=0.035)
    figures = json.loads(accgen("assess", "--json", "--confidence", 0.9, "test", "model").stdout)["rows"]
    assert [row["value"] for row in figures[-2:]] == pytest.approx([100 * held[-1], sets.str.len().mean()])


def test_assess_counts_the_ranges_that_held_in_each_part():
    prices("rows.csv", 0, 200)
    accgen("train", "-s", 3, "rows.csv", "model")
    frame = prices("test.csv", 1, 400)
    out = answers("--confidence", 0.8, "test.csv", "model")
    report = json.loads(accgen("assess", "--json", "--confidence", 0.8, "--by", "town", "test.csv", "model").stdout)
    for name, values in (("coverage", 100 * frame.price.between(out.low, out.high)), ("width", out.high - out.low)):
        found = {row["by"]: row["value"] for row in report["by"] if row["name"] == name}
        assert found == pytest.approx(values.groupby(frame.town).mean().to_dict())
    assert "Its ranges held the truth" in report["verdict"]


@pytest.mark.parametrize("confidence", [0, 1, 90, -0.1, "nan", "high"])
def test_a_confidence_is_between_0_and_1(confidence):
    accgen("train", "--method", "auto", save("rows", *blobs(0)), "model")
    assert "confidence" in refusal("predict", "--confidence", confidence, "rows", "model")


@pytest.mark.parametrize(
    "words",
    [
        "predict --confidence 0.9 rows model",
        "predict --reasons 2 rows model",
        "assess --confidence 0.9 rows model",
        "explain --html page.html model",
        "export --to c --confidence 0.9 model out.h",
    ],
)
def test_an_svm_says_what_it_cannot_give(words):
    accgen("train", save("rows", *blobs(0)), "model")
    assert "this is an SVM" in " ".join(refusal(*words.split()).split())

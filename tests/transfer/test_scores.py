"""--scores: an earlier model of any kind, as columns of the data."""

import json

import numpy as np
import pytest
from helpers import accgen, accuracy, blobs, explained, refusal, write
from sklearn.linear_model import LogisticRegression

THREE = {"labels": ("elk", "owl", "red, fox"), "features": 12, "spread": 2.0}
TWO = {**THREE, "labels": ("ill", "well")}


def table(name, columns):
    lines = [[f'"{cell}"' for cell in row] for row in [columns, *zip(*columns.values(), strict=True)]]
    with open(name, "w") as file:
        file.writelines(",".join(line) + "\n" for line in lines)
    return name


def scored(name, seed, rows, shape, form=None):
    """With the columns P(LABEL), or with `form` of the log odds in the column "score"."""
    earlier = LogisticRegression().fit(*blobs(0, rows=900, **shape))
    x, y = blobs(seed, rows=rows, **shape)
    scores = {f"P({label})": p for label, p in zip(earlier.classes_, earlier.predict_proba(x).T, strict=True)}
    scores = {"score": form(earlier.decision_function(x))} if form else scores
    table(name, {**{f"x{c}": column for c, column in enumerate(x.T)}, **scores, "label": y})
    return ",".join(scores), 100 * earlier.score(x, y)


@pytest.mark.parametrize(
    ("shape", "form"), [(THREE, None), (TWO, None), (TWO, lambda f: 600 - 40 * f), (TWO, lambda f: 1 / (1 + np.exp(f)))]
)
def test_scores_keep_the_earlier_models_accuracy_and_are_then_needed(shape, form):
    columns, _ = scored("own", 1, 18, shape, form)
    _, unchanged = scored("test", 2, 900, shape, form)
    assert "needs the earlier model's scores" in accgen("train", "--scores", columns, "own", "model").stdout
    assert accuracy("test", "model") > unchanged - 3
    x, y = blobs(2, **shape)
    bare = table("bare", {**{f"x{c}": column for c, column in enumerate(x.T)}, "label": y})
    assert "scores" in refusal("predict", bare, "model")
    assert "scores" in accgen("export", "--to", "c", "model", "model.h").stderr


def test_compare_takes_scores_beside_models():
    columns, _ = scored("own", 1, 30, TWO)
    _, unchanged = scored("test", 2, 300, TWO)
    scored("old", 3, 100, TWO)
    accgen("train", "--ignore", "P(ill)", "--ignore", "P(well)", "old", "source")
    words = "--json", "--method", "auto", "--scores", columns, "--from", "source", "--test", "test", "own"
    rows = {row["name"]: row for row in json.loads(accgen("compare", *words).stdout)["rows"]}
    assert rows[columns]["accuracy"] == pytest.approx(unchanged)
    assert rows["source"]["accuracy"] == pytest.approx(accuracy("test", "source"), abs=1e-3)


def test_two_models_have_their_names_before_their_columns():
    x, y = blobs(1, rows=40, **TWO)
    right = np.where(y == "ill", 0.8, 0.3) + x[:, 1] / 100
    table("own", {"x": x[:, 0], "a:P(ill)": right, "b:P(ill)": 1 - right, "label": y})
    accgen("train", "--scores", "a:P(ill)", "--scores", "b:P(ill)", "own", "model")
    assert [row["used"] for row in explained("model")["rows"]] == [1, 0]
    assert "b:P(ill)" not in explained("model")["needs"]


def test_a_regression_is_corrected_from_its_scores():
    def values(name, seed, rows):
        x = np.random.default_rng(seed).normal(size=(rows, 8))
        truth = np.sin(2 * x).sum(axis=1)
        table(name, {**{f"x{c}": column for c, column in enumerate(x.T)}, "old": 10 * truth, "label": truth + 10})
        return truth + 10

    values("own", 0, 20)
    truth = values("test", 1, 200)
    accgen("train", "-s", 3, "--scores", "old", "own", "model")
    assert np.array(accgen("predict", "test", "model").stdout.split()[1:], float) == pytest.approx(truth, abs=0.1)


@pytest.mark.parametrize(
    ("cell", "cause"), [("1.5", "from 0 to 1"), ("", "is missing"), ("high", "P(ill)"), ("-0.1", "from 0 to 1")]
)
def test_a_bad_score_is_named_with_its_line(cell, cause):
    def rows(name, third):
        return table(name, {"x": [1, 2, 3, 4], "P(ill)": [0.9, 0.2, third, 0.1], "label": ["ill", "well"] * 2})

    accgen("train", "--scores", "P(ill)", rows("good", 0.8), "model")
    for words in (("train", "--scores", "P(ill)", rows("bad", cell), "next"), ("predict", "bad", "model")):
        message = refusal(*words)
        assert "bad: line 4" in message
        assert cause in message


def test_constant_scores_are_skipped_and_unknown_columns_named():
    table("own", {"x": range(8), "score": [0.5] * 8, "label": ["ill", "well"] * 4})
    assert "is skipped" in accgen("train", "--scores", "score", "own", "model").stderr
    assert explained("model")["needs"] is None
    assert "'risk'" in refusal("train", "--scores", "risk", "own", "model")
    assert "P(LABEL)" in refusal("train", "--scores", "x,score", "own", "model")


@pytest.mark.parametrize(("present", "other"), [("no", "no"), ("yes", "not yes")])
def test_a_batch_of_one_class_takes_one_column_of_probabilities(present, other):
    chances = [0.1, 0.3, 0.2, 0.4] if present == "no" else [0.9, 0.7, 0.8, 0.6]
    write("own", "x,P(yes),label / " + " / ".join(f"{n},{p},{present}" for n, p in enumerate(chances)))
    accgen("train", "--scores", "P(yes)", "own", "model")
    answers = accgen("predict", write("test", "x,P(yes) / 1,0.02 / 1,0.98"), "model").stdout.splitlines()
    assert answers[1:] == [other, "yes"]

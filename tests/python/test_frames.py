"""A loaded model reads a data frame as the command reads the table."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from helpers import accgen as command
from helpers import blobs

import accgen
from accgen import _cells

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def table(rng, rows, tints):
    kind = np.arange(rows) % 4
    frame = pd.DataFrame(
        {
            "ref": [f"# {n}" for n in range(rows)],
            "size": (rng.normal(kind, 1) * 100).round(1),
            "tint": np.array(tints)[(kind + rng.integers(3, size=rows)) % len(tints)],
            "kids": rng.integers(3, size=rows) + kind // 2,
            "dose": np.where(rng.random(rows) < 0.2, -9, rng.exponential(1 + kind).round(3)),
            "smokes": rng.random(rows) < 0.2 * kind,
        }
    )
    frame = frame.mask(rng.random(frame.shape) < 0.15 * (rng.random(6) < 0.7))
    return frame.assign(label=np.array(["ant", "bee", "Bee", "elk"])[kind])


def answers(frame, header):
    frame.to_csv("test.csv", index=False, header=header, na_rep="?")
    return pd.read_csv(io.StringIO(command("predict", "--decision", "test.csv", "model").stdout))


@pytest.mark.parametrize("scale", ["none", "range", "standard", "log", "unit"])
@pytest.mark.parametrize("seed", range(4))
def test_generated_tables(seed, scale):
    rng, header = np.random.default_rng(seed), seed != 3
    table(rng, 60, ["red", "tan", "dark, blue", "NaN"]).to_csv("data.csv", index=False, header=header)
    flags = ["--ignore", 1, "--categorical", 4, "--missing", ["-9", "5=-9"][seed % 2], "--relabel", "Bee=bee"]
    command("train", *flags, "--scale", scale, "-g", "scale", "data.csv", "model")
    frame = table(rng, 40, ["red", "tan", "pink", "dark, blue"])
    frame = frame.mask(np.outer(np.arange(40) == 0, np.arange(7) < 6))
    frame = frame.iloc[:, rng.permutation(7)] if header else frame.iloc[:, :-1].set_axis(range(6), axis=1)
    expected, model = answers(frame, header), pickle.loads(pickle.dumps(accgen.load("model")))
    assert model.predict(frame).tolist() == expected["predicted"].tolist()
    assert model.predict(frame.convert_dtypes()).tolist() == expected["predicted"].tolist()
    values = model.set_params(decision_function_shape="ovo").decision_function(frame)
    assert values == pytest.approx(expected.iloc[:, 1:].to_numpy(), abs=1e-9)


def test_arrays_have_a_column_per_category():
    frame = table(np.random.default_rng(0), 80, ["red", "tan"])[["size", "tint", "label"]].dropna()
    frame.to_csv("data.csv", index=False)
    command("train", "data.csv", "model")
    dummies, model = pd.get_dummies(frame[["size", "tint"]]), accgen.load("model")
    for x in (dummies, dummies.to_numpy(float)):
        assert model.predict(x).tolist() == answers(frame, True)["predicted"].tolist()


def test_arrays_of_numbers_get_the_codes_and_means_too():
    frame = table(np.random.default_rng(0), 80, ["red"])[["label", "size", "dose"]]
    frame.to_csv("data.csv", index=False)
    command("train", "--missing", -9, "data.csv", "model")
    assert (
        accgen.load("model").predict(frame.iloc[:, 1:].to_numpy()).tolist()
        == answers(frame, True)["predicted"].tolist()
    )


def test_whole_columns_are_spelt_as_their_single_values_are():
    columns = [
        np.array([0.1, -0.0, 3.0, np.nan, 1e15, 1e-7, np.inf, 0.1]),
        np.float32([0.1, 2, np.nan, 1e20]),
        np.array([True, False, True]),
        np.array([2**62, -1]),
        np.array(["a", " ", "é", "a"]),
        np.array([1, True, 1.0, None, "", "x", b"y", pd.NA, np.nan, "nan"], object),
        np.array(["2024-01-02", "NaT"], "datetime64[D]"),
    ]
    for column in columns:
        texts, places = _cells._distinct_texts(column)
        assert [texts[place] for place in places] == list(map(_cells.cell_text, column))


def test_a_frame_gives_the_same_model_in_any_number_of_parts(monkeypatch):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"u": rng.normal(size=60), "kind": rng.choice(["é", "b", None], 60)})
    whole = accgen.SVC(method="auto").fit(frame, frame.u > 0).decision_function(frame)
    monkeypatch.setattr(_cells, "_CELLS_AT_ONCE", 25)
    assert np.array_equal(accgen.SVC(method="auto").fit(frame, frame.u > 0).decision_function(frame), whole)
    with pytest.raises(ValueError, match="NUL"):
        accgen.SVC(method="auto").fit(frame.replace("b", "b\0c"), frame.u > 0)


def test_an_update_from_rows_without_gaps_predicts_rows_with_gaps():
    x, y = blobs(0, rows=150, features=3)
    frame = pd.DataFrame(x, columns=list("abc"))
    model = accgen.SVC(sources=accgen.SVC(method="auto").fit(frame[:90], y[:90])).fit(frame[90:], y[90:])
    assert model.score(frame.assign(c=np.nan), y) > 0.5

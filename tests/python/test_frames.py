"""A loaded model reads a data frame as the command reads the table."""

import io
import pickle
import warnings

import numpy as np
import pandas as pd
import polars
import pyarrow
import pyarrow.csv
import pytest
from helpers import accgen as command
from helpers import blobs

import accgen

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


def typed_frame(count=300):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "size": rng.normal(size=count),
            "rooms": pd.array(rng.choice([1, 2, 3, None], count), "Int64"),
            "region": rng.choice(["NA", "EU", "é", None], count),
            "is_new": rng.random(count) < 0.5,
            "weight": [f"{value:.1f} kg" for value in rng.uniform(40, 90, count)],
            "seen": pd.date_range("2024-01-01", periods=count),
        }
    )
    return frame, (frame["size"] + frame.is_new + (frame.region == "NA") + frame.rooms.isna() > 1).to_numpy()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_all_frames_agree_with_each_other_and_with_their_files():
    frame, y = typed_frame()
    expected = accgen.SVC(method="auto").fit(frame, y).predict_proba(frame)
    table = pyarrow.Table.from_pandas(frame)
    for other in (table, polars.from_arrow(table)):
        assert np.array_equal(accgen.SVC(method="auto").fit(other, y).predict_proba(other), expected)
    frame.assign(label=y).to_csv("pandas.csv", index=False)
    polars.from_pandas(frame.assign(label=y)).write_csv("polars.csv")
    pyarrow.csv.write_csv(pyarrow.Table.from_pandas(frame.assign(label=y)), "arrow.csv")
    for name in ("pandas.csv", "polars.csv", "arrow.csv"):
        command("train", name, "model")
        assert accgen.load("model").predict_proba(table) == pytest.approx(expected, abs=1e-4)
        assert accgen.load("model").score(frame, y) == np.mean(expected.argmax(axis=1) == y)


@pytest.mark.parametrize("convert", [lambda frame: frame, pyarrow.Table.from_pandas, polars.from_pandas])
def test_a_frames_types_decide(convert):
    rng = np.random.default_rng(0)
    shop, days = rng.integers(0, 30, 900), rng.uniform(0, 20, 900)
    frame = pd.DataFrame({"shop": pd.Categorical(shop.astype(str)), "stay": pd.to_timedelta(days, unit="D")})
    for y in (shop % 2, days > 10):
        model = accgen.SVC(method="auto").fit(convert(frame[:600]), y[:600])
        assert model.score(convert(frame[600:]), y[600:]) > 0.97


def test_a_duration_is_the_same_in_a_frame_and_in_its_file():
    stay = pd.to_timedelta(np.random.default_rng(0).integers(1, 20, 200), unit="D")
    frame = pd.DataFrame({"stay": stay, "label": stay.days > 9})
    frame.to_csv("data.csv", index=False)
    command("train", "data.csv", "model")
    assert accgen.load("model").score(frame[["stay"]], frame.label) == 1


def test_no_row_of_a_frame_is_skipped_and_odd_cells_are_named():
    frame = pd.DataFrame({"kind": ["p", "q"] * 15 + ["Total"], "a": [*range(30), 435]})
    model = accgen.SVC(method="auto").fit(frame[:30], frame.a[:30] > 14)
    with pytest.warns(UserWarning, match="has not seen"):
        assert len(model.predict(frame)) == 31
    with pytest.raises(ValueError, match="NUL"):
        model.predict(frame.replace("q", "q\0"))
    with pytest.raises(ValueError, match=r"line 2: column 2 \(a\) is not a finite number"):
        model.predict(frame.assign(a=frame.a.replace(1, np.inf)))


def test_what_is_left_out_gets_a_warning():
    frame, y = typed_frame(60)
    with pytest.warns(UserWarning, match=r"left out as dates: .* \(seen\)"):
        accgen.SVC(method="auto").fit(frame[["size", "seen"]], y)


def test_truth_has_one_spelling():
    flag = np.arange(120) % 3 == 0
    frames = [pd.DataFrame({"flag": cells, "a": np.arange(120) % 7}) for cells in (flag, flag * 1, flag.astype(str))]
    source = accgen.SVC(method="auto").fit(frames[0].astype({"flag": "category"}), flag)
    source.save("model")
    for frame in frames:
        assert accgen.SVC(method="auto").fit(frame, flag).score(frames[0], flag) == source.score(frame, flag) == 1
        assert accgen.SVC(sources=source).fit(frame[:20], flag[:20] * 1).explain().summary["sources_used"] == 1
        frame.assign(label=np.where(flag, "TRUE", "FALSE")).to_csv("data.csv", index=False)
        assert "Accuracy = 100%" in command("predict", "data.csv", "model").stderr


def test_a_per_cent_needs_its_sign_in_a_frame_but_not_in_an_array():
    rate = np.arange(1, 100.0)
    pd.DataFrame({"rate": [f"{value}%" for value in rate], "label": rate > 50}).to_csv("data.csv", index=False)
    command("train", "data.csv", "model")
    model = accgen.load("model")
    with pytest.raises(ValueError, match="the model has the unit %"):
        model.predict(pd.DataFrame({"rate": rate / 100}))
    assert model.set_params(method_params={"numeric": "rate"}).score(pd.DataFrame({"rate": rate}), rate > 50) > 0.95


def test_an_update_from_rows_without_gaps_predicts_rows_with_gaps():
    x, y = blobs(0, rows=150, features=3)
    frame = pd.DataFrame(x, columns=list("abc"))
    model = accgen.SVC(sources=accgen.SVC(method="auto").fit(frame[:90], y[:90])).fit(frame[90:], y[90:])
    assert model.score(frame.assign(c=np.nan), y) > 0.5


@pytest.mark.parametrize("kinds", [["x", "y", "z"], [10, 2, 33], [0.5, 1.0, 2.5]])
def test_a_category_goes_by_its_text_and_not_by_its_code(kinds):
    rng = np.random.default_rng(0)
    codes, x = rng.integers(-1, 3, 200), rng.normal(size=200)
    column, y = pd.Categorical.from_codes(codes, kinds), x + codes > 0.5
    frame = pd.DataFrame({"x": x, "kind": column})
    with warnings.catch_warnings(action="ignore"):
        model = accgen.SVC(method="auto").fit(frame, y)
        others = column.reorder_categories(kinds[::-1]).add_categories([77]), np.asarray(column).astype(object)
        for other in others:
            assert np.array_equal(model.predict_proba(frame.assign(kind=other)), model.predict_proba(frame))
    assert model.score(frame, y) > 0.9

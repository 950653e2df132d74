"""A table of coefficients as a model and as a source."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import accgen, explained, refusal, write
from scipy import special

SCORE = "term,coefficient / intercept,-4.5 / age,0.07 / dose,-0.8 / ward=north,0.9 / ward=west,-0.4"


def log_odds(frame):
    return -4.5 + 0.07 * frame.age - 0.8 * frame.dose + 0.9 * (frame.ward == "north") - 0.4 * (frame.ward == "west")


def patients(name, seed, rows, shift=0.0, labels=(0, 1)):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"ward": rng.choice(["east", "north", "west"], rows), "bed": rng.integers(0, 9, rows)})
    frame = frame.assign(dose=rng.normal(size=rows).round(2), age=rng.integers(30, 90, rows))
    frame["label"] = np.array(labels)[(log_odds(frame) + shift + rng.logistic(size=rows) > 0).astype(int)]
    frame.to_csv(name, index=False)
    return frame


def answers(*words):
    return pd.read_csv(io.StringIO(accgen("predict", "-q", *words).stdout))


@pytest.mark.parametrize(
    "table",
    [
        SCORE,
        SCORE.removeprefix("term,coefficient / "),
        "\ufeffTable 2 /  / Variable;Estimate;SE;p / Age;0,07;0,01;<0,001 / dose;\u22120,8;1;1 / ward = East;ref;; / "
        "ward = North;0,9;1;1 / ward = west;-0,4;1;1 / (Intercept);-4,5;1;1",
        ",0 / Intercept,-4.5 / C(ward)[T.north],0.9 / ward[T.west],-0.4 / age,7e-2 / dose,-0.8",
        "term\tOR\t95% CI / "
        + " / ".join(
            f"{term}\t{np.exp(float(b))}\t1-2" for term, b in (row.split(",") for row in SCORE.split(" / ")[1:])
        ),
    ],
)
def test_it_predicts_by_its_formula_however_it_is_written(table):
    frame = patients("rows.csv", 0, 50)
    Path("score.csv").write_text(table.replace(" / ", "\r\n"), "utf-8", newline="")
    assert answers("-b", 1, "rows.csv", "score.csv")["P(1)"].to_numpy() == pytest.approx(
        special.expit(log_odds(frame)), abs=1e-12
    )
    if "OR" not in table:
        assert answers("-s", 3, "rows.csv", "score.csv").predicted.to_numpy() == pytest.approx(
            log_odds(frame), abs=1e-12
        )


def test_each_class_may_have_a_column():
    frame = patients("rows.csv", 0, 50)
    out = answers(
        "-b", 1, "rows.csv", write("score.csv", "term,low,mid,top / intercept,0,1,-2 / dose,0,0.5,2 / ward=west,1,0,")
    )
    logits = np.c_[frame.ward == "west", 1 + 0.5 * frame.dose, 2 * frame.dose - 2]
    assert out[["P(low)", "P(mid)", "P(top)"]].to_numpy() == pytest.approx(special.softmax(logits, axis=1), abs=1e-12)


@pytest.mark.parametrize(
    ("heading", "labels"),
    [("coefficient", (0, 1)), ("coefficient", (1, 2)), ("beta", ("no", "yes")), ("P(died)", ("lived", "died"))],
)
def test_an_update_mends_its_level(heading, labels):
    write("score.csv", SCORE.replace("coefficient", heading))
    patients("test.csv", 1, 3000, 1.2, labels)
    frame = patients("few.csv", 0, 60, 1.2, labels)
    frame.assign(age=frame.age.mask(frame.index % 15 == 0)).to_csv("few.csv", index=False)
    accgen("train", "--from", "score.csv", "few.csv", "new.model")
    accgen("train", "few.csv", "own.model")
    assert explained("new.model")["sources_used"] == 1
    report = json.loads(accgen("assess", "--json", "test.csv", "score.csv", "own.model", "new.model").stdout)
    briers = [row["value"] for row in report["rows"] if row["name"] == "brier"]
    assert briers[2] < briers[1]
    assert briers[2] < briers[0] < 0.25
    assert report["last_is_better"] == 1


@pytest.mark.parametrize(
    "command", ["predict rows.csv score.csv", "train --from score.csv rows.csv model", "assess rows.csv score.csv"]
)
@pytest.mark.parametrize(("term", "cause"), [("weight", "weight"), ("age:dose", "age:dose"), ("ward=N", "ward=N")])
def test_a_term_that_the_data_lacks_is_named(command, term, cause):
    patients("rows.csv", 0, 50)
    write("score.csv", SCORE.replace("ward=north", term))
    assert cause in refusal(*command.split())


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("term,coefficient / age,high", "line 2"),
        ("term,coefficient / age,0,07", "line 2"),
        ("term,coefficient / age,1 / dose", "line 3"),
        ("term,coefficient / age,1 / Age,2", "line 3"),
        ("term,coefficient / ward,1 / ward=west,2", "line 3"),
        ("term,coefficient / intercept,1 / const,2 / age,1", "line 3"),
        ("term,hazard ratio / age,1.1", "hazard ratio"),
        ("term,value,SE / age,1.1,0.2", "SE"),
        ("term,odds ratio / age,-1", "line 2"),
        ("term,coefficient / intercept,1", "no term"),
        ("note", "neither"),
    ],
)
def test_a_bad_table_is_refused(table, cause):
    patients("rows.csv", 0, 5)
    assert cause in refusal("predict", "rows.csv", write("score.csv", table))


@pytest.mark.parametrize("row", [",1,east", "50,1,"])
def test_a_gap_has_no_fill(row):
    assert "line 3" in refusal(
        "predict", write("rows.csv", f"age,dose,ward / 40,1,west / {row}"), write("score.csv", SCORE)
    )

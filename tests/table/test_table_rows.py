"""Every row of a table is read, with its own label and in the model's own columns."""

from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, ModelFile, accgen, blobs, explained, refusal, run, write


def answers(*words):
    return accgen("predict", *words).stdout.splitlines()


@pytest.mark.parametrize("mark", [",", ";", "\t"])
def test_a_row_may_start_with_a_hash_and_ids_come_with_the_answers(mark):
    accgen(
        "train", "--ignore", "ref", write("data", "ref,a,b,kind / A,1,1,low / B,2,1,low / C,5,5,top / D,6,5,top"), "m"
    )
    text = 'ref,a,b / # 1,1,1 / ,, / #3,6,5 / # a 5" disk, etc / # note / =2+2,1,2 / "x""y",6,6'
    write("test", text.replace(",", mark))
    assert answers("test", "m") == ["predicted", "low", "top", "low", "top"]
    assert answers("--id", "ref", "test", "m") == ["ref,predicted", "# 1,low", "#3,top", "'=2+2,low", '"x""y",top']


def test_ids_are_no_feature_of_a_model_without_a_layout():
    run("svm-train", "-t", 0, write("data", "1 1:1 / 2 1:5"), "model")
    assert answers("--id", 1, write("test", "70,1 / 80,5"), "model") == ["id,predicted", "70,1", "80,2"]
    assert "--id is for tables" in refusal("predict", "--id", 1, "data", "model")


@pytest.mark.parametrize("above", ["", "# by the town, in May, 2024 / ", "# made by, our, tool / "])
def test_a_header_may_start_with_a_hash(above):
    rows = " / 1,20,flat / 2,25,flat / 5,90,house / 6,120,house"
    accgen("train", write("data", above + "# of rooms,area,kind" + rows), "model")
    assert answers(write("test", "area,# of rooms / 22,1 / 100,6"), "model")[1:] == ["flat", "house"]
    plain = accgen("train", write("plain", "rooms,area,kind" + rows), "-").stdout
    assert accgen("train", write("data", above + "rooms,area,kind" + rows), "-").stdout == plain


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_a_table_starts_at_index_zero_if_the_model_does(scale):
    x, y = blobs(0, features=3, labels=(1, 2))
    for base in (0, 1):
        lines = (f"{k} " + " ".join(f"{c + base}:{v}" for c, v in enumerate(r)) for r, k in zip(x, y, strict=True))
        accgen("train", "-g", 0.3, "--scale", scale, write("data", "\n".join(lines)), f"from{base}")
    np.savetxt("table", np.column_stack(blobs(1, rows=20, features=3, labels=(1, 2))), delimiter=",", fmt="%g")
    for name in ("from0", "from1"):
        accgen("train", "--trust", name, "table", f"{name}.next")
    for ending in ("", ".next"):
        assert answers("--decision", "table", f"from0{ending}") == answers("--decision", "table", f"from1{ending}")


@pytest.mark.parametrize(("header", "column"), [("kids,ok / ", "kids"), ("", 1)])
def test_numbers_may_be_categories(header, column):
    data = write("data", header + "3+,no / 0,yes / 1,no / 2,yes / 0,yes / 1,no / 2,yes")
    assert "read as categories" in accgen("train", data, "model").stderr
    accgen("train", "-c", 100, "--blend", 0, "--categorical", column, data, "model")
    assert answers(data, "model")[1:] == ["no", "yes", "no", "yes", "yes", "no", "yes"]
    assert answers(write("test", header + "1.0,no / 2.0,yes"), "model")[1:] == ["no", "yes"]


def test_a_column_of_few_measurements_is_not_guessed_to_be_the_label():
    data = write("data", "sort,score / " + " / ".join(f"{n // 5},{0.55 + n % 3 / 10:.2f}" for n in range(12)))
    assert "measurement; name the label with --label" in refusal("train", data, "model")
    accgen("train", "--label", "score", data, "model")


@pytest.mark.parametrize("stem", ["9007199254740992", "-123456789012345678901234567890"])
def test_long_labels_stay_apart(stem):
    names = [stem + "1", stem + "2", stem + "3"]
    data = write("data", "a,label / " + " / ".join(f"{n % 3},{names[n % 3]}" for n in range(9)))
    accgen("train", "-c", 100, "--relabel", f"{names[2]}=7", data, "model")
    assert answers(data, "model")[1:] == [*names[:2], "7"] * 3


def test_a_long_label_of_format_1_still_matches_the_data():
    data = write("data", "a,label / 0,123456789012345678901 / 5,7")
    assert "(2/2)" in accgen("predict", data, ROOT / "tests" / "release" / "225c484-long-label.model").stderr


@pytest.mark.parametrize(("a", "b"), [("250.1", "250.10"), ("01", "1"), ("12E3", "12000")])
def test_spellings_that_merge_are_shown(a, b):
    data = write("data", f"x,label / 1,{a} / 2,{b} / 3,{b} / 8,9 / 9,9")
    assert accgen("train", "--label", 2, data, "source").stderr.count(f"'{a}' and '{b}' are one number") == 1
    assert (
        f"'{b}' and a source's '{a}'"
        in accgen("train", "--from", "source", write("new", f"x,label / 1,{b} / 8,9 / 9,9"), "m").stderr
    )


def test_full_width_letters_get_a_warning():
    data = write("data", "x,label / 1,yes / 2,\uff59\uff45\uff53 / 8,no / 9,no")
    assert "differ only in spelling" in accgen("train", data, "model").stderr


@pytest.mark.parametrize(("scale", "unit"), [("standard", 1), ("log", np.log(2))])
def test_categories_keep_their_unit(scale, unit):
    data = write("data", "tint,label / " + " / ".join(f"{'rare' if n == 0 else 'usual'},{n % 2}" for n in range(50)))
    accgen("train", "--method", "none", "--scale", scale, data, "model")
    spreads = [float(line.split()[2]) for line in ModelFile("model", 2).trailer[1:3]]
    assert spreads == pytest.approx([unit, unit])
    assert explained("model")["scaling"] == scale
    assert "column category tint 2" in Path("model").read_text()


def test_a_first_row_with_gaps_is_no_title():
    accgen("train", "--blend", 0, write("data", "a,x,p,no / a,x,q,no / b,y,p,yes / b,y,q,yes"), "model")
    for first in ("b,?,?,?", "b,,,"):
        assert len(answers(write("test", first + " / a,x,p,no"), "model")) == 3


def test_labels_spelt_another_way_are_pointed_to_map_first():
    accgen("train", write("old", "x,label / 1,no / 8,yes"), "source")
    warning = accgen("train", "--from", "source", write("new", "x,label / 2,N / 9,Y"), "model").stderr
    assert warning.index("--map") < warning.index("--keep")


@pytest.mark.parametrize("threads", [1, 3])
def test_the_earliest_bad_cell_is_named_on_any_threads(threads):
    lines = [f"{n % 7},{n % 5}.5,{n % 2}" for n in range(30000)]
    Path("rows.csv").write_text("\n".join(["a,b,label", *lines[:50], ""]))
    accgen("train", "rows.csv", "model")
    for n in (9000, 9001, 20000, 29000):
        lines[n] = "1,oops,0"
    Path("rows.csv").write_text("\n".join(["a,b,label", *lines, ""]))
    assert "line 9002: column 2 (b): 'oops'" in refusal("assess", "--threads", threads, "rows.csv", "model")

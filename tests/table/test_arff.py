"""An ARFF file gives what the same table gives as CSV."""

import json
from pathlib import Path

import pytest
from helpers import accgen, refusal, write

CSV = "size,the tint,kids,class / 1.5,red,0,owl / 0,it's dark,1,owl / ?,red,2,elk / 7,?,0,elk"
CSV += " / 0,red,0,owl / 9,tan,1,elk"
HEAD = (
    '% a "toy" set /  / @RELATION toy / @attribute size REAL / '
    "@Attribute \"the tint\"\t{red, 'it\\'s dark',tan,pink} / "
    "@attribute kids{0,1,2} % comment / @attribute class { owl , elk } / @data / "
)
DENSE = (
    "1.5,red,0,owl / 0 \"it's dark\"\t1 owl / ?, 'red', 2, elk / % gap / 7,?,0,elk % end / 0,red,0,owl / 9,tan,1,elk"
)
SPARSE = "{0 1.5} / {1 'it\\'s dark', 2 1} / {0 ?, 2 2, 3 elk} / {0 7,1 ?,3 elk} / {} / 9,tan,1,elk"


def model(data, *flags):
    return accgen("train", *flags, data, "-").stdout


@pytest.mark.parametrize("rows", [DENSE, SPARSE])
def test_every_command_takes_it(rows):
    arff, csv = write("arff", HEAD + rows), write("csv", CSV)
    assert model(arff) == model(csv, "--categorical", "kids")
    accgen("train", arff, "model")
    for words in (["predict", "--decision", "--id", "kids"], ["train", "-q", "-v", 2, "--categorical", "kids"]):
        assert (
            accgen(*words, arff, "model").stdout.split("\n")[-9:]
            == accgen(*words, csv, "model").stdout.split("\n")[-9:]
        )
    flags = ["--relabel", "owl=1", "--relabel", "elk=2", "--categorical", "kids"]
    assert accgen("scale", *flags, arff).stdout == accgen("scale", *flags, csv).stdout
    assert json.loads(accgen("compare", "--json", "--from", "model", "--test", arff, arff).stdout)["test_rows"] == 6


@pytest.mark.parametrize("rows", [DENSE.replace(" / % gap", "").replace(" % end", ""), SPARSE])
def test_a_row_may_have_a_weight(rows):
    weights = [2, 0.5, 1, 0, 3, 1]
    lines = " / ".join(f"{row}, {{{weight}}}" for row, weight in zip(rows.split(" / "), weights, strict=True))
    assert model(write("arff", HEAD + lines)) == model(
        write("csv", CSV), "--categorical", "kids", "-W", write("weights", " ".join(map(str, weights)))
    )


def test_only_a_bare_question_mark_is_missing_and_dates_are_left_out():
    head = (
        "@relation r / @attribute a {'?',NA} / @attribute s string / @attribute d date 'yyyy MM' / @attribute k {NA,x}"
    )
    done = accgen("train", "--blend", 0, write("arff", head + " / @data / '?',5,'2020 01',NA / NA,6,'2020 02',x"), "-")
    assert "missing" not in done.stderr
    for line in ("column category a 2", "column category s 2", "column ignored d", "name NA"):
        assert line in done.stdout


def test_a_long_header_and_many_rows_are_read_in_pieces():
    Path("arff").write_text("% filler\n" * 20_000 + (HEAD + " / ".join([SPARSE] * 5000)).replace(" / ", "\n"))
    accgen("train", write("few", HEAD + SPARSE), "model")
    few, many = (accgen("predict", name, "model").stdout.split()[1:] for name in ("few", "arff"))
    assert many == few * 5000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "1,blue,0,owl", "line 9: column 2 (the tint): 'blue' is not among its declared categories"),
        (HEAD + "x,red,0,owl", "line 9: column 1 (size): 'x' is not a finite number"),
        (HEAD + "1,red,0", "line 9: column 4 (class) has no value"),
        (HEAD + "1,red,0,owl,5", "line 9: more values than the 4 attributes"),
        (HEAD + "1,'red,0,owl", "line 9: a quotation mark is not closed"),
        (HEAD + "1,red,0,owl,{-1}", "line 9: '-1' stands where a weight of 0 or more should"),
        (HEAD + "{2 1, 1 red}", "line 9: the index 1 is out of order"),
        (HEAD + "{4 1}", "line 9: the index 4 is out of order, or past the last, 3"),
        (HEAD + "{0 1", "line 9: an index or } is missing"),
        (HEAD, "no rows under @data"),
        ("@relation r / @attribute a numeric", "line 2: the file has no @data"),
        ("@relation r / @attribute a float", "line 2: 'float' stands where a type"),
        ("@relation r / @attribute a relational", "line 2: a relational attribute"),
        ("@relation r / @attribute a real / @attribute a real / @data / 1,2", "line 3: two columns are named 'a'"),
        ("@relation r / 1,2", "line 2: '1' stands where @attribute or @data should"),
    ],
)
def test_an_error_names_the_line_and_the_cause(text, message):
    assert message in refusal("train", write("arff", text), "model")


LIMITS = {
    "100000 columns": lambda: "".join(f"@attribute a{n} real\n" for n in range(100_001)),
    "10000 categories": lambda: "@attribute a {" + ",".join(map(str, range(10_001))) + "}\n",
    "65536 bytes": lambda: "@attribute a string\n@data\n" + "x" * 70_000,
    "sparse rows omit": lambda: "".join(f"@attribute a{n} real\n" for n in range(20_000)) + "@data\n" + "{}\n" * 60_000,
}


@pytest.mark.parametrize("limit", LIMITS)
def test_input_past_a_limit_is_refused(limit):
    Path("arff").write_text(LIMITS[limit]())
    assert limit in refusal("train", "arff", "model")

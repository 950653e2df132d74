"""Tables as people save them."""

import csv
import gzip
import io
import resource
from pathlib import Path

import numpy as np
import pytest
from helpers import ModelFile, accgen, explained, labels_of, predicted, refusal, run, save, write
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

HEADER = ["age", "income", "city", "label"]


def people(seed=0, count=30):
    rng = np.random.default_rng(seed)
    sick = np.arange(count) % 2
    columns = rng.integers(20, 60, count) + 25 * sick, rng.normal(1500 + 600 * sick, 400).round(2)
    cities = rng.choice(["Köln", "New York", "Rome"], count)
    return [[str(a), str(b), str(c), ("well", "sick")[s]] for a, b, c, s in zip(*columns, cities, sick, strict=True)]


def text_of(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return out.getvalue()


def table(name, rows):
    Path(name).write_text(text_of(rows))
    return name


def model_of(text, *flags, encoding="utf-8"):
    Path("data").write_bytes(text.encode(encoding))
    return accgen("train", *flags, "data", "-").stdout


def decisions(data, model, *flags):
    rows = list(csv.reader(io.StringIO(accgen("predict", "--decision", *flags, data, model).stdout)))
    return np.array([row[1] for row in rows[1:]], float)


def with_commas(rows):
    return [[cell.replace(".", ",") for cell in row] for row in rows]


SPELLINGS = {
    "bom and crlf": lambda rows: "\ufeff" + text_of(rows, lineterminator="\r\n"),
    "cr": lambda rows: text_of(rows, lineterminator="\r"),
    "tabs": lambda rows: text_of(rows, delimiter="\t"),
    "semicolons": lambda rows: text_of(with_commas(rows), delimiter=";"),
    "quoted decimal commas": lambda rows: text_of(with_commas(rows)),
    "blanks": lambda rows: "".join(
        "  " + " \t ".join(f'"{c}"' if " " in c else c for c in row) + " \n" for row in rows
    ),
    "quoted": lambda rows: text_of(rows, quoting=csv.QUOTE_ALL),
    "spaces": lambda rows: text_of(rows).replace(",", " ,  "),
    "empty lines": lambda rows: "\n" + text_of(rows, lineterminator="\n\n,,,\n"),
    "comments": lambda rows: '# a 5" disk, etc\n' + text_of(rows, lineterminator="\n#x\n"),
    "title": lambda rows: "Survey of 2024\n\n" + text_of(rows),
    "padded title": lambda rows: "Survey of 2024,,,\n,,,\n" + text_of(rows),
    "sep line": lambda rows: "sep=;\n" + text_of(rows, delimiter=";"),
    "trailing delimiter": lambda rows: text_of(rows, lineterminator=",\n"),
    "no last newline": lambda rows: text_of(rows)[:-1],
    "thousands": lambda rows: text_of([r if r == HEADER else [r[0], f"{float(r[1]):,}", *r[2:]] for r in rows]),
}


@pytest.mark.parametrize("header", [[HEADER], []])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_model(spelling, header):
    rows = header + people()
    assert model_of(SPELLINGS[spelling](rows)) == model_of(text_of(rows))


@pytest.mark.parametrize("encoding", ["utf-16", "windows-1252"])
def test_another_encoding_must_be_named(encoding):
    text = text_of([HEADER, *people(count=3000)])
    clean = model_of(text)
    assert model_of(text, "--encoding", encoding, encoding=encoding) == clean
    assert "--encoding" in refusal("train", "data", "model")


def test_numbers_categories_and_gaps_match_scikit_learn():
    rows, test = people(), people(1)
    x, test_x = (
        np.array([[r[0], r[1], *(int(r[2] == c) for c in ("Köln", "New York", "Rome"))] for r in part], float)
        for part in (rows, test)
    )
    rows[0][0], rows[1][0], rows[2][1], rows[3][2], test[0][0], test[1][2] = "", "?", "-9.0", "NA", "-9", "Oslo"
    x[:2, 0] = x[2, 1] = x[3, 2:] = test_x[0, 0] = np.nan
    test_x[1, 2:] = 0
    x, test_x = (np.where(np.isnan(part), np.nanmean(x, axis=0), part) for part in (x, test_x))
    scaler = StandardScaler().fit(x)
    scaler.scale_[2:] = 1
    oracle = SVC(gamma=0.2, tol=1e-6).fit(scaler.transform(x), [row[3] for row in rows])
    warnings = accgen(
        "train",
        "--method",
        "none",
        "-e",
        1e-6,
        "--missing",
        -9,
        table("data", [HEADER, *rows, ["1", "2", "Rome", ""]]),
        "model",
    ).stderr
    assert "4 missing values" in warnings
    assert "1 rows have no label" in warnings
    assert decisions(table("test", [HEADER, *test]), "model") == pytest.approx(
        oracle.decision_function(scaler.transform(test_x)), abs=1e-4
    )
    assert "1 cells of categories that the model has not seen" in accgen("predict", "test", "model").stderr
    run("svm-predict", write("svm", "1 1:1"), "model", "out", code=1)


def test_a_label_column_with_no_labels_is_named():
    data = table("data", [HEADER, *([*row[:3], ""] for row in people())])
    assert f"column 4 ({HEADER[3]}), is missing in every row" in refusal("train", data, "model")


def test_predict_inherits_the_layout():
    rows = [[f"id{n}", row[3] + str(n % 4 // 2), *row[:3]] for n, row in enumerate(people())]
    header, flags = ["name", "state", *HEADER[:3]], ["--relabel", "sick0,sick1=sick", "--relabel", "well0,well1=well"]
    accgen("train", "--label", "State", "--ignore", 1, *flags, table("data", [header, *rows]), "model")
    accgen("train", table("clean", [HEADER, *people()]), "clean.model")
    expected = decisions("clean", "clean.model").tolist()
    forms = [
        [[cell.upper() for cell in header[::-1]] + ["more"], *([*row[::-1], "7"] for row in rows)],
        rows,
        [row[:1] + row[2:] for row in rows],
        [row[2:] for row in [header, *rows]],
    ]
    for number, form in enumerate(forms):
        assert decisions(table("test", form), "model").tolist() == expected
        log = accgen("predict", "test", "model").stderr
        assert all((line in log) == (number < 2) for line in ("Accuracy", "Balanced"))
    assert "3 columns, where the model has 5" in refusal("predict", table("test", [row[2:] for row in rows]), "model")
    assert "'city'" in refusal("predict", table("test", [row[:4] for row in [header, *rows]]), "model")


def test_a_long_table_is_predicted_in_pieces_and_keeps_its_rows():
    accgen("train", table("data", [HEADER, *people()]), "model")
    rows = people()
    rows[3][3] = ""
    assert (
        decisions(table("test", [HEADER, *rows * 1000]), "model").tolist() == decisions("data", "model").tolist() * 1000
    )
    assert "/29000)" in accgen("predict", "test", "model").stderr


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("a,b,y / 1,2,x / 1,high,z / 2,3,x / 4,5,z", "", "line 3: column 2 (b): 'high' is not a finite number"),
        ("1,high,0 / 1,2,1 / 2,3,0", "", "give --header"),
        ("0,1,2 / 5,2,1 / 2,3,0", "", "--header yes or --header no"),
        ("a,b,y / 1,2,x / 1,z / 2,3,x", "", "line 3: 2 cells, where the table has 3"),
        ('a,b,y / 1,"1,234",x / 1,5,z', "", "--decimal"),
        ("a;b;y / 1;1.234;x / 1;5;z", "", "--decimal"),
        ("a;b;y / 1,5;2,5;x / 1,5;0.5;z", "", "another decimal mark"),
        ('a,b,y / 1,2,x / 1,"2,z / 3,4,x', "", "line 3: a quotation mark is not closed"),
        ("a,a,a.1,y / 1,2,3,x", "", "two columns are named 'a.1'"),
        ("a,b / 0,1.5 / 1,2.5 / 0,3.5", "", "name the label with --label"),
        ("a,b,y", "", "no rows"),
        ("a,b,y / 1,2,x", "--label c", "has no column 'c'"),
        ("a,b,y / 1,2,x", "--ignore 1,4", "has no column '4'"),
        ("1 1:2 / 2 1:3", "--missing 2", "--missing is for tables"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused(text, flags, message):
    assert message in refusal("train", *flags.split(), write("data", text), "model")


def test_flags_settle_what_is_open():
    clean = model_of("5,2.125,1\n2,-3,0\n")
    assert model_of("5:2.125:1\n2:(3):0\n", "--delimiter", ":") == clean
    assert model_of('5,"2,125",1\n2,3-,0\n', "--decimal", "comma") == clean
    assert "column number 0 " in model_of("0,1,2\n5,2,1\n2,3,0\n", "--header")
    assert "nr_class 3" in model_of("0,1,2\n5,2,1\n2,3,0\n", "--header", "no")


@pytest.mark.parametrize("header", [["", *HEADER], HEADER])
def test_row_names_are_left_out(header):
    accgen("train", table("data", [header, *([n, *row] for n, row in enumerate(people()))]), "model")
    accgen("train", table("clean", [HEADER, *people()]), "clean.model")
    assert decisions("clean", "model").tolist() == decisions("clean", "clean.model").tolist()


def test_labels_come_back_as_text_and_never_as_formulas():
    labels = ["=1+1", "@x", "-3", "+x", "a,b", 'say "x"', "007", "1.5", "#f00", "hid", "hId", "two\nlines"]
    done = accgen(
        "train",
        "-c",
        100,
        "-g",
        50,
        "--blend",
        0,
        "--case",
        "keep",
        "--label",
        1,
        table("data", [["k", "x"], *([k, 3 * n] for n, k in enumerate(labels))]),
        "model",
    )
    assert not done.stderr
    out = [row[0] for row in csv.reader(io.StringIO(accgen("predict", "data", "model").stdout))]
    assert out == ["predicted", "'=1+1", "'@x", "-3", "'+x", *labels[4:]]


@pytest.mark.parametrize(
    ("cells", "warning"),
    [
        (["Ko\u0308ln", "Köln"], "spelling"),
        (["?"], "dropped"),
    ],
)
def test_doubtful_columns_get_a_warning(cells, warning):
    rows = [[cells[n % len(cells)], *row] for n, row in enumerate(people(count=20))]
    assert warning in accgen("train", "-q", table("data", [["odd", *HEADER], *rows]), "model").stderr


def test_a_repeated_outlier_that_no_rule_covers_gets_a_warning():
    accgen("train", table("data", [HEADER, *people()]), "model")
    table("test", [HEADER, *([150, *row[1:]] if n < 4 else row for n, row in enumerate(people(1)))])
    for words in (["predict", "test", "model"], ["train", "--from", "model", "test", "next"]):
        assert "column 1 (age) repeats 150" in accgen(*words).stderr
        assert "repeats" not in accgen(*words, "--missing", "age=150").stderr


@pytest.mark.parametrize("method", ["auto", "accgen"])
def test_transfer_matches_columns_by_name(method):
    accgen("train", table("old", [HEADER, *people(1, 200)]), "source")
    flags, rows = (
        ["--method", method, "-c", 1, "-g", 0.2, "--kl", "inf", "--blend", 0, "--from", "source"],
        [HEADER, *people(2, 12)],
    )
    accgen("train", *flags, table("same", rows), "a")
    accgen("train", *flags, table("turned", [row[::-1] for row in rows]), "b")
    assert explained("b")["sources_used"] == 1
    assert decisions("old", "b") == pytest.approx(decisions("old", "a"), abs=5e-3)


def test_a_column_that_one_side_lacks_takes_the_others_mean():
    old, new = people(1, 200), [[row[0], row[2], n % 5, row[3]] for n, row in enumerate(people(2, 20))]
    accgen("train", "--method", "none", "--scale", "log", table("old", [HEADER, *old]), "source")
    table("new", [["age", "city", "kids", "label"], *new])
    done = accgen("train", "--blend", 0, "--set", "svm_share=1", "--from", "source", "new", "model")
    assert "shares 2 of its 3 columns" in done.stderr
    assert (explained("model")["sources_used"], explained("model")["scaling"]) == (1, "log")
    kids, income = ModelFile("model", 6).vectors[:, 4:].T
    is_own = np.isclose(income, np.mean([float(row[1]) for row in old]))
    assert is_own.sum() == explained("model")["own_vectors"] > 0
    assert kids[~is_own] == pytest.approx(2)
    assert len(decisions("new", "model")) == 20
    assert (
        "under half"
        in accgen("train", "--from", "source", table("far", [["age", "b", "c", "label"], *new]), "model").stderr
    )


def test_text_labels_work_with_weights_maps_and_keep():
    accgen("train", "--blend", 0, "--scale", "none", write("old", "x,y / 0,owl / 4,elk / 20,ant"), "source")
    flags = ["--keep", "--map", "elk=deer", "--map", "ant=bug", "-wfox", 2, "--from", "source"]
    accgen("train", *flags, write("new", "x,y / 4.1,deer / 9,fox"), "model")
    assert accgen("predict", write("test", "x / 0 / 4 / 9 / 20"), "model").stdout.split()[1:] == [
        "owl",
        "deer",
        "fox",
        "bug",
    ]


def test_tables_and_libsvm_files_mix():
    x = np.array([row[:2] for row in people()], float) / [30, 1000]
    run("svm-train", save("svm", x, np.arange(30) % 2), "model")
    for rows in (x, np.c_[x, np.arange(30) % 2]):
        assert (
            decisions(table("data", rows), "model").tolist() == predicted("svm", "model", "--decision")[:, 1].tolist()
        )
    assert accgen("scale", "data").stdout == accgen("scale", "svm").stdout
    accgen("train", "--method", "none", "--scale", "none", "data", "ours")
    run("svm-predict", "svm", "ours", "out")
    assert np.loadtxt("out").tolist() == labels_of("svm", "ours")
    assert "Recall of 1" in accgen("train", "-v", 3, "data").stdout
    assert "tuned target" in accgen("compare", "--from", "ours", "--test", "data", "data").stdout


@pytest.mark.parametrize(("gamma", "warning"), [(1e-9, "nearly constant"), (1e6, "nearly diagonal"), (0.2, "")])
def test_a_useless_gamma_gets_a_warning(gamma, warning):
    message = accgen("train", "-q", "-g", gamma, table("data", [HEADER, *people()]), "model").stderr
    assert (warning in message, bool(message)) == (True, bool(warning))


LIMITS = {
    "columns": lambda: b"1," * 3_000_000 + b"1\n",
    "categories": lambda: b"a,label\n" + b"".join(b"w%d,%d\n" % (n, n % 2) for n in range(11_000)),
    "classes": lambda: b"a,label\n" + b"".join(b"1,%d\n" % (n // 4) for n in range(9000)),
    "64 MB": lambda: b"1 " * 40_000_000,
    "cell is longer": lambda: b'a,b\n1,"' + b"x\n" * 1_000_000,
    "grows more": lambda: gzip.compress(b"1\n" * 2_000_000) * 500,
}


@pytest.mark.parametrize("limit", LIMITS)
def test_input_past_a_limit_is_refused_in_little_memory(limit, can_cap_memory):
    Path("data").write_bytes(LIMITS[limit]())
    cap = (lambda: resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))) if can_cap_memory else None
    assert limit in refusal("train", "data", "model", preexec_fn=cap)

"""What a column is taken for with no flags, the opposite cases, and the flags that overrule it."""

import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
from helpers import accgen, blobs, refusal, signed, write

COUNT = 60
X, Y = blobs(0, rows=COUNT, features=2, labels=("ill", "well"))
SHUFFLED = np.random.default_rng(0).permutation(COUNT)
AGES = [20 + int(n) * 7 % 50 for n in SHUFFLED]


def sheet(cells, heading="odd", labels=Y, name="data"):
    rows = (f'"{cell}",{a},{b},{label}' for cell, (a, b), label in zip(cells, X, labels, strict=True))
    Path(name).write_text("\n".join([f"{heading},a,b,label", *rows, ""]))
    return name


def trained(cells, *flags, **more):
    """The model, and the log."""
    done = accgen("train", *flags, sheet(cells, **more), "model")
    return Path("model").read_text(), done.stdout + done.stderr


def role(model):
    return re.search(r"^column (\w+)", model, re.M)[1]


def without_affixes(model):
    return re.sub(r"^(no_affix|affix|crc32) .*\n", "", model, flags=re.M)


def answers(data):
    return accgen("predict", "--decision", data, "model").stdout


def with_cells(cells, *others):
    return [others[n % len(others)] if n < 3 * len(others) else cell for n, cell in enumerate(cells)]


@pytest.mark.parametrize(
    ("heading", "cells", "kind"),
    [
        ("odd", range(COUNT), "identifiers"),
        ("odd", 5001 + SHUFFLED, "identifiers"),
        ("odd", [f"K{n}-X" for n in SHUFFLED], "identifiers"),
        ("CustomerID", 15_600_000 + 977 * SHUFFLED, "identifiers"),
        ("patient no.", 7 + 3 * SHUFFLED, "identifiers"),
        ("store_id", SHUFFLED // 3, "identifiers"),
        *(
            ("odd", [form.format(1 + n % 28) for n in SHUFFLED], "dates")
            for form in (
                "2024-03-{:02}",
                "{}/3/24",
                "3/{}/2024 4:05 PM",
                "{:02}.03.2024",
                "{}-Mar-24",
                "March {}, 2024",
            )
        ),
        ("odd", [f"2024-03-{1 + n % 28:02}T10:00:00+01:00" for n in SHUFFLED], "dates"),
        ("odd", 20240301 + SHUFFLED % 28, "dates"),
    ],
)
def test_identifiers_and_dates_are_left_out(heading, cells, kind):
    model, log = trained(cells, "-q", heading=heading)
    assert f"left out as {kind}" in log
    ignored = trained(cells, "--ignore", 1, heading=heading)[0].replace("column ignored", "column empty")
    assert model.splitlines()[:-1] == ignored.splitlines()[:-1]
    assert accgen("predict", "--id", 1, "data", "model").stdout.count(str(cells[7])) >= 1
    assert role(trained(cells, "--blend", 0, "--categorical", 1, heading=heading)[0]) == "category"


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("depth", np.cumsum(1 + SHUFFLED / 7).round(2)),
        ("odometer", np.cumsum(1 + SHUFFLED)),
        ("temperature", range(20, 20 + COUNT)),
        ("price", 100_000 + 977 * SHUFFLED),
        ("year", range(1960, 1960 + COUNT)),
        ("lipid", 100 + 3 * SHUFFLED),
        ("number of visits", SHUFFLED // 2),
        ("cold", with_cells(SHUFFLED % 9 - 7, -9)),
        ("sign", with_cells(SHUFFLED % 2, -1)),
        ("dose", with_cells(SHUFFLED % 11, 1000)),
        ("gain", with_cells(700 * SHUFFLED, 99999)),
    ],
)
def test_measurements_count_as_they_stand(heading, cells):
    model = trained(cells, "--blend", 0, heading=heading)[0]
    mean, least, greatest = map(float, re.search(r"^column number \S+ (.*)", model, re.M)[1].split())
    assert (mean, least, greatest) == pytest.approx((np.mean(cells), min(cells), max(cells)))


@pytest.mark.parametrize("cells", [("10-12", "12-14"), ("1/2", "5/6"), ("May", "June"), ("*", "**"), ("+", "-")])
def test_categories_that_resemble_dates_or_gaps_stay(cells):
    assert "column category odd 2" in trained(cells * (COUNT // 2))[0]


@pytest.mark.parametrize("form", ["{}%", "{} %", "${:,}", "{}\u00a0\u20ac", "\u00a3 {}", "USD {}", "{} kg", "CHF{}"])
def test_a_number_may_have_a_sign(form):
    numbers = [1000.5 * age for age in AGES]
    plain = without_affixes(trained(numbers)[0]), answers("data")
    assert (without_affixes(trained([form.format(number) for number in numbers])[0]), answers("data")) == plain


def test_odd_amounts():
    odd, plain = with_cells(AGES, "-$5.5", "($7)", "12,34,567", "$ -"), with_cells(AGES, -5.5, -7, 1234567, 0)
    assert without_affixes(trained(odd)[0]) == without_affixes(trained(plain)[0])
    assert "mixes units" in refusal("train", sheet(with_cells(AGES, "$5", "\u20ac5")), "model")


@pytest.mark.parametrize(
    "codes", [["-"], ["."], ["***"], ["#DIV/0!"], [-9], [-999.0], [-200], [999], [9.97e36], ["ND"], ["$999"]]
)
def test_marks_and_codes_are_gaps(codes):
    trained(with_cells(AGES, *[""] * len(codes)))
    expected = answers("data")
    assert "column 1 (odd)" in trained(with_cells(AGES, *codes))[1]
    assert answers("data") == expected


def test_codes_can_be_overruled_and_nines_need_not_have_been_seen():
    assert " -999 " in trained(with_cells(AGES, -999), "--blend", 0, "--numeric", "odd")[0]
    trained(AGES)
    assert answers(sheet(with_cells(AGES, -9))) == answers(sheet(with_cells(AGES, "")))


def test_a_code_among_a_regressions_values_drops_the_row():
    values = 5 + X[:, 0]
    models = [trained(AGES, "-s", 3, labels=with_cells(values, gap))[0].split("column")[0] for gap in (-999, "")]
    assert models[0] == models[1]


def test_letter_case_changes_nothing():
    cells = ["yes", "no", "no"] * (COUNT // 3)
    model = trained(cells)[0]
    expected = answers("data")
    shouted = [label.upper() if n % 5 == 4 else label for n, label in enumerate(Y)]
    assert trained(with_cells(cells, "Yes", "NO", "no"), labels=shouted)[0] == model
    assert answers(sheet([cell.title() for cell in cells])) == expected
    accgen("train", "--from", "model", sheet([cell.title() for cell in cells], labels=np.char.upper(Y)), "next")
    assert re.findall(r"^name (.*)|^column category odd (.*)", Path("next").read_text(), re.M) == [
        ("ill", ""),
        ("well", ""),
        ("", "2"),
    ]
    assert "column category odd 3" in trained(with_cells(cells, "Yes"), "--case", "keep")[0]


def test_letter_case_that_is_a_code_stays():
    codes = list("aAbB") * (COUNT // 4)
    model, log = trained(codes, labels=codes)
    assert ("nr_class 4" in model, "column category odd 4" in model, "--case merge" in log) == (True, True, True)
    assert "nr_class 2" in trained(codes, "--case", "merge", labels=codes)[0]


def test_a_released_model_reads_its_table_as_it_did():
    trained(["yes", "no", "no"] * (COUNT // 3), "--method", "none")
    old = "".join(
        line
        for line in Path("model").read_text().splitlines(True)
        if not line.startswith(("any_case", "never_neg", "relabel", "crc32"))
    )
    Path("model").write_text(signed(old))
    assert "has not seen" in accgen("predict", sheet(["YES"] * COUNT), "model").stderr
    assert "missing" not in accgen("predict", write("test", "odd,a,b / no,-9,-9"), "model").stderr


def test_amounts_are_not_classes():
    prices = 1000 * (50 + SHUFFLED % 40)
    assert "-s 3" in refusal("train", "--label", "label", sheet(AGES, labels=prices), "model")
    assert "nr_class 40" in trained(AGES, "-s", 0, "--method", "none", "--label", "label", labels=prices)[0]


def test_headings_may_be_numbers_come_twice_or_repeat():
    write("data", "1100,1102,label / " + " / ".join(f"{a},{b},{k}" for (a, b), k in zip(X, Y, strict=True)))
    accgen("train", "data", "model")
    assert len(answers(write("test", "1100,1102 / 1,2")).splitlines()) == 2
    model = trained(AGES, heading="a")[0]
    assert "column number a.1" in model
    lines = Path("data").read_text().splitlines()
    accgen("train", write("blocks", " / ".join([*lines[:20], ",,,", lines[0], *lines[20:]])), "model")
    assert Path("model").read_text() == model


def test_tabs_in_cells_and_hashes_at_every_start_mislead_nothing():
    assert "column category odd 2" in trained(["none\t-"] * 55 + ["some"] * 5)[0]
    write("data", "#tint,a,label / " + " / ".join(f"#f{n % 2}0,{X[n, 0]},{Y[n]}" for n in range(COUNT)))
    assert "with a header" in accgen("train", "data", "model").stdout


def test_workbooks_and_parquet_are_named():
    with zipfile.ZipFile("book.xlsx", "w") as file:
        file.writestr("xl/workbook.xml", "<workbook/>")
    Path("rows.parquet").write_bytes(b"PAR1\x15\x04\0")
    assert re.search("workbook.*save it as CSV", refusal("train", "book.xlsx", "model"))
    assert "Parquet" in refusal("train", "rows.parquet", "model")


def test_a_guard_against_formulas_is_undone():
    assert trained(["'+ve", "'-ve"] * (COUNT // 2))[0] == trained(["+ve", "-ve"] * (COUNT // 2))[0]


def test_a_gap_among_many_categories_stays_sparse():
    cells = ["" if n % 7 == 0 else "common" if n % 2 else f"z{n % 400}" for n in range(2000)]
    write("data", "area,label / " + " / ".join(f"{cell},{n % 3 // 2}" for n, cell in enumerate(cells)))
    model = accgen("train", "--method", "none", "data", "-").stdout
    assert max(line.count(":") for line in model.splitlines()) == 2  # the common one's share, and the gap


def test_arff_follows_weka():
    head = "@relation r / @attribute s string / @attribute a numeric / @attribute k {1,1.0} / @data / "
    sparse = accgen(
        "train", "--method", "none", write("data", head + "p,1,1 / {1 2, 2 1.0} / q,3,1 / q,4,1.0"), "-"
    ).stdout
    assert "nr_class 2" in sparse
    assert (
        sparse
        == accgen("train", "--method", "none", write("data", head + "p,1,1 / p,2,1.0 / q,3,1 / q,4,1.0"), "-").stdout
    )


def test_a_column_that_a_source_left_out_counts_unless_its_user_named_it():
    rows = [f"t{n % 30},{n % 7},{n % 2}" for n in range(300)]
    few, many = (
        write("few", " / ".join(["town,x,label", *rows[:30]])),
        write("many", " / ".join(["town,x,label", *rows])),
    )
    assert "left out as identifiers" in accgen("train", few, "guessed").stderr
    accgen("train", "--ignore", "town", few, "named")
    assert "column category town" in accgen("train", "--trust", "guessed", many, "-").stdout
    done = accgen("train", "--trust", "named", many, "-")
    assert "column ignored town" in done.stdout
    assert "left out, as in a source" in done.stderr

"""Lines that are no rows are skipped alike by train and predict, and are named."""

from pathlib import Path

import numpy as np
import pytest
from helpers import accgen, refusal

COUNT = 60
RNG = np.random.default_rng(0)
NUMBERS = RNG.uniform(1, 9, (COUNT, 2)).round(2)
HEADER = "shop,a,b,label,note"
ROWS = [f"s{n % 4},{a},{b},{'yes' if a > 5 else 'no'},{'late' * (n % 3 == 0)}" for n, (a, b) in enumerate(NUMBERS)]


def sums(name, rows=slice(None)):
    return "{},{:.2f},{:.2f},,".format(name, *NUMBERS[rows].sum(axis=0))


def results(lines, *flags):
    Path("data").write_text("\n".join(lines) + "\n")
    trained = accgen("train", *flags, "data", "model")
    predicted = accgen("predict", *flags, "-b", 1, "data", "model")
    return Path("model").read_text(), predicted.stdout, trained.stdout + trained.stderr, predicted.stderr


FORMS = {
    "a preamble: lines 1-2": ["site,north", "year,2024", HEADER, *ROWS],
    "a preamble: lines 1-3": ["site,north,,,", "range,1,9,,", "2024,,,,", HEADER, *ROWS],
    "a preamble: lines 1-100": [*(f"key {n},{n}" for n in range(100)), HEADER, *ROWS],
    "further headings: line 2": [HEADER, ",cm,l/s,,", *ROWS],
    "units or further headings: line 2": [HEADER, "Response,,,Response,Open-Ended Response", *ROWS],
    "headings: lines 2-3": [HEADER, "Where?,How long?,How wide?,Well?,More", "q1,q2,q3,q4,q5", *ROWS],
    "totals: line 62": [HEADER, *ROWS, sums("Total")],
    "as totals: line 62": [HEADER, *ROWS, sums("\u5408\u8a08")],
    "totals: line 2": [HEADER, sums("Total"), *ROWS],
    "totals: lines 62-63": [HEADER, *ROWS, sums(""), "Average,5,5,,"],
    "totals: lines 32, 63-64": [
        HEADER,
        *ROWS[:30],
        sums("North total", slice(30)),
        *ROWS[30:],
        sums("South total", slice(30, None)),
        sums("All"),
    ],
    "a footer: line 62": [HEADER, *ROWS, "Source: our own survey"],
    "a footer: lines 63-65": [
        HEADER,
        *ROWS,
        "",
        "Source: our own survey,,,,",
        "n,60",
        "Made, as ever, by us, in May, at home, alone",
    ],
    "were empty: lines 3-4, 6-7": [line.rstrip(",") for line in [HEADER, *ROWS]],
}


@pytest.mark.parametrize("form", FORMS)
def test_the_table_is_found(form):
    found = results(FORMS[form])
    assert found[:2] == results([HEADER, *ROWS])[:2]
    assert form in found[2]
    assert form in found[3]


def test_a_flag_overrules_it():
    clean = results([HEADER, *ROWS])[:2]
    assert results(["a,b,c,d,e", HEADER, "s1,1,2,no,", *ROWS, "1,2", "3"], "--skip", "1,3,64-")[:2] == clean
    assert len(results([HEADER, *ROWS, sums("Total")], "--skip", "none")[1].splitlines()) == COUNT + 2
    assert "skip must be" in refusal("train", "--skip", "3-1", "data", "model")


@pytest.mark.parametrize("last", ["s1,,,no,", "s9,300,300,no,", "s1,5,5,,", "average,5,5,no,"])
def test_an_odd_last_row_is_a_row(last):
    rows = [row.replace("s0", "average") for row in ROWS]
    assert len(results([HEADER, *rows, last])[1].splitlines()) == COUNT + 2


@pytest.mark.parametrize(
    "lines", [[HEADER, *ROWS[:9], "s1,4,no,late", *ROWS[9:]], [HEADER, *(row + "x" for row in ROWS), "s1,4.5,3"]]
)
def test_a_row_that_has_lost_a_cell_or_is_cut_off_is_refused(lines):
    Path("data").write_text("\n".join(lines))
    assert "cells, where the table has 5 columns" in refusal("train", "data", "model")


def test_a_long_file_loses_the_same_lines():
    answers = results([HEADER, *ROWS])[1].splitlines()
    total = "All,{:.1f},{:.1f},,".format(*3000 * NUMBERS.sum(axis=0))
    Path("long").write_text("\n".join([HEADER, ",cm,kg,,", *ROWS * 3000, total, "The end"]))
    assert accgen("predict", "-b", 1, "long", "model").stdout.splitlines() == answers[:1] + answers[1:] * 3000

"""However an informative column is written, and whatever its heading, it counts as the clean one does."""

import csv
import json

import numpy as np
import pytest
from helpers import accgen, accuracy, refusal, run, write

COUNT = 600
RNG = np.random.default_rng(0)
VALUES, NOISE = RNG.permutation(np.arange(200, 200 + 3 * COUNT, 3)), RNG.normal(size=COUNT).round(2)
LABELS = np.where((VALUES > 700) & (VALUES < 1500), "mid", "end")
HEADINGS = [
    "size",
    "platelet_number",
    "humidity_index",
    "spend_per_customer",
    "No. of calls",
    "key",
    "date",
    "lipid",
    "",
]


def table(name, heading, cells, labels=LABELS):
    with open(name, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("noise", heading, "label"), *zip(NOISE, cells, labels, strict=False)])
    return name


def held_out(cells, labels=LABELS, heading="odd", flags=()):
    half = len(cells) // 2
    accgen("train", *flags, table("data", heading, cells[:half], labels[:half]), "model")
    return accuracy(table("test", heading, cells[half:], labels[half:]), "model")


AMOUNTS = [
    *(form.format for form in ("{}", "{} kg", "{}mg/dL", "{} m2", "{}V", "CHF {}", "Rs. {}", "R$ {:,}", "${}/month")),
    *(form.format for form in ("{}%", "{}\u00b0C", "{} \u20ac", "({})", "-{} dB", "{}e-3", "{} sq ft", "~{}")),
    lambda n: f"{n // 60}:{n % 60:02}",
    lambda n: f"{n // 120 % 12 or 12}:{n // 2 % 60:02} {'AM' if n < 1440 else 'PM'}",
    lambda n: f"{n // 900}:{n // 15 % 60:02}:{n % 15 * 4:02}" if n >= 900 else f"{n // 15}:{n % 15 * 4:02}",
    lambda n: f"{n // 60}h {n % 60}m",
    lambda n: f"{n // 24} days {n % 24:02}:00:00",
    lambda n: f"{n} min" if n % 2 else f"{n / 60:.2f} hours",
    lambda n: f"{n // 200} year{'s' * (n > 399)}" if n < 600 else f"{n * 12 // 200} months",
    lambda n: "<400" if n < 400 else ">1800" if n > 1800 else n,
    lambda n: "1800+" if n > 1800 else n,
    lambda n: "ND" if n < 600 else n,
    lambda n: "ND" if n <= 700 else "too many" if n > 1000 and n < 1500 else n,
    lambda n: "" if 900 < n < 1500 else n,
    lambda n: "" if n <= 700 else -999 if n < 1200 else n,
    lambda n: -18 if n <= 700 else n / 300,
    lambda n: 99 if n >= 1500 else n // 100,
]


@pytest.mark.parametrize("number", range(len(AMOUNTS)))
def test_an_amount_counts_in_any_spelling(number):
    cells = [AMOUNTS[number](int(value)) for value in VALUES]
    assert held_out(cells, heading=HEADINGS[number % len(HEADINGS)]) >= held_out(VALUES) - 2 > 95


@pytest.mark.parametrize("heading", HEADINGS)
def test_a_heading_decides_nothing_about_amounts(heading):
    assert held_out(100 * VALUES + 17, heading=heading) > 97


KINDS = [
    ["x", ""],
    ["1", ""],
    ["*", ""],
    ["NA", "EU"],
    ["NA", "", "Asia", "Europe"],
    ["AA", "Aa", "aa"],
    ["AaBb", "AABB", "aabb"],
    ["1", "2", "NOT"],
    ["<5", "5", "10", ">10"],
    ["1", "1,3", "2", "2,4", "1,2,4", "3"],
    ["1.2.10", "1.2.9", "1.10.1", "2.0.0"],
    ["true", "false"],
    [f"{1000 + 37 * n:05}" for n in range(24)],
    [f"P{n}" for n in range(20)],
    [f"Lab {n}" for n in range(20)],
    [f"{n}{letter}" for n in range(5, 12) for letter in "AB"],
    [f"{250 + n}.0{n % 3}" if n % 3 else f"V{n}" for n in range(18)],
]


@pytest.mark.parametrize("kinds", KINDS, ids=" ".join)
def test_categories_count_in_any_spelling(kinds):
    which = np.random.default_rng(1).integers(len(kinds), size=COUNT)
    assert held_out(np.array(kinds)[which], which % 2) > 99


def test_a_rare_spelling_that_is_a_code_stays_apart():
    types = np.random.default_rng(0).choice(["AA", "Aa", "aa"], COUNT, p=[0.85, 0.11, 0.04])
    assert held_out(types, types == "aa") == 100


def test_a_flag_keeps_na_as_a_value_and_a_label():
    cells = np.array(["NA", "Asia", "Europe"])[VALUES % 7 % 3]
    assert held_out(cells, cells, flags=("--categorical", "odd,label")) == 100
    assert "(300/300)" in accgen("predict", "test", "model").stderr
    assert "missing" not in accgen("predict", "test", "model").stderr


def test_few_grades_are_categories():
    data = write(
        "data", "grade,label / " + " / ".join(f"{cell},{n % 2}" for n, cell in enumerate([*"123451234", "NOT"]))
    )
    assert "read as categories" in accgen("train", data, "model").stderr


@pytest.mark.parametrize(
    ("form", "message"),
    [
        (lambda n: f"{n} kg" if n % 2 else f"{n} lb", "mixes units"),
        (lambda n: f"{n / 1000:.1f}K" if n > 999 else n, "mixes units"),
        (lambda n: f"{n}%" if n % 2 else n / 100, "mixes units"),
        (lambda n: "2O3" if n == 203 else n, "'2O3' is not a finite number"),
        (lambda n: "20O" if n == 200 else n, "'20O' is not a finite number|column 2"),
        (lambda n: f"{n:,} \u20ac".replace(",", "."), "--decimal"),
    ],
)
def test_what_may_mean_two_things_is_refused(form, message):
    said = refusal("train", table("data", "odd", [form(int(value)) for value in VALUES]), "model")
    assert any(part in said for part in message.split("|"))
    assert "line " in said


@pytest.mark.parametrize(
    ("trained", "given", "factor"),
    [
        ("{}%", "{}", None),
        ("{}", "{}%", None),
        ("${}", "\u00a3{}", None),
        ("{} kg", "{} lb", None),
        ("{}", "{} kg", None),
        ("{}:00", "{}:00:00", None),
        ("{} kg", "{}KG", 1),
        ("${}", "{}", 1),
        ("{} min", "{} s", 60),
        ("{}:00:00", "{} min", 60),
    ],
)
def test_another_affix_is_converted_or_refused(trained, given, factor):
    accgen("train", table("data", "odd", map(trained.format, VALUES)), "model")
    table("test", "odd", map(given.format, VALUES * (factor or 1)))
    if factor:
        assert accgen("predict", "-b", 1, "test", "model").stdout == accgen("predict", "-b", 1, "data", "model").stdout
        accgen("train", "--from", "model", "test", "next")
        assert accuracy("data", "next") > 97
    else:
        for words in (
            ["predict", "test", "model"],
            ["train", "--from", "model", "test", "next"][: 5 * (trained != "{}")],
        ):
            assert not words or "line 2: column 2 (odd) has" in refusal(*words)
        accgen("predict", "--numeric", "odd", "test", "model")


@pytest.mark.parametrize(
    ("values", "skips"),
    [([9, 19, 29, 99], 0), ([9, 19, 29, 999], 0), ([-18, 2, 5, 8], 0), ([-9, 2, 5, 8], 0), ([-999, 2, 5, 8], 1)],
)
def test_a_regression_skips_no_value_that_could_be_real(values, skips):
    done = accgen("train", "-s", 3, table("data", "odd", VALUES % 4, np.array(values)[VALUES % 4]), "model")
    assert ("have no label" in done.stderr) == skips


def test_a_one_class_model_takes_a_new_code_for_an_outlier():
    accgen("train", "-s", 2, "--ignore", "label", table("data", "odd", VALUES), "model")
    assert accgen("predict", write("test", "noise,odd / 0,1100 / 0,-999"), "model").stdout.split()[1:] == ["1", "-1"]


def test_an_ordinary_value_outside_a_narrow_range_gets_no_advice():
    accgen("train", table("data", "rooms", [3] * 7 + [4] * 3), "model")
    assert "--missing" not in accgen("predict", table("test", "rooms", VALUES % 5 + 1), "model").stderr


def test_a_source_without_a_feature_for_gaps_gets_its_fill():
    rows = [
        f"{label} 1:{noise} 2:{value / 500}"
        for label, noise, value in zip(1 * (LABELS == "mid"), NOISE, VALUES, strict=True)
    ]
    run("svm-train", write("old", "\n".join(rows)), "source")
    cells = ["" if n % 3 == 0 else value / 500 for n, value in enumerate(VALUES[:60])]
    filled = [cell or np.mean([each for each in cells if each]) for cell in cells]
    reports = [
        accgen(
            "compare",
            "--json",
            "--method",
            "none",
            "--from",
            "source",
            table("new", "odd", column, 1 * (LABELS == "mid")),
        )
        for column in (cells, filled)
    ]
    own, by_fills = (json.loads(report.stdout)["rows"][-1] for report in reports)
    assert (own["kind"], own["accuracy"]) == ("source", by_fills["accuracy"])


def test_a_category_that_a_source_spells_otherwise_gets_a_warning():
    accgen("train", table("old", "town", ["K\u00f6ln", "Rome"] * 30), "source")
    new = table("new", "town", ["Ko\u0308ln", "Rome"] * 30)
    assert "differ only in spelling" in accgen("train", "--trust", "source", new, "model").stderr

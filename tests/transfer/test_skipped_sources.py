"""Only the sources that a model uses shape it."""

import csv
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import accgen, explained, refusal

TYPES = {"classes": [], "values": ["-s", 3], "one class": ["-s", 2, "-n", 0.1]}


def columns(rng, rows, kind="classes", gaps=0.15):
    k = np.arange(rows) % 3
    x = 10 + 3 * np.c_[k, k % 2, -k] + rng.normal(size=(rows, 3))
    table = {name: np.where(rng.random(rows) < gaps, "", x[:, c].round(3).astype(str)) for c, name in enumerate("abc")}
    table["tint"] = np.where(
        rng.random(rows) < gaps, "", np.array(["red", "tan", "grey"])[(k + (rng.random(rows) < 0.3)) % 3]
    )
    value = (x[:, 0] - x[:, 1] / 2 + rng.normal(0, 0.2, rows)).round(3)
    return table | {"label": value if kind == "values" else np.array(["low", "mid", "top"])[k]}


def written(name, table):
    with Path(name).open("w", newline="") as file:
        csv.writer(file).writerows([list(table), *zip(*table.values(), strict=True)])
    return name


def trained(name, table, *flags):
    accgen("train", "-q", *flags, written(f"{name}.csv", table), name)
    return name


def answers(model):
    return accgen("predict", "--decision", "test.csv", model).stdout


def misleading(rng, kind):
    """Each has another scale or opposite labels, and columns, categories, codes and rules of its own."""
    table = columns(rng, 150, kind)
    factor = rng.choice([1000, -1000])
    table |= {name: [cell and factor * float(cell) for cell in table[name]] for name in "abc"}
    table["tint"] = np.where(rng.random(150) < 0.3, "Secret", table["tint"])
    table = {"SecretWard": [f"Secret{n % 5}" for n in range(150)]} | table
    if kind == "values":
        table["label"] = -np.sign(factor) * table["label"]
    rules = [
        ["--ignore", "b"],
        ["--missing", "red"],
        ["--missing", "Secret9"],
        ["--scale", "range"],
        ["--scale", "none"],
    ]
    rules += [["--relabel", "mid=top"], ["--missing", "mid"]] * (kind == "classes")
    flags = [word for rule in rules if rng.random() < 0.4 for word in rule]
    return trained("odd", table, *TYPES[kind], *flags)


@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize("seed", range(8))
def test_a_skipped_source_and_the_order_change_nothing(kind, seed):
    rng = np.random.default_rng(seed)
    written("test.csv", columns(rng, 60, kind))
    few = columns(rng, rng.integers(12, 50), kind)
    good = [trained(f"good{n}", columns(rng, 120, kind), *TYPES[kind]) for n in range(seed % 3)]
    other_type = "classes" if kind == "values" else "values"
    odd = [
        misleading(rng, kind),
        trained("other", {"Secret": range(90)} | columns(rng, 90, other_type), *TYPES[other_type]),
    ]

    def model_from(sources):
        return trained("model", few, *TYPES[kind], "--method", "auto", *(w for s in sources for w in ("--from", s)))

    used = [row["source"] for row in explained(model_from(good + odd))["rows"] if row["used"]]
    passed_by_luck = [name for name in odd if name in used]
    expected = answers(model_from(good + passed_by_luck))
    for sources in (good + odd, odd + good[::-1]):
        model = model_from(sources)
        assert passed_by_luck == ["odd"] or "Secret" not in Path(model).read_text()
        got, wanted = (
            np.array(re.split("[,\n]", text.split("\n", 1)[1].strip())) for text in (answers(model), expected)
        )
        if kind == "values":  # its terms are added in the sources' order
            np.testing.assert_allclose(got.astype(float), wanted.astype(float), rtol=1e-9)
        else:
            assert got.tolist() == wanted.tolist()


@pytest.mark.parametrize("command", [["train", "-v", 3, "--method", "auto"], ["adapt", "--labelled", "few.csv"]])
def test_nor_in_folds_or_for_unlabelled_rows(command):
    rng = np.random.default_rng(0)
    good, table = trained("good", columns(rng, 120)), columns(rng, 120)
    swapped = trained("swapped", table | {"label": np.roll(table["label"], 1), "Secret": rng.random(120)})
    written("few.csv", columns(rng, 45))
    data = ["few.csv"] if "-v" in command else [written("rows.csv", columns(rng, 80) | {"label": [""] * 80}), "-"]
    outputs = [
        accgen(*command, "-q", *sources, *data).stdout
        for sources in (["--from", good], ["--from", swapped, "--from", good])
    ]
    assert len({re.sub("^(source swapped|crc32).*\n", "", text, flags=re.MULTILINE) for text in outputs}) == 1


def test_a_skipped_source_may_say_how_to_read_but_not_what_to_drop():
    rng = np.random.default_rng(0)

    def hard(table):
        return {"ill": table.pop("label")} | table | {"a": np.where(table["a"] == "", "unknown", table["a"])}

    old = hard(columns(rng, 120))
    source = trained(
        "old", old | {"ill": np.roll(old["ill"], 1)}, "--label", "ill", "--missing", "unknown", "--ignore", "b"
    )
    model = trained("model", hard(columns(rng, 45)), "--from", source)
    assert not explained(model)["sources_used"]
    assert re.findall(r"^column (\w+) (ill|a|b)\b", Path(model).read_text(), re.MULTILINE) == [
        ("label", "ill"),
        ("number", "a"),
        ("number", "b"),
    ]


def test_sources_that_predict_other_columns():
    table = columns(np.random.default_rng(0), 60, gaps=0)
    by_tint = trained("by_tint", table, "--label", "tint")
    assert "though a source predicts column 4 (tint)" in accgen("train", "--from", by_tint, "by_tint.csv", "m").stderr
    assert "column label label" in Path("m").read_text()
    table = {"ill": table.pop("label"), "tint": table.pop("tint")} | table
    sources = [word for name in ("ill", "tint") for word in ("--from", trained(name, table, "--label", name))]
    assert "name the label with --label" in refusal("train", *sources, "ill.csv", "m")


def accuracy_on(table, model):
    return float(re.search(r"Accuracy = ([\d.]+)", accgen("predict", written("test.csv", table), model).stderr)[1])


def test_a_column_that_was_constant_in_the_source_counts():
    rng = np.random.default_rng(0)

    def noisy(rows, marker):
        table = columns(rng, rows, gaps=0)
        table |= {name: table[name].astype(float) + rng.normal(0, 3, rows) for name in "abc"}
        return {"marker": marker * (np.arange(rows) % 3 + rng.normal(0, 0.1, rows))} | table

    model = trained("model", noisy(60, 1), "--from", trained("old", noisy(200, 0)))
    assert explained(model)["sources_used"] == 1
    assert accuracy_on(noisy(300, 1), model) > 92


def test_weights_get_no_fill_and_show_no_scaling():
    rng = np.random.default_rng(0)
    source = trained("old", columns(rng, 200, gaps=0), "-t", 0, "--vectors", "weights")
    assert explained(trained("model", columns(rng, 30), "--from", source))["scaling"] == "ramps"
    assert explained(trained("svm", columns(rng, 30), "-c", 1, "--from", source))["scaling"] == "standard"
    table = {"year": 2000 + rng.integers(20, size=200)} | columns(rng, 200, gaps=0)
    assert (
        "has the label owl"
        in accgen(
            "adapt", "--map", "owl=low", "--from", source, written("rows.csv", table | {"label": [""] * 200}), "m"
        ).stderr
    )
    assert accuracy_on(table, "m") > 90


def test_weights_from_a_source_of_weights():
    rng = np.random.default_rng(0)
    source, few = trained("old", columns(rng, 200), "-t", 0, "--vectors", "weights"), columns(rng, 30)
    written("test.csv", columns(rng, 60))
    rows, weights = (
        answers(trained("model", few, "-t", 0, "--vectors", kind, "--from", source)) for kind in ("rows", "weights")
    )
    assert explained("model")["raw_rows"] == 0
    np.testing.assert_allclose(
        *(np.loadtxt(text.splitlines()[1:], delimiter=",", usecols=(1, 2, 3)) for text in (rows, weights)), atol=1e-8
    )
    curved = trained("curved", columns(rng, 200))
    done = accgen(
        "train", "-t", 0, "--vectors", "weights", "--method", "asvm", "--from", curved, "model.csv", "m", code=1
    )
    assert "would have no weights" in done.stderr
    assert "optimization finished" not in done.stdout

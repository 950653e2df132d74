"""accgen suggest."""

import csv
from pathlib import Path

import numpy as np
import pytest
from helpers import accgen, blobs, explained, predicted, refusal, save, write

CLUSTERS = {"features": 8, "labels": tuple(range(1, 9)), "spread": 0.1}


def suggested(count, *words):
    return np.array(accgen("suggest", "--count", count, *words).stdout.split(), int) - 1


def test_it_picks_a_central_row_of_each_cluster():
    x, y = blobs(0, rows=400, **CLUSTERS)
    picks = suggested(8, save("pool", x, 0 * y))
    assert sorted(y[picks]) == list(CLUSTERS["labels"])
    for pick in picks:
        cluster = x[y == y[pick]]
        distances = np.linalg.norm(cluster - cluster.mean(axis=0), axis=1)
        assert np.linalg.norm(x[pick] - cluster.mean(axis=0)) <= np.quantile(distances, 0.2)


@pytest.mark.parametrize("flags", ["", "--from source", "--scale standard"])
def test_a_second_round_covers_what_the_first_left(flags):
    accgen("train", save("theirs", *blobs(5, rows=80, **CLUSTERS)), "source")
    x, y = blobs(0, rows=400, **CLUSTERS)
    picks = suggested(5, *flags.split(), "--labelled", save("known", x[:3], y[:3]), save("pool", x, 0 * y))
    assert sorted(y[picks]) == [4, 5, 6, 7, 8]


def test_later_rounds_lean_towards_doubtful_rows():
    x, y = blobs(0, rows=900, features=2, labels=(1, 2), spread=1.0)
    x = (x * 2 - x.mean(axis=0) * 2).round(3)
    y = 1 + (x[:, 0] > 0)
    picks = suggested(20, "--labelled", save("known", x[:100], y[:100]), save("pool", x, 0 * y))
    assert picks.min() >= 100
    assert np.median(abs(x[picks, 0])) < 0.7 * np.median(abs(x[:, 0]))


@pytest.mark.parametrize("unproven", ["margins", "terms.csv"])
def test_a_source_without_a_record_gets_the_sure_rows_that_show_its_worth(unproven):
    x, pool = np.random.default_rng(0).normal(size=(2, 400, 6))
    save("theirs", x, 1 + (x[:, 0] + np.random.default_rng(1).normal(size=400) > 0))
    accgen("train", "--method", "auto", "theirs", "odds")
    accgen("train", "-t", 0, "theirs", "margins")
    write("terms.csv", "term,2 against 1 / intercept,0 / a,1.7")
    np.savetxt("pool", pool, delimiter=",", header="a,b,c,d,e,f", comments="")
    doubtful, sure = (pool[suggested(10, "--from", source, "pool"), 0] for source in ("odds", unproven))
    assert 4 <= np.sum(sure > 0) <= 6
    assert np.median(abs(sure)) > 2 * np.median(abs(doubtful))


def test_picked_rows_teach_a_regression_more_than_random_ones():
    rng, errors = np.random.default_rng(0), []
    for _ in range(4):
        x = rng.normal(size=(600, 5))
        y = x @ rng.normal(size=5) + np.sin(2 * x[:, 0]) + rng.normal(size=600) / 2
        for rows in (np.arange(15), suggested(15, "-s", 3, save("pool", x, 0 * y))):
            accgen("train", "-s", 3, "--method", "auto", save("own", x[rows], y[rows]), "model")
            errors.append(np.mean((predicted(save("test", x, y), "model").ravel() - y) ** 2))
    assert np.mean(errors[1::2]) < 0.8 * np.mean(errors[::2])


@pytest.mark.parametrize("count", [1, 350, 699, 700])
def test_no_row_comes_twice_even_among_equal_ones(count):
    x = blobs(0, rows=700, features=2, density=0.3)[0].round()
    picks = suggested(count, "--threads", 1, save("pool", x, [0] * 700))
    assert len(set(picks) & set(range(700))) == len(picks) == count
    assert picks.tolist() == suggested(count, "--threads", 3, "pool").tolist()


def read(name):
    with Path(name).open(newline="") as file:
        return list(csv.reader(file, delimiter=";"))


def test_a_spreadsheet_goes_round_and_round():
    def lines(seed, rows):
        x, y = blobs(seed, rows=rows, features=2, labels=("elk", "owl"))
        cells = np.char.replace(x.astype(str), ".", ",")
        return [[f"=r{r}", *cells[r], "-ve" if x[r, 0] < 0 else "a;b", y[r]] for r in range(rows)]

    def store(name, rows):
        with Path(name).open("w", newline="") as file:
            csv.writer(file, delimiter=";").writerows(rows)
        return name

    header, truth = ["ref", "p", "q", "sign", "animal"], lines(1, 60)
    accgen("train", "--ignore", "ref", store("theirs", [header, *lines(0, 80)]), "source")
    store("pool", [line[:-1] for line in (header, *truth)])
    first = suggested(6, "--from", "source", "pool", "asked")
    guarded = [["'" + ref, p, q, sign.replace("-", "'-"), ""] for ref, p, q, sign, _ in (truth[r] for r in first)]
    assert read("asked") == [header, *guarded]

    store("answered", [header, *([*line[:-1], truth[r][-1]] for line, r in zip(guarded, first, strict=True))])
    store("filled", [header, *([*line[:-1], line[-1] * (r in first)] for r, line in enumerate(truth))])
    second = suggested(6, "--from", "source", "--labelled", "answered", "pool")
    assert not set(first) & set(second)
    assert second.tolist() == suggested(6, "--from", "source", "filled").tolist()
    assert "only 54 rows" in refusal("suggest", "--count", 55, "--from", "source", "--labelled", "answered", "pool")
    accgen("train", "--trust", "source", "answered", "model")
    assert "'-ve" not in Path("model").read_text()
    assert explained("model")["sources_used"] == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b / 1,2 / 1,3 / 1,4", "a,b,label\n1,3,\n"),
        ("a,b,verdict / 1,2, / 1,3,? / 1,4,", "a,b,verdict\n1,3,\n"),
        ("1 2 / 1 3 / 1 4", "1,3,\n"),
        ("@relation r / @attribute a real / @attribute class {x,y} / @data / 2,? / 3,? / 4,?", "a,class\n3,\n"),
    ],
)
def test_the_label_gets_a_column_without_any_source(text, expected):
    assert accgen("suggest", "--count", 1, write("pool", text), "-").stdout == expected


def test_refusals():
    x, y = blobs(0, rows=30)
    save("pool", x, y)
    assert "only 30 rows" in refusal("suggest", "--count", 2_000_000_000, "pool", "out")
    assert "--count" in refusal("suggest", "pool")
    assert "--count" in refusal("suggest", "--count", 0, "pool")
    assert "same columns" in refusal("suggest", "--count", 2, "--labelled", save("odd", x[:, :3], y), "pool")
    assert "is an input" in refusal("suggest", "--count", 2, "pool", "pool")
    assert not Path("out").exists()


def test_far_rows_get_no_more_than_a_few_of_the_picks():
    x = np.random.default_rng(0).normal(size=(1000, 3))
    x[:20] *= 30
    assert np.sum(suggested(20, save("pool", x, np.zeros(1000))) < 20) <= 2

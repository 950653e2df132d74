"""Values for the cells of one or two columns, in a large table's model."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import accgen, explained, predicted
from shop_days import EFFECTS, shop_days


def error_of(model, classes):
    table, truth = shop_days(1, 3000, classes)
    table.to_csv("new.csv", index=False)
    accgen("predict", *["-b", 1] * (classes > 1), "new.csv", model, "out.csv")
    found = pd.read_csv("out.csv")
    columns = [f"P({c})" for c in range(classes)] if classes > 1 else found.columns[-1:]
    return np.abs(found[columns].to_numpy() - truth).mean()


def knots(model):
    """For each grid, the features of its cells."""
    grids = [part.split("\nmembers")[0] for part in Path(model).read_text().split("\nterm\n") if "\ngrid\n" in part]
    return [[re.findall(r"(\d+):(\S+)", line) for line in grid.split("SV\n")[1].splitlines()] for grid in grids]


@pytest.mark.parametrize(("classes", "most_error"), [(1, 0.2), (2, 0.06), (3, 0.06)])
def test_days_and_shops_are_found_on_any_threads(classes, most_error):
    shop_days(0, 33000 if classes == 3 else 24000, classes)[0].to_csv("rows.csv", index=False)
    for threads in (1, 3):
        accgen("train", "-s", 3 * (classes == 1), "-g", 0.2, "--threads", threads, "rows.csv", f"model{threads}")
    assert Path("model1").read_bytes() == Path("model3").read_bytes()
    assert error_of("model1", classes) < most_error
    assert sorted(re.findall(r"'\w+'(?: by '\w+')?", explained("model1")["grids"])) == ["'month' by 'day'", "'shop'"]


def test_the_noise_is_that_of_the_finished_model():
    shop_days(0, classes=1)[0].to_csv("rows.csv", index=False)
    accgen("train", "-s", 3, "-b", 1, "-g", 0.2, "rows.csv", "model")
    noise = float(re.findall(r"probA (\S+)", Path("model").read_text())[0])
    assert noise == pytest.approx(np.sqrt(2 / np.pi), rel=0.07)


def test_categories_and_intervals_form_a_grid():
    def table(seed, rows):
        rng = np.random.default_rng(seed)
        site, depth = rng.integers(0, 40, rows), rng.uniform(0, 1e-3, rows)
        truth = np.sin(depth * 8e3 + 10 * EFFECTS[0, site])
        columns = {"depth": depth, "site": [f"s{s}" for s in site], **{c: rng.normal(size=rows) for c in "uvwxyz"}}
        pd.DataFrame(columns | {"label": rng.normal(truth, 0.5)}).to_csv("rows.csv", index=False)
        return truth

    table(0, 24000)
    accgen("train", "-s", 3, "-g", 0.02, "rows.csv", "model")
    assert "'depth' by 'site'" in explained("model")["grids"]
    truth = table(1, 2000)
    assert np.abs(predicted("rows.csv", "model")[:, 0] - truth).mean() < 0.16


def test_noise_gets_no_grid_though_it_differs_among_the_shops():
    table = shop_days(0, classes=1)[0]
    noise = np.random.default_rng(1).normal(size=len(table)) * np.exp(EFFECTS[0, table.shop % 1000])
    table.assign(label=table.x + noise).to_csv("rows.csv", index=False)
    accgen("train", "-s", 3, "-g", 0.2, "rows.csv", "model")
    assert explained("model")["grids"] is None


@pytest.mark.parametrize(("flags", "least"), [([], 20), (["--blend", 50], 50)])
def test_a_cell_of_few_rows_is_not_shown(flags, least):
    table = shop_days(0)[0]
    table.loc[table.shop.isin([5300, 5303]), "shop"] = 5306
    table.loc[: 2 * least - 2, ["shop", "label"]] = [[5300, 1]] * (least - 1) + [[5303, 1]] * least
    table.to_csv("rows.csv", index=False)
    accgen("train", "-g", 0.2, *flags, "rows.csv", "model")
    shops = {value for grid in knots("model") for knot in grid for index, value in knot if index == "3"}
    assert ("5300" in shops, "5303" in shops) == (False, True)


def test_a_size_that_is_set_holds_and_rows_with_times_get_no_grids():
    table = shop_days(0)[0]
    table.to_csv("rows.csv", index=False)
    accgen("train", "-g", 0.2, "rows.csv", "model")
    most = int(explained("model")["vectors"]) - 1
    accgen("train", "-g", 0.2, "--max-vectors", most, "rows.csv", "model")
    assert (explained("model")["vectors"] <= most, bool(knots("model"))) == (True, True)
    table.assign(when=table.month).to_csv("rows.csv", index=False)
    accgen("train", "-g", 0.2, "--time", "when", "--label", "label", "rows.csv", "model")
    assert knots("model") == []


def test_an_update_keeps_a_sources_grids_and_a_large_table_finds_its_own():
    shop_days(0)[0].to_csv("rows.csv", index=False)
    accgen("train", "-g", 0.2, "rows.csv", "old")
    few = shop_days(2, 80)[0]
    few.insert(0, "more", np.arange(80) % 7)
    few.to_csv("few.csv", index=False)
    accgen("train", "--from", "old", "few.csv", "model")
    assert list(map(len, knots("model"))) == list(map(len, knots("old")))
    assert {len(knot) for grid in knots("model") for knot in grid} == {1, 2}
    accgen("train", "--from", "old", "--max-vectors", 100, "few.csv", "small")
    accgen("train", "--from", "old", "--blend", 25, "few.csv", "blended")
    assert knots("small") == knots("blended") == []
    few.drop(columns="more").to_csv("few.csv", index=False)
    accgen("train", "--from", "old", "few.csv", "model")
    assert error_of("model", 2) < 0.07
    shop_days(3)[0].to_csv("rows.csv", index=False)
    accgen("train", "-g", 0.2, "--from", "old", "rows.csv", "model")
    assert len(knots("model")) == 2
    assert error_of("model", 2) < 0.065

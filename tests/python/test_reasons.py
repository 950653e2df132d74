"""The amounts against exact Shapley values, and the effects against known models."""

import io
import itertools
import json
import math
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import accgen as command
from helpers import explained
from scipy import sparse, special

import accgen

pytestmark = pytest.mark.filterwarnings("ignore:.*missing values")


def mixed_table(seed, rows=600):
    rng = np.random.default_rng(seed)
    x = pd.DataFrame({"a": rng.normal(size=rows), "b": rng.uniform(0, 4, rows), "c": rng.exponential(size=rows)}).round(
        3
    )
    x["town"] = rng.choice(["ash", "elm", "oak"], rows)
    x["noise"] = np.where(rng.random(rows) < 0.2, np.nan, rng.normal(size=rows).round(3))
    return x, x.a * (x.b - 1) + np.sin(2 * x.b) + x.c - 1.5 * (x.town == "elm") + 0.3 * rng.normal(size=rows)


def answer_of(model, x):
    if not hasattr(model, "classes_"):
        return model.predict(x)
    logs = model.predict_log_proba(x)
    return logs[:, 1] - logs[:, 0] if len(model.classes_) == 2 else logs - logs.mean(1, keepdims=True)


def fitted(kind, x, y, **params):
    if kind == "value":
        return accgen.SVR(method="auto", **params).fit(x, y)
    return accgen.SVC(method="auto", **params).fit(
        x, np.array(["z", "m", "b"])[np.digitize(y, {"two": [0.5], "three": [-0.5, 1.5]}[kind])]
    )


def shapley_values(model, rows, background):
    count, means = rows.shape[1], {}
    for kept in itertools.product([False, True], repeat=count):
        mixed = pd.concat([background] * len(rows), ignore_index=True)
        for name in itertools.compress(rows, kept):
            mixed[name] = np.repeat(rows[name].to_numpy(), len(background))
        means[kept] = answer_of(model, mixed).reshape(len(rows), -1).mean(1)
    values = np.zeros(rows.shape)
    for kept, column in itertools.product(means, range(count)):
        if not kept[column]:
            gain = means[(*kept[:column], True, *kept[column + 1 :])] - means[kept]
            values[:, column] += gain / (count * math.comb(count - 1, sum(kept)))
    return values


@pytest.mark.parametrize("kind", ["value", "two"])
def test_amounts_are_shapley_values(kind):
    x, y = mixed_table(0)
    model, rows = fitted(kind, x, y), mixed_table(1, 25)[0]
    amounts = model.contributions(rows)
    assert amounts.feature_names == list(x)
    assert np.corrcoef(amounts.ravel(), shapley_values(model, rows, x[:150]).ravel())[0, 1] > 0.98


@pytest.mark.parametrize("kind", ["value", "two", "three"])
@pytest.mark.parametrize("form", ["table", "update", "dense", "sparse"])
def test_amounts_add_up_to_the_answer(kind, form):
    x, y = mixed_table(0, 300)
    if form in ("dense", "sparse"):
        x = np.c_[x[["a", "b", "c"]], np.random.default_rng(0).random((300, 40)) < 0.02]
        x = sparse.csr_matrix(x) if form == "sparse" else x
    model = fitted(kind, x[:40], y[:40], sources=fitted(kind, x, y)) if form == "update" else fitted(kind, x, y)
    amounts = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(model)).contributions(x)))
    assert amounts.shape == (*x.shape, 3)[: 3 if kind == "three" else 2]
    assert amounts.sum(1) + amounts.base_values == pytest.approx(answer_of(model, x), abs=1e-6)


def test_amounts_follow_the_columns_names():
    x, y = mixed_table(0, 200)
    model, turned = fitted("value", x, y), x[x.columns[::-1]]
    assert model.contributions(turned).feature_names == list(turned)
    assert np.array_equal(model.contributions(turned), model.contributions(x)[:, ::-1])


@pytest.mark.parametrize("kind", ["value", "three"])
def test_the_commands_reasons_are_the_largest_amounts(kind):
    x, y = mixed_table(0, 200)
    model = fitted(kind, x, y)
    model.save("model")
    x.to_csv("rows.csv", index=False)
    out = pd.read_csv(io.StringIO(command("predict", "--reasons", 2, "rows.csv", "model").stdout))
    amounts = model.contributions(x)
    if kind == "three":
        amounts = amounts[np.arange(200), :, np.searchsorted(model.classes_, out.predicted)]
    order = np.argsort(-np.abs(amounts), axis=1)[:, :2]
    assert np.array_equal(out[["reason_1", "reason_2"]], x.columns.to_numpy()[order])
    assert out[["amount_1", "amount_2"]].to_numpy() == pytest.approx(np.take_along_axis(np.asarray(amounts), order, 1))


def risks(seed, rows, dose=-0.5):
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(
        {"age": rng.normal(60, 10, rows), "dose": rng.normal(size=rows), "bmi": rng.normal(size=rows)}
    ).round(2)
    x["smokes"] = np.where(rng.random(rows) < 0.3, "yes", "no")
    odds = 0.08 * (x.age - 60) + dose * x.dose + 0.9 * (x.smokes == "yes") + 0.6 * x.bmi**2 - 1.5
    return x, rng.random(rows) < special.expit(odds)


def test_odds_ratios_are_the_true_ones_within_their_error():
    truths, held = {"age": (10, 0.8), "dose": (1, -0.5), "smokes": ("yes against no", 0.9)}, []
    for seed in range(6):
        rows = {row["column"]: row for row in accgen.SVC(method="auto").fit(*risks(seed, 1500)).effects()}
        assert math.isnan(rows["bmi"]["odds_ratio"])
        assert sum(row["share"] for row in rows.values()) == pytest.approx(100)
        for name, (step, truth) in truths.items():
            assert rows[name]["per"] == step
            assert rows[name]["high"] / rows[name]["low"] < 2
            held.append(rows[name]["low"] < math.exp(truth) < rows[name]["high"])
    assert np.mean(held) > 0.8


@pytest.mark.parametrize("source_method", ["auto", "carried"])
def test_an_update_shows_the_old_model_beside_it(source_method):
    x, y = risks(0, 3000)
    old = accgen.SVC(method=source_method, probability=True)
    new = accgen.SVC(method="auto", sources=old.fit(x, y)).fit(*risks(1, 1500, dose=0.2))
    row = next(row for row in new.effects() if row["column"] == "dose")
    curve = pd.DataFrame(new.effects().parts["curves"]).query("column == 'dose'")[3:10]
    assert np.polyfit(curve.value, curve.old_effect, 1)[0] == pytest.approx(-0.5, abs=0.17)
    assert np.polyfit(curve.value, curve.effect, 1)[0] == pytest.approx(0.2, abs=0.17)
    new.save("model")
    assert next(each for each in explained("model")["effects"] if each["column"] == "dose")["share"] == pytest.approx(
        row["share"]
    )
    command("explain", "--html", "page.html", "model")
    assert 'class="other"' in Path("page.html").read_text()
    assert len(accgen.EffectsDisplay.from_estimator(new).axes_["dose"].get_legend().get_texts()) == 2


def test_a_slope_is_in_the_values_units():
    x = np.random.default_rng(0).normal(0, [100, 1], (400, 2))
    accgen.SVR(method="auto").fit(x, x @ [0.5, -7] + np.random.default_rng(1).normal(size=400)).save("model")
    rows = json.loads(command("explain", "--json", "model").stdout)["effects"]
    assert [(row["per"], round(row["slope"])) for row in rows] == [(100, 50), (1, -7)]
    assert "slope" in command("explain", "model").stdout

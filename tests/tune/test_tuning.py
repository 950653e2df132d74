"""--tune, --start and compare."""

import json

import numpy as np
import pytest
from helpers import accgen, accuracy, blobs, explained, labels_of, logged, predicted, refusal, save, write
from scipy import stats
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC


def checkerboard(seed, rows, unit=1):
    x = np.random.default_rng(seed).uniform(0, 4, size=(rows, 2))
    return x * unit, np.floor(x).sum(axis=1).astype(int) % 2


@pytest.mark.parametrize("unit", [1e-3, 1, 1e4])
def test_tuning_comes_near_a_grid_search_in_any_units(unit):
    (x, y), test = checkerboard(0, 400), checkerboard(1, 2000)
    oracle = GridSearchCV(SVC(), {"C": [1, 10, 100, 1000], "gamma": [0.1, 0.3, 1, 3, 10]}).fit(x, y)
    accgen("train", "--tune", save("data", x * unit, y), "model")
    assert accuracy(save("test", *checkerboard(1, 2000, unit)), "model") > 100 * oracle.score(*test) - 2


@pytest.mark.parametrize("flags", ["", "-t 0", "-c 3", "-g 0.05", "-t 1 -d 2"])
def test_the_tuned_values_give_the_same_model(flags):
    data = save("data", *blobs(0, features=60, spread=4))
    accgen("train", "--tune", *flags.split(), data, "tuned")
    found = explained("tuned")
    assert (found["cost"] == 3, found["gamma"] == 0.05) == ("-c" in flags, "-g" in flags)
    accgen("train", *flags.split(), "-c", found["cost"], "-g", found["gamma"] or 0, data, "typed")
    assert np.array_equal(predicted(data, "tuned", "--decision"), predicted(data, "typed", "--decision"))


def test_a_given_grid_finds_what_scikit_learn_finds():
    (x, y), grid = checkerboard(0, 400), {"C": [0.1, 1, 30, 1000], "gamma": [0.01, 3, 300]}
    oracle = GridSearchCV(SVC(), grid).fit(x, y).best_params_
    accgen("train", "--set", "cost_grid=0.1,1,30,1000", "--set", "gamma_grid=0.01,3,300", save("data", x, y), "model")
    assert explained("model")["gamma"] == oracle["gamma"]
    assert explained("model")["cost"] in (30, 1000)
    assert "above 0" in refusal("train", "--set", "cost_grid=1,,2", "data", "model")


def test_the_metric_steers_the_search():
    x, y = blobs(0, rows=1200, features=3, labels=(1, 2), spread=1.0)
    rare = (y == 1) | (np.arange(1200) < 300)
    data, test = (
        save("data", x[rare], y[rare]),
        save("test", *blobs(1, rows=2000, features=3, labels=(1, 2), spread=1.0)),
    )
    for metric in ("accuracy", "balanced"):
        accgen("train", "--tune", "--metric", metric, data, metric)
    assert accuracy(test, "balanced") > accuracy(test, "accuracy")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("1 1:1", [1]),
        ("1 1:1 / 2 1:2", [1, 2]),
        ("1 1:1 / 1 1:1 / 1 1:1 / 2 1:1", [1, 1, 1, 1]),
        ("1 / 1 / 2", [1, 1, 1]),
        ("1 1:1 / 1 1:2 / 2 1:9", [1, 1, 2]),
    ],
)
def test_tuning_survives_tiny_data(rows, expected):
    accgen("train", "--tune", write("data", rows), "model")
    assert labels_of("data", "model") == expected


@pytest.mark.parametrize("method", ["none", "accgen"])
def test_a_start_from_sources_reaches_the_same_optimum_sooner(method):
    shape = {"rows": 900, "spread": 2.0, "labels": (5, 8, 2)}
    flags = ["-c", 0.1, "-g", 0.01, "--balance", 0.1]
    x, y = blobs(1, **shape)
    accgen("train", *flags, save("theirs", x[::-1], y[::-1]), "good")
    accgen("train", *flags, save("theirs", x, np.roll(y, 1)), "bad")
    flags += ["--method", method, "--from", "bad", "--from", "good", save("own", *blobs(2, **shape)), "model"]
    cold, warm = (accgen("train", "--start", start, *flags).stdout for start in ("zero", "sources"))
    assert logged("obj", warm) == pytest.approx(logged("obj", cold), rel=1e-5)
    assert logged("#iter", warm).sum() < 0.6 * logged("#iter", cold).sum()


def compared(*words):
    report = json.loads(accgen("compare", "--json", *words).stdout)
    return report, {row["name"]: row for row in report["rows"]}


@pytest.fixture
def related():
    shape = {"features": 40, "labels": (1, 2, 3, 4), "spread": 3.0}
    accgen("train", "-c", 3, "-g", "scale", save("theirs", *blobs(1, rows=400, **shape)), "source")
    x, y = blobs(3, rows=303, **shape)
    save("own", *blobs(2, rows=32, **shape))
    save("test", x, y)
    return y


def test_compare_on_test_rows_matches_separate_runs(related):
    report, rows = compared("--metric", "balanced", "--from", "source", "--test", "test", "own")
    accgen("train", "--class-weight", "balanced", "--from", "source", "own", "auto")
    accgen("train", "--method", "auto", "--class-weight", "balanced", "own", "target alone")
    for name in ("auto", "target alone", "source"):
        assert rows[name]["accuracy"] == pytest.approx(accuracy("test", name), abs=1e-3)
        assert rows[name]["balanced"] == pytest.approx(100 * balanced_accuracy_score(related, labels_of("test", name)))
    assert rows["majority class"]["balanced"] == pytest.approx(25)
    assert stats.t.sf(rows["auto"]["gain"] / rows["auto"]["standard_error"], 302) < 0.05 < report["p_value"]
    assert (report["beats_alone"], report["helps"], report["best_source"]) == (1, 0, "source")
    assert report["gain_over_source"] == pytest.approx(rows["auto"]["balanced"] - rows["source"]["balanced"])


def test_the_error_over_folds_is_the_corrected_one(related):
    """With a row to each fold, the differences can be worked out from separate runs."""
    with open("own") as file:
        lines = file.read().splitlines()[:12]
    differences = []
    for row in range(12):
        write("rest", "\n".join(lines[:row] + lines[row + 1 :]))
        accgen("train", "--method", "auto", "-c", 1, "-g", 0.002, "--class-weight", "balanced", "rest", "model")
        differences.append(accuracy(write("row", lines[row]), "source") - accuracy("row", "model"))
    flags = "-c", 1, "-g", 0.002, "-v", 12, "--metric", "balanced"
    rows = compared(*flags, "--from", "source", write("own", "\n".join(lines)))[1]
    assert rows["source"]["gain"] == pytest.approx(np.mean(differences))
    assert rows["source"]["standard_error"] == pytest.approx(np.sqrt((1 / 12 + 1 / 11) * np.var(differences, ddof=1)))
    reach = stats.t.ppf(0.975, 11) * rows["source"]["standard_error"]
    assert rows["source"]["gain_high"] == pytest.approx(np.mean(differences) + reach)


def test_compare_fits_the_terminal_and_ends_in_a_verdict(related):
    lines = accgen("compare", "--set", "repeats=1", "--from", "source", "own").stdout.splitlines()
    assert max(map(len, lines)) <= 80
    assert "tuned target alone (one-sided p" in " ".join(lines[-4:])


def test_compare_finds_no_help_in_random_labels(related):
    x, y = blobs(5, rows=24, features=40, labels=(1, 2, 3, 4), spread=3.0)
    shuffles = (np.random.default_rng(seed).permutation(y) for seed in range(6))
    claims = [compared("--method", "auto", "--from", "source", save("own", x, each))[0]["helps"] for each in shuffles]
    assert sum(claims) <= 1  # a test at 5% may err once in six


def test_compare_refuses_what_it_cannot_measure(related):
    assert "without sources" in refusal("compare", "own")
    assert "one row per class" in refusal("compare", "--from", "source", write("few", "1 1:1 / 2 1:2"))
    assert "not both" in refusal("compare", "--from", "source", "-v", 3, "--test", "test", "own")

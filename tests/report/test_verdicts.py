"""What compare and train say of the sources can be trusted."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import ACCGEN, ROOT, accgen, blobs, explained, labels_of, predicted, refusal, run, save, write

TWO = {"labels": (0, 1), "features": 5}


def compared(*words):
    report = json.loads(accgen("compare", "--json", "--set", "repeats=1", *words).stdout)
    return report, {row["name"]: row for row in report["rows"]}


def table(name, x, y, names="abcde"):
    np.savetxt(name, np.c_[x, y], fmt="%.10g", delimiter=",", header=",".join([*names, "label"]), comments="")
    return name


@pytest.mark.parametrize("form", [save, table])
@pytest.mark.parametrize("flags", ["", "--metric accuracy", "-w1 2"])
@pytest.mark.parametrize("scale", ["standard", "log", "none"])
def test_with_no_source_used_the_gain_is_zero(form, flags, scale):
    (x, y), (u, v) = blobs(0, rows=50, **TWO), blobs(1, rows=200, **TWO)
    x[:, 0], u[:, 0] = (np.random.default_rng(len(z)).normal(size=len(z)) * 1000 for z in (x, u))
    gamma = 1e-9 if scale == "none" else 0.2
    accgen("train", "--method", "none", "--scale", scale, "-g", gamma, form("old", u, 1 - v), "source")
    rows = compared("--method", "auto", *flags.split(), "--from", "source", form("new", x[3:], y[3:]))[1]
    assert (rows["auto"]["gain"], rows["auto"]["standard_error"]) == (0, 0)


@pytest.mark.parametrize("shared", [1, 30, 60])
@pytest.mark.parametrize("trainer", ["svm-train", f"{ACCGEN}-train"])
def test_a_source_that_saw_the_rows_allows_no_claim(shared, trainer):
    x, y = np.random.default_rng(0).normal(size=(180, 5)), np.arange(180) % 2
    run(trainer, "-c", 0.1, save("old", x[60 - shared : 120 - shared], y[60 - shared : 120 - shared]), "source")
    report, rows = compared("--method", "auto", "--from", "source", save("new", x[:60], y[:60]))
    assert (report["helps"], report["overlapping_sources"], rows["source"]["rows_seen"]) == (0, 1, shared)
    assert (
        compared("--method", "auto", "--from", "source", "--test", save("test", x[120:], y[120:]), "new")[0][
            "overlapping_sources"
        ]
        == 0
    )
    for words in (["new", "model"], ["-v", 2, "new"]):
        assert f"rests on {shared} of the 60" in accgen("train", "--from", "source", *words).stderr


def test_rows_are_found_in_the_columns_that_both_tables_have():
    x, y = blobs(0, rows=40, **TWO)
    accgen("train", table("old", x[:, :4], y, "abcd"), "source")
    assert "same rows" in accgen("train", "--from", "source", table("new", x[:, :0:-1], y, "edcb"), "model").stderr


@pytest.mark.parametrize(("values", "columns"), [(2, 4), (2, 12), (5, 3), (5, 6), (100, 2)])
def test_repeats_in_coarse_data_are_told_from_shared_rows(values, columns):
    for seed in range(3):
        x, y = np.random.default_rng(seed).integers(values, size=(260, columns)), np.arange(260) % 2
        accgen("train", save("old", x[60:], y[60:]), "source")
        assert (
            "same rows"
            not in accgen("train", "-c", 1, "-g", 1, "--from", "source", save("new", x[:60], y[:60]), "m").stderr
        )
    if values**columns > 1000:
        assert (
            "same rows"
            in accgen("train", "-c", 1, "-g", 1, "--from", "source", save("new", x[30:90], y[30:90]), "m").stderr
        )


def test_a_row_does_not_depend_on_the_others_that_are_asked_for():
    (x, y), (u, v) = blobs(0, rows=12, spread=2, **TWO), blobs(1, rows=300, spread=2, **TWO)
    accgen("train", "--missing", -9, table("old", u, v), "source")
    x[::3, 0] = -9
    table("new", x[:, ::-1], y, "edcba")
    every, some = (compared(*flags, "--from", "source", "new")[1] for flags in ([], ["--method", "hmca"]))
    for name in ("target alone", "auto", "hmca", "source"):
        assert (some[name]["balanced"], some[name]["iterations"]) == (
            every[name]["balanced"],
            every[name]["iterations"],
        )


@pytest.mark.parametrize("chain", [[], ["asvm"]])
def test_weights_are_never_taken_for_rows(chain):
    accgen("train", "--method", "greedytl", save("old", *blobs(0)), "source")
    for method in chain:
        accgen("train", "-t", 0, "--method", method, "--from", "source", "old", "next")
        Path("next").rename("source")
    accgen("train", "--method", "accgen", "--from", "source", save("new", *blobs(1)), "model")
    assert explained("model")["rows"][0]["outcome"] == "no_rows"
    accgen("train", "--from", "source", "new", "model")
    assert (explained("model")["sources_used"], explained("model")["factor"] > 0) == (1, True)
    words = "--method", "none", "--keep", "--from", "source", write("new", "9 1:1")
    assert "source source are weights" in refusal("train", *words, "model")


def test_weights_are_known_in_format_1_too():
    source = ROOT / "tests" / "release" / "225c484-greedytl.model"
    words = "--method", "none", "--keep", "--from", source, write("new", "9 1:1")
    assert "are weights" in refusal("train", *words, "model")


def test_an_outer_loop_that_gives_up_says_so():
    accgen("train", "-c", 100, save("old", *blobs(0, **TWO)), "source")
    flags = ["--method", "mtsvm", "--set", "mtsvm_eta=1e-4", "--set", "mtsvm_rho=50", "--from", "source", "-e", 1e-6]
    assert "did not converge" in accgen("train", *flags, save("new", *blobs(1, **TWO)), "model").stderr


@pytest.mark.parametrize(("form", "name"), [(save, "feature 2 "), (table, "column 2 (b) ")])
@pytest.mark.parametrize("factor", [1, 2.54, 1 / 38.7])
def test_one_column_in_other_units_is_named(form, name, factor):
    (x, y), (u, v) = blobs(0, rows=20, shift=12, **TWO), blobs(1, shift=12, **TWO)
    accgen("train", "--scale", "standard", form("old", u, v), "source")
    x[:, 1] *= factor
    warnings = accgen("train", "--from", "source", form("new", x, y), "model").stderr
    assert (warnings.count("other units"), name in warnings) == (factor != 1, factor != 1)


def test_the_log_ends_with_the_warnings_and_the_verdicts():
    Path("models").mkdir()
    x, y = blobs(1)
    accgen("train", save("old", x, y), "models/good")
    accgen("train", save("old", x, np.roll(y, 1)), "models/bad")
    for number in range(100):
        write(f"models/note{number}", "text")
    words = [ACCGEN, "train", "--from", "models", save("new", *blobs(2, rows=30)), "model"]
    for flags in ([], ["-q"]):
        done = subprocess.run([*words, *flags], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        lines = done.stdout.splitlines()[-9:]
        assert [line.startswith("WARNING") for line in lines] == [True] * 6 + [False] * 3
        assert "and 95 more like this" in lines[5]
        assert [line.split(":")[0] for line in lines[6:]] == ["Sources used", "  skipped bad", "  used good"]


THREE = "1 1:0 / 1 1:1 / 3 1:8 / 3 1:9 / 2 1:3 / 2 1:4"


@pytest.mark.parametrize("flags", ["-t 0 -c inf", "-w3 0", "-w1 0 -b 0", "-t 0 -g -1", "-d -1"])
def test_what_svm_train_takes_is_taken(flags):
    accgen("train", *flags.split(), write("data", THREE), "ours")
    run("svm-train", *flags.split(), "data", "theirs")
    run("svm-predict", save("test", np.arange(0.1, 9, 0.7)[:, None], [1] * 13), "theirs", "out")
    assert labels_of("test", "ours") == labels_of("test", "theirs") == np.loadtxt("out").tolist()


def test_a_source_with_a_class_of_weight_zero_serves_without_it():
    run("svm-train", "-w3", 0, write("data", THREE), "source")
    run("svm-train", "-g", 1, write("two", "1 1:0 / 1 1:1 / 2 1:3 / 2 1:4"), "plain")
    assert predicted("data", "source", "--decision") == pytest.approx(predicted("data", "plain", "--decision"))
    accgen("train", "--trust", "source", write("new", "1 1:0.5 / 2 1:3.5"), "model")
    assert explained("model")["sources_used"] == 1


@pytest.mark.parametrize("kernel", [0, 2])
def test_a_hard_margin_needs_separable_rows(kernel):
    x, y = blobs(0, spread=3, **TWO)
    data = save("data", np.r_[x, x[:1]] if kernel else x, np.r_[y, 1 - y[0]] if kernel else y)
    assert "0 and 1 cannot be separated" in refusal("train", "-t", kernel, "-c", "inf", data, "model")
    assert "plain SVM" in refusal("train", "-c", "inf", "--tune", data, "model")
    assert "gamma < 0" in refusal("train", "-g", -1, data, "model")

"""Regression and one-class models from sources, and what surrounds them."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import accgen, blobs, explained, logged, predicted, refusal, run, save, write
from sklearn import metrics


def instrument(seed, rows, offset=0.0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 6)).round(4)
    return x, np.sin(x[:, 0]) + x[:, 1] - x[:, 2] * x[:, 3] / 2 + x[:, 4] / 2 + offset + rng.normal(0, 0.1, rows)


def source(name, values=lambda y: y, factor=1):
    x, y = instrument(0, 300)
    run("svm-train", "-s", 3, "-c", 10 * factor, "-p", 0.1 * factor, "-g", 0.1, save("theirs", x, values(y)), name)
    return name


def error(model):
    x, y = instrument(99, 500, 3)
    return np.sqrt(np.mean((predicted(save("test", x, y), model)[:, 0] - y) ** 2))


def learn(*flags, rows=12, seed=1):
    accgen("train", "-s", 3, *flags, save("own", *instrument(seed, rows, 3)), "model")
    return error("model")


def test_it_copes_with_offsets_and_units_and_ignores_the_useless():
    good, units = source("good"), source("units", lambda y: 1.8 * y + 32, 1.8)
    noise, reversed_ = source("noise", np.random.default_rng(0).permutation), source("reversed", np.negative)
    alone = learn("--method", "auto")
    assert max(learn("--from", good), learn("--from", units)) < 0.5 * alone
    assert learn("--from", noise, "--from", reversed_) < 1.05 * alone
    assert learn("--from", noise, "--from", units, "--from", reversed_) < 0.5 * alone
    assert [row["used"] for row in explained("model")["rows"]] == [0, 1, 0]
    assert explained("model")["rows"][1]["weight"] == pytest.approx(1 / 1.8, rel=0.15)


@pytest.mark.parametrize(("flags", "rows"), [("", 400), ("-s 4 -n 0.3", 20), ("-c 10", 20), ("-b 1", 20)])
def test_the_source_helps_with_many_rows_and_under_an_svrs_settings(flags, rows):
    assert learn("--from", source("good"), *flags.split(), rows=rows) < 0.3
    assert explained("model")["raw_rows"] == 0


def test_an_offset_that_the_rows_do_not_contradict_is_kept():
    def excess(seed):
        x, y = instrument(seed, 6)
        noise = np.random.default_rng(seed).normal(0, 1, 6)
        accgen("train", "-s", 3, "--from", "good", save("own", x, y + noise), "model")
        return np.mean(predicted("own", "model")[:, 0] - y) ** 2, noise.mean() ** 2

    source("good")
    ours, of_the_rows_mean = np.mean([excess(seed) for seed in range(1, 13)], axis=0)
    assert ours < 0.8 * of_the_rows_mean


def test_a_chain_stays_within_its_budget():
    Path(source("good")).rename("model")
    for step in range(1, 13):
        Path("model").rename("last")
        assert learn("--from", "last", "--set", "carry=250", seed=step) < 0.45
        assert explained("model")["vectors"] <= 250 + 12 + 2  # the last are the weights of its trends


def test_tuning_does_not_depend_on_the_values_units():
    x, y = instrument(1, 80)
    for factor in (1e-4, 1, 1e4):
        log = accgen("train", "-s", 3, "--tune", save("own", x, factor * y), str(factor)).stdout
        assert 0.01 < logged("epsilon", log)[0] / factor < 0.3
    test = save("test", *instrument(2, 50))
    for factor in (1e-4, 1e4):
        assert predicted(test, str(factor)) / factor == pytest.approx(predicted(test, "1"), abs=0.05)


def test_a_source_of_another_type_is_skipped_with_the_reason():
    accgen("train", save("classes", *blobs(0)), "classifier")
    for words in (["-s", 3, "--from", "classifier"], ["--keep", "--from", source("good")], ["-s", 2, "--from", "good"]):
        assert "only from their own kind" in accgen("train", *words, "classes", "model").stderr
        assert explained("model")["rows"][0]["outcome"] == "other_type"
    assert explained("model")["classes"] == 1
    for words, cause in (
        ("train -s 3 --method asvm --from good classes", "for classification"),
        ("train -s 1 --from classifier classes", "-s 0"),
        ("train -s 2 --tune classes", "no errors"),
        ("compare -s 2 --from good classes", "more than one class"),
        ("adapt --from good classes", "classifiers alone"),
    ):
        assert cause in refusal(*words.split())


def table(name, seed, rows, offset=0.0):
    x, y = instrument(seed, rows, offset)
    lines = (
        ";".join(f"{value:.4f}" for value in (*row, value)).replace(".", ",") for row, value in zip(x, y, strict=True)
    )
    return write(name, "a;b;c;d;e;f;dose / " + " / ".join(lines))


def test_a_table_with_a_numeric_label_works_throughout():
    assert "-s 3" in refusal("train", table("theirs", 0, 300), "source")
    accgen("train", "-s", 3, "--tune", "theirs", "source")
    accgen("train", "-s", 3, "--from", "source", table("own", 1, 15, 3), "model")
    done, y = accgen("predict", table("test", 2, 200, 3), "model"), instrument(2, 200, 3)[1]
    values = np.array(done.stdout.split()[1:], float)
    oracle = (
        metrics.root_mean_squared_error(y, values),
        metrics.mean_absolute_error(y, values),
        metrics.r2_score(y, values),
    )
    assert [logged(name, done.stderr)[0] for name in ("RMSE", "MAE", r"R\^2")] == pytest.approx(oracle, abs=1e-3)
    assert oracle[2] > 0.9

    report = json.loads(accgen("compare", "-s", 3, "--json", "--from", "source", "--test", "test", "own").stdout)
    rows = {row["name"]: row for row in report["rows"]}
    assert (report["helps"], report["metric"], rows["auto"]["r2"]) == (1, "r2", pytest.approx(oracle[2], abs=1e-3))
    assert rows["auto"]["gain"] == pytest.approx(100 * (rows["auto"]["r2"] - rows["target alone"]["r2"]))
    assert "RMSE" in accgen("compare", "-s", 3, "--from", "source", "own").stdout
    assert "no drift" in accgen("check", "test", "source").stdout
    columns = json.loads(accgen("explain", "--json", "--data", "test", "model").stdout)["rows"]
    assert (columns[0]["column"], columns[-1]["column"]) == ("b", "f")
    assert explained("model")["type"] == "epsilon_svr"
    write("pool", "\n".join(line.rsplit(";", 1)[0] for line in Path("test").read_text().splitlines()))
    assert len(accgen("suggest", "--count", 5, "--from", "source", "--labelled", "own", "pool").stdout.split()) == 5
    write("bad", Path("own").read_text() + "1;1;1;1;1;1;high")
    assert "line 17" in refusal("train", "-s", 3, "bad", "model")


@pytest.mark.parametrize("flags", [[], ["--blend", 3]])
def test_one_class_carries_the_sources_that_accept_the_rows(flags):
    def cloud(name, seed, rows, shift=0):
        return save(name, *blobs(seed, rows=rows, labels=(1,), shift=shift))

    def accepted(model, shift=0):
        return np.mean(predicted(cloud("test", 9, 500, shift), model) == 1)

    words = ["train", "-s", 2, "-n", 0.1, "-g", 0.1]
    for name, shift in (("near", 0), ("far", 6)):
        accgen(*words, cloud("theirs", 0, 400, shift), name)
    accgen(*words, cloud("own", 1, 9), "alone")
    accgen(*words, *flags, "--from", "near", "--from", "far", "own", "model")
    assert [row["outcome"] for row in explained("model")["rows"]] == ["used", "rejecting"]
    assert accepted("model") > accepted("alone") + 0.25
    assert accepted("model", 6) == 0
    accgen("train", "-s", 2, write("table", "a,b / 1,2 / 2,1 / 2,2"), "model")
    assert accgen("predict", write("table", "a,b / 90,90"), "model").stdout == "predicted\n-1\n"


def test_few_rows_cannot_vote_out_a_trusted_regression():
    x, _ = instrument(5, 6)
    guide = predicted(save("own", x, np.zeros(6)), source("good"))[:, 0]
    noise = np.random.default_rng(0).normal(size=6)
    unrelated = noise - np.polyval(np.polyfit(guide, noise, 1), guide) - 0.05 * guide
    used = []
    for flag, values in (("--from", unrelated), ("--trust", unrelated), ("--trust", -guide)):
        accgen("train", "-s", 3, flag, "good", save("own", x, values), "model")
        used.append(explained("model")["sources_used"])
    assert used == [0, 1, 0]


def test_only_the_users_own_svr_is_logged():
    flags = ["-s", 3, "--set", "carry=20", "--from", source("good"), save("own", *instrument(1, 30, 3)), "model"]
    assert "optimization finished" not in accgen("train", *flags).stdout
    assert accgen("train", "-c", 1, *flags).stdout.count("optimization finished") == 1

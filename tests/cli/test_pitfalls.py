"""What users of SVM trainers run into, each with a tiny input."""

import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    ACCGEN,
    INTERRUPTED,
    accgen,
    blobs,
    labels_of,
    logged,
    not_under_wine,
    predicted,
    refusal,
    run,
    save,
    write,
)

FOUR_ROWS = "1 1:1 / 1 1:2 / 2 1:5 / 2 1:6"


@pytest.mark.parametrize("offset", [0, 500000, 1e12])
@pytest.mark.parametrize("padding", [0, 400])
def test_small_differences_between_large_values(offset, padding):
    """With padding, a third class makes the data sparse, which cannot be centred."""
    rows = [f"{label} 1:{offset + step}" for label, step in ((1, 0), (1, 1), (2, 3), (2, 4))]
    data = write("data", " / ".join(rows + [f"3 {2 + i}:9" for i in range(padding)]))
    log = accgen("train", "-g", "0.5", data, "model").stdout
    assert logged("obj", log)[0] == pytest.approx(-1.32096, abs=1e-4)
    assert (predicted(data, "model", "--decision")[:4, 1] > 0).tolist() == [True, True, False, False]


@pytest.mark.parametrize("flags", ["-t 0", "-t 1 -d 400 -g 1", "-c 1e308 -w1 1e10"])
def test_nothing_infinite_reaches_a_model(flags):
    value = "1e200" if flags == "-t 0" else "30"
    assert "overflow" in refusal("train", *flags.split(), write("data", f"1 1:{value} / 2 1:-{value}"), "model")
    assert not Path("model").exists()


def test_unscaled_data_with_a_large_cost_ends():
    data = write("data", "1 1:1000 / 2 1:2000 / 1 1:3000 / 2 1:4000")
    assert accgen("train", "-q", "-t", "0", "-c", "1000000", data, "model").stderr == ""
    done = accgen("train", "-q", "-t", "1", "-d", "1", "-c", "1000000", data, "model")
    assert "did not converge" in done.stderr
    assert "scaling the features helps" in done.stderr
    done = accgen("train", "-t", "0", "-c", "1000000", "--scale", "standard", data, "model")
    assert done.stderr == ""
    assert logged("obj", done.stdout) == pytest.approx(-8e6 / 3, rel=1e-3)
    assert labels_of(data, "model") == [1, 1, 2, 2]


def test_scaling_stays_with_the_model():
    train, test = write("train", "1 1:100 2:5 / 2 1:300 2:5"), write("test", "1 1:120 2:5 / 1 1:140 2:5")
    accgen("scale", "-s", "ranges", train)
    assert accgen("scale", "-r", "ranges", test).stdout.split() == ["1", "1:-0.8", "1", "1:-0.6"]
    accgen("train", "--scale", "range", train, "model")
    accgen("train", "--from", "model", train, "next")
    assert labels_of(test, "model") == labels_of(test, "next") == [1, 1]


@pytest.mark.parametrize("rows", ["1 1:0 / 2 1:1", "2 1:0 / 1 1:1 / 3 1:2"])
def test_probabilities_on_tiny_data(rows):
    data = write("data", rows)
    accgen("train", "-b", "1", data, "model")
    table = predicted(data, "model", "-b", "1")
    assert table[:, 0].tolist() == [int(row[0]) for row in rows.split(" / ")]
    np.testing.assert_allclose(table[:, 1:].sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_probability_rises_with_the_decision_value_on_noise(seed):
    data = save("data", *blobs(seed, rows=16, labels=(1, 2), spread=50))
    accgen("train", "-b", "1", "-g", "scale", data, "model")
    table = predicted(data, "model", "-b", "1", "--decision")
    assert np.all(np.diff(table[np.argsort(table[:, 3]), 1]) >= 0)


def test_the_seed_settles_probabilities():
    data = save("data", *blobs(0))
    first, again, other = (accgen("train", "-b", "1", "--seed", seed, data, "-").stdout for seed in (1, 1, 2))
    assert first == again != other


def test_index_zero_is_an_ordinary_feature():
    data = write("data", "1 0:1 1:5 / 1 0:2 1:5 / 2 0:8 1:5 / 2 0:9 1:5")
    accgen("train", data, "model")
    assert labels_of(data, "model") == [1, 1, 2, 2]
    absent, written = (predicted(write("test", row), "model", "--decision") for row in ("1 1:8", "1 0:0 1:8"))
    np.testing.assert_array_equal(absent, written)


@pytest.mark.parametrize("cache", [100, 4096, 100000])
def test_memory_does_not_follow_the_largest_index(cache):
    data = write("data", "1 2000000000:1 / 2 7:1")
    peak = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    peak += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    done = run(sys.executable, "-c", peak, ACCGEN, "train", "-q", "-g", "1", "-m", cache, data, "model")
    assert int(done.stdout) < 40_000
    assert labels_of(data, "model") == [1, 2]


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        ("1:nan", "not finite"),
        ("1:inf", "not finite"),
        ("1:1e999", "not finite"),
        ("1:3x", "not a number"),
        ("1:0,5", "comma"),
        ("1:", "missing"),
        ("7", "not index:value"),
        ("2:1 2:1", "higher index"),
        ("99999999999:1", "above 2147483647"),
    ],
)
def test_a_broken_row_is_refused_and_outputs_are_kept(word, cause):
    accgen("train", write("good", FOUR_ROWS), "model")
    data = write("data", f"1 1:1 / 2 {word} / 2 1:3")
    write("old", "precious")
    for command in (["train", data, "old"], ["predict", data, "model", "old"], ["scale", "-s", "old", data]):
        message = refusal(*command)
        assert "data: Wrong input format at line 2" in message
        assert cause in message
    assert Path("old").read_text() == "precious\n"
    assert sorted(os.listdir()) == ["data", "good", "model", "old"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff1 1:0.5\n2 1:1.5\n",
        "1 1:0.5\r\n2 1:1.5\r\n",
        "1 1:0.5\n\n2 1:1.5\n\n",
        "# note\n1 1:0.5 # a:b\n2 1:1.5\n",
        "1 qid:4 1:0.5\n2 qid:4 1:1.5\n",
        " +1\t1:5e-1 \n2.0 1:1.5",
    ],
)
def test_decoration_changes_nothing(text):
    Path("data").write_bytes(text.encode())
    assert accgen("train", "data", "-").stdout == accgen("train", write("clean", "1 1:0.5 / 2 1:1.5"), "-").stdout


@pytest.mark.parametrize("trainer", [[ACCGEN, "train"], ["svm-train"]])
def test_a_model_that_is_cut_short_is_refused(trainer):
    data = write("data", FOUR_ROWS)
    run(*trainer, data, "model")
    text = Path("model").read_text()
    for end in (text.rindex("\n", 0, -1) + 1, text.index("SV") + 20, len(text) - 1, 0):
        Path("cut").write_text(text[:end])
        assert "cut: line" in refusal("predict", data, "cut", "out")
        assert "cut: line" in refusal("train", "--from", "cut", data, "out")
    assert not Path("out").exists()


@not_under_wine("it needs Linux's limit on a file's size, and /dev/full")
def test_a_failed_write_keeps_the_old_model():
    data = save("data", *blobs(0))
    write("model", "precious")
    message = refusal("train", data, "model", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)))
    assert "can't save model to file model" in message
    assert Path("model").read_text() == "precious\n"
    assert sorted(os.listdir()) == ["data", "model"]
    assert "No space left" in refusal("train", data, "/dev/full")


@pytest.mark.parametrize("method", ["accgen", "auto"])
def test_classes_match_by_label(method):
    data = write("data", "5 1:-0.9 / 8 1:1.1")
    decisions = []
    for rows in ("5 1:-1 / 8 1:1", "8 1:1 / 5 1:-1"):
        accgen("train", write("old", rows), "source")
        accgen("train", "--method", method, "-c", "0.1", "--from", "source", data, "model")
        decisions.append(predicted(data, "model", "--decision"))
    assert decisions[0][:, 0].tolist() == [5, 8]
    np.testing.assert_allclose(*decisions)


@pytest.mark.parametrize("rows", ["5 1:-1 / 8 1:1", "8 1:1 / 5 1:-1"])
def test_a_class_weight_goes_by_label(rows):
    accgen("train", "-c", "0.1", "-w8", "3", write("data", rows), "model")
    assert labels_of("data", "model") == [8, 8]


def test_differing_classes_are_announced():
    accgen("train", write("old", "1 1:0 / 2 1:4"), "source")
    done = accgen("train", "--from", "source", write("data", "2 1:4.1 / 3 1:8"), "model")
    assert "classes shared: 2; new: 3; source-only: 1" in done.stdout
    assert labels_of("data", "model") == [2, 3]
    done = accgen("train", "-q", "--from", "source", write("data", "3 1:8 / 4 1:12"), "model")
    assert "source-only classes: 1 2" in done.stderr
    assert labels_of("data", "model") == [3, 4]


def test_fractional_labels_are_refused():
    assert "data: line 1: the label 1.2 is not a whole number" in refusal("train", write("data", "1.2 1:1 / 1.7 1:3"))


def test_one_class_warns_and_is_always_predicted():
    data = write("data", "4 1:1 / 4 1:2")
    assert "only one class" in accgen("train", "-q", "-b", "1", data, "model").stderr
    assert labels_of(write("test", "1 1:99 / 4 2:1"), "model") == [4, 4]
    assert predicted("test", "model", "-b", "1").tolist() == [[4, 1], [4, 1]]
    assert "(1/2)" in run("svm-predict", "test", "model", "out").stdout
    assert "only the class 4" in refusal("train", "--from", "model", data, "next")


def test_rows_of_weight_zero_are_as_if_removed():
    data = write("data", "0 1:0.5 / 0 1:1 / 1 1:4 / 1 1:5 / 2 1:8 / 2 1:9")
    weighted = accgen("train", "-W", write("weights", "0 / 1 / 0 / 0 / 1 / 1"), data, "-").stdout
    assert weighted == accgen("train", write("fewer", "0 1:1 / 2 1:8 / 2 1:9"), "-").stdout
    assert "every row has weight 0" in refusal("train", "-W", write("weights", "0 0 0 0 0 0"), data)
    assert "weights: line 2: only 2 weights for 6 rows" in refusal("train", "-W", write("weights", "1 / 1"), data)


def test_an_interrupt_stops_a_long_fit_and_leaves_nothing():
    data = save("data", *blobs(0, rows=20000, features=4, labels=(1, 2), spread=100))
    with subprocess.Popen([ACCGEN, "train", "-c", "1e6", "-g", "1e-4", data, "model"]) as process:
        time.sleep(0.7)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(20) == INTERRUPTED
        finally:
            process.kill()
    assert os.listdir() == ["data"]

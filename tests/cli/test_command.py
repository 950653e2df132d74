"""Flags, files and pipes."""

import gzip
import os
from pathlib import Path

import pytest
from helpers import ACCGEN, ROOT, accgen, blobs, not_under_wine, refusal, run, save, write


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-c nan", "cost must be a number above 0"),
        ("-c 0", "ERROR: C <= 0"),
        ("-c 1x", "not '1x'"),
        ("-g -1", "ERROR: gamma < 0"),
        ("-e 0", "ERROR: eps <= 0"),
        ("-b 2", "probability != 0 and probability != 1"),
        ("-t 7", "unknown kernel type"),
        ("-s 5", "unknown svm type"),
        ("-v 1", "n must >= 2"),
        ("-w1 -2", "LABEL=FACTOR"),
        ("-H old", "Unknown option: -H"),
        ("--meth none", "did you mean --method"),
        ("--method best", "method must be none"),
        ("--kl -1", "or inf"),
        ("--neighbours 0", "a whole number from 1"),
        ("--set cost", "NAME=VALUE"),
        ("--set colour=red", "no option 'colour'"),
        ("--from nowhere", "can't open model file nowhere"),
        ("--from data", "data: line 1: this is no model"),
        ("-t 4", "first column must be 0:sample_serial_number"),
    ],
)
def test_bad_flags_are_refused(flags, message):
    assert message in refusal("train", *flags.split(), write("data", "1 1:1 / 2 1:2"))
    assert os.listdir() == ["data"]


@pytest.mark.parametrize("command", ["train", "predict", "scale"])
def test_usage_fits_a_terminal(command):
    usage = accgen(command, "--help").stdout
    assert usage == run(ACCGEN.with_name(f"accgen-{command}"), code=1).stdout
    assert max(map(len, usage.splitlines())) <= 80


def test_the_default_model_is_in_the_current_folder():
    Path("folder").mkdir()
    accgen("train", write("folder/data.svm", "1 1:1 / 2 1:2"))
    assert sorted(os.listdir()) == ["data.svm.model", "folder"]


def test_cross_validation_says_that_it_writes_no_model():
    assert "writes no model" in accgen("train", "-v", "2", save("data", *blobs(0)), "model").stderr
    assert not Path("model").exists()


def test_pipes_and_gzip_give_the_same_model():
    text = Path(save("data", *blobs(0))).read_text()
    Path("data.gz").write_bytes(gzip.compress(text.encode()))
    accgen("train", "data.gz", "model.gz")
    piped = accgen("train", "-", "-", input=text)
    assert piped.stdout == gzip.decompress(Path("model.gz").read_bytes()).decode()
    assert "Total nSV" in piped.stderr
    answers = accgen("predict", "data", "-", input=piped.stdout)
    assert answers.stdout == accgen("predict", "-", "model.gz", "-", input=text).stdout
    assert answers.stderr.startswith("Accuracy = ")
    Path("cut.gz").write_bytes(Path("data.gz").read_bytes()[:-9])
    assert "cut short" in refusal("train", "cut.gz")


def test_an_input_is_never_overwritten():
    data = write("data", "1 1:1 / 2 1:2")
    accgen("train", data, "model")
    os.symlink("data", "link")
    for command in (["train", data, "link"], ["predict", data, "model", "./model"], ["scale", "-s", data, data]):
        assert "is an input" in refusal(*command)


def test_a_long_file_is_predicted_in_pieces_and_keeps_its_line_numbers():
    accgen("train", write("data", "1 1:1 / 2 1:2"), "model")
    rows = "1 1:1.000000000000\n\n2 1:2.000000000000\n" * 30000
    done = accgen("predict", "-", "model", input=rows)
    assert done.stdout == "1\n2\n" * 30000
    assert "(60000/60000)" in done.stderr
    assert "at line 90001" in refusal("predict", "-", "model", "out", input=rows + "1 x\n")
    assert "no rows" in refusal("predict", "-", "model", "out", input="\n")


@pytest.mark.parametrize("shape", [{"features": 5, "labels": (1, 2)}, {"features": 50, "labels": tuple(range(5))}])
@pytest.mark.parametrize("flags", ["-b 1", "--method accgen --from source"])
def test_model_bytes_depend_on_neither_threads_nor_cache(shape, flags):
    accgen("train", save("old", *blobs(1, spread=3, **shape)), "source")
    data = save("data", *blobs(0, rows=1500, spread=3, **shape))
    settings = [(1, 100), (2, 0.05), (7, 2), (3, 1000)]
    models = {accgen("train", "-q", *flags.split(), "--threads", n, "-m", mb, data, "-").stdout for n, mb in settings}
    assert len(models) == 1


def test_the_vector_path_can_be_forced():
    assert "(portable)" in accgen("--version", env={**os.environ, "ACCGEN_SIMD": "portable"}).stdout
    data = write("data", "1 1:1 / 2 1:2")
    assert "ACCGEN_SIMD=mmx cannot run here" in refusal("train", data, env={**os.environ, "ACCGEN_SIMD": "mmx"})


@pytest.mark.parametrize("library", ["libaccgen.so", "libaccgen.a"])
@not_under_wine("nm reads Linux's libraries; exchange.py reads the DLL")
def test_the_libraries_export_only_the_public_header(library):
    listing = run("nm", "--extern-only", "--defined-only", ACCGEN.with_name(library)).stdout
    names = [
        line.split()[2] for line in listing.splitlines() if " T " in line and not line.endswith((" _init", " _fini"))
    ]
    header = (ROOT / "include" / "accgen.h").read_text()
    assert len(names) == header.count("\nACCGEN_API ")
    assert all(f"{name}(" in header for name in names)

"""Every byte of an input is read, and none is written."""

import gzip
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import ACCGEN, ModelFile, accgen, not_under_wine, refusal, run, write

ROWS = b"1 1:1\n2 1:3\n"


def test_gzip_may_have_several_members_and_padding_but_nothing_else():
    Path("plain").write_bytes(ROWS * 2)
    Path("packed").write_bytes(gzip.compress(ROWS) * 2 + bytes(40_000))
    assert accgen("train", "packed", "-").stdout == accgen("train", "plain", "-").stdout
    accgen("train", "plain", "model.gz")
    for name in ("packed", "model.gz"):
        Path(name).write_bytes(Path(name).read_bytes() + ROWS)
    assert "packed: other bytes follow the gzip data" in refusal("train", "packed", "-")
    assert "model.gz: other bytes follow" in refusal("predict", "plain", "model.gz")


def test_a_letter_that_the_decoder_holds_back_is_read():
    Path("data").write_bytes(b"a,kind\n1,no\n2,no\n5,yes\n6,yes")
    assert accgen("train", "--encoding", "windows-1258", "data", "-").stdout == accgen("train", "data", "-").stdout


def test_an_empty_file_is_called_empty():
    Path("data").touch()
    assert "it is empty" in refusal("train", "--ignore", 1, "data", "model")


@pytest.fixture
def files():
    Path("models").mkdir()
    accgen("train", write("data", "1 1:1 / 1 1:2 / 2 1:5 / 2 1:6"), "models/a")
    accgen("scale", "-s", "ranges", write("test", "1 1:0 / 2 1:7"))


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize("output", ["models/a", "link"])
def test_a_model_in_a_folder_of_sources_is_not_replaced(output):
    Path("link").symlink_to("models/a")
    before = Path("models/a").read_text()
    assert "is an input" in refusal("train", "--from", "models", "test", output)
    assert Path("models/a").read_text() == before
    accgen("train", "--from", "models", "test", "models/b")


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize("stream", ["stdout", "stderr"])
@pytest.mark.parametrize(
    ("words", "victim"),
    [
        ("predict data models/a", "data"),
        ("predict data models/a out", "models/a"),
        ("train data out", "data"),
        ("train -v 2 --from models data", "models/a"),
        ("compare --from models --test test data", "test"),
        ("scale -r ranges data", "ranges"),
        ("explain models/a", "models/a"),
    ],
)
@not_under_wine("wine cannot name a file that Linux has opened; exchange.py uses cmd")
def test_no_stream_is_appended_to_an_input(words, victim, stream):
    before = Path(victim).read_text()
    with open(victim, "a") as file:
        assert subprocess.run([ACCGEN, *words.split()], **{stream: file}).returncode == 1
    assert Path(victim).read_text() == before


@pytest.mark.usefixtures("files")
@not_under_wine("wine does not show a dangling link")
def test_a_dangling_link_is_followed():
    Path("models/link").symlink_to("new")
    accgen("train", "data", "models/link")
    assert Path("models/link").is_symlink()
    assert Path("models/new").read_text() == Path("models/a").read_text()


@pytest.mark.parametrize("words", ["train data link", "scale -s link data"])
@not_under_wine("wine does not show a dangling link")
def test_the_output_is_tried_before_the_data_is_read(words):
    write("data", "1 1:broken")
    Path("link").symlink_to("no-folder/file")
    assert "can't save" in refusal(*words.split())


@pytest.mark.parametrize("saved", [[], ["-y", 5, 6]])
def test_labels_are_scaled_beside_saved_ranges_as_by_svm_scale(saved):
    run("svm-scale", *saved, "-s", "ranges", write("old", "1 1:1 / 3 1:5"))
    words = ["-r", "ranges", "-y", 0, 1, write("new", "2 1:2 / 4 1:3 / 10 1:4")]
    assert accgen("scale", *words).stdout == run("svm-scale", *words).stdout


def test_long_decimals_are_rounded_correctly():
    rng = np.random.default_rng(0)
    digits = [str(rng.integers(2**53, 10**length, dtype=np.uint64)) for length in (16, 17, 18, 19) for _ in range(2000)]
    texts = [f"{text[:point]}.{text[point:]}" for text in digits for point in [rng.integers(1, len(text))]]
    ties = ["9007199254740993", "9007199254740995", "4503599627370496.5", "4503599627370497.5", "4503599627370496.501"]
    texts += [*ties, "-9999999999999999999", "0.999999999999999999"]
    row = " ".join(f"{index}:{text}" for index, text in enumerate(texts, 1))
    accgen("train", write("data", f"1 {row} / 2 1:0"), "model")
    assert ModelFile("model", len(texts)).vectors[0].tolist() == [float(text) for text in texts]

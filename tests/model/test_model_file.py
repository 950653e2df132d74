"""The model file and its trailer."""

import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    ACCGEN,
    INTERRUPTED,
    ROOT,
    ModelFile,
    accgen,
    blobs,
    explained,
    not_under_wine,
    predicted,
    refusal,
    run,
    save,
    signed,
    write,
)

HEAD = "svm_type c_svc\nkernel_type rbf\ngamma 0.5\nnr_class 2\ntotal_sv 2\nrho 0.25\nlabel 1 2\nnr_sv 1 1\n"
PLAIN = HEAD + "SV\n1 1:1 \n-1 1:3 \n"


def test_values_come_back_exactly():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40, 30)) * 10.0 ** rng.integers(-25, 25, (40, 30))
    x[:, ::2] = [[float(f"{value:.{rng.integers(1, 17)}g}") for value in row] for row in x[:, ::2]]
    x[0, 0] = 0.1
    accgen("train", save("data", x, [1] * 20 + [2] * 20), "model")
    np.testing.assert_array_equal(ModelFile("model", 30).vectors, x)
    assert " 1:0.1 " in Path("model").read_text()


@not_under_wine("Windows forbids this name")
def test_the_trailer_has_the_sources_and_no_path():
    Path("deep").mkdir()
    data = write("data", "1 1:1 / 2 1:3")
    accgen("train", data, "deep/März #1: 100%")
    accgen("train", "--method", "accgen", "-c", "2", "--from", Path("deep").resolve(), data, "model")
    text = Path("model").read_text()
    assert text == signed(text[: text.rindex("crc32")])
    assert ModelFile("model", 1).trailer[:-1] == [
        "profile 2 1 2 2 2",
        "1 2 1 2 1 1 1 0",
        "method accgen",
        "cost 2",
        "features 1",
        "rows 1 1",
        "source M%C3%A4rz%20%231%3A%20100%25 used 0 - - 0 1 1",
    ]
    assert "(2/2)" in run("svm-predict", data, "model", "out").stdout


def test_further_terms_add_up():
    more = "term\nkernel_type linear\nnr_sv 0 1\nSV\n0.5 1:8 \nscaling standard 1\n1 2 4\n"
    Path("model").write_text(signed(PLAIN.replace("SV\n", "needs_accgen_predict\nSV accgen 1\n") + more))
    x = np.linspace(-3, 9, 7)
    expected = np.exp(-0.5 * (x - 1) ** 2) - np.exp(-0.5 * (x - 3) ** 2) + 0.5 * 1.5 * (x - 2) / 4 - 0.25
    decisions = predicted(save("data", x[:, None], [1] * 7), "model", "--decision")[:, 1]
    np.testing.assert_allclose(decisions, expected, atol=1e-6)


def test_a_model_that_is_cut_at_any_byte_or_has_a_digit_changed_is_refused():
    data = write("data", "x,tint,label / 1,red,owl / 3,tan,elk")
    accgen("train", data, "model")
    text = Path("model").read_text()
    digits = [match.start() for match in re.finditer(r"\d", text)]
    changed = [text[:at] + str((int(text[at]) + 1 + at % 9) % 10) + text[at + 1 :] for at in digits]
    for damaged in [*changed, *(text[:end] for end in range(len(text))), text + text]:
        assert "standard input: line" in refusal("explain", "-", input=damaged)


SAVED = sorted((ROOT / "tests").glob("format-*/*.model"))


@pytest.mark.parametrize("model", SAVED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_model_of_any_format_predicts_as_it_did(model):
    """These files never change: every later version must read them."""
    data = model.with_name(
        {"table": "rows.table", "precomputed": "gram.data"}.get(model.stem.split("-")[0], "rows.data")
    )
    flags = ["--decision", "-b", int(bool(re.search("probB|prob_density_marks", model.read_text())))]
    found, expected = (
        re.split(r"[ ,\n]", text)
        for text in (accgen("predict", *flags, data, model).stdout, model.with_suffix(".expected").read_text())
    )
    for word, old in zip(found, expected, strict=True):
        assert word == old or float(word) == pytest.approx(float(old), abs=1e-4)
    assert f"Method {explained(model)['method']}" in accgen("explain", model).stdout


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_during_a_save_leaves_the_old_model(stop):
    data = save("data", *blobs(0, rows=1000, features=800, spread=50))
    write("model.gz", "precious")
    with subprocess.Popen([ACCGEN, "train", "-q", "-g", "scale", data, "model.gz"]) as process:
        while process.poll() is None and not list(Path().glob(".accgen-*")):
            time.sleep(0.001)
        process.send_signal(stop)
    assert process.returncode == (INTERRUPTED if stop == signal.SIGINT else -stop)
    assert Path("model.gz").read_text() == "precious\n"


def test_line_ends_may_change():
    data = save("data", *blobs(0))
    accgen("train", data, "model")
    Path("crlf").write_bytes(b"\xef\xbb\xbf" + Path("model").read_bytes().replace(b"\n", b"\r\n"))
    np.testing.assert_array_equal(predicted(data, "crlf", "--decision"), predicted(data, "model", "--decision"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("gamma 0.5\n", "", "the header lacks gamma"),
        ("gamma 0.5", "gamma nan", "line 3: the gamma 'nan' is not finite"),
        ("gamma", "gama", "line 3: the key 'gama' is unknown"),
        ("label 1 2", "label 1 1", "the label 1 comes twice"),
        ("rho 0.25", "rho 1 2", "one too many"),
        ("total_sv 2", "total_sv 3", "does not add up"),
        ("nr_class 2", "nr_class 2000000000", "from 1 to 2048"),
        (
            "total_sv 2\nrho 0.25\nlabel 1 2\nnr_sv 1",
            "total_sv 2000000001\nrho 0\nlabel 1 2\nnr_sv 2000000000",
            "cut short",
        ),
        ("SV\n", "SV accgen 5\n", "needs a newer accgen"),
        ("SV\n", "probA -1\nSV\n", "the header lacks probB"),
        ("-1 1:3", "-1 1:x", "line 11: the value 'x' is not a number"),
    ],
)
def test_a_malformed_model_is_refused_with_the_cause(old, new, message):
    data = write("data", "1 1:1")
    assert accgen("predict", data, "-", input=PLAIN + "any text\n").stdout == "1\n"
    assert message in refusal("predict", data, "-", input=PLAIN.replace(old, new))

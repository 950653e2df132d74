""".npy files as DATA, and explain --data."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from helpers import accgen, blobs, refusal, save, write

X, Y = blobs(0, rows=60)


@pytest.mark.parametrize("dtype", ["<f8", ">f8", "<f4", ">f4", "<f2", "<i8", ">i2", "|i1", "|u1", "<u4", "|b1"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_an_array_gives_the_model_of_its_numbers(dtype, order):
    x = np.asarray((abs(X) if "u" in dtype else X > 0 if "b" in dtype else X * 3).astype(dtype), order=order)
    np.save("x.npy", x)
    accgen("train", "--labels", write("y", " / ".join(map(str, Y))), "x.npy", "model")
    assert Path("model").read_text() == accgen("train", save("data", x, Y), "-").stdout


def test_labels_come_as_users_save_them():
    np.save("x.npy", X)
    names = np.array(["", "élan", "a, b", "owl"])[Y]
    for name, labels in (("whole", Y), ("real", Y * 1.0), ("column", Y[:, None]), ("text", names)):
        np.save(name, labels)
    np.savetxt("exponents", Y)
    Path("sheet").write_text("\ufeffkind\r\n" + "".join(f'"{name}"\r\n' for name in names) + "\r\n")
    for files in (["whole.npy", "real.npy", "column.npy", "exponents"], ["text.npy", "sheet"]):
        assert len({accgen("train", "--labels", name, "x.npy", "-").stdout for name in files}) == 1
    accgen("train", "-c", 1000, "--labels", "sheet", "x.npy", "model")
    done = accgen("predict", "--labels", "text.npy", "x.npy", "model")
    assert (done.stdout.splitlines(), "100%" in done.stderr) == (names.tolist(), True)


def test_every_command_takes_one():
    with Path("rows").open("wb") as file:
        np.lib.format.write_array(file, X, version=(3, 0))
    Path("rows.gz").write_bytes(gzip.compress(Path("rows").read_bytes()))
    np.save("y.npy", Y)
    accgen("train", save("old", *blobs(1)), "source")
    for words in ("check {} source", "adapt --from source {} -", "suggest --count 3 {}", "predict {} source"):
        assert (
            accgen(*words.format("rows.gz").split()).stdout == accgen(*words.format(save("data", X, Y)).split()).stdout
        )
    words = "compare --json --method auto --from source --labels y.npy --test rows --test-labels y.npy rows"
    assert json.loads(accgen(*words.split()).stdout)["test_rows"] == 60


def with_header(header, data=b""):
    return b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header.encode() + data


def test_refusals():
    np.save("good.npy", X)
    good, labels = Path("good.npy").read_bytes(), write("y", " / ".join(map(str, Y)))
    huge = with_header("{'descr': '<f8', 'fortran_order': False, 'shape': (2000000000, 100000)}", b"0" * 99)
    files = [
        (good[:-1], "cut short"),
        (good[:30], "cut short"),
        (good + good, "more bytes"),
        (b"1,2,3\n" * 9, "no .npy"),
    ]
    files += [(huge, "cut short"), (gzip.compress(huge), "cut short"), (huge.replace(b"0, 1", b"0001"), "more than")]
    for contents, cause in files:
        Path("bad.npy").write_bytes(contents)
        assert cause in refusal("train", "--labels", labels, "bad.npy", "model")
    arrays = [(X.astype(object), "never unpickled"), (X * 1j, "real numbers"), (X[None], "3 axes"), (X[:0], "empty")]
    arrays += [(np.zeros(2, "f8,i4"), "records"), (X.astype(str), "text"), (np.where(X > 2, np.nan, X), "NaN")]
    for array, cause in arrays:
        np.save("bad.npy", array)
        assert cause in refusal("train", "--labels", labels, "bad.npy", "model")
    assert "--labels" in refusal("train", "good.npy", "model")
    assert "2 labels" in refusal("train", "--labels", write("few", "1 / 2"), "good.npy", "model")
    assert "line 2" in refusal("train", "--labels", write("gap", "1 / NA" + " / 2" * 58), "good.npy", "model")
    assert ".npy" in refusal("train", "--labels", labels, save("data", X, Y), "model")
    assert not Path("model").exists()


def test_explain_finds_the_column_that_matters():
    rng = np.random.default_rng(0)
    rows = [(rng.normal(), rng.choice(["red", "tan", "grey"])) for _ in range(120)]
    accgen("train", write("data", "noise,tint,label" + "".join(f" / {a},{b},{b == 'red'}" for a, b in rows)), "model")
    for name in ("data", write("bare", "tint,noise" + "".join(f" / {b},{a}" for a, b in rows))):
        tint, noise = json.loads(accgen("explain", "--json", "--data", name, "model").stdout)["rows"]
        assert (tint["column"], noise["column"], noise["changed"]) == ("tint", "noise", 0)
        assert tint["changed"] == pytest.approx(44, abs=6)
        assert tint["loss"] == (pytest.approx(50, abs=4) if name == "data" else None)
    assert "balanced accuracy" in accgen("explain", "--data", "data", "model").stdout

"""onnxruntime and the compiled header against accgen predict."""

import csv
import re
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from helpers import ROOT, accgen, blobs, explained, predicted, refusal, run, save, write
from trained_models import CASES, scored_model, table_model, trained

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
MAIN = """
#include <stdio.h>
#include "model.h"
int main(void) {
    REAL x[m_FEATURES], f[m_PAIRS];
    for (double value; ; puts("")) {
        for (int j = 0; j < m_FEATURES; j++)
            if (scanf("%lf", &value) != 1) return 0; else x[j] = (REAL)value;
        #ifdef VALUES
        printf("%.17g", m_predict(x));
#else
        printf("%s", m_labels[m_predict(x)]);
#endif
#ifdef PROBABILITIES
        REAL p[m_CLASSES];
        m_probabilities(x, p);
        for (int c = 0; c < m_CLASSES; c++) printf("\\t%.17g", p[c]);
#endif
        m_decision(x, f);
        for (int pair = 0; pair < m_PAIRS; pair++) printf("\\t%.17g", f[pair]);
    }
}
"""


def by_header(x, *flags, optimised=()):
    """The labels, and the numbers: probabilities if there are any, and then decision values."""
    accgen("export", "--to", "c", "--name", "m", *flags, "model", "model.h")
    text = Path("model").read_text()
    defines = [
        f"-DREAL={'float' if flags else 'double'}",
        *["-DPROBABILITIES"] * ("\nprob" in text),
        *["-DVALUES"] * ("_svr" in text),
    ]
    run("cc", "-std=c99", *STRICT, *optimised, *defines, write("main.c", MAIN), "-lm", "-o", "main")
    lines = [
        line.split("\t") for line in run("./main", input=" ".join(map(repr, x.ravel().tolist()))).stdout.splitlines()
    ]
    return [line[0] for line in lines], np.array([line[1:] for line in lines], float)


def by_onnx(inputs, *flags):
    accgen("export", "--to", "onnx", *flags, "model", "model.onnx")
    onnx.checker.check_model("model.onnx", full_check=True)
    labels, *numbers = onnxruntime.InferenceSession("model.onnx").run(None, inputs)
    return list(map(str, labels)), np.hstack(numbers[::-1])


@pytest.mark.parametrize("case", CASES)
def test_both_give_predicts_answers(case):
    x = trained(case)
    expected = predicted("test", "model", "--decision")
    pairs = expected.shape[1] - 1
    for labels, numbers in (by_header(x), by_onnx({"X": x})):
        assert np.array(labels, float) == pytest.approx(expected[:, 0], abs=1e-9)
        assert numbers[:, -pairs:] == pytest.approx(expected[:, 1:], abs=1e-9, rel=1e-9)
        if "-b 1" in case or ("learnt" in case and "-s 3" not in case):  # LIBSVM's rule stops its coupling early
            shares = predicted("test", "model", "-b", 1)[:, 1:]
            assert numbers[:, :-pairs] == pytest.approx(shares, abs=1e-6 if pairs == 1 or "learnt" in case else 5e-3)


@pytest.mark.parametrize("columns", [1, 3])
def test_scores_are_inputs_like_other_columns(columns):
    x = scored_model(columns).to_numpy()
    assert explained("model")["needs"]
    expected = predicted("test", "model", "--decision", "-b", 1, delimiter=",")
    for labels, numbers in (by_header(x), by_onnx({"X": x})):
        assert np.c_[np.array(labels, float), numbers] == pytest.approx(expected, abs=1e-4)


CONFIDENCE_MAIN = """
#include <stdio.h>
#include "model.h"
int main(void) {
    for (double x[m_FEATURES]; ; puts("")) {
        for (int j = 0; j < m_FEATURES; j++)
            if (scanf("%lf", x + j) != 1) return 0;
#if m_CLASSES == 2
        double range[2];
        m_interval(x, range);
        printf("%.17g %.17g %.17g", m_predict(x), range[0], range[1]);
#else
        int possible[m_CLASSES];
        m_possible(x, possible);
        for (int c = 0; c < m_CLASSES; c++) printf("%d ", possible[c]);
#endif
    }
}
"""


@pytest.mark.parametrize("kind", ["counts", "values", "classes"])
def test_both_give_predicts_ranges_and_possible_labels(kind):
    x, y = blobs(0, 400, spread=2)
    values = x[:, 0] + np.exp(x[:, 1] / 3) * np.random.default_rng(0).normal(size=400)
    x[::7, 2] = np.nan
    frame = pd.DataFrame(x, columns=list("abcdef"))
    frame.assign(label={"counts": values.clip(0), "values": values, "classes": y}[kind]).to_csv("rows.csv", index=False)
    accgen("train", "-s", 0 if kind == "classes" else 3, "rows.csv", "model")
    (2 * frame).to_csv("test.csv", index=False)
    accgen("predict", "--confidence", 0.95, "test.csv", "model", "out.csv")
    expected = pd.read_csv("out.csv")
    expected = expected.possible.str.get_dummies()[["3", "1", "2"]] if kind == "classes" else expected
    accgen("export", "--to", "c", "--name", "m", "--confidence", 0.95, "model", "model.h")
    run("cc", "-std=c99", *STRICT, write("main.c", CONFIDENCE_MAIN), "-lm", "-o", "main")
    printed = run("./main", input=" ".join(map(repr, (2 * x).ravel().tolist()))).stdout
    assert np.loadtxt(printed.splitlines()) == pytest.approx(expected.to_numpy(), abs=1e-8)
    accgen("export", "--to", "onnx", "--confidence", 0.95, "model", "model.onnx")
    onnx.checker.check_model("model.onnx", full_check=True)
    outputs = ["possible"] if kind == "classes" else ["label", "low", "high"]
    found = onnxruntime.InferenceSession("model.onnx").run(outputs, {"X": 2 * x})
    assert np.column_stack(found) == pytest.approx(expected.to_numpy(), abs=1e-8)


def test_a_table_brings_its_categories_codes_and_text():
    frame = table_model()
    lines = list(csv.reader(accgen("predict", "--decision", "test", "model").stdout.splitlines()))[1:]
    expected = [line[0].removeprefix("'") for line in lines], np.array([line[1:] for line in lines], float)
    numbers, tints = frame[["size", "age"]].to_numpy(float), frame["tint"].fillna("").to_numpy(object)
    one_hot = np.where(np.isin(tints, ["", "-9"])[:, None], np.nan, tints[:, None] == np.array(["*/ red", "tan"]))
    for labels, values in (
        by_onnx({"X": numbers, "tint": tints}),
        by_header(np.c_[numbers[:, 0], one_hot, numbers[:, 1]]),
    ):
        assert labels == expected[0]
        assert values[:, -3:] == pytest.approx(expected[1], abs=1e-9)


@pytest.mark.parametrize("flags", [[], ["--float32"]])
@pytest.mark.parametrize("compiler", ["gcc -std=c99", "clang -std=c99", "g++ -x c++", "clang++ -x c++"])
def test_two_headers_compile_without_a_warning(compiler, flags):
    table_model()
    accgen("export", "--to", "c", "--name", "first", *flags, "model", "first.h")
    trained("-t 1 --scale log -b 1")
    accgen("export", "--to", "c", *flags, "model", "second.h")
    run(*compiler.split(), *STRICT, "-fsyntax-only", write("both.c", '#include "first.h" / #include "second.h"'))


def test_float32_is_near_and_smaller():
    x = trained("--scale standard -b 1")
    expected = predicted("test", "model", "--decision")[:, 1:]
    for _, numbers in (by_header(x, "--float32"), by_onnx({"X": x.astype(np.float32)}, "--float32")):
        assert numbers[:, -3:] == pytest.approx(expected, abs=1e-4)
    log = accgen("export", "--to", "onnx", "model", "wide.onnx").stdout
    assert f"{Path('wide.onnx').stat().st_size} bytes" in log
    assert Path("model.onnx").stat().st_size < Path("wide.onnx").stat().st_size


@pytest.mark.parametrize("form", ["c", "onnx"])
def test_refusals_leave_the_old_file(form):
    x, y = blobs(0)
    for data, flags, more, cause in (
        (write("gram", "1 0:1 1:1 / 2 0:2 2:1"), ["-t", 4], [], "precomputed"),
        (write("one", "1 1:1"), [], [], "one class"),
        (write("wide", "1 1:1 / 2 2000000000:1"), [], [], "stores zeros too"),
        (save("large", x * 1e60, y), ["-g", 1e-120], ["--float32"], "too large for float32"),
    ):
        accgen("train", *flags, data, "model")
        assert cause in refusal("export", "--to", form, *more, "model", write("out", "precious"))
        assert Path("out").read_text() == "precious\n"
    assert "is an input" in refusal("export", "--to", form, "model", "model")
    assert "name" in refusal("export", "--to", form, "--name", "a;b", "model", "out")


@pytest.mark.parametrize("optimised", [(), ("-Ofast",)])
def test_gaps_keep_their_meaning(optimised):
    kinds = np.arange(240) % 8
    level = np.select([kinds == 0, kinds == 1], [np.nan, -999], 5 + blobs(0, 240)[0][:, 0] / 2)
    frame = pd.DataFrame({"level": level, "ticked": np.where(kinds == 2, None, "x")})
    frame.assign(label=np.minimum(kinds, 3)).to_csv("data", index=False)
    accgen("train", "data", "model")
    expected = predicted("data", "model", "--decision", delimiter=",")
    assert expected[:, 0].tolist() == np.minimum(kinds, 3).tolist()
    for _, values in (
        by_onnx({"X": level[:, None], "ticked": frame.ticked.fillna("").to_numpy(object)}),
        by_header(np.c_[level, np.where(kinds == 2, np.nan, 1)], optimised=optimised),
    ):
        assert values[:, -6:] == pytest.approx(expected[:, 1:], abs=1e-9)


def test_columns_that_only_a_source_had_are_not_asked_for():
    x, y = blobs(0, 150, 3)
    lines = [f"{a},{b},{c},{'uv'[label % 2]},{label}" for (a, b, c), label in zip(x + 5, y, strict=True)]
    accgen("train", write("old", "\n".join(["a,b,c,kind,label", *lines[:120]])), "source")
    lines = [f"{a},{b},{label}" for (a, b, _), label in zip(x[120:] + 5, y[120:], strict=True)]
    accgen("train", "--trust", "source", write("new", "\n".join(["a,b,label", *lines])), "model")
    assert "optional" in Path("model").read_text()
    expected = np.loadtxt(accgen("predict", "--decision", "new", "model").stdout.splitlines()[1:], delimiter=",")
    for _, values in (by_header(x[120:, :2] + 5), by_onnx({"X": x[120:, :2] + 5})):
        assert values[:, -3:] == pytest.approx(expected[:, -3:], abs=1e-9)


@pytest.mark.parametrize(("flags", "kind", "tolerance"), [([], float, 1e-9), (["--float32"], np.float32, 0.01)])
def test_an_earlier_releases_grids_keep_their_narrow_kernels_and_only_their_columns(flags, kind, tolerance):
    Path("model").write_bytes((ROOT / "tests" / "format-3" / "table-grid.model").read_bytes())
    table = pd.DataFrame({"size": np.linspace(-3, 3, 90).round(2), "tint": ["tan"] * 90})
    table.to_csv("test", index=False)
    lines = accgen("predict", "--decision", "test", "model").stdout.splitlines()[1:]
    expected = np.loadtxt(lines, delimiter=",", usecols=1)
    numbers, tints = (
        table[["size"]].to_numpy(kind),
        re.findall(
            r"^\S+ ([a-z]+)$", Path("model").read_text().split("column category")[1].split("column")[0], re.MULTILINE
        ),
    )
    for _, values in (
        by_onnx({"X": numbers, "tint": table.tint.to_numpy(object)}, *flags),
        by_header(np.c_[numbers, table.tint.to_numpy()[:, None] == np.array(tints)], *flags),
    ):
        assert values[:, -1] == pytest.approx(expected, abs=tolerance)

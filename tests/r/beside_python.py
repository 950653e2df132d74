"""R, Python and the command make the same model of a table, and open each other's. tests/r/run runs this."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, accgen, run

import accgen as package

IN_R = """
library(accgen)
rows <- read.csv("rows.csv", stringsAsFactors = TRUE)
old <- if (file.exists("old.model")) "old.model"
model <- suppressWarnings(accgen(label ~ ., rows, from = old, seed = 3))
accgen_save(model, "r.model")
plain <- function(model) if (is.numeric(rows$label)) predict(model, rows) else predict(model, rows, "prob")[, "b"]
models <- list(model, accgen_load("python.model"), accgen_load("command.model"))
write.csv(suppressWarnings(sapply(models, plain)), "r.csv", row.names = FALSE)
"""


def table(name, seed, count, kind):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"u": rng.normal(size=count).round(3), "v": rng.integers(0, 9, count)})
    rows["ward"], rows["smokes"] = rng.choice(["süd", "north", "east"], count), rng.random(count) < 0.3
    score = np.sin(2 * rows.u) + rows.v / 9 + (rows.ward == "east") + rows.smokes + rng.normal(size=count) / 2
    rows["label"] = score.round(3) if kind == "values" else pd.qcut(score, len(kind), list(kind))
    rows.loc[::7, "u"] = np.nan
    rows.assign(smokes=rows.smokes.map({True: "TRUE", False: "FALSE"})).to_csv(name, index=False)
    return pd.read_csv(name)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("has_source", [False, True])
@pytest.mark.parametrize("kind", ["ba", "cab", "values"])
def test_the_three_give_the_same_predictions(kind, has_source, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    flags = ["-q", "--seed", 3, *["-s", 3] * (kind == "values")]
    if has_source:
        table("old.csv", 1, 300, kind)
        accgen("train", *flags, "old.csv", "old.model")
    rows = table("rows.csv", 0, 120, kind)
    accgen("train", *flags, *["--from", "old.model"] * has_source, "rows.csv", "command.model")
    x, settings = rows.drop(columns="label"), {"sources": "old.model" if has_source else None, "method": "auto"}
    own = (package.SVR if kind == "values" else package.SVC)(**settings, method_params={"seed": 3}).fit(x, rows.label)
    own.save("python.model")
    run("Rscript", "-e", IN_R.strip().replace("\n", "; "))

    def in_python(model):
        return model.predict(x) if kind == "values" else model.predict_proba(x)[:, 1]

    accgen("predict", "-q", *["-b", 1] * (kind != "values"), "rows.csv", "r.model", "out.csv")
    by_command = pd.read_csv("out.csv").iloc[:, 0] if kind == "values" else pd.read_csv("out.csv")["P(b)"]
    for answers in (*pd.read_csv("r.csv").to_numpy().T, in_python(package.load("r.model")), by_command):
        np.testing.assert_allclose(answers, in_python(own), atol=1e-5)


def test_the_package_has_the_librarys_version():
    assert re.findall("Version: (.*)", (ROOT / "r" / "DESCRIPTION").read_text()) == [package.__version__]

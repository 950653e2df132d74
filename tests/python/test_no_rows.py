"""No file, export or pickle of a default model holds a row, or a value that only one row has."""

import copy
import pickle
import re
from pathlib import Path

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from helpers import accgen as command
from helpers import blobs
from sklearn import svm
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import accgen
import accgen.dask

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def random_table(rng, kind, site):
    """Every number is peculiar to its row, and so is each category that starts with "only"."""
    count = int(rng.choice([4, 12, 40, 150]))
    group = np.r_[0, 1, rng.choice(3, count - 2, p=[0.5, 0.45, 0.05])]
    x = 50 + 3 * np.c_[group, group % 2, -group] + rng.normal(size=(count, 3))
    frame = pd.DataFrame(x, columns=["a", "b", "c"]).assign(ward=rng.choice(["east", "west"], count))
    frame.loc[3:, "b"] = frame.b.mask(rng.random(count) < 0.2)
    frame.loc[1, "ward"] = f"only{site}"
    frame["dose"] = np.where(frame.index == 2, 900 + rng.random(), 0)
    frame[f"load{site}"] = np.where(frame.index == 3, 700 + rng.random(), np.nan)
    labels = {"classes": np.array(["low", "mid", "top"])[group], "values": x[:, 0] + rng.normal(size=count)}
    return frame.assign(label=labels.get(kind, "normal"))


def numbers_in(content):
    """Written out, or as doubles at any offset."""
    written = [float(word) for word in re.findall(rb"\d+\.\d+(?:e[-+]\d+)?", content)]
    stored = [np.frombuffer(content[start : start + (len(content) - start) // 8 * 8]) for start in range(8)]
    found = np.concatenate([written, *stored])
    return np.abs(found[np.isfinite(found)])


def shown(content, values):
    found = np.sort(np.r_[0, numbers_in(content), np.inf])
    places = np.searchsorted(found, values)
    gaps = np.minimum(found[places] - values, values - found[places - 1])
    return [*values[gaps < 1e-10 * values], *re.findall(rb"only\d", content)]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("kind", "flags"), [("classes", []), ("values", ["-s", 3]), ("outliers", ["-s", 2])])
def test_chains_of_three_models_show_nothing_of_one_row(kind, flags, seed):
    rng, values = np.random.default_rng(seed), np.empty(0)
    flags = [*flags, "--scale", rng.choice(["none", "range", "standard", "log"])]
    for site in range(3):
        frame = random_table(rng, kind, site)
        frame.to_csv("data.csv", index=False)
        numbers = frame.select_dtypes("number").to_numpy()
        values = np.r_[values, numbers[numbers > 0]]
        if site == 0:  # every other chain starts from a model that holds rows
            command("train", *flags, "--blend", 3 * (seed % 2), "data.csv", "0")
            continue
        if kind == "classes" and site == 2 and len(frame) > 12:
            frame.drop(columns="label").to_csv("data.csv", index=False)
            command("adapt", "--from", site - 1, "data.csv", site)
        else:
            command("train", *flags, "--trust", site - 1, "data.csv", site)
        model = accgen.load(str(site))
        model.export("model.h", "c")
        model.export("model.onnx", "onnx")
        for content in (
            *(Path(name).read_bytes() for name in (str(site), "model.h", "model.onnx")),
            pickle.dumps(model),
        ):
            assert shown(content, values) == []
        assert model.explain().summary["raw_rows"] == 0


def test_the_search_finds_rows_where_there_are_some():
    frame = random_table(np.random.default_rng(0), "classes", 0)
    frame.to_csv("data.csv", index=False)
    command("train", "--blend", 0, "--scale", "none", "data.csv", "model")
    assert shown(Path("model").read_bytes(), frame.a.to_numpy())
    assert shown(pickle.dumps(svm.SVC().fit(frame[["a"]], frame.label)), frame.a.to_numpy())


@pytest.mark.parametrize("kinds", [(svm.SVC, accgen.SVC), (svm.SVR, accgen.SVR), (svm.OneClassSVM, accgen.OneClassSVM)])
def test_a_pickle_holds_no_sources_rows_and_can_be_refitted(kinds):
    theirs, ours = kinds
    x, y = blobs(0, rows=330)
    x = x + 20 + np.random.default_rng(0).random(x.shape) / 1e3
    sources = {
        "plain": theirs().fit(x[30:130], y[30:130]),
        "pipeline": make_pipeline(StandardScaler(), theirs()).fit(x[130:230], y[130:230]),
        "ours": ours().fit(x[230:], y[230:]),
        "wrong": theirs().fit(x[30:], y[:29:-1]),
    }
    model = ours(sources=sources).fit(x[:30], y[:30])
    content = pickle.dumps(model)
    back = pickle.loads(content)
    assert shown(content, x.ravel()) == []
    assert np.array_equal(back.predict(x), model.predict(x))
    assert np.abs(clone(back).fit(x[:30], y[:30]).predict(x) - model.predict(x)).mean() < 0.2
    assert shown(pickle.dumps(back), x.ravel()) == []
    assert model.sources is copy.copy(model).sources is sources
    assert isinstance(copy.deepcopy(model).sources["plain"], theirs)
    for other in (clone(model), clone(model).set_params(blend=0).fit(x[:30], y[:30])):
        assert isinstance(pickle.loads(pickle.dumps(other)).sources["plain"], theirs)


def test_a_source_that_is_called_stays_as_it_is():
    x, y = blobs(0, rows=200)
    forest = RandomForestClassifier(10, random_state=0).fit(x[40:], y[40:])
    model = accgen.SVC(sources=[forest]).fit(x[:40], y[:40])
    back = pickle.loads(pickle.dumps(model))
    assert isinstance(back.sources[0], RandomForestClassifier)
    assert np.array_equal(back.predict_proba(x), model.predict_proba(x))


def test_dask_blends_its_last_round():
    x, y = blobs(0, rows=1500)
    x = x + 20 + np.random.default_rng(0).random(x.shape) / 1e3
    model = accgen.dask.SVC(sources=svm.SVC().fit(x[:300], y[:300]), sample_size=300, max_vectors=60)
    model.fit(da.from_array(x[300:], chunks=(400, -1)), da.from_array(y[300:], chunks=400))
    assert shown(pickle.dumps(model), x.ravel()) == []
    assert model.explain().summary["vectors"] <= 60
    assert model.score(x, y) > svm.SVC().fit(x, y).score(x, y) - 0.03

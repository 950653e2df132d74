"""check, suggest, train, assess and export, from each kind of earlier model."""

import io
import json
import pickle
import shutil

import lightgbm
import numpy as np
import onnxruntime
import pandas as pd
import pytest
import statsmodels.formula.api as smf
import xgboost
from helpers import accgen as command
from helpers import refusal, run, save
from sklearn import datasets, decomposition, ensemble, metrics, pipeline, svm

import accgen

NAMES = ["a b", "c", "d", "e"]


def site(seed, rows, shift=0.0):
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(rng.normal(size=(rows, 4)).round(3) + np.array([shift, 0, 0, 0]), columns=NAMES)
    return x, (1.5 * x["a b"] - 2 * shift - 1.5 * x.c + x.d + rng.logistic(size=rows) - shift > 0).astype(int)


def report(*words):
    return json.loads(command(*words, "--json").stdout)


@pytest.mark.parametrize("kind", ["scores", "scores in a file", "scores in an array", "coefficients", "svm-train"])
def test_with_the_command(kind):
    (x, y), old = site(0, 2000), lightgbm.LGBMClassifier(num_leaves=4, verbose=-1)
    old.fit(x, y)
    frames = {
        "old": x,
        **{
            name: site(seed, 1000, 1.5)[0].assign(label=site(seed, 1000, 1.5)[1])
            for seed, name in ((1, "new"), (2, "test"))
        },
    }

    def written(name, frame):
        """The file, and the flags that its scores need."""
        scores = pd.DataFrame(old.predict_proba(frame[NAMES]), frame.index, ["P(0)", "P(1)"])
        (pd.concat([scores, frame], axis=1) if kind == "scores" else frame).to_csv(f"{name}.csv", index=False)
        scores.to_csv(f"{name}-scores.csv", index=False)
        np.save(f"{name}-scores.npy", scores)
        beside = {"scores in a file": f"{name}-scores.csv", "scores in an array": f"{name}-scores.npy"}
        return [f"{name}.csv", *(["--scores-file", beside[kind]] if kind in beside else [])]

    if kind == "svm-train":
        assert shutil.which("svm-train")
        run("svm-train", "-q", save("old.svm", x[:500].to_numpy(), y[:500]), "old.model")
    else:
        pd.Series({"intercept": 0, "a b": 1.5, "c": -1.5, "d": 1}).rename("beta").to_csv("paper.csv")
    model = {"svm-train": ["old.model"], "coefficients": ["paper.csv"]}.get(kind, ["--scores", "P(*)"])
    source = model if "scores" in kind else ["--from", *model]
    new = written("new", frames["new"].drop(columns="label"))
    assert report("check", *new, *model)["predicted:1"] > 60
    if len(new) == 1:
        assert report("check", "--reference", *written("old", x), *new, *model)["drifted"] == 1
    picks = np.array(command("suggest", "--count", 50, *source, *new).stdout.split(), int) - 1
    command("train", *source, *written("few", frames["new"].iloc[picks]), "new.model")
    test = written("test", frames["test"])
    assert report("assess", *test, *model, "new.model")["last_is_better"] == 1
    command("adapt", *source, *new, "adapted.model")
    command("export", "--to", "onnx", "new.model", "new.onnx")
    columns = pd.read_csv("test.csv").drop(columns="label")
    columns = columns if len(test) == 1 else columns.join(pd.read_csv("test-scores.csv"))
    labels = onnxruntime.InferenceSession("new.onnx").run(["label"], {"X": columns.to_numpy()})[0]
    assert np.array_equal(
        labels, pd.read_csv(io.StringIO(command("predict", "-q", *test, "new.model").stdout)).predicted
    )


@pytest.mark.parametrize("kind", ["LightGBM", "its booster", "XGBoost's booster"])
@pytest.mark.parametrize("form", [pd.DataFrame, np.asarray])
def test_in_python(kind, form):
    (x, y), (new, answers), (test, truth) = (
        (form(x), y) for x, y in (site(0, 2000), site(1, 1000, 1.5), site(2, 1000, 1.5))
    )
    old = lightgbm.LGBMClassifier(num_leaves=4, verbose=-1).fit(x, y)
    p = old.predict_proba(test)[:, 1]
    if kind != "LightGBM":
        old = old.booster_ if kind == "its booster" else xgboost.XGBClassifier(max_depth=2).fit(x, y).get_booster()
    assert accgen.check(old, new).summary["expected_accuracy"] > 60
    assert accgen.check(old, new, reference=x).summary["drifted"]
    assert not accgen.check(old, x[:1000], reference=x[1000:]).summary["drifted"]
    assert np.mean(accgen.adapt(new, old).predict(test) == truth) > np.mean((p > 0.5) == truth) - 0.02
    model = old
    for month in range(3):
        picks = accgen.suggest(new[month * 300 :][:300], 30, model) + month * 300
        model = pickle.loads(
            pickle.dumps(
                accgen.SVC(sources=model).fit(
                    form(np.asarray(new)[picks]) if form is np.asarray else new.iloc[picks], answers[picks]
                )
            )
        )
    assert len(model._called) == 1
    table = accgen.assess({"old": old, "new": model}, test, truth)
    assert table.summary["last_is_better"] == 1
    if "XGBoost" not in kind:
        assert table[2]["value"] == pytest.approx(metrics.roc_auc_score(truth, p))
    with pytest.warns(UserWarning, match="scores|column"):
        model.export("new.onnx", "onnx")
    assert onnxruntime.InferenceSession("new.onnx").get_inputs()[0].shape[1] == 6


def test_scores_are_judged_as_they_are():
    x, y = site(0, 500)
    p = 1 / (1 + np.exp(8 * x.c.to_numpy()))
    figures = {row["name"]: row["value"] for row in accgen.assess(p, None, np.where(y, "yes", "no"))}
    assert (figures["auc"], figures["brier"]) == pytest.approx(
        (metrics.roc_auc_score(y, p), metrics.brier_score_loss(y, p)), rel=1e-9
    )
    assert accgen.assess(x.c, None, x.d)[0]["value"] == pytest.approx(metrics.root_mean_squared_error(x.d, x.c))
    x.assign(label=x.d).to_csv("rows.csv", index=False)
    assert report("assess", "-s", 3, "--scores", "c", "rows.csv")["rows"][0]["value"] == pytest.approx(
        metrics.root_mean_squared_error(x.d, x.c)
    )


def test_the_interval_of_a_difference_holds_the_truth():
    def difference(seed, rows):
        x, y = site(seed, rows)
        scores = {name: 1 / (1 + np.exp(-odds)) for name, odds in (("a", x["a b"] - x.c), ("b", x["a b"] - x.c + x.d))}
        return accgen.assess(scores, None, y)[6:]

    truths = [row["difference"] for row in difference(0, 30000)]
    held = [
        [
            row["difference_low"] < truth < row["difference_high"]
            for row, truth in zip(difference(seed, 200), truths, strict=True)
        ]
        for seed in range(1, 150)
    ]
    assert np.mean(held, axis=0) == pytest.approx(0.95, abs=0.05)


@pytest.mark.parametrize("rows", [9, 11])
def test_a_file_of_scores_must_have_a_row_for_each(rows):
    x, y = site(0, 10)
    x.assign(label=y).to_csv("rows.csv", index=False)
    np.save("scores.npy", np.linspace(0, 1, rows)[:, None])
    assert f"{rows}" in refusal("train", "--scores-file", "scores.npy", "rows.csv", "model")


def test_coefficients_predict_as_statsmodels_does():
    x, y = site(0, 500)
    x = x.rename(columns={"a b": "a"}).assign(ward=np.resize(["east", "north", "west"], 500))
    logistic, linear = smf.logit("y ~ a + c + C(ward)", x.assign(y=y)).fit(disp=0), smf.ols("d ~ a + ward", x).fit()
    logistic.params.to_csv("paper.csv")
    for model in (accgen.load("paper.csv"), accgen.linear_source(logistic.params)):
        assert pickle.loads(pickle.dumps(model)).predict_proba(x)[:, 1] == pytest.approx(logistic.predict(x), abs=1e-9)
    source = accgen.linear_source(linear.params, regression=True)
    assert source.predict(x) == pytest.approx(linear.predict(x), abs=1e-9)
    many = smf.mnlogit("y ~ a + ward", x.assign(y=np.arange(500) % 7 % 3)).fit(disp=0)
    source = accgen.linear_source(many.params.set_axis([1, 2], axis=1).reindex(columns=[0, 1, 2], fill_value=0))
    assert source.predict_proba(x) == pytest.approx(many.predict(x).to_numpy(), abs=1e-9)
    assert accgen.SVC(sources="paper.csv").fit(x[:40], y[:40]).explain()[0]["used"]


def test_names_make_a_source():
    names = np.random.default_rng(0).normal(size=(3, 20))
    source = accgen.linear_source(embeddings=names, classes=["owl", "elk", "yak"])
    assert source.predict(names).tolist() == ["owl", "elk", "yak"]
    assert accgen.linear_source([2, -1], 0.5, classes=["yes", "no"]).predict([[1, 0], [0, 1]]).tolist() == ["no", "yes"]


@pytest.mark.parametrize("kind", ["array", "LightGBM"])
def test_a_called_source_gets_the_columns_in_its_order(kind):
    x, y = site(0, 600)
    old = (
        ensemble.RandomForestClassifier(20).fit(x.to_numpy(), y)
        if kind == "array"
        else lightgbm.LGBMClassifier(verbose=-1).fit(x, y)
    )
    model = accgen.SVC(sources=old).fit(x[:30], y[:30])
    assert np.array_equal(model.predict_proba(x), model.predict_proba(x[NAMES[::-1]]))


def test_a_source_may_want_a_column_that_the_site_lacks():
    (x, y), (new, answers) = site(0, 1000), site(1, 500)
    new = new.drop(columns="e")
    with pytest.warns(UserWarning, match="lacks the column 'e'"):
        assert (
            accgen.SVC(sources=lightgbm.LGBMClassifier(verbose=-1).fit(x, y))
            .fit(new[:20], answers[:20])
            .score(new, answers)
            > 0.7
        )
    with pytest.warns(UserWarning, match="lacks"), pytest.raises(ValueError, match="cannot predict these rows"):
        accgen.SVC(sources=ensemble.GradientBoostingClassifier().fit(x, y)).fit(new[:20], answers[:20])


def test_pairs_are_not_taken_for_classes():
    x, y = datasets.load_digits(n_class=3, return_X_y=True)
    old = pipeline.make_pipeline(decomposition.PCA(10), svm.SVC(decision_function_shape="ovo")).fit(x[:300], y[:300])
    assert accgen.SVC(sources=old).fit(x[300:309], y[300:309]).score(x[330:], y[330:]) > 0.95


@pytest.mark.parametrize("kind", [accgen.SVC, accgen.SVR])
def test_a_chain_follows_rows_that_move_and_does_not_grow(kind):
    def month(number, rows):
        rng = np.random.default_rng(number)
        x = rng.normal(size=(rows, 4)) + np.array([0.3 * number, 0, 0, 0])
        y = 2 * np.sin(1.5 * x[:, 0]) + 1.5 * x[:, 1] * (x[:, 2] > 0) + x[:, 3] + 0.7 * rng.normal(size=rows)
        return pd.DataFrame(x, columns=NAMES), y > 0 if kind is accgen.SVC else y

    kind(method="auto").fit(*month(0, 1000)).save("model")
    gains, sizes = [], []
    for number in range(1, 31):
        chain, alone = (kind(method="auto", sources=source).fit(*month(number, 100)) for source in ("model", None))
        chain.save("model")
        gains.append(chain.score(*month(number + 1, 500)) - alone.score(*month(number + 1, 500)))
        sizes.append(chain.explain().summary["vectors"])
    assert np.mean(gains[10:]) > 0
    assert max(sizes) < 1.2 * sizes[4]

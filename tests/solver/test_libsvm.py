"""Without sources, against LIBSVM's own programs and scikit-learn."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import ACCGEN, ModelFile, accgen, blobs, labels_of, logged, predicted, run, save, write
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, Normalizer, StandardScaler
from sklearn.svm import SVC

SHAPES = {
    "three classes": {"rows": 240},
    "two classes": {"rows": 700, "features": 40, "labels": (-1, 1), "spread": 3},
    "sparse": {"rows": 200, "features": 400, "density": 0.03},
}


def svm_predict(data, model, *flags):
    run("svm-predict", *flags, data, model, "theirs.out")
    return Path("theirs.out").read_text()


def assert_same_training(flags, train, test):
    ours = accgen("train", *flags, train, "ours").stdout
    theirs = run("svm-train", *flags, train, "theirs").stdout
    np.testing.assert_allclose(logged("obj", ours), logged("obj", theirs), rtol=1e-4)
    np.testing.assert_allclose(logged("nu", ours), logged("nu", theirs), atol=1e-3)
    answers = {model: accgen("predict", test, model).stdout for model in ("ours", "theirs")}
    for model, answer in answers.items():
        assert answer == svm_predict(test, model)
    assert np.mean(np.array(answers["ours"].split()) == answers["theirs"].split()) >= 0.995


@pytest.mark.parametrize(
    "kernel", ["-t 0 -c 0.1", "-t 1 -d 2 -r 1", "-t 2 -c 10", "-t 3 -g 5e-4 -c 9", "-h 0 -w1 3 -w1 2"]
)
@pytest.mark.parametrize("shape", SHAPES)
def test_training_matches_svm_train(shape, kernel):
    train, test = (save(name, *blobs(seed, **SHAPES[shape])) for seed, name in enumerate(["train", "test"]))
    assert_same_training(kernel.split(), train, test)


def test_a_precomputed_kernel_matches_svm_train():
    x, y = blobs(0)
    for name, (rows, labels) in {"train": (x, y), "test": blobs(1)}.items():
        values = (" ".join(f"{c + 1}:{v:.6f}" for c, v in enumerate(row)) for row in rows @ x.T)
        write(name, "\n".join(f"{labels[r]} 0:{r + 1} {row}" for r, row in enumerate(values)))
    assert_same_training(["-t", "4"], "train", "test")


@pytest.mark.parametrize("flags", ["-s 1", "-b 1", "-s 1 -b 1 -t 1"])
@pytest.mark.parametrize("labels", [(5, 8), (3, 1, 2, 7)])
def test_libsvm_models_predict_alike(flags, labels):
    data = save("data", *blobs(0, labels=labels, spread=2))
    run("svm-train", *flags.split(), data, "model")
    probability = ["-b", "1"] if "-b" in flags else []
    ours = accgen("predict", *probability, data, "model", "ours.out").stdout
    assert ours == run("svm-predict", *probability, data, "model", "theirs.out").stdout
    ours, theirs = (Path(name).read_text().splitlines() for name in ("ours.out", "theirs.out"))
    assert ours[0] == theirs[0]
    np.testing.assert_allclose(np.loadtxt(ours[1:]), np.loadtxt(theirs[1:]), atol=1e-4)


def test_probabilities_are_close_to_libsvms():
    data = save("data", *blobs(0, rows=600, spread=1.5))
    accgen("train", "-b", "1", data, "ours")
    run("svm-train", "-b", "1", data, "theirs")
    ours, theirs = (np.loadtxt(svm_predict(data, model, "-b", "1").splitlines()[1:]) for model in ("ours", "theirs"))
    assert np.abs(ours - theirs)[:, 1:].mean() < 0.015


def test_leave_one_out_equals_libsvms():
    data = save("data", *blobs(0, rows=45, spread=2))
    ours, theirs = accgen("train", "-q", "-v", "99", data), run("svm-train", "-q", "-v", "99", data)
    assert ours.stdout == theirs.stdout
    assert "more folds than rows" in ours.stderr
    assert os.listdir() == ["data"]


def test_svm_grid_runs_on_the_link():
    data = save("data", *blobs(0, spread=1.5))
    grid = [sys.executable, shutil.which("svm-grid"), "-log2c", "-1,3,2", "-log2g", "-5,3,4", "-gnuplot", "null"]
    ours, theirs = (
        run(*grid, "-svmtrain", program, data).stdout.splitlines()[-1].split()
        for program in (ACCGEN.with_name("accgen-train"), shutil.which("svm-train"))
    )
    assert float(ours[2]) == pytest.approx(float(theirs[2]), abs=5)
    again = accgen("train", "-q", "-v", "5", "-c", ours[0], "-g", ours[1], data).stdout
    assert logged("Accuracy", again) == float(ours[2])


@pytest.mark.parametrize("flags", ["", "-l 0", "-l -2 -u 5 -y 0 1"])
def test_scale_writes_svm_scales_bytes(flags):
    x, y = blobs(0, density=0.6)
    x[:, 2] = 7
    train, test = save("train", x, y), save("test", *blobs(1, density=0.6))
    ours = run(ACCGEN.with_name("accgen-scale"), *flags.split(), "-s", "ours", train)
    assert ours.stdout == run("svm-scale", *flags.split(), "-s", "theirs", train).stdout
    assert Path("ours").read_text() == Path("theirs").read_text()
    restored = accgen("scale", "-r", "theirs", test)
    assert restored.stdout == run("svm-scale", "-r", "ours", test).stdout
    assert "dropped" in restored.stderr


def assert_decides_as(model, estimator, x, y):
    """For classes that first appear in sorted order, as scikit-learn has them."""
    ours = predicted(save("test", x, y), model, "--decision")[:, 1:]
    np.testing.assert_allclose(ours, estimator.decision_function(x), atol=1e-3)


def test_weights_match_scikit_learn():
    x, y = blobs(0, labels=(1, 2, 3))
    y[3:40] = 1
    weights = np.random.default_rng(0).choice([0.5, 1, 4], len(y))
    weights[5::9] = 0
    write("weights", "\n".join(map(str, weights)))
    accgen("train", "-e", "1e-6", "-g", "0.2", "-W", "weights", "-w2", "3", save("train", x, y), "weighted")
    oracle = SVC(tol=1e-6, gamma=0.2, class_weight={2: 3}, decision_function_shape="ovo")
    assert_decides_as("weighted", oracle.fit(x, y, sample_weight=weights), *blobs(1))
    accgen("train", "-e", "1e-6", "-g", "scale", "--class-weight", "balanced", "train", "balanced")
    oracle = SVC(tol=1e-6, class_weight="balanced", decision_function_shape="ovo")
    assert_decides_as("balanced", oracle.fit(x, y), *blobs(1))


SCALERS = {
    "range": [MinMaxScaler((-1, 1))],
    "standard": [StandardScaler()],
    "log": [FunctionTransformer(lambda x: np.sign(x) * np.log1p(np.abs(x))), StandardScaler()],
    "unit": [Normalizer()],
}


@pytest.mark.parametrize(("flag", "kernel"), [("1", "poly"), ("2", "rbf")])
@pytest.mark.parametrize("scaling", SCALERS)
def test_stored_scaling_matches_a_pipeline(scaling, flag, kernel):
    (x, y), (test_x, test_y) = (blobs(seed, labels=(1, 2, 3), density=0.8, shift=2) for seed in (0, 1))
    units = np.array([1, 100, 0.01, 5, 1, 1000])
    accgen("train", "-e", "1e-6", "-t", flag, "-g", "scale", "--scale", scaling, save("train", x * units, y), "model")
    oracle = make_pipeline(*SCALERS[scaling], SVC(kernel=kernel, tol=1e-6, decision_function_shape="ovo"))
    assert_decides_as("model", oracle.fit(x * units, y), test_x * units, test_y)
    assert "needs_accgen_predict" in run("svm-predict", "test", "model", "out", code=1).stderr
    assert ModelFile("model", 6).vectors[0].tolist() in (x * units).tolist()


def test_ties_go_as_in_libsvm():
    accgen("train", "-t", "0", write("train", "5 1:-1 / 8 1:1"), "model")
    test = write("test", "5 1:0 / 5 1:-1e-12 / 5 1:1e-12")
    assert labels_of(test, "model") == [8, 5, 8]
    assert svm_predict(test, "model").split() == ["8", "5", "8"]

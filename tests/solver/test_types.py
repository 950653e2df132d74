"""nu-SVC, one-class and both kinds of regression, beside LIBSVM."""

import re
from pathlib import Path

import numpy as np
import pytest
from helpers import accgen, blobs, explained, logged, predicted, refusal, run, save, write
from sklearn.metrics.pairwise import rbf_kernel


def problem(kind, rows, seed=0, **shape):
    x, y = blobs(seed, rows=rows, labels=(1, -1), spread=1.5, **shape)
    return x, (np.sin(x[:, 0]) + x[:, 1] / 2 + np.random.default_rng(seed).normal(0, 0.3, rows)) if kind > 2 else y


def coefficients(model, x):
    """Per row, for a model of two classes or none."""
    rows = {tuple(row): r for r, row in enumerate(x)}
    head, body = re.split(r"^SV.*\n", Path(model).read_text(), flags=re.MULTILINE)
    beta = np.zeros(len(x))
    for line in body.splitlines()[: int(re.findall(r"total_sv (\d+)", head)[0])]:
        values = dict(word.split(":") for word in line.split()[1:])
        beta[rows[tuple(float(values.get(str(c + 1), 0)) for c in range(x.shape[1]))]] = line.split()[0]
    return beta, float(re.findall(r"rho (\S+)", head)[0])


@pytest.mark.parametrize(
    ("kind", "line", "objective", "rho", "expected"),
    [
        (1, "C = 4.216630", 6.324945, 0.285232, [0, 3.05886, -2.98257, 3.26608, -2.65602, -0.68636]),
        (2, "#iter", 1.167322, 0.778215, [0.69294, 0, 0.62917, 0.36386, 0.54195, 0.77207]),
        (3, "nu = 0.886283", -3.360597, -2.230377, [-0.65885, -1, 1, -1, 1, 0.65885]),
        (4, "epsilon = 0.762844", -2.644266, -2.067645, [0, -0.72543, 0.70734, -0.77457, 0.62989, 0.16277]),
    ],
)
def test_small_problems_to_their_digits(kind, line, objective, rho, expected):
    x = np.array([[1.0], [2], [3], [5], [6], [9]])
    log = accgen("train", "-s", kind, "-g", 0.5, "-e", 1e-8, save("data", x, [1, 1, 3, 1, 3, 3]), "model").stdout
    assert (*logged("obj", log), *logged("rho", log)) == pytest.approx((objective, rho), abs=1.1e-6)
    assert coefficients("model", x)[0] == pytest.approx(expected, abs=1e-5)
    assert logged(line.split(" =")[0], log) == pytest.approx(
        logged(line.split(" =")[0], line if "=" in line else log), abs=1.1e-6
    )
    assert ("Total nSV" in log) == (kind == 1)


@pytest.mark.parametrize("kind", [1, 2, 3, 4])
@pytest.mark.parametrize(
    ("flags", "rows", "shape"),
    [
        ("-t 0 -c 0.1 -n 0.7", 200, {"shift": 2}),
        ("-t 1 -r 1 -d 2 -n 0.7", 200, {}),
        ("-t 2 -c 4 -n 0.4 -p 0", 700, {}),
        ("-t 2 -n 0.6 -p 0.3 -m 1", 2000, {"features": 40}),
        ("-t 2 -h 0 -n 0.6", 600, {"features": 300, "density": 0.05}),
        ("-t 3 -g 0.01 -r -1 -n 0.7", 200, {"shift": 2}),
    ],
)
def test_each_program_solves_alike_and_reads_the_others_model(kind, flags, rows, shape):
    words = ["-s", kind, *flags.split(), "-e", 1e-4, save("data", *problem(kind, rows, **shape))]
    ours, theirs = accgen("train", *words, "ours").stdout, run("svm-train", *words, "theirs").stdout
    assert logged("obj", ours) == pytest.approx(logged("obj", theirs), rel=1e-3)
    assert re.findall(r"\n(\w+) =", ours) == re.findall(r"\n(\w+) =", theirs)
    test = save("test", *problem(kind, 100, 1, **shape))
    for model in ("ours", "theirs"):
        ours, theirs = accgen("predict", test, model, "a").stdout, run("svm-predict", test, model, "b").stdout
        assert np.loadtxt("a") == pytest.approx(np.loadtxt("b"), abs=1e-9)
        assert ours == theirs


@pytest.mark.parametrize("kind", [1, 2, 3, 4])
def test_the_optimality_conditions_hold_with_weights(kind):
    (x, y), weights = problem(kind, 900), np.random.default_rng(0).integers(0, 4, 900)
    np.savetxt("weights", weights)
    log = accgen(
        "train", "-s", kind, "-c", 2, "-g", 0.1, "-n", 0.4, "-W", "weights", save("data", x, y), "model"
    ).stdout
    beta, rho = coefficients("model", x)
    f, slack = rbf_kernel(x, gamma=0.1) @ beta - rho, 1e-3
    bound = weights * {1: abs(beta).max() / 3, 2: 1}.get(kind, 2)
    if kind == 1:
        excess, slack = 1 - y * f, slack * logged("C", log)[0]
    else:
        excess = -f if kind == 2 else abs(y - f) - (0.1 if kind == 3 else logged("epsilon", log)[0])
    assert excess[abs(beta) < bound * (1 - 1e-9)].max() < slack
    assert excess[beta != 0].min() > -slack
    assert (abs(beta) <= bound * (1 + 1e-12)).all()
    assert kind == 2 or (abs(beta.sum()) < 1e-9 and (beta * (y - f if kind > 2 else y) >= 0).all())
    assert kind == 3 or abs(beta).sum() == pytest.approx(0.4 * bound.sum())


@pytest.mark.parametrize("kind", [1, 2, 3, 4])
def test_threads_and_cache_change_nothing(kind):
    words = ["train", "-s", kind, "-b", 1, save("data", *problem(kind, 2000, features=40)), "-"]
    assert accgen(*words, "--threads", 1, "-m", 1).stdout == accgen(*words, "--threads", 3).stdout


@pytest.mark.parametrize("kind", [3, 4])
def test_noise_and_cross_validation_agree_with_libsvm(kind):
    words = ["-s", kind, save("data", *problem(kind, 600))]
    accgen("train", "-b", 1, *words, "ours")
    run("svm-train", "-b", 1, *words, "theirs")
    lines = [
        program("predict", "-b", 1, "data", "ours", "out").stdout
        for program in (accgen, lambda _, *rest: run("svm-predict", *rest))
    ]
    assert lines[0] == lines[1]
    ours, theirs = (float(re.findall(r"probA (\S+)", Path(name).read_text())[0]) for name in ("ours", "theirs"))
    assert ours == pytest.approx(theirs, rel=0.05)
    ours, theirs = accgen("train", "-q", "-v", 5, *words).stdout, run("svm-train", "-q", "-v", 5, *words).stdout
    assert re.sub(r"[\d.]+", "", ours) == re.sub(r"[\d.]+", "", theirs)
    assert logged("(?:error|coefficient)", ours) == pytest.approx(logged("(?:error|coefficient)", theirs), rel=0.1)


def test_one_class_probabilities_are_the_rows_tenths():
    accgen("train", "-s", 2, "-b", 1, save("data", *problem(2, 1000)), "model")
    assert accgen("predict", "-b", 1, "data", "model").stdout.startswith("label normal outlier\n")
    label, normal, outlier, value = predicted("data", "model", "-b", 1, "--decision").T
    assert normal + outlier == pytest.approx(1)
    assert np.array_equal(label, np.where(value > 0, 1, -1))
    assert abs(normal - (value.argsort().argsort() + 0.5) / 1000).max() < 0.12
    assert "no probabilities" in accgen("train", "-s", 2, "-b", 1, save("few", *problem(2, 6)), "model").stderr


def test_nu_svc_has_many_classes_probabilities_and_no_class_weights():
    words = ["-s", 1, "-n", 0.3, save("data", *blobs(0))]
    done = accgen("train", "-b", 1, "-w1", 5, *words, "model")
    assert "no effect" in done.stderr
    assert logged("obj", done.stdout) == pytest.approx(
        logged("obj", run("svm-train", *words, "theirs").stdout), rel=2e-3
    )
    run("svm-predict", "-b", 1, "data", "model", "out")
    assert np.loadtxt("out", skiprows=1) == pytest.approx(predicted("data", "model", "-b", 1), abs=1e-4)
    assert (explained("model")["type"], explained("model")["nu"]) == ("nu_svc", 0.3)
    assert "tuned: nu = 0.3, gamma" in accgen("train", "--tune", *words, "model").stdout


def test_an_infeasible_nu_is_refused_with_the_largest_that_works():
    x, y = blobs(0, rows=60, labels=(1, 2, 2, 2, 2, 3, 3, 3, 3, 3))
    for flags, where in (([], "infeasible:"), (["-v", 4], "in a fold")):
        words = ["train", "-s", 1, *flags, save("data", x, y), "model"]
        message = refusal(*words, "-n", 0.33 if flags else 0.5)
        largest = float(message.split()[-1])
        assert where in message
        accgen(*words, "-n", largest)
        refusal(*words, "-n", largest + 2e-4)


def test_no_useless_model_comes_without_a_word():
    data = write("small", "0.01 1:1 / 0.02 1:2 / 0.03 1:3 / 0.04 1:4")
    assert re.search("-p.*--tune", accgen("train", "-s", 3, data, "model").stderr)
    assert len(set(predicted(data, "model")[:, 0])) == 1
    assert not accgen("train", "-s", 3, "--tune", data, "model").stderr
    assert predicted(data, "model")[:, 0] == pytest.approx([0.01, 0.02, 0.03, 0.04], abs=0.003)
    for kind in (1, 2, 4):
        accgen("train", "-s", kind, "-n", 1, save("data", *problem(kind, 40)), "model")
        assert np.isfinite(predicted("data", "model", "--decision")).all()
    assert "no margin" in refusal("train", "-s", 1, write("same", "1 1:1 / 2 1:1"), "none")
    assert "nu <= 0 or nu > 1" in refusal("train", "-s", 2, "-n", 1.5, "data", "none")
    assert "p < 0" in refusal("train", "-s", 3, "-p", -1, "data", "none")
    assert not Path("none").exists()

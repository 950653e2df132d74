"""AccGenSVM against bounds that are worked out here, from the method's definition."""

import itertools
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import ModelFile, accgen, blobs, logged, predicted, refusal, run, save, write
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

COST, GAMMA = 0.5, 0.1
FLAGS = ["--method", "accgen", "-c", COST, "-g", GAMMA]


def divergence(a, b):
    variance = (len(a) * a.var(axis=0) + len(b) * b.var(axis=0)) / (len(a) + len(b) - 2)
    gap, variance = (a.mean(axis=0) - b.mean(axis=0))[variance > 0], variance[variance > 0]
    noise = variance * (1 / len(a) + 1 / len(b))
    return max(0, np.mean((gap**2 - noise) / (2 * (0.9 * variance + 0.1 * variance.mean()))))


def pair_divergence(source, x, y, pair):
    return np.mean([divergence(source.vectors[source.classes == c], x[y == c]) for c in pair])


def best_features(a, b, count):
    with np.errstate(invalid="ignore"):
        score = np.nan_to_num((a.mean(axis=0) - b.mean(axis=0)) ** 2 / (a.var(axis=0) + b.var(axis=0)))
    return np.argsort(-score, kind="stable")[:count]


def bounds(x, y, pair, sources, kl=0.3, neighbours=3, features=None, balance=1):
    passed = [s for s in sources if set(pair) <= set(s.labels) and pair_divergence(s, x, y, pair) <= kl]
    columns = best_features(x[y == pair[0]], x[y == pair[1]], features)
    gains = np.zeros(len(y))
    for source, (row, label) in itertools.product(passed, enumerate(y)):
        vectors, coefficients = source.side(label, sum(pair) - label)
        nearest = np.argsort(((vectors - x[row])[:, columns] ** 2).sum(axis=1), kind="stable")[:neighbours]
        gains[row] += np.abs(coefficients[nearest]).sum()
    return COST + balance * len(passed) / len(sources) * gains


def assert_optimal(model, number, pair, x, y, limits):
    coefficient_of = {
        tuple(vector): coefficient
        for own, other in (pair, pair[::-1])
        for vector, coefficient in zip(*model.side(own, other), strict=True)
    }
    beta = np.array([coefficient_of.get(tuple(row), 0) for row in x])
    sign = np.where(y == pair[0], 1, -1)
    alpha, margin = sign * beta, sign * (rbf_kernel(x, gamma=GAMMA) @ beta - model.rho[number])
    assert abs(beta.sum()) < 1e-9
    assert np.all((alpha >= 0) & (alpha <= limits * (1 + 1e-12)))
    assert np.all(margin[alpha < limits * (1 - 1e-12)] >= 1 - 1e-5)
    assert np.all(margin[alpha > 0] <= 1 + 1e-5)


def make_sources(**shape):
    """Two related models, a distant one, one that lacks a class, and one in another order of classes."""
    Path("models").mkdir()
    shape = {"rows": 90, "spread": 2, **shape}
    run("svm-train", "-c", "3", save("data", *blobs(1, **shape)), "models/a")
    accgen("train", "-t", "1", save("data", *blobs(2, shift=0.3, **shape)), "models/b")
    accgen("train", save("data", *blobs(3, shift=9, **shape)), "models/c")
    x, y = blobs(4, **shape)
    run("svm-train", "-t", "0", save("data", x[y != 1], y[y != 1]), "models/d")
    run("svm-train", "-s", "1", save("data", x[::-1], y[::-1]), "models/e")
    return [ModelFile(path, x.shape[1]) for path in sorted(Path("models").iterdir())]


@pytest.mark.parametrize(
    ("settings", "shape"),
    [
        ({}, {}),
        ({"kl": np.inf, "neighbours": 1, "balance": 0.25}, {}),
        ({"neighbours": 1000, "balance": 0.01}, {"labels": (1, 2, 3, 4)}),
        ({"features": 2}, {}),
        ({"kl": 0.1}, {"features": 300, "density": 0.05}),
        ({"features": 20, "kl": 2}, {"features": 300, "density": 0.05}),
    ],
)
def test_the_solution_is_that_of_equation_6(settings, shape):
    sources = make_sources(**shape)
    (x, y), (test_x, test_y) = (blobs(seed, rows=60, spread=2.5, **shape) for seed in (0, 9))
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    write("weights", "\n".join(map(str, weights)))
    flags = [word for name, value in settings.items() for word in (f"--{name}", value)]
    flags += ["-e", "1e-6", "-W", "weights", "-w3", "2", "--from", "models"]
    log = accgen("train", *FLAGS, *flags, save("train", x, y), "model").stdout
    model = ModelFile("model", x.shape[1])
    decisions = predicted(save("test", test_x, test_y), "model", "--decision")[:, 1:]
    risen = 0
    for number, pair in enumerate(itertools.combinations(model.labels, 2)):
        rows = np.isin(y, pair)
        limits = bounds(x[rows], y[rows], pair, sources, **settings)
        risen += np.sum(limits > COST)
        limits *= (weights * np.where(y == 3, 2, 1))[rows]
        assert_optimal(model, number, pair, x[rows], y[rows], limits)
        oracle = SVC(C=COST, gamma=GAMMA, tol=1e-6).fit(x[rows], y[rows] == pair[0], sample_weight=limits / COST)
        np.testing.assert_allclose(decisions[:, number], oracle.decision_function(test_x), atol=1e-3)
    assert risen > 0
    assert f"; {risen} of {len(y) * (len(model.labels) - 1)} bounds rose" in log


def test_the_log_gives_each_sources_divergence():
    sources = make_sources()
    x, y = blobs(0, spread=2)
    log = accgen("train", *FLAGS, "--from", "models", save("train", x, y), "model").stdout
    for name, source in zip("abcde", sources, strict=True):
        expected = np.mean([pair_divergence(source, x, y, pair) for pair in itertools.combinations(source.labels, 2)])
        value, verdict = re.search(rf"source {name}: divergence (\S+), (\w+)", log).groups()
        assert float(value) == pytest.approx(expected, rel=0.01, abs=1e-9)
        assert verdict == ("stopped" if name == "c" else "passed")
    assert accgen("train", "-q", *FLAGS, "--from", "models", "train", "model").stdout == ""


def test_without_a_passing_source_it_is_the_plain_svm():
    make_sources()
    data = save("train", *blobs(0))
    accgen("train", *FLAGS, "--from", "models/c", data, "gated")
    accgen("train", *FLAGS[2:], data, "plain")
    np.testing.assert_array_equal(ModelFile("gated", 6).coefficients, ModelFile("plain", 6).coefficients)


@pytest.mark.parametrize("offset", [0, 1e7])
def test_a_tie_goes_to_the_earlier_vector(offset):
    vectors = f"0.25 1:{offset + 1} / 4 1:{offset + 3} / -4.25 1:{offset + 9}"
    header = "svm_type c_svc / kernel_type linear / nr_class 2 / total_sv 3 / rho 0 / label 1 2 / nr_sv 2 1"
    write("source", f"{header} / SV / {vectors}")
    data = write("train", f"1 1:{offset + 2} / 2 1:{offset + 2.01}")
    accgen("train", *FLAGS, "--kl", "inf", "--neighbours", "1", "--from", "source", data, "model")
    assert ModelFile("model", 1).coefficients.ravel().tolist() == [COST + 0.25, -COST - 0.25]


def test_unusable_sources_are_skipped_with_the_reason():
    Path("models").mkdir()
    data = write("train", "1 1:1 / 2 1:3")
    accgen("train", "-t", "4", write("kernel", "1 0:1 1:1 2:3 / 2 0:2 1:3 2:9"), "models/lookup")
    accgen("train", write("other", "2 1:1 / 7 1:3"), "models/other")
    run("svm-train", "-s", "3", data, "models/regression")
    write("models/notes.txt", "Models from March")
    warnings = accgen("train", "-q", *FLAGS, "--from", "models", data, "model").stderr
    assert "source lookup is skipped: a precomputed kernel" in warnings
    assert "source other is skipped: it shares fewer than two classes" in warnings
    assert "models/notes.txt is skipped: it is no model" in warnings
    assert "source regression is skipped: a classifier, a regression" in warnings
    assert "precomputed" in refusal("train", "-t", "4", "--from", "models/other", "kernel")
    Path("empty").mkdir()
    assert "empty holds no model" in refusal("train", "--from", "empty", data)


def test_scaling_follows_the_sources():
    def scaling(*flags):
        accgen("train", *flags, "model")
        trailer = ModelFile("model", 6).trailer
        return trailer[:7] if trailer[0].startswith("scaling") else None

    first = scaling("--scale", "log", save("a", *blobs(1)))
    Path("model").rename("first")
    accgen("train", "--scale", "range", save("b", *blobs(2)), "second")
    accgen("train", "b", "plain")
    data = save("train", *blobs(0))
    assert scaling(*FLAGS, "--from", "first", data) == first
    assert scaling(*FLAGS, "--from", "first", "--from", "plain", data) is None
    mixed = scaling(*FLAGS, "--from", "first", "--from", "second", data)
    together = np.vstack([blobs(0)[0], ModelFile("first", 6).vectors, ModelFile("second", 6).vectors])
    assert mixed[0] == "scaling standard 6"
    np.testing.assert_allclose(np.loadtxt(mixed[1:])[:, 1:].T, [together.mean(axis=0), together.std(axis=0)])


def test_cross_validation_transfers_inside_each_fold():
    make_sources()
    x, y = blobs(0, rows=24, spread=2)
    flags = ["--method", "accgen", "-c", "0.01", "--from", "models"]
    right = 0
    for row in range(len(y)):
        accgen("train", *flags, save("rest", np.delete(x, row, axis=0), np.delete(y, row)), "model")
        right += predicted(save("one", x[[row]], y[[row]]), "model")[0, 0] == y[row]
    log = accgen("train", *flags, "-v", len(y), save("train", x, y)).stdout
    assert logged("Accuracy", log) == pytest.approx(100 * right / len(y), abs=1e-3)

"""The other published methods: a fixture that was solved in the primal, and each method's properties."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    ModelFile,
    accgen,
    accuracy,
    blobs,
    explained,
    labels_of,
    logged,
    predicted,
    refusal,
    run,
    save,
    write,
)
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

X = np.array([(1, 0.5), (0.4, 1.2), (-0.2, 0.3), (-0.8, -0.6), (0.1, -0.9), (0.5, 0.1), (-0.7, 0.6)])
Y = np.array([1, 1, 1, -1, -1, -1, -1])
S1, S2 = np.array([1, 0.5, -0.25]), np.array([-0.5, 1, 0.5])
METHODS = ["asvm", "pmt", "mmkt", "greedytl", "mtsvm", "hmca", "svmplus"]


def fitted(method, *sources, flags=(), x=X, y=Y, **settings):
    """Trains with the linear kernel on sources (w1, w2, b), and returns the same of the result."""
    words = [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]
    for number, (w1, w2, b) in enumerate(sources):
        head = f"svm_type c_svc / kernel_type linear / nr_class 2 / total_sv 1 / rho {-b} / label 1 -1 / nr_sv 1 0"
        words += ["--from", write(f"s{number}", f"{head} / SV / 1 1:{w1} 2:{w2}")]
    log = accgen("train", "-t", 0, "-e", 1e-8, "--method", method, *words, *flags, save("data", x, y), "model").stdout
    Path("log").write_text(log)
    at_0, at_1, at_2 = predicted(write("test", "1 1:0 / 1 1:1 / 1 2:1"), "model", "--decision")[:, 1]
    return np.array([at_1 - at_0, at_2 - at_0, at_0])


def near(expected, tolerance=1e-4):
    return pytest.approx(expected, abs=tolerance)


def objective():
    return logged("obj", Path("log").read_text())[0]


def own_coefficients():
    model = ModelFile("model", 2)
    return np.array([model.coefficients[(model.vectors == row).all(axis=1)][:1].sum() for row in X])


def weights():
    return [row["weight"] for row in explained("model")["rows"]]


@pytest.mark.parametrize(
    ("method", "sources", "settings", "values"),
    [
        ("none", [], {}, (-0.3605, 0.5918, 0.4558)),
        ("none", [], {"flags": ["-W", "weights"]}, (0.17, 0.62, 1.52)),
        ("asvm", [S1, S2], {}, (-0.6294, 0.5112, 0.3482)),
        ("asvm", [S1, S2], {"asvm_offset": 0}, (0.125, 0.5577, 1.4231)),
        ("pmt", [S2], {}, (-0.2455, 0.2036, 0.6427)),
        ("pmt", [-S2], {}, (-0.408, 0.552, 0.072)),
        ("mmkt", [S1, S2], {"source_weights": "0,0"}, (-0.1896, 0.2524, 0.4571)),
        ("mmkt", [S1, S2], {"source_weights": "0.5,0.5"}, (-0.2336, 0.2306, 0.5934)),
        ("mmkt", [S1, S2], {}, (-0.248, 0.303, 0.6083)),
        ("greedytl", [S1, S2], {"greedytl_k": 2}, (-0.2914, 0.2092, 0.4498)),
        ("greedytl", [S1, S2], {"greedytl_k": 2, "greedytl_features": 0}, (-0.2875, 0.1922, 0.4365)),
        ("mtsvm", [S1, S2], {"mtsvm_rho": 0}, (-0.7699, 0.469, 0.292)),
        ("mtsvm", [S1, S2], {"mtsvm_rho": 0.3}, (-0.5706, 0.5288, 0.3718)),
        ("hmca", [S2], {}, (-0.3331, 0.5788, 0.5093)),
        ("svmplus", [S1, S2], {}, (-0.0667, 0.6, 0.6)),
    ],
)
def test_the_fixture(method, sources, settings, values):
    write("weights", "1 1 3 1 1 0.5 1")
    w1, w2, b = fitted(method, *sources, **settings)
    assert [b, w1 + b, w2 + b] == near(values)
    run("svm-predict", "data", "model", "out")
    assert np.loadtxt("out").tolist() == labels_of("data", "model")


def test_the_fixtures_further_figures():
    fitted("asvm", S1, S2)
    assert own_coefficients() * Y == near([0.8176, 0.1824, 1, 0, 0, 1, 1])
    for given, loss in (({"source_weights": "0,0"}, 5.845), ({"source_weights": "0.5,0.5"}, 4.9575), ({}, 4.6012)):
        fitted("mmkt", S1, S2, **given)
        assert objective() == near(loss)
    assert weights() == near([0.8505, 0.526])
    for rho, mix in ((0, [0.7866, 0.1967]), (0.3, [0.5647, 0.0412])):
        fitted("mtsvm", S1, S2, mtsvm_rho=rho)
        assert weights() == near(mix)
    for count, gains in ((1, 0.3878), (2, 0.3878 + 0.0801)):
        fitted("greedytl", S1, S2, greedytl_k=count)
        assert objective() == near(Y.var() - gains)
        assert [weight != 0 for weight in weights()] == [True, False]


def test_a_weight_of_two_is_a_row_twice():
    twice = fitted("none", x=X[[*range(7), 2]], y=Y[[*range(7), 2]])
    assert fitted("none", flags=["-W", write("weights", "1 1 2 1 1 1 1")]) == near(twice)


def test_asvm():
    assert fitted("asvm", S1, asvm_prior=0) == near(fitted("none"))
    assert fitted("asvm", S1 + np.array([0, 0, 3])) == near(fitted("asvm", S1))
    assert fitted("asvm", S1, S2, source_weights="0,1") == near(fitted("asvm", S2))
    assert fitted("asvm", 10 * S1, y=np.sign(X @ S1[:2] + S1[2]).astype(int), asvm_offset=0) == near(10 * S1)


def test_pmt():
    assert fitted("pmt", S2, pmt_gamma=0) == near(fitted("none"))
    assert fitted("pmt", 3 * S2 + np.array([0, 0, 7])) == near(fitted("pmt", S2))
    w = fitted("pmt", S1, pmt_gamma=1e6)
    assert w[0] == near(2 * w[1])
    assert fitted("pmt", -S2)[:2] @ S2[:2] == near(0)
    assert "same kernel" in refusal("train", "--method", "pmt", "--from", "s0", "data", "model")
    assert fitted("pmt", -S1, S1, source="s0") == near(fitted("pmt", -S1))
    fitted("pmt", 0 * S1, S1)
    assert [row["outcome"] for row in explained("model")["rows"]] == ["no_direction", "used"]


def test_pmt_measures_a_source_of_many_vectors():
    rng = np.random.default_rng(0)
    vectors, coefficients = rng.normal(size=(9000, 2)).round(3), np.repeat([0.01, -0.01], 4500)
    expected = fitted("pmt", [*coefficients @ vectors, 0.5])
    lines = " / ".join(f"{c} 1:{a} 2:{b}" for c, (a, b) in zip(coefficients, vectors, strict=True))
    head = "svm_type c_svc / kernel_type linear / nr_class 2 / total_sv 9000 / rho -0.5 / label 1 -1 / nr_sv 4500 4500"
    assert fitted("pmt", flags=["--from", write("many", f"{head} / SV / {lines}")]) == near(expected)
    assert expected != near(fitted("none"), 0.01)


def test_mmkt():
    zeta, prior = np.where(Y > 0, 7 / 6, 7 / 8), X @ (S1 + S2)[:2] / 2 + (S1 + S2)[2] / 2
    ridge = Ridge().fit(X, Y, sample_weight=zeta)
    assert fitted("mmkt") == near([*ridge.coef_, ridge.intercept_])
    refits = [Ridge().fit(X, Y - prior, sample_weight=zeta * (np.arange(7) != i)).predict(X)[i] for i in range(7)]
    w = fitted("mmkt", S1, S2, source_weights="0.5,0.5")
    fixed = objective()
    assert fixed == near(zeta @ np.maximum(0, 1 - Y * (refits + prior)))
    assert own_coefficients().sum() == near(0)
    assert own_coefficients() / zeta == near(Y - X @ w[:2] - w[2])
    fitted("mmkt", -S1, -S2)
    assert objective() <= 5.845 + 1e-4
    big = save("big", *blobs(0, rows=5002, features=1, labels=(1, -1)))
    assert "cube" in refusal("train", "--method", "mmkt", "--from", "s0", big, "model")


def test_greedytl_picks_as_refitting_would():
    x, y = blobs(0, rows=40, features=7, labels=(1, -1), spread=2)
    z, picks = (x - x.mean(axis=0)) / x.std(axis=0), []

    def ridge_on(columns):
        ridge = Ridge(alpha=3).fit(z[:, columns], y)
        values = ridge.predict(z[:, columns])
        return (np.sum((y - values) ** 2) + 3 * ridge.coef_ @ ridge.coef_) / 40, values

    for count in range(1, 8):
        picks.append(min(set(range(7)) - set(picks), key=lambda column: ridge_on([*picks, column])[0]))
        fitted("greedytl", x=x, y=y, greedytl_k=count, greedytl_lambda=3, greedytl_delta=0)
        assert objective() == near(ridge_on(picks)[0])
        assert predicted("data", "model", "--decision")[:, 1] == near(ridge_on(picks)[1])
    assert picks[0] == np.abs(z.T @ y).argmax()


def test_mtsvm():
    columns = np.c_[X, np.c_[X, np.ones(7)] @ np.c_[S1, S2] / np.sqrt(2)]
    w = fitted("mtsvm", S1, S2, mtsvm_rho=0, mtsvm_eta=2)
    assert X @ w[:2] + w[2] == near(SVC(kernel="linear", tol=1e-8).fit(columns, Y).decision_function(columns))
    mix = weights()
    assert fitted("mtsvm", S1, -S2, mtsvm_rho=0, mtsvm_eta=2) == near(w)
    assert weights() == near([mix[0], -mix[1]])
    plain = fitted("none")
    assert fitted("mtsvm", S1, S2, mtsvm_rho=1e3) == near(plain)
    assert explained("model")["carried_vectors"] == 0


def test_hmca():
    plain = fitted("none")
    assert fitted("hmca", S2, hmca_gamma=1e-7) == near(plain)
    assert fitted("hmca", S2, hmca_gamma=1e7)[2] == near(S2[2])
    assert fitted("hmca", [5, 5, plain[2]], hmca_gamma=30) == near(plain)
    accgen("train", write("other", "4,5,6,7,1 / 1,2,2,2,-1"), "source")
    accgen("train", "--method", "hmca", "--from", "source", write("table", "1,1 / 2,-1"), "model")
    assert explained("model")["sources_used"] == 1


def test_svmplus():
    assert fitted("svmplus", flags=["--privileged", save("star", np.eye(7), Y)], svmplus_gamma=1e-3) == near(
        fitted("none"), 5e-3
    )
    star = Y[:, None] * (np.c_[X, np.ones(7)] @ np.c_[S1, S2])
    np.savetxt("star.csv", star, delimiter=",")
    w = fitted("svmplus", flags=["--privileged", "star.csv"])
    assert w == near(fitted("svmplus", S1, S2))
    # With a alone as the bounds, where r is 0, a weighted SVM finds the same w.
    alphas = own_coefficients() * Y
    assert fitted("none", flags=["-W", write("weights", " ".join(map(str, alphas + (alphas == 0) * 1e-9)))])[
        :2
    ] == near(w[:2], 1e-3)
    assert alphas.sum() <= 7 + 1e-6
    assert "has 2 rows" in refusal("train", "--privileged", write("short", "1 1:1 / 1 1:2"), "data", "model")


SHAPE = {"features": 10, "labels": (3, 1, 2, 4), "spread": 1.5}


@pytest.fixture
def sources():
    """With other kernels, scalings, class orders and class sets."""
    x, y = blobs(1, rows=200, **SHAPE)
    accgen("train", "-g", 0.03, save("old", x[::-1], y[::-1]), "rbf")
    accgen("train", "-t", 1, "-r", 1, "--scale", "standard", save("old", x[y != 1], y[y != 1]), "polynomial")
    save("own", *blobs(2, rows=24, **SHAPE))
    save("test", *blobs(3, rows=400, **SHAPE))
    return ["--from", "rbf", "--from", "polynomial"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("flags", ["--tune", "-b 1 -w1 2 -g 0.03"])
def test_many_classes_and_sources(sources, method, flags):
    accgen("train", "--method", method, *flags.split(), *sources, "own", "model")
    x, y = blobs(2, rows=24, **SHAPE)
    accgen("train", "--method", method, *flags.split(), *sources, save("wrong", x, np.roll(y, 1)), "misled")
    assert accuracy("test", "model") > max(45, accuracy("test", "misled"))  # chance is 25
    assert explained("model")["sources_used"] > 0
    accgen("train", "--method", "asvm", "-c", 1e-9, "--set", "asvm_offset=0", "--from", "model", "own", "echo")
    assert predicted("test", "echo", "--decision")[:, 1:] == pytest.approx(
        predicted("test", "model", "--decision")[:, 1:], abs=1e-3
    )


def test_sources_become_further_terms(sources):
    accgen("train", "--method", "asvm", "-c", 1e-9, "--set", "asvm_offset=0", *sources, "own", "model")
    found = predicted("test", "model", "--decision")[:, 1:]
    opinions = {}
    for name in ("rbf", "polynomial"):
        pairs = itertools.combinations(ModelFile(name, 10).labels, 2)
        for (a, b), values in zip(pairs, predicted("test", name, "--decision")[:, 1:].T, strict=True):
            opinions.setdefault((a, b), []).append(values)
            opinions.setdefault((b, a), []).append(-values)
    expected = [np.mean(opinions[pair], axis=0) for pair in itertools.combinations(SHAPE["labels"], 2)]
    assert found == near(np.transpose(expected))
    run("svm-predict", "test", "model", "out", code=1)


def test_hmca_is_optimal_with_an_rbf_kernel(sources):
    x, y = blobs(2, rows=300, **{**SHAPE, "labels": (3, 1), "spread": 3})
    accgen(
        "train",
        "--method",
        "hmca",
        "-g",
        0.02,
        "-e",
        1e-6,
        "--set",
        "hmca_gamma=5",
        "--from",
        "rbf",
        save("own", x, y),
        "model",
    )
    model, source = ModelFile("model", 10), ModelFile("rbf", 10)
    alpha, sign = np.abs(model.coefficients[:, 0]), np.sign(model.coefficients[:, 0])
    margin = sign * (rbf_kernel(model.vectors, gamma=0.02) @ model.coefficients[:, 0] - model.rho[0])
    assert margin[alpha < 1] == near(1)
    assert np.all(margin <= 1 + 1e-4)
    assert -model.rho[0] == near(source.rho[-1] + model.coefficients.sum() / 5)


def test_compare_and_the_help_list_every_method(sources):
    rows = json.loads(accgen("compare", "--json", "-t", 0, "-c", 1, "--test", "test", *sources, "own").stdout)["rows"]
    skipped = {row["name"]: row["skipped"] for row in rows if row["kind"] == "method"}
    assert set(skipped) == {"accgen", "auto", "carried", *METHODS}
    assert [name for name in skipped if skipped[name]] == ["pmt"]
    assert all(name in accgen("train", "--help").stdout for name in (*METHODS, "mtsvm_rho", "source_weights"))

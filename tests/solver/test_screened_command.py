import numpy as np
from helpers import accgen


def test_screening_gives_the_same_for_any_threads_and_labels_by_the_exact_votes():
    rng, y = np.random.default_rng(0), np.arange(3300) % 3
    latent = rng.normal(size=(len(y), 3)) + 2.5 * np.eye(3)[y]
    np.save("x.npy", latent @ rng.normal(size=(3, 257)) / 30)
    np.save("y.npy", y)
    train = ["train", "-q", "-g", 0.3, "--labels", "y.npy", "x.npy"]
    accgen(*train, "model", "--threads", 3)
    with open("model") as model:
        assert accgen(*train, "-", "--threads", 1, "-m", 1).stdout == model.read()
    exact = [line.split()[0] for line in accgen("predict", "--decision", "x.npy", "model").stdout.splitlines()]
    assert accgen("predict", "--threads", 3, "x.npy", "model").stdout.split() == exact

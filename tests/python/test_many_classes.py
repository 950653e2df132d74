"""Many classes with few rows each, as with embeddings."""

import pickle

import numpy as np
import pytest
from helpers import ACCGEN, run, save
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

import accgen


def embedded(classes, each, seed, width=200):
    y = np.arange(classes * each) % classes
    x = np.random.default_rng(0).normal(size=(classes, width))[y]
    x += 2.2 * np.random.default_rng(seed).normal(size=x.shape)
    return x / np.linalg.norm(x, axis=1, keepdims=True), y


def head(x, y):
    return LogisticRegression(C=100).fit(x, y)


@pytest.mark.parametrize("rows", [20, 100])
def test_an_update_keeps_what_a_linear_head_knows(rows):
    source, test = head(*embedded(50, 8, 1)), embedded(50, 10, 3)
    x, y = embedded(50, 10, 2)
    picks = np.random.default_rng(0).permutation(len(y))[:rows]
    assert accgen.SVC(sources=source).fit(x[picks], y[picks]).score(*test) > source.score(*test) - 0.03


@pytest.mark.parametrize("make", [head, accgen.SVC(method="auto").fit], ids=["linear", "ours"])
def test_new_classes_join_the_old_ones(make):
    (x, y), (new_x, new_y), (test_x, test_y) = embedded(40, 8, 1), embedded(40, 5, 2), embedded(40, 10, 3)
    model = accgen.SVC(sources=make(x[y < 35], y[y < 35])).fit(new_x[new_y >= 35], new_y[new_y >= 35])
    is_right = model.predict(test_x) == test_y
    assert min(is_right[test_y < 35].mean(), is_right[test_y >= 35].mean()) > 0.8


def test_models_of_shuffled_labels_are_seldom_used_with_one_row_in_each_class():
    x, y = embedded(11, 10, 1, width=20)
    sources = [accgen.SVC().fit(x, np.random.default_rng(seed).permutation(y)) for seed in range(10)]
    models = (accgen.SVC(sources=sources).fit(*embedded(11, 1, seed, width=20)) for seed in range(2, 12))
    assert sum(model.explain().summary["sources_used"] for model in models) <= 4  # of 100


def test_memory_does_not_grow_with_the_square_of_the_classes(can_cap_memory):
    if not can_cap_memory:
        pytest.skip("the command cannot be held to a size")
    data = save("data", *embedded(400, 3, 1, width=32))
    run("prlimit", f"--as={500 << 20}", ACCGEN, "train", "--threads", 1, "--method", "auto", data, "model")
    assert len(accgen.load("model").classes_) == 400


def test_a_model_with_rows_is_blended_in_the_pickle_of_its_update():
    (x, y), own = embedded(4, 12, 1, width=20), embedded(4, 3, 2, width=20)
    source = accgen.SVC(method="auto", blend=0).fit(x, y)
    copy = pickle.loads(pickle.dumps(accgen.SVC(sources=source).fit(*own)))
    value = f"{x[0, 0]:.15f}"[:-2].encode()
    assert value in source._model.file()
    assert value not in copy._model.file() + copy.sources.model.file()
    assert copy.fit(*own).explain().summary["sources_used"] == 1


def test_explain_says_that_a_pickle_holds_a_called_source():
    model = accgen.SVC(sources={"near": KNeighborsClassifier().fit(*embedded(3, 20, 1))}).fit(*embedded(3, 9, 2))
    assert "also holds near whole" in model.explain().summary["sharing"]


@pytest.mark.parametrize("rows", [1, 7, 8])
def test_a_few_rows_get_the_bits_that_they_get_among_many(rows):
    rng, y = np.random.default_rng(0), np.arange(300) % 20
    x = rng.normal(size=(20, 5))[y] + rng.normal(size=(300, 5)) / 2
    model = accgen.SVC(method="auto").fit(x, y)
    assert np.array_equal(model.predict_proba(x[:rows]), model.predict_proba(x)[:rows])

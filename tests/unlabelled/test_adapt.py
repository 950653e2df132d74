"""accgen adapt."""

from pathlib import Path

import numpy as np
import pytest
from helpers import ModelFile, accgen, accuracy, blobs, explained, labels_of, refusal, run, save, write

SHAPE = {"features": 10, "labels": (1, 2, 3, 4), "spread": 0.9}
MOVE = 2.2 * np.array([1, -1, 1, 1, -1, 0, 1, -1, 0, 1])


def moved(seed, rows, **shape):
    x, y = blobs(seed, rows=rows, **SHAPE | shape)
    return (x + MOVE * (x != 0)).round(4), y


@pytest.fixture
def test_rows():
    accgen("train", "-c", 10, "-g", "scale", save("theirs", *blobs(0, rows=300, **SHAPE)), "source")
    save("pool", moved(1, 300)[0], [0] * 300)
    return save("test", *moved(2, 800))


@pytest.mark.parametrize("flags", ["", "--scale standard", "--scale unit", "-t 0", "--method greedytl"])
def test_it_beats_the_source_on_moved_rows(test_rows, flags):
    more = ["--from", "source"] if "greedytl" in flags else ["-g", "scale"]
    accgen("train", "-c", 10, *more, *flags.split(), "theirs", "other")
    accgen("adapt", "--from", "other", "pool", "model")
    assert accuracy(test_rows, "model") > min(92, accuracy(test_rows, "other") + 5)


def test_the_model_repeats_and_with_a_cost_is_an_ordinary_svm(test_rows):
    accgen("adapt", "--threads", 1, "--from", "source", "pool", "model")
    save("labelled", *moved(1, 300))
    assert accgen("adapt", "--threads", 3, "--from", "source", "labelled", "-").stdout == Path("model").read_text()
    accgen("adapt", "-c", 3, "--from", "source", "pool", "model")
    run("svm-predict", test_rows, "model", "out")
    assert np.loadtxt("out").tolist() == labels_of(test_rows, "model")


def test_explain_counts_the_guesses(test_rows):
    accgen("adapt", "-c", 3, "--blend", 0, "--from", "source", "pool", "model")
    report, pool = explained("model"), {tuple(row) for row in moved(1, 300)[0]}
    assert report["guessed_vectors"] == sum(tuple(row) in pool for row in ModelFile("model", 10).vectors) > 0
    assert (report["method"], report["rows"][0]["outcome"]) == ("adapt", "unconfirmed")
    assert "No label has confirmed this model" in accgen("explain", "model").stdout


@pytest.mark.parametrize("method", ["auto", "asvm"])
def test_guesses_stay_guesses_and_are_no_overlap(test_rows, method):
    accgen("adapt", "--from", "source", "pool", "adapted")
    x, y = moved(1, 300)
    done = accgen("train", "--method", method, "--from", "adapted", save("own", x[:60], y[:60]), "model")
    assert "same rows" not in done.stderr
    report = explained("model")
    assert 0 < report["guessed_vectors"] <= report["carried_vectors"]
    assert "No label" not in report["caution"]


def test_a_label_overrules_a_guess_of_the_same_row(test_rows):
    accgen("adapt", "--blend", 0, "--from", "source", "pool", "adapted")
    (x, y), adapted = moved(1, 300), ModelFile("adapted", 10)
    row = next(r for r in range(40, 300) if (adapted.vectors == x[r]).all(axis=1).any())
    other = 1 + adapted.classes[(adapted.vectors == x[row]).all(axis=1)][0] % 4
    own = save("own", [*x[:40], x[row]], [*y[:40], other])
    accgen("train", "--method", "carried", "--blend", 0, "--from", "adapted", own, "model")
    model = ModelFile("model", 10)
    assert model.classes[(model.vectors == x[row]).all(axis=1)].tolist() == [other]


def test_a_few_labels_vote_out_a_wrong_source(test_rows):
    x, y = blobs(0, rows=300, **SHAPE)
    accgen("train", "-c", 10, save("swapped", x, 1 + y % 4), "wrong")
    accgen("adapt", "--from", "wrong", "--labelled", save("few", *moved(3, 24)), "pool", "model")
    assert explained("model")["rows"][0]["outcome"] == "contradicted"
    accgen("train", "--from", "wrong", "few", "alone")
    assert labels_of(test_rows, "model") == labels_of(test_rows, "alone")


def test_enough_labels_weigh_the_guesses_as_one_more_source(test_rows):
    x, y = moved(3, 16)
    maps = ["--map", "1=2", "--map", "2=1"]
    few = save("few", x, np.array([0, 2, 1, 3, 4])[y])
    accgen("adapt", "--from", "source", *maps, "--labelled", few, "pool", "model")
    report, (x, y) = explained("model"), moved(2, 800)
    assert [(row["source"], row["used"]) for row in report["rows"]] == [("source", 1), ("the unlabelled rows", 1)]
    accgen("train", "--from", "source", *maps, few, "without")
    assert accuracy(save("test", x, np.array([0, 2, 1, 3, 4])[y]), "model") > accuracy("test", "without")


def test_sparse_rows_keep_every_class():
    shape = {"features": 200, "density": 0.1, "labels": (1, 2, 3)}
    accgen("train", "-g", "scale", save("theirs", *blobs(0, rows=300, **shape)), "source")
    x, y = blobs(1, rows=200, **shape)
    accgen("adapt", "--from", "source", "--map", "3=7", save("pool", x[y < 3], y[y < 3]), "model")
    assert sorted(ModelFile("model", 200).labels) == [1, 2, 7]


def table(name, x, y, header="kind"):
    lines = [[*(f"c{c}" for c in range(10)), "tint", header]]
    lines += [[*row, "tan" if row[0] > row[1] else "red", label] for row, label in zip(x, y, strict=True)]
    return write(name, "\n".join(",".join(map(str, line if header else line[:-1])) for line in lines))


def test_a_table_may_lack_its_label_or_have_some():
    names = np.array(["", "elk", "owl", "ant", "bee"])
    x, y = blobs(0, rows=300, **SHAPE)
    accgen("train", table("theirs", x, names[y]), "source")
    (x, y), (test_x, test_y) = moved(1, 200), moved(2, 400)
    test = table("test", test_x, names[test_y])
    accgen("adapt", "--from", "source", table("bare", x, names[y], header=""), "a")
    accgen("adapt", "--from", "source", table("empty", x, names[0 * y]), "b")
    accgen("adapt", "--from", "source", table("partly", x, names[y * (np.arange(200) < 5)]), "c")
    assert Path("a").read_text() == Path("b").read_text()
    assert explained("c")["rows"][0]["outcome"] == "trusted"
    assert min(accuracy(test, "a"), accuracy(test, "c")) > accuracy(test, "source") + 5
    assert "are for train" in refusal("adapt", "--from", "source", test, "model")
    assert "half of its columns" in refusal("adapt", "--from", "source", write("odd", "p,q" + " / 1,2" * 9), "model")


def test_refusals(test_rows):
    x = moved(1, 50)[0]
    assert "needs a source" in refusal("adapt", "pool", "model")
    assert "has 2 unlabelled rows" in refusal("adapt", "--from", "source", save("few", x[:2], [0, 0]), "model")
    for other in (x[:, :6], np.column_stack([x, x])):
        assert "same columns" in refusal("adapt", "--from", "source", save("odd", other, [0] * 50), "model")
    assert "is an input" in refusal("adapt", "--from", "source", "pool", "source")
    assert not Path("model").exists()


def test_equal_rows_give_a_model(test_rows):
    accgen("adapt", "--from", "source", save("same", np.ones((30, 10)), [0] * 30), "model")
    assert sorted(ModelFile("model", 10).labels) == [1, 2, 3, 4]

"""Models of every kind, for the tests of exports."""

import numpy as np
import pandas as pd
from helpers import accgen, blobs, save

METHODS = ["auto", "accgen", "asvm", "pmt", "mmkt", "greedytl", "mtsvm", "hmca", "svmplus"]
CASES = [
    *("-t 0", "-t 1 -r 1 -d 2", "-t 2 -b 1", "-t 3 -g 0.02", "two -b 1", "sparse", "--blend 3"),
    *(f"-t {kernel} --scale {kind}" for kernel in (0, 2) for kind in ("range", "standard", "log", "unit")),
    *("offset", "offset --scale standard", "offset -t 0 --scale range", "-t 0 --scale log --vectors weights"),
    *(f"--method {method}" for method in METHODS),
    *("two --method asvm", "two --method auto -w5 3"),
    *(f"learnt {more}" for more in ("", "two", "-w1 3", "sparse", "offset", "-s 3", "--scale log", "--scale unit")),
    *(f"learnt alone {more}" for more in ("", "--max-vectors 12", "--max-vectors 2", "--scale none", "--scale range")),
    *("-s 1", "-s 2 -b 1", "-s 3 --scale standard", "-s 4 -t 1", "-s 3 --method auto"),
]


def trained(case):
    """Writes "model", and "test", whose rows it returns."""
    words = case.split()
    shape = {"labels": (5, -2) if "two" in words else (3, 1, 2), "density": 0.3 if "sparse" in words else 1}

    def rows(name, seed, count):
        x, y = blobs(seed, rows=count, **shape)
        x[:, 2] = 0.5  # a scaling drops it
        save(name, x + 1e8 * ("offset" in words), y)
        return x + 1e8 * ("offset" in words)

    flags = [word for word in words if word not in ("two", "sparse", "offset", "learnt", "alone")]
    rows("own", 0, 45)
    if "learnt" in words:  # auto's own model, from an SVM that it imitates and a model of its own that it copies
        kind = ["-s", 3] * ("-s" in words)
        for name, more in () if "alone" in words else (("svm", []), ("ours", ["--method", "auto"])):
            rows("theirs", len(name), 40)
            accgen("train", *kind, *more, "theirs", name)
            flags += ["--trust", name]
        flags += ["--method", "auto"]
    elif "--method" in words:
        rows("theirs", 1, 60)
        kind = words[:2] if "-s" in words else []
        accgen("train", *kind, "theirs", "plain")
        accgen("train", *kind, "-t", 1, "--scale", "log", "theirs", "other")
        flags += ["-c", 2, "-g", 1 / 6, "--from", "plain", "--from", "other"]
    accgen("train", *flags, "own", "model")
    return rows("test", 2, 60)


def scored_model(columns):
    """The same for a table with an earlier model's probabilities in so many columns."""

    def frame(name, seed):
        x, y = blobs(seed, rows=60, features=3, labels=range(max(2, columns)))
        odds = np.exp(
            2 * np.sin(99 * x[:, : max(2, columns)]) + 6 * (y[:, None] == np.unique(y))
        )  # some are past the floor
        scores = {f"P({c})": odds[:, c] / odds.sum(axis=1) for c in range(columns)}
        rows = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], **scores})
        rows.assign(label=y).to_csv(name, index=False)
        return rows

    accgen("train", "--class-weight", "balanced", "--scores", ",".join(frame("own", 0).columns[2:]), "own", "model")
    return frame("test", 1)


def table_model():
    """The same for a table with all that one can have. Returns the test rows as a frame."""

    def frame(name, seed):
        x, y = blobs(seed, rows=60, features=3, labels=('=a"b', "é??/\\", "%s$@"))
        rows = pd.DataFrame(
            {"size": x[:, 0], "tint": np.where(x[:, 1] > 0, "tan", "*/ red"), "age": x[:, 2], "kind": y}
        )
        rows.loc[1::7, "size"], rows.loc[2::7, "size"], rows.loc[3::7, "age"] = np.nan, -9, 99
        rows.loc[4::7, "tint"], rows.loc[5::7, "tint"] = None, "-9"
        rows.loc[6, "tint"] = "unseen" if name == "test" else "tan"
        rows.to_csv(name, index=False)
        return rows

    frame("own", 0)
    accgen("train", "-b", 1, "--missing", -9, "--missing", "age=99", "own", "model")
    return frame("test", 1)

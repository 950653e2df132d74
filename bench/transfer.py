"""Measures what sources give besides accuracy from a few rows: a head start, new classes, chains, and their cost."""

import argparse
import itertools
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from commands import ACCGEN, timed
from sklearn.datasets import load_svmlight_files
from sklearn.metrics import balanced_accuracy_score
from workloads import Rows, fashion, mlbench, save


def accgen(*words: object) -> str:
    return subprocess.run([str(word) for word in (ACCGEN, *words)], check=True, capture_output=True, text=True).stdout


def report(*words: object) -> dict[str, Any]:
    return dict(json.loads(accgen(*words, "--json")))


def score(rows: Rows, model: str) -> float:
    labels = np.array(accgen("predict", save(rows, Path("test")), model).split(), int)
    return 100 * float(balanced_accuracy_score(rows[1], np.where(np.isin(labels, rows[1]), labels, rows[1].min() - 1)))


def blobs(seed: int, rows: int, features: int, spread: float, classes: int = 2) -> Rows:
    centres = np.random.default_rng(0).normal(size=(classes, features))
    y = np.arange(rows) % classes
    return (centres[y] + spread * np.random.default_rng(seed + 1).normal(size=(rows, features))).round(3), y


def start() -> None:
    """Fashion-MNIST pairs: 3,000 rows, and an svm-train source from 3,000 others."""
    x, y = fashion(60000)
    settings = {"C 1, gamma 1/784": [], "C 1, gamma 1/50": ["-g", "0.02"], "C 10, gamma 1/784": ["-c", "10"]}
    for pair in ((0, 6), (2, 4), (7, 9), (3, 4)):
        rows = np.flatnonzero(np.isin(y, pair))
        theirs, own = (save((x[part], y[part]), Path(str(part[0]))) for part in (rows[:3000], rows[3000:6000]))
        for name, flags in settings.items():
            timed("svm-train", *flags, theirs, "source")
            peer = timed("svm-train", *flags, own, "model")
            zero = timed(ACCGEN, "train", *flags, own, "model", repeats=3)
            warm = timed(
                ACCGEN,
                "train",
                *flags,
                "--method",
                "none",
                "--start",
                "sources",
                "--from",
                "source",
                own,
                "model",
                repeats=3,
            )
            runs = {"svm-train": peer, "zero": zero, "sources": warm}
            print(
                f"{pair} {name:18}",
                *(f"{key} {run.iterations} in {run.seconds:.2f} s;" for key, run in runs.items()),
                end=" ",
            )
            print(
                f"{warm.iterations / zero.iterations - 1:+.0%}, objective {warm.objective / zero.objective - 1:.0e}",
                flush=True,
            )


def keep() -> None:
    """Adds the last 13 letters to a model of the first 13."""
    x, y = mlbench("LetterRecognition", 0, 20000)
    (x, test_x), (y, test_y) = np.split(x, [16000]), np.split(y, [16000])
    for flags in (["-c", "10", "-g", "8"], ["--tune"]):
        accgen("train", *flags, save((x, y), Path("data")), "all")
        accgen("train", *flags, save((x[y <= 13], y[y <= 13]), Path("data")), "first")
        accgen("train", *flags, "--keep", "--from", "first", save((x[y > 13], y[y > 13]), Path("data")), "kept")
        print(*flags, *(f"{name} {score((test_x, test_y), name):.2f}" for name in ("all", "kept")), flush=True)


def chain() -> None:
    """1,000 models, each from the last and 20 new rows."""
    accgen("train", "--tune", save(blobs(0, 20, 10, 3), Path("data")), "0")
    sizes = []
    for step in range(1, 1001):
        accgen("train", "--keep", "--from", step - 1, save(blobs(step, 20, 10, 3), Path("data")), step)
        sizes.append(report("explain", step)["vectors"])
    test, spans = blobs(5000, 4000, 10, 3), ([0], range(100, 200, 10), range(500, 600, 10), range(910, 1001, 10))
    accuracies = [f"{np.mean([score(test, str(step)) for step in span]):.1f}" for span in spans]
    print(
        f"at most {max(sizes)} vectors; accuracy at first, and in the 2nd, 6th and 10th hundred:",
        *accuracies,
        flush=True,
    )


def drift(batches: list[Path]) -> None:
    """Each batch learns from the previous batch's model alone, and 3 rows per class. The first has all its rows."""
    parts = load_svmlight_files(batches, zero_based=False)
    domains = [(x.toarray(), y.astype(np.int64)) for x, y in zip(parts[::2], parts[1::2], strict=True)]
    accgen("train", "--tune", save(domains[0], Path("data")), "0")
    scores = []
    for seed, step in itertools.product(range(10), range(1, len(domains))):
        (x, y), rng = domains[step], np.random.default_rng([seed, step])
        few = np.isin(
            np.arange(len(y)), [row for c in np.unique(y) for row in rng.permutation(np.flatnonzero(y == c))[:3]]
        )
        accgen("train", "--from", step - 1, save((x[few], y[few]), Path("data")), step)
        accgen("train", "--tune", "data", "alone")
        scores.append([score((x[~few], y[~few]), name) for name in (str(step), "alone")])
    print("chained {:.1f}, tuned alone {:.1f}".format(*np.mean(scores, axis=0)), flush=True)


def chance() -> None:
    """How often compare says that transfer helps, on random labels."""
    for classes, rows in ((2, 20), (2, 60), (4, 32)):
        for number in range(3):
            accgen("train", "-c", 10, "-g", "scale", save(blobs(number, 120, 10, 2, classes), Path("data")), number)
        claims = 0
        for seed in range(100):
            x, y = blobs(10 + seed, rows, 10, 2, classes)
            data = save((x, np.random.default_rng(seed).permutation(y)), Path("data"))
            claims += report("compare", "--method", "auto", "--from", 0, "--from", 1, "--from", 2, data)["helps"]
        print(f"{classes} classes, {rows} rows: {claims} of 100", flush=True)


def false_claims() -> None:
    """How often compare says that transfer helps, with sources that cannot."""
    claims = {"only another scaling": 0, "trained on all of DATA": 0, "trained on half of DATA": 0}
    for seed in range(200):
        rng = np.random.default_rng(seed)
        x, y = blobs(seed, 260, 5, 1.0)
        x[:, 0] = rng.normal(size=260) * 1000
        noise = rng.normal(size=(90, 20)), rng.permutation(90) % 2
        trials = (
            (["--scale", "standard"], (x[60:], rng.permutation(y[60:])), (x[:60], y[:60])),
            (["-c", "100"], (noise[0][:60], noise[1][:60]), (noise[0][:60], noise[1][:60])),
            (["-c", "100"], (noise[0][30:], noise[1][30:]), (noise[0][:60], noise[1][:60])),
        )
        for name, (flags, theirs, ours) in zip(claims, trials, strict=True):
            accgen("train", *flags, save(theirs, Path("theirs")), "source")
            claims[name] += report("compare", "--method", "auto", "--from", "source", save(ours, Path("data")))["helps"]
    print("claims of help in 200 runs:", claims)


def many() -> None:
    """Sources of 100 support vectors and 100 features, and 100 new rows."""
    Path("sources").mkdir()
    own = save(blobs(0, 100, 100, 6), Path("own"))
    for number in range(1, 2001):
        accgen("train", "-c", 0.1, "-g", "scale", save(blobs(number, 100, 100, 6), Path("data")), f"sources/{number}")
        if number in (250, 500, 1000, 2000):
            seconds = timed(ACCGEN, "train", "--from", "sources", own, "model", repeats=3).seconds
            print(
                f"{number} sources of {report('explain', 'sources/1')['vectors']} vectors: {seconds:.2f} s", flush=True
            )


def main() -> None:
    trials = {trial.__name__: trial for trial in (start, keep, chain, chance, false_claims, many)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=list(trials), default=list(trials))
    parser.add_argument(
        "--drift", nargs="+", type=lambda path: Path(path).resolve(), metavar="FILE", help="batches, in order"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in options.only:
            print(trials[name].__doc__)
            trials[name]()
        if options.drift:
            drift(options.drift)


if __name__ == "__main__":
    main()

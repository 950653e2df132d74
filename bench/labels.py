"""Measures the way from no labels to a few: accuracy against labels spent, and the commands' time on large data."""

import argparse
import os
import subprocess
import tempfile
import warnings
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from commands import ACCGEN
from sklearn.datasets import load_svmlight_files
from sklearn.metrics import balanced_accuracy_score
from workloads import Rows, save

import accgen
from transfer import blobs

ROUND, ROUNDS = 6, 5
RANDOM_COUNTS = (6, 12, 18, 24, 30, 45, 60, 90)


def score(model: accgen.SVC, test: Rows) -> float:
    return 100 * float(balanced_accuracy_score(test[1], model.predict(test[0])))


def with_accgen(sources: list[accgen.SVC], pool: Rows, test: Rows) -> list[float]:
    """The last source unchanged, adapt, and then each round of suggest."""
    x, y = pool
    scores, asked = [score(sources[-1], test), score(accgen.adapt(x, sources), test)], np.empty(0, int)
    for _ in range(ROUNDS):
        asked = np.append(asked, accgen.suggest(x, ROUND, sources, X_labelled=x[asked], y_labelled=y[asked]))
        scores.append(score(accgen.adapt(x, sources, X_labelled=x[asked], y_labelled=y[asked]), test))
    return scores


def at_random(pool: Rows, test: Rows, count: int) -> float:
    x, y = pool[0][:count], pool[1][:count]
    if len(set(y)) == 1:
        return 100 / len(set(test[1]))
    return score(accgen.SVC(method="auto").fit(x, y), test)


def journey(batches: list[Path], out: Path) -> None:
    """Each batch is cut into a pool and test rows. The models of all earlier batches are its sources."""
    parts = load_svmlight_files(batches, zero_based=False)
    domains = [(x.toarray(), y.astype(np.int64)) for x, y in zip(parts[::2], parts[1::2], strict=True)]
    models = [accgen.SVC(method="auto").fit(*domain) for domain in domains]
    ours, plain = [], []
    for step, (x, y) in list(enumerate(domains))[1:]:
        for seed in range(4):
            pool, test = ((x[r], y[r]) for r in np.array_split(np.random.default_rng(seed).permutation(len(y)), 2))
            ours.append(with_accgen(models[:step], pool, test))
            plain.append([at_random(pool, test, count) for count in RANDOM_COUNTS])
    (unchanged, *adapted), random = np.mean(ours, axis=0), np.mean(plain, axis=0)
    print(f"unchanged {unchanged:.1f}; by round", np.round(adapted, 1), "at random", random.round(1))
    print(f"12 of ours are matched by {np.interp(adapted[2], random, RANDOM_COUNTS, right=np.inf):.0f} at random")
    figure, ax = plt.subplots(figsize=(6.4, 3.4), layout="constrained")
    ax.plot(ROUND * np.arange(ROUNDS + 1), adapted, "o-", label="adapt, and then rounds of suggest")
    ax.plot(RANDOM_COUNTS, random, "s-", color="0.4", label="Random rows, a tuned SVM")
    ax.plot(0, unchanged, "D", color="C1", label="The last model, unchanged")
    ax.set(xlabel="Labels spent", ylabel="Balanced accuracy, percent")
    ax.legend(loc="lower right")
    figure.savefig(out, dpi=90)


def cost(*words: Any) -> str:
    command = ["/usr/bin/time", "-f", "%e s, %M KB", ACCGEN, *words]
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stderr.splitlines()[-1]


def large() -> None:
    """100 features and 10 classes, with a source from 2,000 rows."""
    cost("train", "-g", "scale", save(blobs(0, 2000, 100, 3, 10), Path("data")), "source")
    for rows in (10_000, 100_000):
        save(blobs(1, rows, 100, 3.3, 10), Path("data"))
        for words in ("check data source", "adapt --from source data model", "suggest --count 100 --from source data"):
            print(f"{rows} rows, {words.split()[0]}: {cost(*words.split())}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batches", nargs="+", type=lambda path: Path(path).resolve(), help="LIBSVM files, in order")
    parser.add_argument("--out", type=lambda path: Path(path).resolve(), default=ACCGEN.with_name("labels.png"))
    options = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if options.batches:
            journey(options.batches, options.out)
        else:
            large()


if __name__ == "__main__":
    main()

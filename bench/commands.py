"""Times `accgen train` beside svm-train as whole commands: reading the data, training and writing the model."""

import argparse
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.datasets import load_svmlight_files
from workloads import WORKLOADS, save

ACCGEN = Path(__file__).resolve().parents[1] / "build" / "accgen"


class Timed(NamedTuple):
    seconds: float
    objective: float
    iterations: int


def timed(*words: object, repeats: int = 1) -> Timed:
    """The median time of a training command, and its log's totals."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        log = subprocess.run([str(word) for word in words], check=True, capture_output=True, text=True).stdout
        seconds.append(time.perf_counter() - start)
    objective = sum(float(number) for number in re.findall(r"obj = (\S+),", log))
    return Timed(statistics.median(seconds), objective, sum(map(int, re.findall(r"#iter = (\d+)", log))))


def time_training(name: str, folder: Path) -> None:
    work = WORKLOADS[name]
    words = ["-c", work.cost, "-g", work.gamma, save(work.split()[0], folder / "data"), folder / "model"]
    ours, theirs = timed(ACCGEN, "train", *words, repeats=3), timed("svm-train", *words)
    ratio, difference = theirs.seconds / ours.seconds, abs(ours.objective / theirs.objective - 1)
    times = f"svm-train {theirs.seconds:6.1f} s, accgen {ours.seconds:5.2f} s: {ratio:3.0f} times"
    print(f"{name:11} {times}; objectives differ by {difference:.0e}", flush=True)


def time_transfer(domains: list[Path], folder: Path) -> None:
    """The target and each of 100 svm-train sources get their own random tenth of all the domains' rows."""
    parts = load_svmlight_files(domains, zero_based=False)
    x, y = np.vstack([part.toarray() for part in parts[::2]]), np.concatenate(parts[1::2]).astype(np.int64)
    rng = np.random.default_rng(0)

    def tenth() -> Path:
        rows = rng.permutation(len(y))[: len(y) // 10]
        return save((x[rows], y[rows]), folder / "data")

    (folder / "sources").mkdir()
    for number in range(100):
        timed("svm-train", "-c", 10, "-g", 1 / x.var(axis=0).sum(), tenth(), folder / "sources" / str(number))
    words = ["--method", "accgen", "--kl", "inf", "--from", folder / "sources", tenth(), folder / "model"]
    seconds = timed(ACCGEN, "train", *words, repeats=5).seconds
    print(f"transfer    100 sources, {len(y) // 10} x {x.shape[1]}, every gate open: {seconds:.2f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=list(WORKLOADS), default=list(WORKLOADS), help="these workloads")
    parser.add_argument("--transfer", nargs="+", type=Path, metavar="FILE", help="also time a transfer on these rows")
    options = parser.parse_args()
    subprocess.run([ACCGEN, "--version"], check=True)
    with tempfile.TemporaryDirectory() as folder:
        if options.transfer:
            time_transfer(options.transfer, Path(folder))
        for name in options.only:
            time_training(name, Path(folder))


if __name__ == "__main__":
    main()

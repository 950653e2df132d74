"""The speed workloads, from Debian's dataset-fashion-mnist and r-cran-mlbench."""

import gzip
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import dump_svmlight_file

Rows = tuple[NDArray[np.float64], NDArray[np.int64]]


def fashion(count: int) -> Rows:
    folder = Path("/usr/share/datasets/fashion-mnist")
    pixels = gzip.decompress((folder / "train-images-idx3-ubyte.gz").read_bytes())[16 : 16 + 784 * count]
    labels = gzip.decompress((folder / "train-labels-idx1-ubyte.gz").read_bytes())[8 : 8 + count]
    x = np.frombuffer(pixels, np.uint8).astype(np.float64).reshape(count, 784) / 255
    return x, np.frombuffer(labels, np.uint8).astype(np.int64)


def fashion_tops(count: int) -> Rows:
    """T-shirts, coats and shirts against the rest: one large, hard pair."""
    x, y = fashion(count)
    return x, np.where(np.isin(y, (0, 4, 6)), 1, -1)


def mlbench(name: str, label_column: int, count: int) -> Rows:
    """The first rows of a set, with every feature scaled to [0, 1]."""
    program = f"library(mlbench); data({name}); write(t(data.matrix({name})), '', ncol({name}))"
    table = np.loadtxt(subprocess.check_output(["Rscript", "-e", program], text=True).splitlines())
    x = np.delete(table, label_column, axis=1)
    x -= x.min(axis=0)
    return (x / x.max(axis=0))[:count], table[:count, label_column].astype(np.int64)


def save(rows: Rows, path: Path) -> Path:
    dump_svmlight_file(*rows, str(path), zero_based=False)
    return path


@dataclass(frozen=True)
class Workload:
    rows: Callable[[], Rows]
    gamma: float
    cost: float = 10


WORKLOADS = {
    "fashion-10": Workload(lambda: fashion(20000), 0.01),
    "fashion-2": Workload(lambda: fashion_tops(20000), 0.01),
    "letter": Workload(lambda: mlbench("LetterRecognition", 0, 16000), 8),
    "shuttle": Workload(lambda: mlbench("Shuttle", 9, 43500), 8),
}

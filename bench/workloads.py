"""The speed workloads, from Debian's dataset-fashion-mnist and r-cran-mlbench."""

import gzip
import io
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.preprocessing import normalize

Rows = tuple[NDArray[np.float64], NDArray[np.int64]]


def fashion(count: int) -> Rows:
    folder = Path("/usr/share/datasets/fashion-mnist")
    pixels = gzip.decompress((folder / "train-images-idx3-ubyte.gz").read_bytes())[16 : 16 + 784 * count]
    labels = gzip.decompress((folder / "train-labels-idx1-ubyte.gz").read_bytes())[8 : 8 + count]
    x = np.frombuffer(pixels, np.uint8).reshape(count, 784) / 255
    return x, np.frombuffer(labels, np.uint8).astype(np.int64)


def fashion_tops(count: int) -> Rows:
    """T-shirts, coats and shirts against the rest: one large, hard pair."""
    x, y = fashion(count)
    return x, np.where(np.isin(y, (0, 4, 6)), 1, -1)


def rotated_tops(count: int) -> Rows:
    """The same distances from real values, as embeddings have."""
    x, y = fashion_tops(count)
    return x @ np.linalg.qr(np.random.default_rng(0).normal(size=(784, 784)))[0], y


def mlbench(name: str, label_column: int, count: int) -> Rows:
    """The first rows of a set, with every feature scaled to [0, 1]."""
    program = f"library(mlbench); data({name}); write(t(data.matrix({name})), '', ncol({name}))"
    table = np.loadtxt(subprocess.check_output(["Rscript", "-e", program], text=True).splitlines())
    x = np.delete(table, label_column, axis=1)
    x -= x.min(axis=0)
    return (x / x.max(axis=0))[:count], table[:count, label_column].astype(np.int64)


def frame_from_r(package: str, name: str, label: str) -> tuple[Any, Any]:
    """A table of an R package, shuffled, with its texts as categories; and its label."""
    program = f"data({name}, package = '{package}'); write.csv({name}, row.names = FALSE)"
    table = pd.read_csv(io.BytesIO(subprocess.check_output(["Rscript", "-e", program])))
    table = table.dropna(subset=label).sample(frac=1, random_state=0)
    y = table.pop(label).to_numpy()
    return table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category")), y


def save(rows: Rows, path: Path) -> Path:
    dump_svmlight_file(*rows, str(path), zero_based=False)
    return path


def words(count: int, features: int, per_row: int, seed: int = 0) -> tuple[Any, NDArray[np.int64]]:
    """Sparse rows of length 1, whose features follow Zipf's law. The class leans on the commoner ones."""
    rng, y = np.random.default_rng(seed), np.arange(count, dtype=np.int64) % 2
    columns = (features ** rng.random((count, per_row))).astype(np.int32) - 1
    columns[:, :5] = 2 * rng.integers(10, 60, (count, 5)) + y[:, None]
    x = sparse.csr_matrix((np.ones(columns.size), columns.ravel(), np.arange(count + 1) * per_row), (count, features))
    x.sum_duplicates()
    x.data[:] = 1
    return normalize(x), y


def noisy_words(count: int) -> tuple[Any, NDArray[np.int64]]:
    """Text whose classes overlap: a fifth of the labels are flipped."""
    x, y = words(count, 200000, 100)
    return x, y ^ (np.random.default_rng(1).random(count) < 0.2)


def records(count: int) -> Rows:
    """A made-up table of 20 related numbers and four one-hot categories, with a noisy outcome that is not linear."""
    rng = np.random.default_rng(0)
    mixing, effects = rng.normal(size=(8, 20)) / 3, rng.normal(size=(4, 24)) / 3
    causes, kinds = rng.normal(size=(count, 8)), rng.integers(0, 24, (count, 4))
    numbers = causes @ mixing + 0.3 * rng.normal(size=(count, 20))
    risk = causes[:, 0] + causes[:, 1] * causes[:, 2] + np.abs(causes[:, 3]) + effects[np.arange(4), kinds].sum(axis=1)
    y = risk + rng.logistic(size=count) > 2
    return np.c_[numbers, np.eye(24)[kinds].reshape(count, -1)], y.astype(np.int64)


def balls(count: int) -> Rows:
    """Two classes in 20 features that hardly overlap."""
    x, y = np.random.default_rng(0).normal(size=(count, 20)), np.arange(count, dtype=np.int64) % 2
    x += 1.6 * y[:, None]
    return x, y


@dataclass(frozen=True)
class Workload:
    rows: Callable[[], tuple[Any, NDArray[np.int64]]]  # to train on, and then to test on
    n_train: int
    gamma: float
    cost: float = 10

    def split(self) -> tuple[Rows, Rows]:
        x, y = self.rows()
        return (x[: self.n_train], y[: self.n_train]), (x[self.n_train :], y[self.n_train :])


WORKLOADS = {
    "fashion-10": Workload(lambda: fashion(22000), 20000, 0.01),
    "fashion-2": Workload(lambda: fashion_tops(22000), 20000, 0.01),
    "rotated-2": Workload(lambda: rotated_tops(22000), 20000, 0.01),
    "letter": Workload(lambda: mlbench("LetterRecognition", 0, 20000), 16000, 8),
    "shuttle": Workload(lambda: mlbench("Shuttle", 9, 58000), 43500, 8),
    "words": Workload(lambda: words(2400, 5000, 90), 1200, 1),
}

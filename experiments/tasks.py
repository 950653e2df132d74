"""The paper's protocol: binary tasks, their samples, and the sources that are trained for them."""

import gzip
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_svmlight_files
from sklearn.preprocessing import minmax_scale

Rows = tuple[NDArray[np.float64], NDArray[np.int64]]
FASHION = Path("/usr/share/datasets/fashion-mnist")
# Each share to train on, with the share to test on.
SHARES = ((0.1, 0.2), (0.2, 0.3), (0.3, 0.5))
SOURCES = 10


@dataclass(frozen=True)
class Pool:
    """Rows of one positive class, and those that its negatives are drawn from."""

    positives: NDArray[np.float64]
    negatives: NDArray[np.float64]

    def draw(self, shares: tuple[float, ...], rng: np.random.Generator) -> list[Rows]:
        """Disjoint samples, each with its share of the positives and as many negatives."""
        sizes = [max(2, round(share * len(self.positives))) for share in shares]
        sides = (
            np.split(rng.permutation(len(side)), np.cumsum(sizes))[:-1] for side in (self.positives, self.negatives)
        )
        return [
            (np.vstack([self.positives[yes], self.negatives[no]]), np.repeat([1, -1], [len(yes), len(no)]))
            for yes, no in zip(*sides, strict=True)
        ]


@dataclass(frozen=True)
class Task:
    target: Pool
    related: list[Pool]

    def episodes(self, repeats: int, rng: np.random.Generator) -> Iterator[tuple[Rows, Rows, list[Rows]]]:
        """Rows to train on, rows to test on, and each source's rows."""
        for repeat in range(repeats):
            shares = SHARES[repeat % len(SHARES)]
            train, test = self.target.draw(shares, rng)
            yield train, test, [self.related[s % len(self.related)].draw(shares[:1], rng)[0] for s in range(SOURCES)]


def office(folder: Path) -> list[Task]:
    """The largest domain's most, moderately and least frequent class, from the same class in the other domains."""
    parts = load_svmlight_files(sorted(folder.glob("*.svm*")), zero_based=False)
    x = minmax_scale(np.vstack([part.toarray() for part in parts[::2]]), (-1, 1))
    y, sizes = np.concatenate(parts[1::2]), [len(part) for part in parts[1::2]]
    domain, target = np.repeat(np.arange(len(sizes)), sizes), int(np.argmax(sizes))
    labels, counts = np.unique(y[domain == target], return_counts=True)

    def pool(number: int, label: int) -> Pool:
        return Pool(x[(domain == number) & (y == label)], x[(domain == number) & (y != label)])

    chosen = labels[np.argsort(counts, kind="stable")[[-1, len(labels) // 2, 0]]]
    return [
        Task(pool(target, c), [pool(number, c) for number in range(len(sizes)) if number != target]) for c in chosen
    ]


def fashion(rows: int) -> list[Task]:
    """Shirt from T-shirt, ankle boot from sneaker, coat from pullover. Target and sources share no row."""
    pixels = gzip.decompress((FASHION / "train-images-idx3-ubyte.gz").read_bytes())[16 : 16 + 784 * 2 * rows]
    labels = gzip.decompress((FASHION / "train-labels-idx1-ubyte.gz").read_bytes())[8 : 8 + 2 * rows]
    x, y = (
        np.frombuffer(pixels, np.uint8).reshape(2, rows, 784) / 127.5 - 1,
        np.frombuffer(labels, np.uint8).reshape(2, rows),
    )

    def pool(half: int, label: int) -> Pool:
        return Pool(x[half][y[half] == label], x[half][y[half] != label])

    return [Task(pool(0, new), [pool(1, old)]) for new, old in ((6, 0), (9, 7), (4, 2))]


def drifted(rows: Rows, level: float, rng: np.random.Generator) -> Rows:
    """That share of the features, in that share of the rows, get random values."""
    x = rows[0].copy()
    cells = np.ix_(*(rng.permutation(size)[: round(level * size)] for size in x.shape))
    x[cells] = rng.uniform(-1, 1, x[cells].shape)
    return x, rows[1]

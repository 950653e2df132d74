"""A search takes a sample of many rows, and the closest pairs of many classes. It must still find good settings."""

import subprocess

import numpy as np
import pytest
from helpers import ACCGEN
from sklearn.datasets import dump_svmlight_file
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC


def chequers(rng, count):
    x = rng.uniform(0, 3, size=(count, 2))
    return x, np.floor(x).sum(axis=1).astype(int) % 2


def many_classes(rng, count):
    y = np.arange(count) % 40
    return np.column_stack([y % 8, y // 8]) + 0.25 * rng.normal(size=(count, 2)), y


@pytest.mark.parametrize(("rows", "count"), [(chequers, 3200), (many_classes, 200)])
def test_it_does_as_well_as_a_grid(rows, count, tmp_path):
    rng = np.random.default_rng(0)
    (x, y), (test_x, test_y) = rows(rng, count), rows(rng, 2000)
    dump_svmlight_file(x, y, str(tmp_path / "train"), zero_based=False)
    dump_svmlight_file(test_x, test_y, str(tmp_path / "test"), zero_based=False)
    subprocess.run([ACCGEN, "train", "-q", "--tune", "train", "model"], cwd=tmp_path, check=True)
    labels = subprocess.check_output([ACCGEN, "predict", "-q", "test", "model"], cwd=tmp_path).split()
    grid = GridSearchCV(SVC(), {"C": [1, 100], "gamma": [0.1, 3]}, cv=2).fit(x, y)
    assert np.mean(np.array(labels, int) == test_y) > grid.score(test_x, test_y) - 0.02

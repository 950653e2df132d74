"""Runs the command, makes data, and reads model files without any of accgen's own code."""

import itertools
import json
import os
import re
import signal
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
ACCGEN = Path(os.environ.get("ACCGEN", ROOT / "build" / "accgen")).resolve()
IS_WINDOWS = ACCGEN.with_suffix(".exe").exists()
# Windows ends an interrupted program with 0xC000013A, of which wine passes on the last byte.
INTERRUPTED = 0x3A if IS_WINDOWS else -signal.SIGINT


def not_under_wine(reason):
    return pytest.mark.skipif(IS_WINDOWS, reason=reason)


def run(*words, code=0, **more):
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, timeout=120, **more)
    assert done.returncode == code, f"exit code {done.returncode}: {done.stderr}"
    assert "Sanitizer" not in done.stderr
    assert "runtime error" not in done.stderr
    return done


def accgen(*words, **more):
    return run(ACCGEN, *words, **more)


def refusal(*words, **more):
    return accgen(*words, code=1, **more).stderr


def write(name, text):
    """Writes lines, which " / " separates."""
    Path(name).write_text(text.replace(" / ", "\n") + "\n")
    return name


def save(name, x, y):
    rows = (" ".join(f"{c + 1}:{float(v)!r}" for c, v in enumerate(row) if v) for row in x)
    return write(name, "\n".join(f"{label} {row}" for label, row in zip(y, rows, strict=True)))


def blobs(seed, rows=120, features=6, labels=(3, 1, 2), density=1.0, spread=1.0, shift=0.0):
    """Overlapping classes. Their centres depend only on the shape, so other seeds give related data."""
    centres = np.random.default_rng(0).normal(size=(len(labels), features))
    rng = np.random.default_rng(seed + 1)
    kind = np.arange(rows) % len(labels)
    x = (centres[kind] + shift + spread * rng.normal(size=(rows, features))) * (rng.random((rows, features)) < density)
    return x.round(4), np.array(labels)[kind]


def predicted(data, model, *flags, delimiter=None):
    """The columns of `accgen predict`'s output."""
    lines = accgen("predict", *flags, data, model).stdout.splitlines()
    return np.loadtxt(
        [line for line in lines if not line.startswith(("label", "predicted"))], ndmin=2, delimiter=delimiter
    )


def labels_of(data, model):
    return predicted(data, model)[:, 0].tolist()


def accuracy(data, model):
    return float(re.findall(r"Accuracy = ([\d.]+)", accgen("predict", data, model).stderr)[0])


def explained(model):
    return json.loads(accgen("explain", "--json", model).stdout)


def logged(name, log):
    """Every number that follows `name = ` in a training log."""
    return np.array([float(number) for number in re.findall(rf"{name} = (-?[\d.]+(?:e[-+]\d+)?)", log)])


def signed(text):
    """A model's text with its checksum line."""
    return f"{text}crc32 {zlib.crc32(text.encode())}\n"


class ModelFile:
    """The first term of a model."""

    def __init__(self, path, features):
        head, body = re.split(r"^SV.*\n", Path(path).read_text(), maxsplit=1, flags=re.MULTILINE)
        self.header = {line.split()[0]: line.split()[1:] for line in head.splitlines()}
        self.labels = [int(label) for label in self.header["label"]]
        self.rho = np.array(self.header["rho"], float)
        self.gamma = float(self.header.get("gamma", [0])[0])
        self.classes = np.repeat(self.labels, np.array(self.header["nr_sv"], int))
        lines, columns = body.splitlines(), len(self.labels) - 1
        self.trailer = lines[len(self.classes) :]
        is_scaled = "scaled" in itertools.takewhile("term".__ne__, self.trailer)  # weights, which are no points
        self.vectors = np.zeros((len(self.classes), features))
        self.coefficients = np.zeros((len(self.classes), columns))
        for row, line in enumerate(lines[: len(self.classes)]):
            self.coefficients[row] = line.split()[:columns]
            for index, value in (word.split(":") for word in line.split()[columns:]):
                if not is_scaled:
                    self.vectors[row, int(index) - 1] = value

    def side(self, own, other):
        """The vectors of class `own` in its pair with `other`, and their signed coefficients."""
        column = self.labels.index(other) - (self.labels.index(other) > self.labels.index(own))
        rows = (self.classes == own) & (self.coefficients[:, column] != 0)
        return self.vectors[rows], self.coefficients[rows, column]

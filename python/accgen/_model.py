"""The library's model, with its classes in sorted order."""

import csv
import os
import re
from collections.abc import Iterable
from ctypes import c_void_p
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ._data import Array, dense, label_text
from ._library import Handle, Options, Output, call, decoded, lib, strings

PathLike = str | os.PathLike[str]
KERNELS = ("linear", "poly", "rbf", "sigmoid", "precomputed")


SCALINGS = ("none", "range", "standard", "log", "unit", "log_probability", "logit", "ramps")
LEAST_SCORE = 0.001  # a probability is taken to be this far from 0 and 1
NUMBER, CATEGORY, LABEL = range(3)
_TRUTHS = {"true", "false"}
NINES = ("-9", "-99", "-999", "-9999")  # gaps, in a column that is never negative


class Sheet(Handle):
    free = lib.accgen_sheet_free


class Scaling(NamedTuple):
    """The kernel sees `transform(X)`. A feature that was constant is dropped, and has an infinite spread."""

    kind: str
    centres: Array
    spreads: Array

    def transform(self, X: Any) -> Array:
        x = dense(X)
        if self.kind == "log":
            x = np.sign(x) * np.log1p(abs(x))
        if self.kind in ("log_probability", "logit"):
            x = np.log(np.maximum(x, LEAST_SCORE) / (np.maximum(1 - x, LEAST_SCORE) if self.kind == "logit" else 1))
        if self.kind == "unit":
            x = x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-300)
        return np.asarray((x - self.centres) / self.spreads)


class Column(NamedTuple):
    """Of a model's table."""

    name: str
    role: int
    categories: list[str]
    first: int  # of its features
    fills: Array  # per feature, for a missing cell
    codes: tuple[str, ...]  # that mark one
    ignores_case: bool
    gaps: dict[int, float]  # per feature of its gaps: the code at which that is 1, or NaN for any gap


def existing(path: PathLike) -> bytes:
    os.stat(path)
    return os.fsencode(Path(path).absolute())


def feature_count(model: object, name: str) -> int:
    """As far as the model shows it. An array has no column for a table's gaps, so those do not count."""
    indices = np.empty(2)
    lib.accgen_model_term_part(model, 0, b"index_range", indices, 2)
    if indices[0] == 0:
        raise ValueError(
            f"{name} uses the feature index 0, which no column has: column c is index c + 1. "
            "Train it on a file whose indices start at 1 (dump_svmlight_file needs zero_based=False)"
        )
    return int(indices[1] - lib.accgen_model_term_part(model, 0, b"gap_features", None, 0) // 3)


class ModelView:
    """Reads a model that something else owns."""

    def __init__(self, address: int) -> None:
        self._as_parameter_ = c_void_p(address)

    def type(self) -> str:
        return decoded(lib.accgen_model_type(self))

    def file(self) -> bytes:
        output = Output()
        call(lib.accgen_model_to_bytes, self, None, output.out)
        return output.content()

    def part(self, name: str, term: int = 0) -> Array:
        numbers = np.empty(lib.accgen_model_term_part(self, term, name.encode(), None, 0))
        lib.accgen_model_term_part(self, term, name.encode(), numbers, len(numbers))
        return numbers

    def scaling(self, features: int, term: int = 0) -> Scaling:
        kind, listed = SCALINGS[int(self.part("scaling", term)[0])], self.part("scaled_features", term).reshape(-1, 3)
        centres, spreads = np.zeros(features), np.full(features, 1.0 if kind in ("none", "unit") else np.inf)
        columns = listed[:, 0].astype(int) - 1
        centres[columns], spreads[columns] = listed[:, 1], listed[:, 2]
        return Scaling(kind, centres, spreads)

    def is_svm(self) -> bool:
        """False for `auto`'s model."""
        return bool(self.part("is_svm")[0])

    def gap_features(self) -> Array:
        """For each: its column, its code and its mean."""
        return self.part("gap_features").reshape(-1, 3)

    def column_roles(self) -> list[tuple[str, int]]:
        """With their names."""
        roles = np.append(self.part("column_roles"), self.part("optional_roles")).astype(int)
        return [(decoded(lib.accgen_model_column_name(self, c)), role) for c, role in enumerate(roles)]

    def columns(self) -> list[Column]:
        fills, columns, first = self.part("fills"), [], 0
        gaps: dict[int, dict[int, float]] = {}
        for feature, (c, code, _) in enumerate(self.gap_features(), len(fills)):
            gaps.setdefault(int(c), {})[feature] = code
        never_negative, any_case = self.part("never_negative"), self.part("any_case")
        codes = [(c, decoded(lib.accgen_model_missing_code(self, i))) for i, c in enumerate(self.part("missing_codes"))]
        for c, (name, role) in enumerate(self.column_roles()):
            categories: list[str] = []
            while text := lib.accgen_model_category(self, c, len(categories)):
                categories.append(decoded(text))
            end = first + (1 if role == NUMBER else len(categories))
            own = tuple(text for column, text in codes if column in (0, c + 1))
            own += NINES * int(never_negative[c])
            columns.append(
                Column(name, role, categories, first, fills[first:end], own, bool(any_case[c]), gaps.get(c, {}))
            )
            first = end
        return columns


class Model(Handle, ModelView):
    """Never changes once it is made, so copies share it. A pickle holds its file."""

    free = lib.accgen_model_free

    has_fills = False  # it must read a table, as the copy of a pipeline that fills gaps or encodes categories does

    def __init__(self, file: bytes | None = None) -> None:
        super().__init__()
        if file is not None:
            call(lib.accgen_model_from_bytes, file, len(file), None, self.out)

    @classmethod
    def of_terms(cls, name: str, rows: Iterable[list[str]], kind: str) -> "Model":
        """From the cells of a table of coefficients."""
        model, sheet, options = cls(), Sheet(), Options({"type": kind})
        call(lib.accgen_sheet_new, strings([name])[0], b",", sheet.out)
        for line, cells in enumerate(rows, 1):
            call(lib.accgen_sheet_add, sheet, strings([cell.strip() for cell in cells] or [""]), len(cells) or 1, line)
        options.run(lib.accgen_sheet_take_model, sheet, options, model.out)
        model.has_fills = True
        return model

    @classmethod
    def load(cls, path: PathLike, kind: str = "c_svc") -> "Model":
        if lib.accgen_is_table_of_terms(existing(path)):
            lines = Path(path).read_text("utf-8-sig").splitlines()
            delimiter = max("\t;,", key=lambda mark: sum(mark in line for line in lines))
            return cls.of_terms(os.fspath(path), csv.reader(lines, delimiter=delimiter), kind)
        model = cls()
        call(lib.accgen_model_load, existing(path), None, model.out)
        feature_count(model, os.fspath(path))
        return model

    def save(self, path: PathLike, *, weights: bool = False) -> None:
        options = Options({"vectors": "weights"} if weights else {})
        options.run(lib.accgen_model_save, self, strings([os.fsencode(Path(path).absolute())])[0], options)

    def blended(self, least: int) -> "Model":
        copy, options = Model(), Options({"blend": least})
        options.run(lib.accgen_model_blend, self, options, copy.out)
        return copy

    def __deepcopy__(self, memo: object) -> "Model":
        return self

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        return Model, (self.file(),)

    def codes(self) -> Array:
        return np.array([lib.accgen_model_label(self, c) for c in range(lib.accgen_model_classes(self))])

    def labels(self, known: Iterable[object] = ()) -> Array:
        """In the model's order, and as the objects in `known` where those spell them."""
        objects = {label_text(label): label for label in known}
        names = [lib.accgen_model_label_name(self, code) for code in self.codes()]
        texts = [
            str(int(code)) if name is None else decoded(name) for name, code in zip(names, self.codes(), strict=True)
        ]
        if not any(isinstance(label, str) for label in objects.values()) and {*map(str.lower, texts)} <= _TRUTHS:
            truths = [text.lower() == "true" for text in texts]
            return np.array([objects.get(str(int(truth)), truth) for truth in truths])
        others = [text for text in texts if text not in objects]
        has_text = any(isinstance(label, str) for label in objects.values())
        are_numbers = all(re.fullmatch(r"[+-]?(0|[1-9][0-9]*)", text) for text in others)
        if has_text or not are_numbers or len(set(map(int, others))) < len(others):
            return np.array(texts)
        labels = [objects[text] if text in objects else int(text) for text in texts]
        are_long = any(
            type(label) is int and abs(label) >= 2**63 for label in labels
        )  # NumPy might make floats of them
        return np.array(labels, object if are_long else None)

    def feature_names(self, count: int) -> Array | None:
        names: list[str] = []
        while len(names) < count and (name := lib.accgen_model_feature_name(self, len(names))):
            names.append(decoded(name))
        return np.array(names, object) if names and len(names) == count else None

    def vectors(self, features: int, term: int = 0) -> Any:
        offsets = np.concatenate([[0], self.part("vector_sizes", term).cumsum()]).astype(np.int64)
        parts = self.part("values", term), self.part("indices", term).astype(np.int32) - 1, offsets
        return sparse.csr_matrix(parts, shape=(len(offsets) - 1, features))


def model_from_bytes(text: bytes) -> Model:
    """Pickles of earlier releases name this function."""
    return Model(text)


class Order:
    """Rearranges what a model gives from its own order of classes to the sorted one."""

    def __init__(self, model: Model, labels: Array, sizes: Array | None = None) -> None:
        """`sizes` counts each class's vectors, if those are not the model's own."""
        sizes = model.part("class_sizes") if sizes is None else sizes
        self.classes = np.argsort(labels, kind="stable")
        self.codes = model.codes()[self.classes]
        self.by_code = np.argsort(self.codes)
        self.first, self.second = model.part("pair_classes").astype(int).reshape(-1, 2).T
        a, b = self.classes[self.first], self.classes[self.second]
        self.pairs = self._pair_numbers()[a, b]
        self.signs = np.where(a < b, 1.0, -1.0)
        self.blocks = np.repeat(np.argsort(self.classes), sizes.astype(int))
        self.vectors = np.argsort(self.blocks, kind="stable")

    def _pair_numbers(self) -> Array:
        numbers = np.zeros((len(self.classes),) * 2, int)
        numbers[self.first, self.second] = numbers[self.second, self.first] = np.arange(len(self.first))
        return numbers

    def positions(self, codes: Array) -> Array:
        return self.by_code[np.searchsorted(self.codes, codes, sorter=self.by_code)]

    def rearranged(self, coefficients: Array) -> Array:
        """Each vector's coefficient against each other class."""
        count = len(self.classes)
        table = coefficients.reshape(len(self.vectors), count - 1)[self.vectors]
        for place, own in enumerate(self.classes):
            rows, others = self.blocks[self.vectors] == place, np.delete(self.classes, place)
            # A vector has no column for its own class. A pair whose classes change places changes its sign.
            is_swapped = (others < own) != (np.arange(count - 1) < place)
            table[rows] = table[rows][:, others - (others > own)] * np.where(is_swapped, -1, 1)
        return table

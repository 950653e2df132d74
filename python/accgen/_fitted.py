"""What a fitted estimator shows of its model."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from ._called import CalledSource
from ._data import Array, dense
from ._library import Options, call, lib, strings
from ._model import KERNELS, Model, Order, PathLike, Scaling, feature_count
from ._table import Report, Table, explanation


class FittedModel:
    _model: Model
    _is_sparse: bool
    classes_: Array  # of a classifier
    n_iter_: Any
    _called: Sequence[CalledSource] = ()
    _reads_table = False  # X has a source's columns before encoding

    def _adopt(self, model: Model, labels: Array) -> None:
        order = self._order = Order(model, labels)
        self._model = model

        self.support_ = model.part("rows")[order.vectors].astype(np.int32)
        self.n_support_ = model.part("class_sizes")[order.classes].astype(np.int32)
        self.n_iter_ = np.maximum(model.part("iterations")[order.pairs].astype(np.int64), not model.is_svm())
        self.intercept_ = -self._sign() * order.signs * model.part("rho")[order.pairs]
        self.C_, self.gamma_ = float(next(iter(model.part("cost")), np.nan)), float(model.part("kernel")[2])
        self.fit_status_ = 0

    def _sign(self) -> int:
        """With two classes, scikit-learn's decisions favour the second."""
        return -1 if len(self._order.classes) == 2 and self._model.type().endswith("svc") else 1

    def _is_one_expansion(self) -> bool:
        is_one_term = self._model.is_svm() and self._model.part("terms")[0] == 1
        return bool(is_one_term and self.explain().summary["scaling"] == "none")

    def _features(self) -> int:
        given = 0 if self._reads_table else getattr(self, "n_features_in_", 0)
        return max(given, feature_count(self._model, "the model")) + len(self._model.gap_features())

    def _one_term(self) -> Model:
        check_is_fitted(self)
        if not self._model.is_svm():
            raise AttributeError(
                "the model of auto is no SVM, and has no support vectors or coefficients: effects() and "
                "contributions(X) show what it has learnt, and method='carried' gives an SVM"
            )
        if self._model.part("terms")[0] > 1:
            raise AttributeError("this model is a sum over several kernels, and has no one set of support vectors")
        return self._model

    @property
    def support_vectors_(self) -> Any:
        """In X's own units, even if the model scales."""
        model = self._one_term()
        if KERNELS[int(model.part("kernel")[0])] == "precomputed":
            return np.empty((0, 0))
        vectors = model.vectors(self._features())[self._order.vectors]
        return vectors if self._is_sparse else vectors.toarray()

    @property
    def dual_coef_(self) -> Any:
        model = self._one_term()
        coefficients = self._sign() * self._order.rearranged(model.part("coefficients")).T
        return sparse.csr_matrix(coefficients) if self._is_sparse else coefficients

    @property
    def scaling_(self) -> Scaling:
        """Its `kind`, `centres` and `spreads`, and `transform(X)`, which gives what the kernel sees."""
        return self._one_term().scaling(self._features())

    @property
    def coef_(self) -> Any:
        """In the scaled units: the pairs' decisions are `scaling_.transform(X) @ coef_.T + intercept_`."""
        if KERNELS[int(self._one_term().part("kernel")[0])] != "linear":
            raise AttributeError("coef_ is only available when using a linear kernel")
        coefficients, vectors = dense(self.dual_coef_), self.support_vectors_
        if self.scaling_.kind != "none":
            vectors = self.scaling_.transform(vectors)
        blocks = np.split(np.arange(coefficients.shape[1]), self.n_support_.cumsum())
        weights = np.array(
            [
                coefficients[b - 1, blocks[a]] @ vectors[blocks[a]] + coefficients[a, blocks[b]] @ vectors[blocks[b]]
                for a, b in zip(self._order.first, self._order.second, strict=True)
            ]
        )

        weights.flags.writeable = False
        return sparse.csr_matrix(weights) if self._is_sparse else weights

    def explain(self) -> Table:
        """For each source, whether it was used, why, and what it gave."""
        check_is_fitted(self)
        table = explanation(self._model)
        if names := ", ".join(source.name for source in self._called):
            table.summary["sharing"] += (
                f" A pickle of this estimator also holds {names} whole, with any rows that such a model keeps."
            )
        return table

    def effects(self) -> Table:
        """Each column's share in the answers, and its slope or odds ratio. `parts["curves"]` has each one's effect."""
        check_is_fitted(self)
        options, report = Options({}), Report()
        options.run(lib.accgen_effects, self._model, options, report.out)
        table = report.table()
        if "no_effects" in table.summary:
            raise ValueError(table.summary["no_effects"])
        table[:] = table.parts.pop("effects")
        return table

    def save(self, path: PathLike, *, weights: bool = False) -> None:
        """Writes the command's model file. With `weights`, a linear model is saved as its weights, and no row."""
        check_is_fitted(self)
        self._model.save(path, weights=weights)

    def export(
        self, path: PathLike, to: str, *, name: str = "model", float32: bool = False, confidence: float | None = None
    ) -> int:
        """Writes the model as "onnx", or as a "c" header whose names start with `name`. Returns the size in bytes.

        With `confidence`, it also gives a range of values, or the possible labels.
        """
        check_is_fitted(self)
        if to not in ("onnx", "c"):
            raise ValueError(f"to must be 'onnx' or 'c', not {to!r}")
        texts = strings([os.fsencode(Path(path).absolute()), name])[: 2 if to == "c" else 1]
        options, size = Options({} if confidence is None else {"confidence": confidence}), np.zeros(1, np.uintp)
        function = lib.accgen_export_c if to == "c" else lib.accgen_export_onnx
        options.run(function, self._model, *texts, int(float32), options, size)
        return int(size[0])

    def export_memory(self, *, float32: bool = False) -> dict[str, int]:
        """The bytes of "flash" that the C header's arrays take, and of "ram" for a row and its prediction."""
        check_is_fitted(self)
        flash, ram = np.zeros(1, np.uintp), np.zeros(1, np.uintp)
        call(lib.accgen_export_c_memory, self._model, int(float32), flash, ram)
        return {"flash": int(flash[0]), "ram": int(ram[0])}

    def to_sklearn(self) -> Any:
        """A fitted scikit-learn SVM, or a pipeline that ends in one, which gives the same answers without accgen."""
        from ._to_sklearn import to_sklearn

        check_is_fitted(self)
        labels = getattr(self, "classes_", np.arange(2))[np.argsort(self._order.classes)]
        params = {name: vars(self)[name] for name in ("decision_function_shape", "break_ties") if name in vars(self)}
        reads_table = len(self._model.part("column_roles")) > 0
        return to_sklearn(
            self._model, labels, self._features(), reads_table=reads_table, is_sparse=self._is_sparse, **params
        )

"""Draws the three plots, for handwritten digits: plots.py FOLDER"""

import sys
from pathlib import Path

from sklearn import datasets, svm
from sklearn.model_selection import StratifiedShuffleSplit

import accgen

(x, y), out = datasets.load_digits(return_X_y=True), Path(sys.argv[1])
sources = {f"model {n + 1}": svm.SVC().fit(x[300 * n : 300 * (n + 1)], y[300 * n : 300 * (n + 1)]) for n in range(3)}
x, y, model = x[1000:], y[1000:], accgen.SVC(sources=sources)

splits = StratifiedShuffleSplit(5, test_size=0.5, random_state=0)
curve = accgen.TransferCurveDisplay.from_estimator(model, x, y, cv=splits, train_sizes=[20, 40, 80, 160, 320])
curve.ax_.set_title("Handwritten digits, with three models of other rows")
curve.figure_.savefig(out / "transfer-curve.png", dpi=90)
accgen.ExplanationDisplay.from_estimator(model.fit(x[:30], y[:30])).figure_.savefig(out / "explanation.png")
accgen.ComparisonDisplay.from_data(x[:30], y[:30], sources, X_test=x[30:], y_test=y[30:]).figure_.savefig(
    out / "comparison.png"
)

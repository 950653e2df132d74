"""Draws the three plots, for a new speaker in the vowel data: plots.py FOLDER"""

import sys
from pathlib import Path

import numpy as np
from sklearn.datasets import load_svmlight_file
from sklearn.model_selection import StratifiedShuffleSplit

import accgen

x, y, speaker = load_svmlight_file(Path(__file__).with_name("vowels") / "vowels.svm", zero_based=False, query_id=True)
x, y, out = x.toarray(), y.astype(int), Path(sys.argv[1])
sources = {f"speaker {s}": accgen.SVC(C=10).fit(x[speaker == s], y[speaker == s]) for s in np.arange(2, 10)}
x, y, model = x[speaker == 1], y[speaker == 1], accgen.SVC(sources=sources)

splits = StratifiedShuffleSplit(20, test_size=22, random_state=0)
curve = accgen.TransferCurveDisplay.from_estimator(model, x, y, cv=splits, train_sizes=[11, 16, 22, 33, 44])
curve.ax_.set_title("A new speaker's vowels, with the models of 8 others")
curve.figure_.savefig(out / "transfer-curve.png", dpi=90)
accgen.ExplanationDisplay.from_estimator(model.fit(x[:22], y[:22])).figure_.savefig(out / "explanation.png")
accgen.ComparisonDisplay.from_data(x[:11], y[:11], sources, X_test=x[11:], y_test=y[11:]).figure_.savefig(
    out / "comparison.png"
)

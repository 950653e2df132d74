"""Times `auto` beside the boosted forests in one run: fits, predictions, updates, growth, threads and Dask."""

import argparse
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import onnxruntime
from commands import ACCGEN
from sklearn import ensemble
from timing import best_time, megabytes, sgemm_name, sgemm_rate
from workloads import frame_from_r, records

import accgen

# The package, the table, its label, the rows to train on, and whether the label is a value.
TABLES = [
    ("modeldata", "credit_data", "Status", 1500, False),
    ("modeldata", "mlc_churn", "churn", 3500, False),
    ("modeldata", "hpc_data", "class", 3000, False),
    ("modeldata", "ames", "Sale_Price", 2000, True),
    ("mlbench", "LetterRecognition", "lettr", 16000, False),
    ("ggplot2", "diamonds", "price", 30000, True),
]
PREDICTED_ROWS = 100000


def skill(model: Any, x: Any, y: Any) -> float:
    """Brier skill or R^2, in percent."""
    if not hasattr(model, "classes_"):
        return 100 * float(model.score(x, y))
    truth = y[:, None] == model.classes_
    return 100 * float(1 - np.mean((model.predict_proba(x) - truth) ** 2) / truth.var(axis=0).mean())


def race(name: str, x: Any, y: Any, rows: int, is_value: bool) -> None:
    models = (
        (accgen.SVR(method="auto"), lightgbm.LGBMRegressor(verbose=-1), ensemble.HistGradientBoostingRegressor())
        if is_value
        else (accgen.SVC(method="auto"), lightgbm.LGBMClassifier(verbose=-1), ensemble.HistGradientBoostingClassifier())
    )
    many = x.take(np.arange(PREDICTED_ROWS) % len(y), axis=0)
    print(name, x[:rows].shape, end=":")
    for model in models:
        fit, predict = best_time(model.fit, x[:rows], y[:rows], repeats=2), best_time(model.predict, many, repeats=2)
        print(f" {type(model).__name__} {fit:.2f} / {predict:.2f} s, {skill(model, x[rows:], y[rows:]):.1f};", end="")
    print(flush=True)


def tables(_: object) -> None:
    """Seconds to fit and to predict 100,000 rows, and skill, beside LightGBM and scikit-learn's boosted forest."""
    for package, name, label, rows, is_value in TABLES:
        race(name, *frame_from_r(package, name, label), rows, is_value)
    race("records", *records(120000), 100000, False)


def passes(_: object) -> None:
    """A pass over the rows, timed as a prediction, as a part of sgemm's rate. Only the products with means count."""
    x, y = records(PREDICTED_ROWS)
    model = accgen.SVC(method="auto").fit(x, y)
    means = model.explain().summary["vectors"]
    rates = [(means * x.size / best_time(model.predict, x), sgemm_rate(8000, means, x.shape[1])) for _ in range(3)]
    ours, theirs = np.max(rates, axis=0)
    print(f"{ours / theirs:.0%} of {sgemm_name()}, at {2 * theirs / 1e9:.0f} GFLOPS")


def clouds(rows: int, columns: int, classes: int) -> tuple[Any, Any]:
    """Classes that overlap, whatever the columns."""
    rng, y = np.random.default_rng(0), np.arange(rows) % classes
    x = rng.normal(size=(rows, columns))
    x += (rng.normal(size=(classes, columns)) * np.sqrt(np.log(classes) * 3 / columns))[y]
    return x, y


def one_row(_: object) -> None:
    """Milliseconds to predict one row of 384 features in 150 classes, directly and through ONNX Runtime."""
    x, y = clouds(3000, 384, 150)
    model = accgen.SVC(method="auto").fit(x, y)
    with tempfile.TemporaryDirectory() as folder:
        model.save(f"{folder}/model")
        subprocess.run([ACCGEN, "export", "-q", "--to", "onnx", "model", "model.onnx"], cwd=folder, check=True)
        session = onnxruntime.InferenceSession(f"{folder}/model.onnx")
    row = {session.get_inputs()[0].name: x[:1]}
    direct, exported = best_time(model.predict, x[:1], repeats=500), best_time(session.run, None, row, repeats=500)
    print(f"{1e3 * direct:.2f} ms, ONNX {1e3 * exported:.2f} ms")


def updates(_: object) -> None:
    """Seconds on the churn table: an update from 300 rows, the same from 100 sources, and `compare` on 1,000 rows."""
    x, y = frame_from_r("modeldata", "mlc_churn", "churn")
    old = accgen.SVC(method="auto").fit(x[2000:], y[2000:])
    many = [accgen.SVC(method="auto").fit(x[n : n + 300], y[n : n + 300]) for n in range(300, 4300, 40)]
    one, all_of_them = (best_time(accgen.SVC(sources=given).fit, x[:300], y[:300]) for given in (old, many))
    comparing = best_time(lambda: accgen.compare(x[:1000], y[:1000], old, method="auto"), repeats=1)
    print(f"one source {one:.3f} s, {len(many)} sources {all_of_them:.2f} s, compare {comparing:.1f} s")


SHAPES = [(10000, 10, 2), (100000, 10, 2), (10000, 100, 2), (10000, 10, 20), (100000, 100, 2), (1000000, 100, 2)]


def growth(options: argparse.Namespace) -> None:
    """Seconds and peak MB beyond the arrays, by rows, columns and classes. The bound is twice the data + 250."""
    if not options.shape:
        for shape in SHAPES:  # each in a process of its own, for its memory
            subprocess.run([sys.executable, __file__, "growth", "--shape", *map(str, shape)], check=True)
        return
    x, y = clouds(*options.shape)
    Path("/proc/self/clear_refs").write_text("5")
    before, seconds = megabytes("VmRSS"), best_time(accgen.SVC(method="auto").fit, x, y, repeats=1)
    print(f"{options.shape}: {seconds:.2f} s, {megabytes('VmHWM') - before:.0f} MB of {x.nbytes / 2**19 + 250:.0f}")


def threads(_: object) -> None:
    """One thread's time over two's."""
    for rows in (1500, 100000):
        x, y = records(rows)
        models = [accgen.SVC(method="auto", n_jobs=n) for n in (1, 2)]
        one, two = np.min([[best_time(model.fit, x, y, repeats=1) for model in models] for _ in range(4)], axis=0)
        print(f"{rows} rows: {one / two:.2f}")


def dask(_: object) -> None:
    """Seconds for a million rows on one machine with two threads, and on two Dask workers with one each."""
    from dask import array, distributed

    from accgen import dask as on_dask

    x, y = records(1000000)
    alone = best_time(accgen.SVC(method="auto", n_jobs=2).fit, x, y, repeats=1)
    with distributed.Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        parts = [
            [array.from_delayed(client.scatter(part), part.shape, part.dtype) for part in np.split(whole, 10)]
            for whole in (x, y)
        ]
        blocks = client.persist([array.concatenate(each) for each in parts])
        distributed.wait(blocks)
        start = time.perf_counter()
        on_dask.SVC(method="auto").fit(*blocks)
        print(f"one machine {alone:.1f} s, Dask {time.perf_counter() - start:.1f} s")


def main() -> None:
    trials = {trial.__name__: trial for trial in (tables, passes, one_row, updates, growth, threads, dask)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help=f"some of: {', '.join(trials)}")
    parser.add_argument("--shape", nargs=3, type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in options.only or trials:
        if not options.shape:
            print(f"\n{trials[name].__doc__}", flush=True)
        trials[name](options)


if __name__ == "__main__":
    main()

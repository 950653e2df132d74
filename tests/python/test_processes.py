"""Pickles, forks, threads and interrupts, each in a process of its own."""

import os
import pickle
import sys
from pathlib import Path

import pytest
from helpers import blobs, run

from accgen import SVC

START = """
import os, pickle, signal, threading, time
import numpy as np
from accgen import SVC
rng = np.random.default_rng(0)
x, y = rng.normal(size=(50000, 8)), rng.integers(2, size=50000)
"""


def python(program, **more):
    return run(sys.executable, "-c", START + program, **more)


def test_a_pickle_loads_in_a_new_process():
    x, y = blobs(0)
    model = SVC(sources=SVC().fit(*blobs(1)), method_params={"svm_share": 1}).fit(x, y)
    Path("pickle").write_bytes(pickle.dumps((model, x)))
    out = python(
        "model, x = pickle.load(open('pickle', 'rb')); "
        "print(model.decision_function(x).sum(), model.dual_coef_.sum(), model.C_)"
    ).stdout
    assert out.split() == [str(value) for value in (model.decision_function(x).sum(), model.dual_coef_.sum(), model.C_)]


def test_a_forked_child_can_fit():
    program = """
first = SVC(n_jobs=3).fit(x[:2000], y[:2000])
if (child := os.fork()) == 0:
    os._exit(int(not np.array_equal(SVC(n_jobs=2).fit(x[:2000], y[:2000]).dual_coef_, first.dual_coef_)))
print(os.waitpid(child, 0)[1])
"""
    assert python(program).stdout == "0\n"


@pytest.mark.parametrize(
    ("limit", "more"),
    [
        ("pass", 2),
        ("os.environ['OMP_NUM_THREADS'] = '1'", 0),
        ("os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])", 0),
    ],
)
def test_threads_keep_to_the_allowance_and_the_gil_is_free(limit, more):
    program = f"""
{limit}
fit = threading.Thread(target=SVC(n_jobs={3 if more else None}).fit, args=(x[:12000], y[:12000]))
counts = [len(os.listdir("/proc/self/task")) + 1]
fit.start()
while fit.is_alive():
    counts.append(len(os.listdir("/proc/self/task")))
    time.sleep(0.002)
print(max(counts) - counts[0], len(counts) > 10)
"""
    assert python(program, env={**os.environ, "OPENBLAS_NUM_THREADS": "1"}).stdout.split() == [str(more), "True"]


def test_ctrl_c_stops_a_fit_and_python_goes_on():
    program = """
threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
model = SVC(C=1e6, verbose=True)
try:
    model.fit(x, y)
except KeyboardInterrupt:
    print(hasattr(model, "support_"), len(SVC().fit(x[:50], y[:50]).predict(x)))
"""
    done = python(program)
    assert done.stdout == "False 50000\n"
    assert "accgen:" in done.stderr

"""Clocks, memory, and the rate of a plain matrix product."""

import re
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info


def best_time(work: Callable[..., object], *arguments: object, repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work(*arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def sgemm_rate(rows: int, columns: int, depth: int) -> float:
    """OpenBLAS's, in products a second."""
    a, b, out = (np.ones(shape, np.float32) for shape in ((rows, depth), (depth, columns), (rows, columns)))
    rate = rows * columns * depth / best_time(np.matmul, a, b, out, repeats=5)
    time.sleep(0.5)  # its threads spin for a while
    return rate


def sgemm_name() -> str:
    """OPENBLAS_CORETYPE can hold OpenBLAS to an older instruction set, which would flatter every ratio to it."""
    kernels = {pool["architecture"] for pool in threadpool_info() if pool["internal_api"] == "openblas"}
    return f"OpenBLAS's {', '.join(sorted(kernels))} sgemm"


def megabytes(name: str) -> float:
    return int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024

"""Times accgen beside its peers in one run: fits, predictions, the kernel, large and small work, the command."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from commands import ACCGEN
from sklearn import datasets, svm
from threadpoolctl import threadpool_limits
from timing import best_time, megabytes, sgemm_name, sgemm_rate
from workloads import WORKLOADS, balls, fashion, fashion_tops, noisy_words, records, save, words

import accgen

CACHE_MB = 1000
ROUNDS = 7  # the two sides of a ratio take turns, so that a slow spell of the machine falls on both


def fit_and_predict(model: Any, train: Any, test: Any, dtype: Any, repeats: int) -> list[float]:
    x, test_x = train[0].astype(dtype), test[0].astype(dtype)
    times = [
        (best_time(model.fit, x, train[1], repeats=1), best_time(model.predict, test_x, repeats=1))
        for _ in range(repeats)
    ]
    return [*np.min(times, axis=0), 100 * model.score(test_x, test[1])]


def needed_values(model: accgen.SVC, y: Any) -> float:
    """A pair's optimum needs each of its support vectors against each of its rows. A value serves both ways."""
    sizes, used = np.unique(y, return_counts=True)[1], abs(model.dual_coef_).T
    used = np.asarray(used.todense() if hasattr(used, "todense") else used) > 0
    counts = np.array(
        [
            np.insert(block.sum(axis=0), c, len(block))
            for c, block in enumerate(np.split(used, model.n_support_.cumsum()[:-1]))
        ]
    )
    return float((counts @ sizes).sum() - (counts * counts.T).sum() / 2)


def peers(options: argparse.Namespace) -> None:
    """Seconds to fit and to predict, and accuracy. The floor is the needed kernel values at the sgemm rate."""
    from sklearnex.svm import SVC as Intelex

    rate, times = max(sgemm_rate(2000, 8000, 784) for _ in range(ROUNDS)), {}
    print(f"{sgemm_name()}: {2 * rate / 1e9:.0f} GFLOPS")
    for name, work in WORKLOADS.items():
        train, test = work.split()
        settings: dict[str, Any] = {"C": work.cost, "gamma": work.gamma, "cache_size": CACHE_MB}
        ours = accgen.SVC(**settings)
        runs = {"accgen": fit_and_predict(ours, train, test, np.float64, 3)}
        runs["intelex"] = fit_and_predict(Intelex(**settings), train, test, np.float32, options.peer_repeats)
        if options.all_peers or not name.startswith(("fashion", "rotated")):
            runs["scikit-learn"] = fit_and_predict(svm.SVC(**settings), train, test, np.float64, options.peer_repeats)
        x: Any = train[0]
        depth = float((x.getnnz(axis=0) ** 2).sum() / x.shape[0] ** 2) if hasattr(x, "getnnz") else x.shape[1]
        floor = needed_values(ours, train[1]) * depth / rate
        print(
            name,
            *("{}: {:.3g} / {:.3g} s, {:.2f}%;".format(peer, *run) for peer, run in runs.items()),
            f"floor {floor:.2g} s",
        )
        times[name] = runs
    plot_leads(times, options.out)


def plot_leads(times: dict[str, dict[str, list[float]]], path: Path) -> None:
    leads = np.array([np.min(list(runs.values())[1:], axis=0)[:2] / runs["accgen"][:2] for runs in times.values()])
    print("geometric mean lead: fit {:.1f}, predict {:.1f}".format(*np.exp(np.log(leads).mean(axis=0))))
    figure, ax = plt.subplots(figsize=(6.4, 2.8), layout="constrained")
    for shift, label, lead in zip((-0.2, 0.2), ("fit", "predict"), leads.T, strict=True):
        ax.bar_label(ax.bar(np.arange(len(times)) + shift, lead, 0.4, label=label), fmt="%.1f")
    ax.axhline(1, color="0.3", linewidth=1)
    ax.set_xticks(range(len(times)), list(times))
    ax.set(ylabel="Times faster than the best peer", ymargin=0.1)
    ax.legend()
    figure.savefig(path, dpi=90)


def linear(_: object) -> None:
    """Seconds for a linear fit, and accuracy, beside LIBLINEAR with the same loss, C and tolerance."""
    for make, rows, cost in ((noisy_words, 50000, 1), (records, 100000, 1), (fashion_tops, 20000, 0.1)):
        x, y = make(rows + 5000)
        print(make.__name__, x[:rows].shape, end=":")
        for model in (
            accgen.SVC(kernel="linear", C=cost),
            svm.LinearSVC(loss="hinge", C=cost, tol=1e-3, max_iter=50000),
        ):
            seconds = best_time(model.fit, x[:rows], y[:rows], repeats=2)
            print(f" {type(model).__name__} {seconds:.2f} s, {model.score(x[rows:], y[rows:]):.2%};", end="")
        print()


def probabilities(_: object) -> None:
    """A fit with probabilities, in plain fits."""
    for name, work in WORKLOADS.items():
        train = work.split()[0]
        models = (accgen.SVC(C=work.cost, gamma=work.gamma, cache_size=CACHE_MB, probability=p) for p in (False, True))
        plain, calibrated = (best_time(model.fit, *train) for model in models)
        print(f"{name}: {calibrated / plain:.2f}")


def types(options: argparse.Namespace) -> None:
    """Seconds to fit the other types on 20,000 rows, and MB beyond the arrays against the bound."""
    from sklearnex import svm as intelex

    pixels = fashion(20000)[0]
    narrow = datasets.make_friedman1(20000, noise=1, random_state=0)
    wide = pixels[:, :392], pixels[:, 392:].mean(axis=1) * 5
    cases: dict[str, Any] = {
        "narrow": ("SVR", narrow, {"C": 10, "gamma": 0.5}),
        "wide": ("SVR", wide, {"C": 1, "gamma": 0.02}),
        "one-class": ("OneClassSVM", (pixels[:, ::8].copy(), None), {"nu": 0.1, "gamma": 0.08}),
    }
    if not options.case:
        for name in cases:  # each in a process of its own, for its memory
            again(["types", "--case", name, *["--all-peers"] * options.all_peers])
        return
    kind, (x, y), settings = cases[options.case]
    Path("/proc/self/clear_refs").write_text("5")
    before = megabytes("VmRSS")
    getattr(accgen, kind)(**settings).fit(x, y)
    print(
        f"{options.case} {x.shape}: {megabytes('VmHWM') - before:.0f} MB of {2 * x.nbytes / 2**20 + 250:.0f};", end=""
    )
    for library, rows in ((accgen, x), (intelex, x.astype(np.float32)), (svm, x)):
        if hasattr(library, kind) and (library is not svm or options.case != "wide" or options.all_peers):
            model = getattr(library, kind)(**settings, cache_size=CACHE_MB)
            print(
                f" {library.__name__} {best_time(model.fit, rows, y, repeats=1 if library is svm else 2):.2f}", end=""
            )
    print()


def kernel(_: object) -> None:
    """The block kernel in floats, with its exp, timed as a whole prediction, as a part of sgemm's rate."""
    x = fashion(8000)[0]
    model = accgen.OneClassSVM(nu=0.99, gamma=0.01).fit(x[:4000])  # a classifier would be screened
    vectors = len(model.support_)
    rates = [(vectors * x.size / best_time(model.predict, x), sgemm_rate(vectors, *x.shape)) for _ in range(ROUNDS)]
    ours, theirs = np.max(rates, axis=0)
    print(f"{os.environ.get('ACCGEN_SIMD', 'the best path')}: {ours / theirs:.0%} of {sgemm_name()}")
    if "ACCGEN_SIMD" not in os.environ and "avx512" in subprocess.check_output([ACCGEN, "--version"], text=True):
        again(["kernel"], ACCGEN_SIMD="avx2", OPENBLAS_CORETYPE="Haswell")


def threads(_: object) -> None:
    """One thread's time over two's. sgemm's shows how much a second core is worth on this machine."""
    rates = {1: 0.0, 2: 0.0}
    for count in [*rates] * ROUNDS:
        with threadpool_limits(count):
            rates[count] = max(rates[count], sgemm_rate(2000, 8000, 784))
    print(f"sgemm: {rates[2] / rates[1]:.2f}")
    for name in ("fashion-10", "fashion-2"):
        train, work = WORKLOADS[name].split()[0], WORKLOADS[name]
        models = [accgen.SVC(C=work.cost, gamma=work.gamma, cache_size=CACHE_MB, n_jobs=n) for n in (1, 2)]
        one, two = np.min(
            [[best_time(model.fit, *train, repeats=1) for model in models] for _ in range(ROUNDS)], axis=0
        )
        print(f"{name}: {one / two:.2f}")


LARGE: dict[str, tuple[Callable[[int], Any], int, float]] = {
    "fashion": (fashion, 60000, 0.01),
    "balls": (balls, 1000000, 0.02),
    "words": (lambda count: words(count, 1000000, 120), 50000, 1),
}


def large(options: argparse.Namespace) -> None:
    """Time, and peak memory beyond the arrays, with the model, against twice the data + 200 MB of cache + 50."""
    if not options.case:
        for case in (f"{name}/{part}" for name in LARGE for part in (10, 1)):
            again(["large", "--case", case])
        return
    name, part = options.case.split("/")
    make, rows, gamma = LARGE[name]
    x, y = make(rows // int(part))
    data = (12 if hasattr(x, "nnz") else 8) * x.size / 2**20
    Path("/proc/self/clear_refs").write_text("5")
    before, model = megabytes("VmRSS"), accgen.SVC(C=10, gamma=gamma)
    seconds, peak = best_time(model.fit, x, y, repeats=1), megabytes("VmHWM")
    print(
        f"{name} {x.shape}: {seconds:.1f} s, {len(model.support_)} vectors,",
        f"{peak - before:.0f} MB of {2 * data + 250:.0f}",
    )


def small(_: object) -> None:
    """Milliseconds for a fit on 50 rows and a prediction of one row; seconds for linear fits."""
    from sklearnex.svm import SVC as Intelex

    x, y = balls(50)
    for name, model in (("accgen", accgen.SVC()), ("scikit-learn", svm.SVC())):
        print(
            f"{name}: {1e3 * best_time(model.fit, x, y, repeats=200):.3f}",
            f"/ {1e3 * best_time(model.predict, x[:1], repeats=200):.3f} ms",
        )
    for name in ("letter", "words"):
        x, y = WORKLOADS[name].split()[0]
        ours = best_time(accgen.SVC(kernel="linear", C=10).fit, x, y)
        print(
            f"linear {name}: accgen {ours:.3f} s,",
            f"intelex {best_time(Intelex(kernel='linear', C=10).fit, x.astype(np.float32), y, repeats=2):.3f} s",
        )


def quietly(*words: object) -> str:
    return subprocess.run([str(word) for word in words], check=True, capture_output=True, text=True).stdout


def reading(_: object) -> None:
    """Scaling the fashion file beside svm-scale, and the peak memory of predicting it once and four times over."""
    save(fashion(20000), Path("data"))
    quietly("sh", "-c", f"head -50 data | {ACCGEN} train - model")
    ours, theirs = (
        best_time(quietly, "sh", "-c", f"{program} -l 0 data >/dev/null", repeats=1)
        for program in (f"{ACCGEN} scale", "svm-scale")
    )
    print(
        f"scale: accgen {ours:.2f} s, svm-scale {theirs:.2f} s;",
        f"reading alone {best_time(quietly, ACCGEN, 'predict', 'data', 'model'):.2f} s",
    )
    for count in (1, 4):
        print(
            f"x{count}:",
            quietly(
                "sh", "-c", f"cat {'data ' * count} | /usr/bin/time -f '%M KB' {ACCGEN} predict -q - model out 2>&1"
            ).strip(),
        )


def grid(_: object) -> None:
    """svm-grid's 110 settings on 2,000 rows of letter, and each choice's accuracy on other rows."""
    (x, y), test = WORKLOADS["letter"].split()
    save((x[:2000], y[:2000]), Path("data"))
    costs, gammas = ([2.0**power for power in powers] for powers in (range(-5, 16, 2), range(3, -16, -2)))
    model = accgen.SVC(method_params={"tune": True, "cost_grid": costs, "gamma_grid": gammas})
    ours = best_time(model.fit, x[:2000], y[:2000], repeats=1)
    Path("grid.py").write_text(
        re.sub(r"nr_local_worker = \d+", "nr_local_worker = 2", Path("/usr/bin/svm-grid").read_text())
    )
    start = time.perf_counter()
    cost, gamma, _ = quietly(
        sys.executable, "grid.py", "-gnuplot", "null", "-svmtrain", "/usr/bin/svm-train", "data"
    ).split()[-3:]
    theirs, chosen = time.perf_counter() - start, svm.SVC(C=float(cost), gamma=float(gamma)).fit(x[:2000], y[:2000])
    print(
        f"accgen {ours:.1f} s, C {model.C_}, gamma {model.gamma_}, {model.score(*test):.2%};",
        f"svm-grid {theirs:.1f} s, C {cost}, gamma {gamma}, {chosen.score(*test):.2%}",
    )


def transfer(_: object) -> None:
    """fashion-10 with 10 sources of 2,000 rows each."""
    x, y = fashion(40000)
    settings: dict[str, Any] = {"C": 10, "gamma": 0.01, "cache_size": CACHE_MB}
    sources = [
        accgen.SVC(**settings).fit(x[first : first + 2000], y[first : first + 2000])
        for first in range(20000, 40000, 2000)
    ]
    for method in ("none", "accgen", "auto"):
        model = accgen.SVC(**settings, method=method, sources=sources)
        print(f"{method}: {best_time(model.fit, x[:20000], y[:20000], repeats=1):.2f} s")


def again(arguments: list[str], **environment: str) -> None:
    sys.stdout.flush()
    subprocess.run([sys.executable, __file__, "--bare", *arguments], check=True, env={**os.environ, **environment})


def main() -> None:
    every = (peers, linear, probabilities, types, kernel, threads, large, small, reading, grid, transfer)
    trials = {trial.__name__: trial for trial in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help=f"some of: {', '.join(trials)}")
    parser.add_argument(
        "--all-peers", action="store_true", help="scikit-learn on the fashion sets too, which takes minutes"
    )
    parser.add_argument("--peer-repeats", type=int, default=3)
    parser.add_argument("--out", type=lambda path: Path(path).resolve(), default=ACCGEN.with_name("speed.png"))
    parser.add_argument("--case", help=argparse.SUPPRESS)
    parser.add_argument("--bare", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in options.only or trials:
            if not options.bare:
                print(f"\n{trials[name].__doc__}", flush=True)
            trials[name](options)


if __name__ == "__main__":
    main()

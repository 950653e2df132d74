"""Reruns the study of the AccGenSVM paper, and writes its tables and plots."""

import argparse
import time
import warnings
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from tasks import SOURCES, Rows, Task, drifted, fashion, office
from tqdm import tqdm

from accgen import SVC

METHODS = ("accgen", "asvm", "pmt", "mmkt", "greedytl", "mtsvm", "hmca", "svmplus")
SOURCE_SHARES = (10, 25, 50, 100)
DRIFTS = range(0, 101, 10)
OPEN = {"kl": "inf"}

# By what was measured and on what, a number for each episode.
Results = dict[tuple[str, str, int], list[float]]


def paper_svc(method: str = "none", sources: list[SVC] | None = None, **params: Any) -> SVC:
    return SVC(**{"C": 1, "gamma": "auto", **params}, method=method, sources=sources)


def mean_bound(train: Rows, sources: list[SVC]) -> float:
    """The mean of Eq. 6's bounds, with the gate open."""
    bounds = np.ones(len(train[1]))
    for source in sources:
        coefficients, vectors = source.dual_coef_[0], source.support_vectors_
        for label in (1, -1):
            rows, side = train[1] == label, coefficients * label > 0
            nearest = np.argsort(cdist(train[0][rows], vectors[side]), axis=1, kind="stable")[:, :3]
            bounds[rows] += np.abs(coefficients[side])[nearest].sum(axis=1)
    return float(bounds.mean())


def measure(results: Results, name: str, level: int, model: SVC, train: Rows, test: Rows) -> None:
    start = time.perf_counter()
    model.fit(*train)
    results["ms", name, level].append(1000 * (time.perf_counter() - start))
    results["accuracy", name, level].append(100 * model.score(*test))
    results["iterations", name, level].append(model.n_iter_.sum())
    results["sources", name, level].append(model.explain().summary["sources_used"])


def run_tables(results: Results, train: Rows, test: Rows, sources: list[SVC], their_rows: list[Rows]) -> None:
    warm = {"start": "sources"}
    models = {
        "TH": paper_svc(),
        "TH, tuned": SVC(method_params={"tune": True}),
        "TH, C at the mean bound": paper_svc(C=mean_bound(train, sources)),
        "accgen, gate open": paper_svc("accgen", sources, method_params=OPEN),
        **{method: paper_svc(method, sources) for method in METHODS},
        "auto": SVC(sources=sources),
        "TH, from sources": paper_svc("none", sources, method_params=warm),
        "accgen, from sources": paper_svc("accgen", sources, method_params=warm),
    }
    for name, model in models.items():
        measure(results, name, -1, model, train, test)
    x, y = (np.concatenate(part) for part in zip(train, *their_rows, strict=True))
    measure(results, "S+TH", -1, paper_svc(), (x, y), test)
    results["accuracy", "SH", -1].append(100 * float(np.mean([source.score(*test) for source in sources])))


def run_task(task: Task, repeats: int, results: dict[str, Results], advance: Callable[[], object]) -> None:
    rng = np.random.default_rng(0)
    for train, test, their_rows in task.episodes(repeats, rng):
        sources = [paper_svc().fit(*rows) for rows in their_rows]
        run_tables(results["tables"], train, test, sources, their_rows)
        for share in SOURCE_SHARES:
            some = sources[: -(-share * SOURCES // 100)]
            measure(results["sources"], "TH", share, paper_svc(), train, test)
            for method in ("accgen", "asvm"):
                measure(results["sources"], method, share, paper_svc(method, some), train, test)
        for level in DRIFTS:
            moved = [drifted(rows, level / 100, rng) for rows in (train, test)]
            for method in ("none", "accgen", "asvm", "greedytl"):
                model = paper_svc(method, None if method == "none" else sources)
                measure(results["drift"], "TH" if method == "none" else method, level, model, *moved)
        advance()


def tables(sets: dict[str, Results]) -> str:
    def table(title: str, measures: dict[str, str], names: list[str]) -> str:
        head = [f"{name}{'' if len(measures) == 1 else ', ' + what}" for name in sets for what in measures]
        rows = [[title, *head], ["---"] * (len(head) + 1)]
        for name in names:
            rows.append(
                [
                    name,
                    *(
                        format(np.mean(results[what, name, -1]), form)
                        for results in sets.values()
                        for what, form in measures.items()
                    ),
                ]
            )
        return "".join(f"| {' | '.join(row)} |\n" for row in rows)

    scored = ["TH", "SH", "S+TH", *METHODS, "auto", "accgen, gate open", "TH, C at the mean bound", "TH, tuned"]
    counted = ["TH", "TH, from sources", "asvm", "accgen", "accgen, from sources"]
    return (
        table("Accuracy", {"accuracy": ".1f"}, scored)
        + "\n"
        + table("Method", {"iterations": ".0f", "ms": ".1f"}, counted)
    )


def curve(results: Results, what: str, name: str) -> tuple[list[int], NDArray[np.float64]]:
    levels = [key[2] for key in results if key[:2] == (what, name)]
    return levels, np.array([np.mean(results[what, name, level]) for level in levels])


def plot(sets: dict[str, Results], measures: dict[str, str], across: str, path: Path) -> None:
    figure, axes = plt.subplots(
        len(measures),
        len(sets),
        figsize=(4 * len(sets), 2.6 * len(measures)),
        squeeze=False,
        sharex=True,
        layout="constrained",
    )
    for column, (title, results) in zip(axes.T, sets.items(), strict=True):
        levels, passed = curve(results, "sources", "accgen")
        for ax, (what, label) in zip(column, measures.items(), strict=True):
            for number, name in enumerate(dict.fromkeys(key[1] for key in results)):
                if what != "sources" or name == "accgen":
                    ax.plot(*curve(results, what, name), "o-", markersize=3, color=f"C{number}", label=name)
            if "sources" in measures and not passed.all():
                ax.axvline(levels[int(np.argmin(passed))], color="0.5", linestyle=":", label="the gate stops all")
            ax.set_ylabel(label)
        column[0].set_title(title)
        column[0].legend(fontsize="small")
        column[-1].set_xlabel(across)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("office", nargs="?", type=Path, help="a folder with one LIBSVM file of word counts per domain")
    parser.add_argument("--out", type=Path, default=Path("build/experiments"))
    parser.add_argument("--quick", action="store_true", help="one small episode for each task")
    options = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    sets = {"Office": (office(options.office), 30)} if options.office else {}
    sets["Fashion-MNIST"] = fashion(1000 if options.quick else 10000), 6
    results: dict[str, dict[str, Results]] = {name: defaultdict(lambda: defaultdict(list)) for name in sets}
    with tqdm(total=sum(len(tasks) * (1 if options.quick else repeats) for tasks, repeats in sets.values())) as bar:
        for name, (tasks, repeats) in sets.items():
            for task in tasks:
                run_task(task, 1 if options.quick else repeats, results[name], bar.update)
    text, by_sources, by_drift = (
        {name: results[name][part] for name in sets} for part in ("tables", "sources", "drift")
    )
    options.out.mkdir(parents=True, exist_ok=True)
    (options.out / "tables.md").write_text(tables(text))
    plot(
        by_sources,
        {"accuracy": "Accuracy", "iterations": "Iterations"},
        "Sources used, %",
        options.out / "paper-sources.png",
    )
    plot(
        by_drift,
        {"accuracy": "Accuracy", "sources": "Sources past the gate"},
        "Drift, %",
        options.out / "paper-drift.png",
    )
    print(tables(text))


if __name__ == "__main__":
    main()

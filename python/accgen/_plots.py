"""Plots in the manner of scikit-learn's Display classes. They need matplotlib."""

import math
from typing import Any

import numpy as np
from sklearn.base import clone, is_regressor
from sklearn.model_selection import learning_curve

from ._assess import assess, check
from ._data import Array
from ._functions import compare
from ._svc import SVC
from ._table import Table

_COLOURS = {"baseline": "0.6", "alone": "0.2", "method": "C0", "source": "C1"}


def _axes(ax: Any, height: float) -> Any:
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=(6.4, height), layout="constrained")[1]


class AssessmentDisplay:
    """Each figure that an assessment can plot, side by side: calibration, ROC, net benefit and the confusion matrix."""

    def __init__(self, table: Table) -> None:
        self.table = table

    @classmethod
    def from_estimator(cls, estimator: Any, X: Any, y: Any, **params: Any) -> "AssessmentDisplay":
        """`params` are those of `accgen.assess`."""
        return cls(assess(estimator, X, y, **params)).plot()

    def plot(self) -> "AssessmentDisplay":
        import matplotlib.pyplot as plt

        painters = {
            "calibration": _paint_calibration,
            "roc": _paint_roc,
            "net_benefit": _paint_net_benefit,
            "confusion": _paint_confusion,
        }
        names = [name for name in painters if name in self.table.parts]
        self.figure_, axes = plt.subplots(
            1, len(names), figsize=(3.4 * len(names), 3.4), layout="constrained", squeeze=False
        )
        self.axes_ = dict(zip(names, axes[0], strict=True))
        for name, ax in self.axes_.items():
            painters[name](
                ax,
                {
                    column: np.array([row[column] for row in self.table.parts[name]])
                    for column in self.table.parts[name][0]
                },
            )
        return self


def _paint_calibration(ax: Any, part: dict[str, Array]) -> None:
    ax.axline((part["expected"][0],) * 2, slope=1, color="0.6", linestyle="--")
    ax.vlines(part["expected"], part["low"], part["high"])
    ax.plot(part["expected"], part["observed"], "o")
    ax.set(xlabel="Expected", ylabel="Observed")


def _paint_roc(ax: Any, part: dict[str, Array]) -> None:
    ax.axline((0, 0), slope=1, color="0.6", linestyle="--")
    ax.plot(part["false_alarms"], part["sensitivity"])
    ax.set(xlabel="False alarms, %", ylabel="Events found, %")


def _paint_net_benefit(ax: Any, part: dict[str, Array]) -> None:
    ax.axhline(0, color="0.6", linestyle="--", label="None")
    ax.plot(part["threshold"], part["model"], label="The model")
    ax.plot(part["threshold"], part["all"], label="All rows")
    height = max(part["model"].max(), abs(part["all"][0]))
    ax.set(xlabel="Threshold", ylabel="Net benefit", ylim=(-height / 5, 1.1 * height))
    ax.legend()


def _paint_confusion(ax: Any, part: dict[str, Array]) -> None:
    counts = np.column_stack([part[f"predicted:{name}"] for name in part["class"]])
    ax.figure.colorbar(ax.imshow(counts, cmap="Blues", vmin=0), ax=ax, label="Rows", shrink=0.7)
    ax.set_xticks(range(len(counts)), part["class"], parse_math=False)
    ax.set_yticks(range(len(counts)), part["class"], parse_math=False)
    ax.set(xlabel="Predicted", ylabel="True")


class EffectsDisplay:
    """The effect of each of the columns that matter most. For an update, the old model's is beside it."""

    def __init__(self, table: Table) -> None:
        self.table = table

    @classmethod
    def from_estimator(cls, estimator: Any, *, columns: int = 6) -> "EffectsDisplay":
        return cls(estimator.effects()).plot(columns)

    def plot(self, columns: int = 6) -> "EffectsDisplay":
        import matplotlib.pyplot as plt

        shown, points = self.table[:columns], iter(self.table.parts["curves"])
        across, down = min(3, len(shown)), math.ceil(len(shown) / 3)
        self.figure_ = plt.figure(figsize=(3.4 * across, 2.6 * down), layout="constrained")
        self.axes_ = {}
        for number, row in enumerate(shown, 1):
            ax = self.axes_[row["column"]] = self.figure_.add_subplot(down, across, number)
            _paint_effect(ax, [next(points) for _ in range(row["points"])])
            ax.set_title(f"{row['column']}: {row['share']:.0f}%", parse_math=False)
            ax.set_ylabel(f"Log odds of {row['class']}" if "class" in row else "Added to the answer", parse_math=False)
        return self


def _paint_effect(ax: Any, points: list[dict[str, Any]]) -> None:
    has_categories = all(isinstance(point["category"], str) for point in points)
    places = range(len(points)) if has_categories else [point["value"] for point in points]
    ax.axhline(0, color="0.6", linestyle="--")
    ax.plot(places, [point["effect"] for point in points], "o" if has_categories else "-", label="This model")
    if not all(math.isnan(point["old_effect"]) for point in points):
        ax.plot(places, [point["old_effect"] for point in points], "x" if has_categories else "-", label="The old one")
        ax.legend()
    if has_categories:
        ax.set_xticks(places, [point["category"] for point in points], rotation=45, ha="right", parse_math=False)


class ComparisonDisplay:
    """Each method's and source's gain over the tuned data alone, with its standard error."""

    def __init__(self, table: Table) -> None:
        self.table = table

    @classmethod
    def from_data(cls, X: Any, y: Any, sources: Any, *, ax: Any = None, **params: Any) -> "ComparisonDisplay":
        """`params` are those of `accgen.compare`."""
        return cls(compare(X, y, sources, **params)).plot(ax)

    def plot(self, ax: Any = None) -> "ComparisonDisplay":
        rows = [row for row in self.table if row["kind"] != "baseline" and not math.isnan(row["gain"])]
        self.ax_ = ax = _axes(ax, 1 + 0.25 * len(rows))
        self.figure_ = ax.figure
        for place, row in enumerate(rows):
            ax.errorbar(row["gain"], place, xerr=row["standard_error"], fmt="o", capsize=3, color=_COLOURS[row["kind"]])
        ax.axvline(0, color="0.7", linewidth=1, zorder=0)
        names = [row["name"] + (", unchanged" if row["kind"] == "source" else "") for row in rows]
        ax.set_yticks(range(len(rows)), names, parse_math=False)
        metric = self.table.summary["metric"]
        metric = {"balanced": "balanced accuracy", "r2": "R² in percent"}.get(metric, metric)
        ax.set(ylim=(len(rows) - 0.5, -0.5), xlabel=f"Points of {metric} over the tuned target alone")
        return self


class DriftDisplay:
    """How far each of the columns that moved most has moved. Those that pass the test are in colour."""

    def __init__(self, table: Table) -> None:
        self.table = table

    @classmethod
    def from_estimator(cls, estimator: Any, X: Any, *, ax: Any = None) -> "DriftDisplay":
        return cls(check(estimator, X)).plot(ax)

    def plot(self, ax: Any = None) -> "DriftDisplay":
        rows = self.table
        self.ax_ = ax = _axes(ax, 1.4 + 0.25 * len(rows))
        self.figure_ = ax.figure
        colours = ["C3" if row["moved"] else "0.7" for row in rows]
        self.bars_ = ax.barh(range(len(rows)), [row["shift"] for row in rows], color=colours)
        ax.set_yticks(range(len(rows)), [row["column"] for row in rows], parse_math=False)
        ax.set(ylim=(len(rows) - 0.5, -0.6), xlim=(0, 100), xlabel="Rows that have shifted, in percent")
        ax.set_title("The data has drifted" if rows.summary["drifted"] else "No drift is seen")
        return self


class ExplanationDisplay:
    """What each source gave to each class, or without classes to the model."""

    def __init__(self, table: Table) -> None:
        self.table = table

    @classmethod
    def from_estimator(cls, estimator: SVC, *, ax: Any = None) -> "ExplanationDisplay":
        return cls(estimator.explain()).plot(ax)

    def plot(self, ax: Any = None) -> "ExplanationDisplay":
        if not self.table:
            raise ValueError("the model had no sources")
        columns = [name for name in self.table[0] if name.startswith("gave:")] or ["vectors"]
        self.ax_ = ax = _axes(ax, 1.6 + 0.25 * len(self.table))
        self.figure_ = ax.figure
        self.im_ = ax.imshow(
            [[row[name] for name in columns] for row in self.table], cmap="Blues", vmin=0, aspect="auto"
        )
        ax.set_xticks(range(len(columns)), [name.removeprefix("gave:") for name in columns], parse_math=False)
        names = [row["source"] + ("" if row["used"] else f" ({row['outcome']})") for row in self.table]
        ax.set_yticks(range(len(names)), names, parse_math=False)
        ax.set_xlabel("" if columns == ["vectors"] else "Class")
        ax.figure.colorbar(
            self.im_, ax=ax, label="Bounds raised" if self.table.summary["method"] == "accgen" else "Vectors given"
        )
        return self


class TransferCurveDisplay:
    """Learning curves with and without the sources. The scores have a row per size, and a column per fold."""

    def __init__(
        self, train_sizes: Array, scores_with: Array, scores_without: Array, score_name: str = "Score"
    ) -> None:
        self.train_sizes, self.scores_with, self.scores_without = train_sizes, scores_with, scores_without
        self.score_name = score_name

    @classmethod
    def from_estimator(
        cls, estimator: SVC, X: Any, y: Any, *, scoring: Any = "balanced_accuracy", ax: Any = None, **params: Any
    ) -> "TransferCurveDisplay":
        """`params` are those of `learning_curve`. Without sources the estimator is still tuned. A regressor's usual
        score is R²."""
        alone = clone(estimator).set_params(sources=None, method="auto", method_params=None)
        scoring = "r2" if is_regressor(estimator) and scoring == "balanced_accuracy" else scoring
        params = {"shuffle": True, "random_state": 0, "scoring": scoring, **params}
        (sizes, _, with_sources), (_, _, without) = (
            learning_curve(each, X, y, **params) for each in (estimator, alone)
        )
        name = scoring.replace("_", " ").capitalize() if isinstance(scoring, str) else "Score"
        return cls(sizes, with_sources, without, name).plot(ax)

    def plot(self, ax: Any = None) -> "TransferCurveDisplay":
        self.ax_ = ax = _axes(ax, 3.4)
        self.figure_ = ax.figure
        for name, scores in (("With the sources", self.scores_with), ("Alone, tuned", self.scores_without)):
            mean, error = np.nanmean(scores, axis=1), np.nanstd(scores, axis=1) / np.sqrt(scores.shape[1])
            ax.plot(self.train_sizes, mean, "o-", label=name)
            ax.fill_between(self.train_sizes, mean - error, mean + error, alpha=0.2)
        ax.set(xlabel="Labelled rows", ylabel=self.score_name)
        ax.legend()
        return self

"""Follows each column through a pipeline's steps, to what a model's table and scaling can express."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    MinMaxScaler,
    OneHotEncoder,
    RobustScaler,
    StandardScaler,
)

from ._cells import cell_text

WAY_OUT = "Transform X with pipe[:-1], and pass pipe[-1] as the source"


@dataclass(frozen=True)
class Feature:
    """(value - centre) / spread, where the value is a column's number, or 1 if its cell is `category`."""

    column: int
    category: str | None = None
    centre: float = 0.0
    spread: float = 1.0
    fill: Any = None  # the value for a missing cell
    baseline: str | None = None  # the column's category that has no feature


def _refusal(step: Any, cause: str = "cannot be part of a model") -> TypeError:
    return TypeError(f"a source's pipeline may impute, scale and encode, but the step {step!r} {cause}. {WAY_OUT}")


def _scaled(features: list[Feature], centres: Any, spreads: Any) -> list[Feature]:
    centres, spreads = (np.broadcast_to(numbers, len(features)) for numbers in (centres, spreads))
    return [
        replace(feature, centre=feature.centre + feature.spread * centre, spread=feature.spread * spread)
        for feature, centre, spread in zip(features, centres, spreads, strict=True)
    ]


def _imputed(step: Any, features: list[Feature]) -> list[Feature]:
    if step.add_indicator or cell_text(step.missing_values) != "?":
        raise _refusal(step, "adds indicators, or takes another value than NaN as missing")
    imputed = []
    for feature, value in zip(features, step.statistics_, strict=True):
        if cell_text(value) == "?" and not isinstance(value, str):
            continue  # it drops a column that was all missing
        fill = value if isinstance(value, str) else feature.centre + feature.spread * value
        imputed.append(feature if feature.fill is not None else replace(feature, fill=fill))
    return imputed


def _encoded(step: Any, features: list[Feature]) -> list[Feature]:
    if any(rare is not None for rare in getattr(step, "infrequent_categories_", ())):
        raise _refusal(step, "merges infrequent categories")
    dropped = [None] * len(features) if step.drop_idx_ is None else step.drop_idx_
    encoded = []
    for feature, categories, drop in zip(features, step.categories_, dropped, strict=True):
        texts = [cell_text(category) for category in categories]
        if (
            "?" in texts
            or len(set(texts)) < len(texts)
            or (feature.category, feature.centre, feature.spread) != (None, 0, 1)
        ):
            raise _refusal(step, "has a category for missing cells, or does not encode a column as it was given")
        fill = None if feature.fill is None else cell_text(feature.fill)
        baseline = None if drop is None else texts.pop(drop)
        encoded += [Feature(feature.column, text, fill=float(text == fill), baseline=baseline) for text in texts]
    return encoded


def _joined(step: Any, features: list[Feature]) -> list[Feature]:
    joined = []
    for name, transformer, _ in step.transformers_:
        chosen = [features[c] for c in step._transformer_to_input_indices[name]]
        if chosen and transformer != "drop":
            if (weight := (step.transformer_weights or {}).get(name, 1)) <= 0:
                raise _refusal(step, "has a weight of 0 or less")
            joined += _scaled(follow([transformer], chosen), 0, 1 / weight)
    return joined


def _min_max(step: Any, features: list[Feature]) -> list[Feature]:
    if step.clip:
        raise _refusal(step, "clips")
    return _scaled(features, -step.min_ / step.scale_, 1 / step.scale_)


def _max_abs(step: Any, features: list[Feature]) -> list[Feature]:
    if getattr(step, "clip", False):
        raise _refusal(step, "clips")
    return _scaled(features, 0, step.scale_)


_STEPS: dict[type, Callable[[Any, list[Feature]], list[Feature]]] = {
    StandardScaler: lambda step, x: _scaled(
        x, step.mean_ if step.with_mean else 0, step.scale_ if step.with_std else 1
    ),
    RobustScaler: lambda step, x: _scaled(
        x, step.center_ if step.with_centering else 0, step.scale_ if step.with_scaling else 1
    ),
    MinMaxScaler: _min_max,
    MaxAbsScaler: _max_abs,
    SimpleImputer: _imputed,
    OneHotEncoder: _encoded,
    ColumnTransformer: _joined,
    Pipeline: lambda step, x: follow([inner for _, inner in step.steps], x),
}


def follow(steps: list[Any], features: list[Feature]) -> list[Feature]:
    for step in steps:
        if step is None or step == "passthrough" or (type(step) is FunctionTransformer and step.func is None):
            continue
        if type(step) not in _STEPS:
            raise _refusal(step)
        features = _STEPS[type(step)](step, features)
    if len({(feature.column, feature.category) for feature in features}) < len(features):
        raise _refusal(steps[-1], "uses a column twice")
    return features


def unused_columns(step: Any) -> set[int]:
    """Those that a pipeline's first step is given, and drops."""
    if not isinstance(step, ColumnTransformer):
        return set()
    used = (
        step._transformer_to_input_indices[name] for name, transformer, _ in step.transformers_ if transformer != "drop"
    )
    return set(range(step.n_features_in_)).difference(*used)

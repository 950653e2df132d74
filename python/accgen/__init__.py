"""Support vector machines that learn from earlier models."""

from ._assess import assess, check
from ._functions import compare, load
from ._library import lib
from ._linear_source import linear_source
from ._plots import (
    AssessmentDisplay,
    ComparisonDisplay,
    DriftDisplay,
    EffectsDisplay,
    ExplanationDisplay,
    TransferCurveDisplay,
)
from ._svc import SVC, NuSVC
from ._table import Table
from ._unlabelled import adapt, suggest
from ._without_classes import SVR, NuSVR, OneClassSVM

__version__: str = lib.accgen_version().decode()
__all__ = [
    "SVC",
    "SVR",
    "AssessmentDisplay",
    "ComparisonDisplay",
    "DriftDisplay",
    "EffectsDisplay",
    "ExplanationDisplay",
    "NuSVC",
    "NuSVR",
    "OneClassSVM",
    "Table",
    "TransferCurveDisplay",
    "adapt",
    "assess",
    "check",
    "compare",
    "linear_source",
    "load",
    "suggest",
]

"""Support vector classifiers that learn from earlier models."""

from ._functions import compare, load
from ._library import lib
from ._plots import ComparisonDisplay, DriftDisplay, ExplanationDisplay, TransferCurveDisplay
from ._svc import SVC
from ._table import Table
from ._unlabelled import adapt, check, suggest

__version__: str = lib.accgen_version().decode()
__all__ = [
    "SVC",
    "ComparisonDisplay",
    "DriftDisplay",
    "ExplanationDisplay",
    "Table",
    "TransferCurveDisplay",
    "adapt",
    "check",
    "compare",
    "load",
    "suggest",
]

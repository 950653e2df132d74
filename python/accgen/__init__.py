"""Support vector classifiers that learn from earlier models."""

from ._functions import compare, load
from ._library import lib
from ._plots import ComparisonDisplay, ExplanationDisplay, TransferCurveDisplay
from ._svc import SVC
from ._table import Table

__version__: str = lib.accgen_version().decode()
__all__ = ["SVC", "ComparisonDisplay", "ExplanationDisplay", "Table", "TransferCurveDisplay", "compare", "load"]

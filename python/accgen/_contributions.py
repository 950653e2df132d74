"""What each column adds to an answer."""

from typing import Any

import numpy as np

from ._data import Array


class Contributions(np.ndarray[Any, Any]):
    """An array with a row for each of X's, and a column for each of `feature_names`; with over two classes, one such
    table for each. Added to `base_values`, a row's amounts give its answer. `shap.summary_plot` takes it as it is."""

    base_values: Array
    feature_names: list[str]

    @classmethod
    def of(cls, amounts: Array, base_values: Array, feature_names: list[str]) -> "Contributions":
        result = np.ascontiguousarray(amounts).view(cls)
        result.base_values, result.feature_names = base_values, feature_names
        return result

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is worked out from it is a plain array."""
        return array[()] if return_scalar else np.asarray(array)

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[key]

    def __reduce__(self) -> Any:
        return Contributions.of, (np.asarray(self), self.base_values, self.feature_names)

    @property
    def values(self) -> Array:
        return np.asarray(self)

    def to_shap(self, X: Any = None) -> Any:
        """A `shap.Explanation`, for SHAP's newer plots. With X, those show the columns' values too."""
        import shap

        data = None if X is None or np.shape(X)[1] != self.shape[1] else np.asarray(X)
        base_values = np.broadcast_to(self.base_values, (len(self), *self.shape[2:]))
        return shap.Explanation(self.values, base_values, data, feature_names=self.feature_names)

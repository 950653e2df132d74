"""LightGBM's and XGBoost's own classes, in the manner of scikit-learn's."""

import json
from typing import Any

import numpy as np

from ._data import Array


class BoostedValues:
    def __init__(self, booster: Any, names: Any) -> None:
        self.booster = booster
        if names:
            self.feature_names_in_ = np.array(names, object)

    def predict(self, X: Any) -> Array:
        predict = getattr(self.booster, "inplace_predict", self.booster.predict)
        return np.asarray(predict(X), np.float64)


class BoostedClasses(BoostedValues):
    """A booster knows its classes only by their numbers."""

    def __init__(self, booster: Any, names: Any, count: int) -> None:
        super().__init__(booster, names)
        self.classes_ = np.arange(count)

    def predict_proba(self, X: Any) -> Array:
        values = self.predict(X)
        return values if values.ndim == 2 else np.column_stack([1 - values, values])


def as_estimator(source: Any) -> Any:
    """Anything but a booster stays as it is."""
    if type(source).__name__ != "Booster":
        return source
    if hasattr(source, "save_config"):
        learner = json.loads(source.save_config())["learner"]
        goal, names = learner["objective"]["name"], source.feature_names
        count = int(learner["learner_model_param"]["num_class"])
    else:
        head = source.dump_model(num_iteration=1)
        goal, names, count = head.get("objective", ""), head["feature_names"], head["num_class"]
        names = None if names[:1] == ["Column_0"] else names
    if goal in ("multi:softmax", "binary:hinge", "binary:logitraw"):
        raise TypeError(f"a booster with the objective {goal} gives no probabilities; pass it as an XGBClassifier")
    has_classes = count > 1 or goal.startswith(("binary", "cross_entropy"))
    return BoostedClasses(source, names, max(2, count)) if has_classes else BoostedValues(source, names)

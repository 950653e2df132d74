"""A source from weights that were published, or from the embeddings of the classes' names."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.utils import check_array

from ._data import label_text
from ._functions import estimator_of
from ._model import Model


def _of_terms(terms: Mapping[Any, Any], intercept: Any, classes: Any, regression: bool) -> Any:
    rows = [[str(term), *map(repr, np.ravel(values).astype(float).tolist())] for term, values in terms.items()]
    width, texts = len(rows[0]) - 1, [] if classes is None else list(map(label_text, classes))
    if not regression and len(texts) not in ((0, 2) if width == 1 else (width,)):
        raise ValueError(f"a term has {width} weights, and there are {len(texts)} classes")
    if intercept is not None:
        rows.append(["intercept", *map(repr, np.broadcast_to(intercept, width).astype(float).tolist())])
    headings = [f"P({text})" for text in texts] if width > 1 else [" against ".join(texts[::-1]) or "coefficient"]
    model = Model.of_terms("weights", [["term", *headings], *rows], "epsilon_svr" if regression else "c_svc")
    return estimator_of(model, "weights")


def linear_source(
    weights: Any = None,
    intercept: Any = None,
    *,
    classes: Any = None,
    regression: bool = False,
    embeddings: Any = None,
    sharpness: float = 20.0,
) -> Any:
    """A fitted linear or logistic model, to predict with or to give as a source.

    `weights` maps terms, such as "age" and "smokes=yes", to coefficients; or it is an array with one for each column.
    They give the log odds of the second of `classes`, which are 0 and 1 by default. With more classes, a term has a
    coefficient for each, and an array a row.

    Or give `embeddings`, with a row for each class's name. A class's log odds are then `sharpness` times the cosine
    to a row, which must have the length 1.
    """
    if (weights is None) == (embeddings is None):
        raise ValueError("give either weights or embeddings")
    if hasattr(weights, "keys"):
        terms = weights.T.to_dict("list") if hasattr(weights, "columns") else dict(weights)
        return _of_terms(
            terms, intercept, getattr(weights, "columns", None) if classes is None else classes, regression
        )
    table = check_array(np.atleast_2d(weights)) if embeddings is None else sharpness * normalize(embeddings)
    offsets = np.broadcast_to(0.0 if intercept is None else intercept, len(table)).astype(float)
    model = LinearRegression() if regression else LogisticRegression()
    model.n_features_in_ = table.shape[1]
    if regression:
        model.coef_, model.intercept_ = table.reshape(table.shape[1]), offsets[0]
        return model
    if len(table) == 1:
        table, offsets = np.vstack([0 * table, table]), np.append(0, offsets)
    labels = np.arange(len(table)) if classes is None else np.asarray(classes)
    model.classes_, order = np.unique(labels, return_index=True)
    if len(order) != len(table) or len(labels) != len(table):
        raise ValueError(f"there are weights for {len(table)} classes, and {len(order)} different classes")
    table, offsets = table[order], offsets[order]
    model.coef_, model.intercept_ = (np.diff(table, axis=0), np.diff(offsets)) if len(table) == 2 else (table, offsets)
    return model

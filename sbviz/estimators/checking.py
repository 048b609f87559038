"""scikit-learn's conventions for X and y, on top of the checks in `tables`."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_random_state, column_or_1d

from sbviz.budget import whole_number
from sbviz.errors import InputError
from sbviz.tables import Data
from sbviz.tables.columns import has_names, unmasked


def training_data(X: ArrayLike, y: ArrayLike | None, weights: ArrayLike | None) -> Data:
    """What `fit` was given, with every row for training."""
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None.")
    try:
        target = (
            y if isinstance(y, pd.Series | pd.DataFrame) else column_or_1d(unmasked(y), warn=True)
        )
        inputs = _table(X)
    except ValueError as error:
        raise InputError(str(error)) from error
    return Data.from_arrays(inputs, target, weights=weights)


def prediction_table(estimator: Any, X: ArrayLike) -> Any:
    """What `predict` was given, uncopied. It keeps its names if the training table had names."""
    if hasattr(estimator, "feature_names_in_") and has_names(X):
        return X
    try:
        rows = np.asarray(_table(X))
    except ValueError as error:
        raise InputError(str(error)) from error
    if rows.shape[1] != estimator.n_features_in_:
        raise InputError(
            f"X has {rows.shape[1]} features, but {type(estimator).__name__} is expecting "
            f"{estimator.n_features_in_} features as input."
        )
    return rows


def seed_from(random_state: object) -> int:
    """A whole number as it is, or a draw from a RandomState or, for None, numpy's own."""
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31 - 1))
    return whole_number("random_state", random_state, 0)


def _table(X: ArrayLike) -> Any:
    # NaN and infinity pass here, because `tables` names their column and row.
    return X if has_names(X) else check_array(unmasked(X), ensure_all_finite=False)

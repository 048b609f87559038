"""scikit-learn's conventions for X and y, on top of the checks in `tables`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_random_state, column_or_1d

from sbviz.checks import whole_number
from sbviz.errors import InputError
from sbviz.tables import Data
from sbviz.tables.columns import as_frame, column_names, default_names, has_names, unmasked
from sbviz.tables.indicators import source_columns


class GivenColumns(NamedTuple):
    """The columns that `fit` got, with those that it left out, and before any indicators."""

    names: tuple[str, ...]
    are_named: bool

    @classmethod
    def of_table(cls, X: ArrayLike) -> Self:
        return cls(column_names(as_frame(X)), has_names(X))

    @classmethod
    def of_inputs(cls, inputs: Sequence[str]) -> Self:
        names = source_columns(inputs)
        return cls(names, names != default_names(len(names)))

    @classmethod
    def of_model(cls, model: Any) -> Self:
        if hasattr(model, "feature_names_in_"):
            return cls(tuple(model.feature_names_in_), are_named=True)
        return cls(default_names(model.n_features_in_), are_named=False)

    @classmethod
    def from_plain(cls, content: Mapping[str, Any], inputs: Sequence[str]) -> Self:
        """The reverse of `plain`."""
        names = tuple(map(str, content.get("columns", source_columns(inputs))))
        if not set(source_columns(inputs)) <= set(names):
            raise InputError("The model's inputs are not among its columns.")
        return cls(names, bool(content["named"]))

    def plain(self, inputs: Sequence[str]) -> dict[str, Any]:
        """For a saved file. The names are listed only if the inputs do not give them."""
        listed = {} if self.names == source_columns(inputs) else {"columns": self.names}
        return {"named": self.are_named, **listed}

    def mark(self, model: Any) -> None:
        """Set the attributes in which scikit-learn expects them."""
        model.n_features_in_ = len(self.names)
        vars(model).pop("feature_names_in_", None)
        if self.are_named:
            model.feature_names_in_ = np.array(self.names, object)


def training_data(X: ArrayLike, y: ArrayLike | None, weights: ArrayLike | None) -> Data:
    """What `fit` was given, with every row for training."""
    _refuse_path(X)
    if isinstance(y, str):
        raise InputError(
            f"y must be the target's values, not its name: fit(table.drop(columns={y!r}), "
            f"table[{y!r}])."
        )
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
    """What `predict` was given, uncopied. Columns count by position unless both had names."""
    _refuse_path(X)
    given, inputs = GivenColumns.of_model(estimator), estimator.input_names_
    if given.are_named and has_names(X):
        return X
    try:
        table = _table(X)
    except ValueError as error:
        raise InputError(str(error)) from error
    width = table.shape[1]
    is_numeric = isinstance(table, np.ndarray) and table.dtype.kind != "O"
    is_unmistakable = width != len(given.names) or given.names == source_columns(inputs)
    if is_numeric and width == len(inputs) and is_unmistakable:
        return table  # the inputs themselves, with any indicators as 0 and 1
    if width != len(given.names):
        raise InputError(
            f"X has {width} features, but {type(estimator).__name__} is expecting "
            f"{len(given.names)} features as input."
        )
    return as_frame(table).set_axis(given.names, axis=1)


def seed_from(random_state: object) -> int:
    """A whole number as it is, or a draw from a RandomState or, for None, numpy's own."""
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31 - 1))
    return whole_number("random_state", random_state, 0)


def _refuse_path(X: object) -> None:
    if isinstance(X, str | os.PathLike):
        raise InputError(
            "X must be a table, not the name of a file. Read it first: "
            "X, y = sbviz.read_table(path, target=...)."
        )


def _table(X: ArrayLike) -> Any:
    if has_names(X) or isinstance(X, pd.DataFrame) or _has_text(X):
        return as_frame(X)
    # NaN and infinity pass here, because `tables` names their column and row.
    return check_array(unmasked(X), ensure_all_finite=False)


def _has_text(X: ArrayLike) -> bool:
    """Whether its first row does, where scikit-learn would insist on numbers."""
    first = np.asarray(X[:1] if isinstance(X, np.ndarray | list) else (), object)
    return first.ndim == 2 and any(isinstance(cell, str) for cell in first.flat)

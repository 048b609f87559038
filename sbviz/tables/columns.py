"""From whatever a user passes as X or y to finite float64 arrays, or an error naming the cell."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from sbviz.errors import InputError

Floats = NDArray[np.float64]


def has_names(table: object) -> bool:
    """Whether it is a table with named columns, rather than numbered ones or an array."""
    return any(isinstance(name, str) for name in getattr(table, "columns", ()))


def default_names(count: int) -> tuple[str, ...]:
    """What columns without names are called."""
    return tuple(f"x{column}" for column in range(count))


def column_names(frame: pd.DataFrame) -> tuple[str, ...]:
    """The table's own names, or x0, x1, ... if it has none."""
    names = _own_names(frame) or default_names(frame.shape[1])
    if not names:
        raise InputError("X has no columns. At least one input is needed.")
    _refuse_repeats(names)
    return names


def named_inputs(X: ArrayLike) -> tuple[Floats, tuple[str, ...]]:
    """The rows of X and its column names."""
    frame = _as_frame(X)
    names = column_names(frame)
    return _matrix(frame, names), names


def input_matrix(X: ArrayLike, names: Sequence[str]) -> Floats:
    """The columns `names` of X: by name if X has names, else by position."""
    frame = _as_frame(X)
    if has_names(frame):
        frame = select_columns(frame, names)
    elif frame.shape[1] != len(names):
        raise InputError(f"X has {frame.shape[1]} columns, but the model has {len(names)} inputs.")
    return _matrix(frame, names)


def select_columns(frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """The named columns in that order, or an error that names those that the table lacks."""
    own_names = _own_names(frame)
    _refuse_repeats([name for name in own_names if name in names])
    missing = ", ".join(repr(name) for name in names if name not in own_names)
    if missing:
        raise InputError(f"The table lacks these columns, which the model needs: {missing}.")
    return frame.iloc[:, [own_names.index(name) for name in names]]


def named_vector(values: ArrayLike, default_name: str, n_rows: int) -> tuple[Floats, str]:
    """One number for each of X's rows, and the column's name."""
    frame = _as_frame(values, default_name)
    if frame.shape[1] != 1:
        raise InputError(f"{default_name} must be one column, but it has {frame.shape[1]}.")
    if len(frame) != n_rows:
        raise InputError(f"X has {n_rows} rows, but {default_name} has {len(frame)}.")
    (name,) = _own_names(frame) or (default_name,)
    return _matrix(frame, [name])[:, 0], name


def unmasked(table: Any) -> Any:
    """A masked array with NaN in its masked cells, since numpy would drop the mask."""
    is_masked = isinstance(table, np.ma.MaskedArray) and np.ma.is_masked(table)
    return table.astype(object).filled(np.nan) if is_masked else table


def _as_frame(table: Any, parameter: str = "X") -> pd.DataFrame:
    if isinstance(table, pd.DataFrame | pd.Series):
        return pd.DataFrame(table)
    try:
        columns = getattr(table, "columns", None)
        return pd.DataFrame(
            table if isinstance(table, dict) else np.asarray(unmasked(table)), columns=columns
        )
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{parameter} must be a dense table of numbers whose rows have equal lengths."
        ) from error


def _own_names(frame: pd.DataFrame) -> tuple[str, ...]:
    return tuple(map(str, frame.columns)) if has_names(frame) else ()


def _refuse_repeats(names: Sequence[str]) -> None:
    index = pd.Index(names)
    if index.has_duplicates:
        raise InputError(f"Two columns are named {index[index.duplicated()][0]!r}. Rename one.")


def _matrix(frame: pd.DataFrame, names: Sequence[str]) -> Floats:
    matrix = np.empty(frame.shape)
    for position, name in enumerate(names):
        matrix[:, position] = _finite_numbers(frame.iloc[:, position], name)
    return matrix


def _finite_numbers(cells: "pd.Series[Any]", name: str) -> Floats:
    if cells.dtype.kind in "cmM":
        raise InputError(f"Column {name!r} holds {cells.dtype} values, not real numbers.")
    # Text is never converted here: only the reader of a file knows what "1.234" means in it.
    is_text = np.array([isinstance(cell, str) for cell in cells] if cells.dtype.kind == "O" else [])
    numeric = cells.astype(object).mask(is_text) if is_text.any() else cells
    numbers = pd.to_numeric(numeric, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    if np.isfinite(numbers).all():
        return numbers
    row = int(np.argmin(np.isfinite(numbers)))
    if pd.isna(cells.iloc[row]):
        found = "a missing value (NaN)"
    else:
        found = "infinity" if np.isinf(numbers[row]) else f"the text {str(cells.iloc[row])!r:.60}"
    raise InputError(
        f"Column {name!r} has {found} in row {cells.index[row]}, where a finite number is needed."
    )

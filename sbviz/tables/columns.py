"""From whatever a user passes as X or y to finite float64 arrays, or an error naming the cell."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from sbviz.arrays import Floats, Integers
from sbviz.errors import InputError
from sbviz.memory import require_memory
from sbviz.sentences import counted, listed
from sbviz.tables.indicators import (
    GAP,
    TRUTH,
    UNSEEN,
    Indicator,
    column_of,
    indicators_of,
    level_codes,
    level_text,
    source_columns,
)
from sbviz.tables.kinds import Kind, kind_of, tell
from sbviz.tables.numbers import MISSING, look_like_numbers, unsigned

_GAP_TEXT = "a missing value (NaN)"


def has_names(table: object) -> bool:
    """Whether it is a table with named columns, rather than numbered ones or an array."""
    names = table if isinstance(table, Mapping) else getattr(table, "columns", ())
    return any(isinstance(name, str) for name in names)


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


def named_columns(frame: pd.DataFrame) -> dict[str, "pd.Series[Any]"]:
    return dict(zip(column_names(frame), (cells for _, cells in frame.items()), strict=True))


def named_inputs(X: ArrayLike) -> tuple[Floats, tuple[str, ...]]:
    """The rows of X and the names of its inputs. What is left out is told in a warning."""
    frame = as_frame(X)
    columns = named_columns(frame)
    kinds = {name: kind_of(cells, name) for name, cells in columns.items()}
    tell(column_notes(kinds))
    names: list[str] = []
    for name, kind in kinds.items():
        if not kind.unusable:
            names += indicators_of(name, kind.levels) or [name]
    _refuse_repeats(names)
    return _matrix(columns, names, len(frame)), tuple(names)


def column_notes(kinds: Mapping[str, Kind]) -> list[str]:
    """What to tell the user about these inputs. An error if none of them can be used."""
    notes = [note for name, kind in kinds.items() for note in kind.notes(name)]
    if all(kind.unusable for kind in kinds.values()):
        raise InputError(" ".join(["No column is left to use as an input.", *notes[:10]]))
    return notes


def input_matrix(X: ArrayLike, names: Sequence[str]) -> Floats:
    """The inputs `names` from the columns of X: by name if X has names, else by position.

    For indicators, X may have their column of levels, or the indicators themselves.
    """
    frame, sources = as_frame(X), source_columns(names)
    if has_names(frame):
        own_names = set(_own_names(frame))
        names = [_as_found(name, own_names) for name in names]
        frame = select_columns(frame, source_columns(names))
    elif frame.shape[1] == len(names) and (len(sources) < len(names) or _is_numeric(frame)):
        names = list(map(_plain, names))
    elif frame.shape[1] != len(sources):
        raise InputError(
            f"X has {counted(frame.shape[1], 'column')}, "
            f"but the model has {counted(len(sources), 'input')}."
        )
    cells = (cells for _, cells in frame.items())
    return _matrix(dict(zip(source_columns(names), cells, strict=True)), names, len(frame))


def select_columns(frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """The named columns in that order, or an error that names those that the table lacks."""
    own_names, wanted = _own_names(frame), set(names)
    _refuse_repeats([name for name in own_names if name in wanted])
    places = {name: place for place, name in enumerate(own_names)}
    if missing := listed(name for name in names if name not in places):
        raise InputError(f"The table lacks these columns, which the model needs: {missing}.")
    return frame.iloc[:, [places[name] for name in names]]


def named_vector(values: ArrayLike, default_name: str, n_rows: int) -> tuple[Floats, str]:
    """One number for each of X's rows, and the column's name."""
    cells = one_column(values, default_name, n_rows)
    name = str(cells.name)
    return target_numbers(cells, name), name


def one_column(values: ArrayLike, default_name: str, n_rows: int) -> "pd.Series[Any]":
    frame = as_frame(values, default_name)
    if frame.shape[1] != 1:
        raise InputError(f"{default_name} must be one column, but it has {frame.shape[1]}.")
    if len(frame) != n_rows:
        raise InputError(f"X has {counted(n_rows, 'row')}, but {default_name} has {len(frame):,}.")
    (name,) = _own_names(frame) or (default_name,)
    return frame.iloc[:, 0].rename(name)


def target_numbers(cells: "pd.Series[Any]", name: str) -> Floats:
    """True and false count as 1 and 0. Other words have no place in a target."""
    if cells.dtype.kind == "O" and kind_of(cells, name).levels == TRUTH:
        return _known_codes(cells, name, TRUTH).astype(float)
    return finite_numbers(cells, name)


def finite_numbers(cells: "pd.Series[Any]", name: str) -> Floats:
    numbers = numbers_with_gaps(cells, name)
    if (is_gap := np.isnan(numbers)).any():
        raise _cell_error(cells, name, int(is_gap.argmax()), _GAP_TEXT, "a finite number")
    return numbers


def numbers_with_gaps(cells: "pd.Series[Any]", name: str) -> Floats:
    """The column as floats, with NaN for a missing cell."""
    if cells.dtype.kind in "cmM":
        raise InputError(f"Column {name!r} holds {cells.dtype} values, not real numbers.")
    numeric = _among_objects(cells, name) if cells.dtype.kind == "O" else cells
    numbers = numeric.to_numpy(np.float64, na_value=np.nan)
    if (is_infinite := np.isinf(numbers)).any():
        raise _cell_error(cells, name, int(is_infinite.argmax()), "infinity", "a finite number")
    return numbers


def _among_objects(cells: "pd.Series[Any]", name: str) -> "pd.Series[Any]":
    # Text is never converted here: only the reader of a file knows what "1.234" means in it.
    objects = cells.astype(object)
    is_text = np.array([isinstance(cell, str) for cell in objects], bool)
    numbers = pd.to_numeric(objects.mask(is_text), errors="coerce")
    wrong = np.flatnonzero(numbers.isna() & objects.notna() & ~objects.isin(MISSING))
    if len(wrong):
        texts = objects.iloc[wrong].astype(str)
        first = int(np.argmin(look_like_numbers(unsigned(texts.str.strip()))))
        found = f"the text {texts.iloc[first]!r:.60}"
        raise _cell_error(cells, name, wrong[first], found, "a finite number")
    return numbers


def unseen_level(
    cells: "pd.Series[Any]", name: str, is_unseen: NDArray[np.bool_], levels: Sequence[str]
) -> str:
    found = cells[is_unseen].astype(str)
    unseen = dict.fromkeys(map(level_text, found.unique()[:1000]))
    return (
        f"Column {name!r} has {'a level' if len(unseen) == 1 else 'levels'} that the model has not "
        f"seen: {listed(unseen)}, first in row {found.index[0]}. It knows {listed(levels)}."
    )


def unmasked(table: Any) -> Any:
    """A masked array with NaN in its masked cells, since numpy would drop the mask."""
    is_masked = isinstance(table, np.ma.MaskedArray) and np.ma.is_masked(table)
    return table.astype(object).filled(np.nan) if is_masked else table


def as_frame(table: Any, parameter: str = "X") -> pd.DataFrame:
    """Any table as a DataFrame, uncopied. A dict holds columns, or the cells of one row."""
    if isinstance(table, pd.DataFrame | pd.Series):
        return pd.DataFrame(table)
    try:
        if isinstance(table, Mapping):
            is_row = all(map(pd.api.types.is_scalar, table.values()))
            return pd.DataFrame([dict(table)] if is_row else dict(table))
        rows = np.asarray(unmasked(table))
        if rows.dtype.kind == "U":  # numpy has made text of the numbers among the words
            rows = np.asarray(table, object)
        return pd.DataFrame(rows, columns=getattr(table, "columns", None), copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{parameter} must be a dense table whose rows have equal lengths."
        ) from error


def _own_names(frame: pd.DataFrame) -> tuple[str, ...]:
    return tuple(map(str, frame.columns.tolist())) if has_names(frame) else ()


def _refuse_repeats(names: Sequence[str]) -> None:
    index = pd.Index(names)
    if index.has_duplicates:
        raise InputError(f"Two columns are named {index[index.duplicated()][0]!r}. Rename one.")


def _is_numeric(frame: pd.DataFrame) -> bool:
    return all(dtype.kind != "O" for dtype in frame.dtypes)


def _plain(name: str) -> str:
    return str.__str__(name)


def _as_found(name: str, columns: set[str]) -> str:
    """An input as these columns offer it. A typed "colour=red" also finds the column "colour"."""
    if column_of(name) in columns:
        return name
    if name in columns:
        return _plain(name)
    column, is_split, level = name.partition("=")
    return Indicator(column, level_text(level)) if is_split and column in columns else name


def _matrix(columns: Mapping[str, "pd.Series[Any]"], names: Sequence[str], n_rows: int) -> Floats:
    size = f"A table of {counted(n_rows, 'row')} and {counted(len(names), 'input')}"
    require_memory(8 * n_rows * len(names), size, "Use fewer rows or columns.")
    matrix = np.empty((n_rows, len(names)))
    coded, codes = "", np.empty(0, np.int64)
    for place, name in enumerate(names):
        cells = columns[column_of(name)]
        if not isinstance(name, Indicator):
            matrix[:, place] = finite_numbers(cells, name)
        elif not name.levels:
            # A typed formula knows no other levels, so the column shows whether Aa differs from aa.
            own = kind_of(cells, name.column).levels
            levels = own if name.level in own and own != TRUTH else (name.level,)
            found = _known_codes(cells, name.column, levels, is_open=True)
            matrix[:, place] = found == levels.index(name.level)
        else:
            if coded != name.column or not len(codes):
                coded, codes = name.column, _known_codes(cells, name.column, name.levels)
            matrix[:, place] = codes == name.levels.index(name.level)
    return matrix


def _known_codes(
    cells: "pd.Series[Any]", name: str, levels: Sequence[str], *, is_open: bool = False
) -> Integers:
    codes = level_codes(cells, levels)
    if (codes == GAP).any():
        raise _cell_error(cells, name, int(np.argmax(codes == GAP)), _GAP_TEXT, "a level")
    if not is_open and (codes == UNSEEN).any():
        raise InputError(unseen_level(cells, name, codes == UNSEEN, levels))
    return codes


def _cell_error(cells: "pd.Series[Any]", name: str, row: int, found: str, need: str) -> InputError:
    return InputError(
        f"Column {name!r} has {found} in row {cells.index[row]}, where {need} is needed."
    )

"""Finding a model's columns in a file that may name, order and surround them differently."""

from collections.abc import Sequence

import pandas as pd

from sbviz.errors import InputError, unknown_name
from sbviz.tables.columns import column_names, has_names, select_columns
from sbviz.tables.indicators import Indicator, source_columns
from sbviz.tables.parsed import Parsed


def _find_column(wanted: str, names: Sequence[str]) -> str | None:
    """The column of that name, or the only one that differs from it in letter case or padding."""
    if wanted in names:
        return wanted
    alike = [name for name in names if _loosely(name) == _loosely(wanted)]
    return alike[0] if len(alike) == 1 else None


def model_inputs(parsed: Parsed, inputs: Sequence[str]) -> pd.DataFrame:
    """The columns of a file's table for these inputs: by name, or by position without a header."""
    frame = parsed.frame
    places = pd.DataFrame([range(frame.shape[1])], columns=frame.columns)
    levels = {name.column: name.levels for name in inputs if isinstance(name, Indicator)}
    columns = {
        name: parsed.as_written(at, levels[name]) if name in levels else frame.iloc[:, at]
        for name, (at,) in _matched(places, source_columns(inputs)).items()
    }
    return pd.DataFrame(columns, frame.index, copy=False)


def _matched(frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    if has_names(frame):
        # A column that has one input's exact name is never taken for another input.
        wanted, found = set(names), set(frame.columns)
        others = [str(name) for name in frame.columns if name not in wanted]
        absent = [name for name in names if name not in found]
        return select_columns(
            frame.rename(columns={_find_column(name, others): name for name in absent}), names
        )
    # With one column more, it is the file of a model that was itself fitted without a header.
    own_names = column_names(frame)
    if len(own_names) == len(names) + 1 and set(names) < set(own_names):
        return select_columns(frame.set_axis(own_names, axis=1), names)
    if len(own_names) != len(names):
        raise InputError(
            f"The file has no header and {len(own_names)} columns, but the model has "
            f"{len(names)} inputs. Add a row of names."
        )
    return frame.set_axis(list(names), axis=1)


def known_column(name: str, names: Sequence[str], option: str) -> str:
    """The column that a user means by the name given for an option."""
    found = _find_column(name, names)
    if found is None:
        raise InputError(f"{unknown_name('column', name, names)} See the option {option}.")
    return found


def _loosely(name: object) -> str:
    return " ".join(str(name).casefold().split())

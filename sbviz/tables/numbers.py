"""Numbers as people write them: either decimal mark, and groups of thousands.

Many columns are handled as one long one, since each call into pandas has a fixed cost.
"""

import re
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from sbviz.errors import InputError

Cells: TypeAlias = "pd.Series[str]"

MISSING = frozenset(
    {"", "-", "–", "—", ".", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"}
    | {"None"}
)

_OTHER_MARK = {".": ",", ",": "."}
_GROUPERS = " '’\u00a0\u2009\u202f"
_EXPONENT = r"(?:[eE][-+−]?\d+)?"
_SIGNED = re.compile(r"[-\s]*([$€£¥])[-\s]*\d.*|.*\d\s?([$€£¥%])\s*")
_FIRST_CELLS = 50


def _pattern(mark: str) -> str:
    grouper = f"[{_OTHER_MARK[mark]}{_GROUPERS}]"
    # Indian grouping has pairs of digits before the last three.
    grouped = rf"[1-9]\d{{0,2}}(?:{grouper}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    return rf"[-+−]?(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+){_EXPONENT}"


def look_like_numbers(cells: Cells) -> "pd.Series[bool]":
    """Which cells are numbers with one decimal mark or the other."""
    return cells.str.fullmatch(f"(?:{_pattern('.')}|{_pattern(',')})")


def without_sign(cells: Cells) -> Cells:
    """Plain numbers, if a spreadsheet has saved them all with one currency or percent sign."""
    signed = next(filter(None, map(_SIGNED.fullmatch, map(str, cells.array[:_FIRST_CELLS]))), None)
    if not signed:
        return cells
    sign, texts = signed[1] or signed[2], cells.fillna("").str.strip()
    is_filled = ~texts.isin(MISSING)
    bare = texts.str.replace(f"[ \u00a0\u202f]?[{sign}][ \u00a0]?", "", regex=True)
    if not (look_like_numbers(bare) & (bare != texts))[is_filled].all():
        return cells
    return (bare + "e-2" if sign == "%" else bare).where(is_filled, "")


def end_to_end(columns: Sequence[Cells]) -> Cells:
    """The cells of all columns, without padding, and with "" for those that are absent."""
    if not columns:
        return pd.Series([], dtype=str)
    return pd.concat(columns, ignore_index=True).astype(str).fillna("").str.strip()


class DoubtError(InputError):
    """No cell shows what the mark in 1,234 means."""


def find_decimal_mark(columns: Sequence[Cells], usual: str) -> str:
    """The mark that most cells need. Where the point is `usual`, 1.234 raises no doubt."""
    cells = end_to_end(columns)
    if usual == "." and not cells.str.contains(",", regex=False).any():
        return "."
    marked = cells[cells.str.contains("[.,]")]
    point, comma = (marked.str.fullmatch(_pattern(mark)) for mark in ".,")
    if lead := int(point.sum()) - int(comma.sum()):
        return "." if lead > 0 else ","
    either = marked[point & comma]
    if usual == ".":
        either = either[either.str.contains(",", regex=False)]
    if either.empty:
        return usual
    ends = np.cumsum([len(column) for column in columns])
    place = int(np.searchsorted(ends, either.index[0], side="right"))
    row = columns[place].index[either.index[0] - ends[place]]
    column = f" of column {columns[place].name!r}" if columns[place].name else ""
    raise DoubtError(
        f"{either.iloc[0]!r} in row {row}{column} could have a decimal mark or a thousands "
        "separator. Give the file's decimal mark, '.' or ',', with the option decimal."
    )


def to_numbers(columns: Sequence[Cells], mark: str) -> list["pd.Series[Any]"]:
    """Columns of equal length as floats, with NaN for missing cells. Other cells stay text."""
    cells = end_to_end(columns)
    is_number = cells.str.fullmatch(_pattern(mark)).to_numpy()
    plain = cells[is_number].str.replace(f"[{_OTHER_MARK[mark]}{_GROUPERS}+]", "", regex=True)
    plain = plain.str.replace(mark, ".").str.replace("−", "-")
    numbers = np.full(len(cells), np.nan)
    numbers[is_number] = plain.astype("float64[pyarrow]").to_numpy(float)
    is_word = ~is_number & ~cells.isin(MISSING).to_numpy()
    texts = cells.mask(cells == "").array

    def converted(place: int, rows: "pd.Index[int]") -> "pd.Series[Any]":
        own = slice(place * len(rows), (place + 1) * len(rows))
        # Without numbers beside them, "NA" and "None" may be levels.
        if not is_number[own].any():
            return pd.Series(texts[own], rows)
        if is_word[own].any():
            mixed = np.where(is_number[own], numbers[own].astype(object), np.asarray(texts[own]))
            return pd.Series(mixed, rows, object)
        return pd.Series(numbers[own], rows)

    return [converted(place, column.index) for place, column in enumerate(columns)]

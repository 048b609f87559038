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
_SIGN = "[ \u00a0\u202f]?[{}][ \u00a0]?"
_FIRST_CELLS = 50


def _pattern(mark: str) -> str:
    grouper = f"[{_OTHER_MARK[mark]}{_GROUPERS}]"
    # Indian grouping has pairs of digits before the last three.
    grouped = rf"[1-9]\d{{0,2}}(?:{grouper}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    return rf"[-+−]?(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+){_EXPONENT}"


def look_like_numbers(cells: Cells) -> "pd.Series[bool]":
    """Which cells are numbers with one decimal mark or the other."""
    return cells.str.fullmatch(f"(?:{_pattern('.')}|{_pattern(',')})")


def unsigned(cells: Cells, signs: str = "$€£¥%") -> Cells:
    return cells.str.replace(_SIGN.format(signs), "", regex=True)


def without_sign(cells: Cells) -> Cells:
    """Plain numbers, if a spreadsheet has saved them all with one currency or percent sign."""
    signed = next(filter(None, map(_SIGNED.fullmatch, map(str, cells.array[:_FIRST_CELLS]))), None)
    if not signed:
        return cells
    sign, texts = signed[1] or signed[2], cells.fillna("").str.strip()
    is_filled = ~texts.isin(MISSING)
    bare = unsigned(texts, sign)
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


def could_group_by_points(numbers: Cells) -> bool:
    """Whether each of these is a whole number if its points separate thousands."""
    return bool(numbers.str.fullmatch(r"[-+−]?(?:\d+|[1-9]\d{0,2}\.\d{3})").all())


def find_decimal_mark(columns: Sequence[Cells], usual: str, *, doubt_points: bool = False) -> str:
    """The mark that most cells need.

    Where the point is `usual`, 1.234 raises no doubt, but with `doubt_points` it does beside 900.
    """
    cells = end_to_end(columns)
    if usual == "." and not doubt_points and not cells.str.contains(",", regex=False).any():
        return "."
    marked = cells[cells.str.contains("[.,]")]
    point, comma = (marked.str.fullmatch(_pattern(mark)) for mark in ".,")
    if lead := int(point.sum()) - int(comma.sum()):
        return "." if lead > 0 else ","
    either = marked[point & comma]
    if usual == ".":
        is_doubtful = either.str.contains(",", regex=False)
        if doubt_points:
            places = _places(columns, either.index)
            is_doubtful |= np.isin(
                places, [at for at in set(places) if _seems_grouped(columns[at])]
            )
        either = either[is_doubtful]
    if either.empty:
        return usual
    raise DoubtError(
        f"{_first_cell(either, columns)} could have a decimal mark or a thousands "
        "separator. Give the file's decimal mark, '.' or ',', with the option decimal."
    )


def _seems_grouped(column: Cells) -> bool:
    """Decimals are either padded in every cell or in none, and seldom lie far below whole cells."""
    cells = column.str.strip().str.lstrip("-+−")
    digits = cells[cells.str.fullmatch(r"\d+")].str.len().max()
    return bool(digits == 3 or (digits < 3 and cells.str.fullmatch(r"\d+\.\d\d0").any()))


def thousands_notes(columns: Sequence[Cells], mark: str) -> list[str]:
    """A sentence if any point is read as a thousands separator."""
    cells = end_to_end(columns if mark == "," else [])
    cells = cells[cells.str.contains(".", regex=False)]
    grouped = cells[cells.str.fullmatch(_pattern(","))]
    if grouped.empty:
        return []
    return [f"Points are read as thousands separators, as in {_first_cell(grouped, columns)}."]


def _places(columns: Sequence[Cells], positions: Any) -> Any:
    """The columns in which these positions of `end_to_end` lie."""
    return np.searchsorted(np.cumsum([len(column) for column in columns]), positions, side="right")


def _first_cell(cells: Cells, columns: Sequence[Cells]) -> str:
    place = int(_places(columns, cells.index[0]))
    row = columns[place].index[cells.index[0] - sum(map(len, columns[:place]))]
    column = f" of column {columns[place].name!r}" if columns[place].name else ""
    return f"{cells.iloc[0]!r} in row {row}{column}"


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

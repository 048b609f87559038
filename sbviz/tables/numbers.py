"""Numbers as people write them: either decimal mark, and groups of thousands."""

from typing import TypeAlias

import pandas as pd

from sbviz.errors import InputError

Cells: TypeAlias = "pd.Series[str]"

MISSING = frozenset(
    {"", "-", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None"}
)

_OTHER_MARK = {".": ",", ",": "."}
_GROUPERS = " '’\u00a0\u2009\u202f"
_EXPONENT = r"(?:[eE][-+−]?\d+)?"


def _pattern(mark: str) -> str:
    grouper = f"[{_OTHER_MARK[mark]}{_GROUPERS}]"
    # Indian grouping has pairs of digits before the last three.
    grouped = rf"[1-9]\d{{0,2}}(?:{grouper}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    return rf"[-+−]?(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+){_EXPONENT}"


def look_like_numbers(cells: Cells) -> "pd.Series[bool]":
    """Which cells are numbers with one decimal mark or the other."""
    return cells.str.fullmatch(f"(?:{_pattern('.')}|{_pattern(',')})")


def find_decimal_mark(body: pd.DataFrame, *, points_are_usual: bool) -> str:
    """The mark that most cells need. An error if 1,234 occurs and no cell shows what it means."""
    has_commas = any(cells.str.contains(",", regex=False).any() for _, cells in body.items())
    if points_are_usual and not has_commas:
        return "."
    votes = {".": 0, ",": 0}
    doubt = None
    for name, cells in body.items():
        marked = cells[cells.str.contains("[.,]")]
        point, comma = (marked.str.fullmatch(_pattern(mark)) for mark in ".,")
        votes["."] += int((point & ~comma).sum())
        votes[","] += int((comma & ~point).sum())
        either = marked[point & comma]
        if points_are_usual:
            either = either[either.str.contains(",", regex=False)]
        if doubt is None and len(either):
            doubt = f"{either.iloc[0]!r} in row {either.index[0]} of column {name!r}"
    if doubt and votes["."] == votes[","]:
        raise InputError(
            f"{doubt} could have a decimal mark or a thousands separator. "
            "Give the file's decimal mark, '.' or ',', with the option decimal."
        )
    return max(votes, key=votes.__getitem__)


def to_numbers(cells: Cells, mark: str) -> "pd.Series[float] | pd.Series[str]":
    """Floats, with NaN for missing cells. Other cells stay text, for a later error to name."""
    is_number = cells.str.fullmatch(_pattern(mark))
    plain = cells[is_number].str.replace(f"[{_OTHER_MARK[mark]}{_GROUPERS}+]", "", regex=True)
    plain = plain.str.replace(mark, ".").str.replace("−", "-")
    numbers = plain.astype("float64[pyarrow]").astype(float).reindex(cells.index)
    if is_number.any() and (is_number | cells.isin(MISSING)).all():
        return numbers
    texts = cells.mask(cells == "")
    return numbers.astype(object).where(is_number, texts) if is_number.any() else texts

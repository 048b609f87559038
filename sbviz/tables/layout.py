"""Finding the header and the rows in a grid of cells, below any title."""

import re
from collections.abc import Container

import pandas as pd

from sbviz.errors import InputError
from sbviz.tables.cells import HEAD_ROWS, is_filled
from sbviz.tables.numbers import MISSING, Cells, look_like_numbers

_INDEX_NAME = re.compile(r"|Unnamed: \d+(\.\d+)?|index|level_0|__index_level_0__")
_HEADER_OPTION = "Give the row of the names with the option header, or 0 if there is none."


def table_body(
    cells: pd.DataFrame, header: int | None, unpadded: Container[int] = ()
) -> pd.DataFrame:
    """The rows of data under their names. Without a header, the columns are numbered from 0.

    The rows `unpadded` have no blank cell at their end in the file, only in the grid.
    """
    filled = cells[is_filled(cells)]
    body = _filled_body(filled, header, unpadded)
    # Empty rows keep their place, so that predictions line up with the file.
    last_above = max(filled.index[filled.index < body.index[0]], default=0)
    return body.reindex(cells.index[cells.index > last_above], fill_value="")


def _filled_body(cells: pd.DataFrame, header: int | None, unpadded: Container[int]) -> pd.DataFrame:
    head = cells.head(HEAD_ROWS)
    is_number = head.apply(look_like_numbers)
    is_numeric = is_number.iloc[len(head) // 2 :].any()
    if len(cells) == 1 and not is_numeric.any():
        raise InputError("The file has one row of text, and no rows of numbers.")
    if not is_numeric.any():
        raise InputError(
            f"No column of numbers was found. Row {head.index[-1]} starts with "
            f"{head.iloc[-1, 0]!r:.60}; if that is several cells, set the option separator."
        )
    n_numbers = is_number.loc[:, is_numeric].sum(axis=1)
    n_words = (~is_number & ~head.isin(MISSING)).loc[:, is_numeric].sum(axis=1)
    if header is None:
        header = _find_header(head, n_numbers, n_words)
    elif header and header not in cells.index:
        raise InputError(f"Row {header!r} is empty or not in the file. {_HEADER_OPTION}")
    # Only rows of words alone, such as a title or units, may stand before the first row of data.
    is_data = ((n_numbers > 0) | (n_words == 0)) & (head.index > header)
    body = cells.loc[is_data.idxmax() if is_data.any() else header + 1 :]
    if not header:
        body = body.loc[:, (body != "").any()]
        return body.set_axis(range(body.shape[1]), axis=1)
    return _named(body, cells.loc[[header]].iloc[0], is_unpadded=header in unpadded)


def _find_header(head: pd.DataFrame, n_numbers: "pd.Series[int]", n_words: "pd.Series[int]") -> int:
    is_data = (n_numbers > n_words) & (2 * n_numbers >= n_numbers.max())
    first_data = int(head.index[int(is_data.argmax()) if is_data.any() else -1])
    above = head.loc[(head.index < first_data) & (n_words > 0)] != ""
    # A row that fills only its first cell is a title. The header is the fullest of the others.
    later_cells = above.iloc[:, 1:] if head.shape[1] > 1 else above
    widths = above.sum(axis=1)[later_cells.any(axis=1)]
    candidates = widths.index[widths == widths.max()]
    if (n_numbers[candidates] == 0).any():
        candidates = candidates[n_numbers[candidates] == 0]
    if len(candidates) > 1:
        raise InputError(
            f"Rows {candidates[0]} and {candidates[-1]} both look like names. {_HEADER_OPTION}"
        )
    if len(candidates):
        return int(candidates[0])
    if n_words[first_data] or n_numbers[n_numbers.index < first_data].any():
        raise InputError(
            f"It is unclear whether row {first_data} is names or data. {_HEADER_OPTION}"
        )
    first = [str(cell) for cell in head.loc[first_data] if cell]
    if _are_default_names(first) and not head.iloc[1:].apply(_are_whole).all():
        return first_data
    return 0


def _named(body: pd.DataFrame, header: Cells, *, is_unpadded: bool) -> pd.DataFrame:
    if body.empty:
        raise InputError(f"There are no rows below the names in row {header.name}.")
    is_used = (body != "").any() | (header != "")
    body, names = body.loc[:, is_used], [" ".join(name.split()) for name in header[is_used]]
    if is_unpadded and names[0] and not names[-1] and _counts_rows(body.iloc[:, 0]):
        names = ["", *names[:-1]]  # R writes no header cell above its row names
    while (
        len(names) > 1 and _INDEX_NAME.fullmatch(names[0]) and _is_index(body.iloc[:, 0], names[0])
    ):
        body, names = body.iloc[:, 1:], names[1:]
    if "" in names:
        cells = body.iloc[:, names.index("")]
        cells = cells[cells != ""]
        raise InputError(
            f"{cells.iloc[0]!r} in row {cells.index[0]} stands in a column with no name. "
            f"The names are read from row {header.name}; the option header changes that. "
            "Cells that hold the separator, such as decimal commas, must be in quotes."
        )
    return body.set_axis(range(len(names)) if _are_default_names(names) else names, axis=1)


def _are_default_names(names: list[str]) -> bool:
    """pandas writes 0, 1, 2, ... above columns that have no names."""
    return len(names) > 1 and names == [str(number) for number in range(len(names))]


def _are_whole(cells: Cells) -> bool:
    return bool(cells.str.fullmatch(r"\d+").all())


def _counts_rows(cells: Cells) -> bool:
    return cells.tolist() == [str(row + 1) for row in range(len(cells))]


def _is_index(cells: Cells, name: str) -> bool:
    if name == "index":  # which may be a measurement, such as a refractive index
        return _are_whole(cells) and cells.is_unique and "0" in cells.array
    return _are_whole(cells) or not look_like_numbers(cells).any()

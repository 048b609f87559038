"""Finding the header and the rows in a file's first cells, below any title."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sbviz.errors import InputError
from sbviz.sentences import listed
from sbviz.tables.numbers import MISSING, Cells, look_like_numbers

HEAD_ROWS = 200
"""How many rows decide the layout. In a wide table, fewer do."""
_HEAD_CELLS = 100_000

_INDEX_NAME = re.compile(r"|Unnamed: \d+(\.\d+)?|index|level_0|__index_level_0__")
_FAILED_MEASUREMENT = re.compile(r"[<>≤≥~≈].*\d.*|(?i:n[./][da]\.?|bdl)|ND|<LO[DQ]|#.+[!?]")
_HEADER_OPTION = "Give the row of the names with the option header, or 0 if there is none."


def head_length(width: int) -> int:
    return min(max(_HEAD_CELLS // max(width, 1), HEAD_ROWS // 10), HEAD_ROWS)


class Layout:
    """Where the names and the data are. Rows count from 1, as in a spreadsheet."""

    def __init__(self, head: pd.DataFrame, header: int | None) -> None:
        """`head` is the file's first cells as text, indexed by their rows."""
        texts = pd.Series(head.to_numpy(object).ravel(), dtype=str).fillna("").str.strip()
        is_filled = (texts != "").to_numpy().reshape(head.shape).any(axis=1)
        if not is_filled.any():
            raise InputError("The file is empty.")

        def grid(cells: "pd.Series[Any]") -> NDArray[Any]:
            return cells.to_numpy().reshape(head.shape)[is_filled]

        self._rows, self._cells = head.index.to_numpy()[is_filled], grid(texts)
        self._is_number = grid(look_like_numbers(texts))
        self._is_word = ~self._is_number & ~grid(texts.isin(MISSING))
        numeric = self._numeric_columns()
        self._n_numbers = self._is_number[:, numeric].sum(axis=1)
        self._n_words = self._is_word[:, numeric].sum(axis=1)
        if header and header not in self._rows:
            raise InputError(f"Row {header!r} is empty or not in the file. {_HEADER_OPTION}")
        self.header = self._find_header() if header is None else header
        # Only rows of words alone, such as a title or units, may stand before the data.
        is_below = self._rows > self.header if self.header else self._is_below_title()
        is_data = is_below & ((self._n_numbers > 0) | (self._n_words == 0))
        is_data |= self._like_data(int(is_data.argmax())).any(axis=1) & (self._rows > self.header)
        first = self._rows[is_data.argmax()] if is_data.any() else self.header + 1
        self.rows_above = int(max(self._rows[self._rows < first], default=0))
        """Empty rows below these keep their place, so that predictions line up with the file."""
        is_skipped = is_below & (self._rows < first)
        self.notes = [
            f"Left out row {row}, which holds no number and is read as names or units: "
            f"{listed(filter(None, cells))}."
            for row, cells in zip(self._rows[is_skipped], self._cells[is_skipped], strict=True)
        ]
        self.names: list[str] = [""] * head.shape[1]
        if self.header:
            self.names = [" ".join(c.split()) for c in self._cells[self._rows == self.header][0]]

    def labelled(self, cells: Cells, place: int) -> Cells:
        """A column under the name by which a message should call it."""
        return cells.rename(self.names[place] or f"x{place}")

    def first_numbers(self) -> Cells:
        """Those in the head's rows of data, under their rows."""
        rows, places = np.nonzero(self._is_number & (self._rows > self.rows_above)[:, None])
        return pd.Series(self._cells[rows, places], self._rows[rows], str)

    def number_columns(self) -> list[int]:
        """The columns whose data start with numbers and no words."""
        is_data = self._rows > self.rows_above
        are_numbers = self._is_number[is_data].any(axis=0) & ~self._is_word[is_data].any(axis=0)
        return [int(place) for place in np.flatnonzero(are_numbers)]

    def table(
        self, columns: Mapping[int, "pd.Series[Any]"], *, is_header_short: bool = False
    ) -> tuple[pd.DataFrame, list[int]]:
        """The columns under their names, or numbered from 0, and their places in the file.

        A saved index is not among them.
        """
        places = [at for at, name in enumerate(self.names) if name or columns[at].notna().any()]
        names, body = [self.names[at] for at in places], [columns[at] for at in places]
        if not any(cells.notna().any() for cells in body):
            raise InputError(f"There are no rows below the names in row {self.header}.")
        if self.header:
            if is_header_short and names[0] and not names[-1] and _counts_rows(body[0]):
                names = ["", *names[:-1]]  # R writes no header cell above its row names
            while len(names) > 1 and _is_index(body[0], names[0]):
                names, body, places = names[1:], body[1:], places[1:]
            if "" in names:
                raise self._nameless(body[names.index("")].dropna())
        frame = pd.DataFrame(dict(enumerate(body)))
        are_named = self.header and not _are_default_names(names)
        return frame.set_axis(names, axis=1) if are_named else frame, places

    def _nameless(self, cells: "pd.Series[Any]") -> InputError:
        return InputError(
            f"{str(cells.iloc[0]).removesuffix('.0')!r:.60} in row {cells.index[0]} stands in a "
            f"column with no name. The names are read from row {self.header}; the option header "
            "changes that. Cells that hold the separator, such as decimal commas, need quotes."
        )

    def _numeric_columns(self) -> NDArray[np.bool_]:
        """Those that show where the words of a header end. Levels such as 5more would mislead."""
        later = slice(len(self._rows) // 2, None)
        has_numbers = self._is_number[later].any(axis=0)
        are_pure = has_numbers & ~self._is_word[later].any(axis=0)
        return np.asarray(are_pure if are_pure.any() else has_numbers)

    def _like_data(self, first: int) -> NDArray[np.bool_]:
        """The words above the row `first` that are such as <0.5, or that the data below it have."""
        found = np.zeros(self._cells.shape, bool)
        for place in np.flatnonzero(self._is_word[:first].any(axis=0)):
            # Without their digits, all dates are alike, and so are S1 and S2.
            shapes = [re.sub(r"\d+", "0", cell) for cell in self._cells[:, place]]
            below, has_numbers = set(shapes[first:]), self._is_number[first:, place].any()
            for at in np.flatnonzero(self._is_word[:first, place]):
                has_failed = has_numbers and _FAILED_MEASUREMENT.fullmatch(shapes[at])
                found[at, place] = shapes[at] in below or bool(has_failed)
        return found

    def _is_below_title(self) -> NDArray[np.bool_]:
        widths = (self._cells != "").sum(axis=1)
        is_title = (widths == 1) & (self._is_number.sum(axis=1) == 0) & (widths.max() > 1)
        return np.logical_or.accumulate(~is_title)

    def _find_header(self) -> int:
        rows, n_numbers, n_words = self._rows, self._n_numbers, self._n_words
        is_filled = self._cells != ""
        widths = is_filled.sum(axis=1)
        is_data = (n_numbers > n_words) & (2 * n_numbers >= n_numbers.max())
        if not is_data.any():
            return int(rows[widths.argmax()])
        first = int(is_data.argmax())
        # A row that fills only its first cell is a title. The header is the fullest of the others.
        used = np.flatnonzero(is_filled.any(axis=0))
        may_be = is_filled[:, used[1:] if len(used) > 1 else used].any(axis=1)
        may_be &= (rows < rows[first]) & (n_words > 0)
        # Below a row that may be names, one that resembles data is data.
        like_data = self._like_data(first)
        is_unlike_data = may_be & (2 * like_data.sum(axis=1) < self._is_word.sum(axis=1))
        is_below_names = np.logical_or.accumulate(is_unlike_data & (widths >= widths.max() - 1))
        may_be &= is_unlike_data | ~is_below_names
        may_be &= widths == widths[may_be].max(initial=0)
        if (may_be & (n_numbers == 0)).any():
            may_be &= n_numbers == 0
        candidates = rows[may_be]
        if len(candidates) > 1:
            raise InputError(
                f"Rows {candidates[0]} and {candidates[-1]} both look like names. {_HEADER_OPTION}"
            )
        if len(candidates) and (like_data == self._is_word)[may_be].all():
            raise _unclear(candidates[0])
        return int(candidates[0]) if len(candidates) else self._header_among_data(first)

    def _header_among_data(self, first: int) -> int:
        """No row of words stands above the first that looks like data. That one may be names."""
        cells, below = self._cells[first], self._cells[first + 1 :]
        # As in "country,2019,2020": words that no later row has.
        words = self._is_word[first]
        has_own_words = words.any() and not (below == cells)[:, words].any()
        if self._n_words[first] or self._n_numbers[:first].any() or has_own_words:
            raise _unclear(self._rows[first])
        are_whole = all(cell.isdigit() for cell in below.ravel() if cell)
        is_header = _are_default_names([cell for cell in cells if cell]) and not are_whole
        return int(self._rows[first]) if is_header else 0


def _unclear(row: int) -> InputError:
    return InputError(f"It is unclear whether row {row} is names or data. {_HEADER_OPTION}")


def _are_default_names(names: list[str]) -> bool:
    """pandas writes 0, 1, 2, ... above columns that have no names."""
    return len(names) > 1 and names == [str(number) for number in range(len(names))]


def _counts_rows(cells: "pd.Series[Any]") -> bool:
    filled = cells.dropna()
    return cells.dtype.kind == "f" and np.array_equal(filled, np.arange(len(filled)) + 1)


def _is_index(cells: "pd.Series[Any]", name: str) -> bool:
    if not _INDEX_NAME.fullmatch(name):
        return False
    filled = cells.dropna()
    are_whole = cells.dtype.kind == "f" and bool(((filled % 1 == 0) & (filled >= 0)).all())
    if name == "index":  # which may be a measurement, such as a refractive index
        return are_whole and filled.is_unique and filled.min() == 0
    return are_whole or isinstance(cells.dtype, pd.StringDtype)

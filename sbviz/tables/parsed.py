"""What the reader of each format returns."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sbviz.tables.numbers import Cells


class Parsed(NamedTuple):
    frame: pd.DataFrame
    notes: list[str]
    """Sentences on any choice in reading it that the user should know of."""
    texts: Callable[[int], Cells] | None = None
    """The file's own text for the column at a place, if numbers were made from text."""

    def as_written(self, place: int, levels: Collection[str] = ()) -> "pd.Series[Any]":
        """A column of levels, in which 1.10 is not yet 1.1, and known `levels` stay as they are."""
        cells = self.frame.iloc[:, place]
        if self.texts is None or isinstance(cells.dtype, pd.StringDtype):
            return cells
        texts = self.texts(place).reindex(cells.index).str.strip()
        pointed = texts.str.replace(",", ".")
        written, read = (pd.to_numeric(column, errors="coerce") for column in (pointed, cells))
        is_plain = np.isclose(written, read) & ~pointed.str.contains("e", case=False)
        return cells.astype(str).mask(is_plain, pointed).mask(texts.isin(levels), texts)

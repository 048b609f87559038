"""Inputs that are 1 where a column of text has one level, and 0 elsewhere."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from sbviz.arrays import Integers
from sbviz.tables.numbers import MISSING

TRUE_WORDS = ("true", "yes", "t", "y", "1")
FALSE_WORDS = ("false", "no", "f", "n", "0")
TRUTH = ("false", "true")
"""The levels of a true/false column, however it spells them."""
GAP, UNSEEN = -1, -2

PLAIN_NUMBER = re.compile(r"[-+]?[0-9]{1,15}(\.[0-9]*)?")


class Indicator(str):
    """An input's name, such as "colour=red", that also says how to compute it from its column.

    Being a str, it travels wherever names do, so every formula and tree can read a raw table.
    `levels` are all that the column had in the fit. Without them, no level counts as unseen.
    """

    column: str
    level: str
    levels: tuple[str, ...]

    def __new__(cls, column: str, level: str, levels: tuple[str, ...] = ()) -> Self:
        self = super().__new__(cls, column if levels == TRUTH else f"{column}={level}")
        self.column, self.level, self.levels = column, level, levels
        return self

    def __str__(self) -> str:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.column, self.level, self.levels)

    @property
    def spellings(self) -> tuple[str, ...]:
        """The keys of the cells for which it is 1."""
        return TRUE_WORDS if self.levels == TRUTH else (key_for(self.levels)(self.level),)

    @property
    def known(self) -> tuple[str, ...]:
        """The keys of all cells for which it has a value."""
        is_truth = self.levels == TRUTH
        return (
            TRUE_WORDS + FALSE_WORDS if is_truth else tuple(map(key_for(self.levels), self.levels))
        )


def indicators_of(column: str, levels: tuple[str, ...]) -> list[Indicator]:
    """One for each level. Of two words, the second says it all."""
    # Two numbers keep both, so that an array of raw columns never looks like one of indicators.
    is_pair = len(levels) == 2 and not all(map(PLAIN_NUMBER.fullmatch, levels))
    return [Indicator(column, level, levels) for level in levels[is_pair:]]


def column_of(name: str) -> str:
    """The column of a table that an input is read from."""
    return name.column if isinstance(name, Indicator) else name


def source_columns(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(column_of, names)))


# The Python export holds the source of these three functions.
def level_text(text: str) -> str:
    """A cell without its padding."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def level_label(text: str) -> str:
    """2, 2.0 and 02 are one level, as a reader may give any of them."""
    label = level_text(text)
    return repr(float(label)).removesuffix(".0") if PLAIN_NUMBER.fullmatch(label) else label


def level_key(text: str) -> str:
    """What all spellings of a level have in common."""
    return level_label(text).lower()


def key_for(levels: Sequence[str]) -> Callable[[str], str]:
    """How cells are matched. Among levels such as Aa and aa, or 007 and 7, spelling counts."""
    return level_key if len(set(map(level_key, levels))) == len(levels) else level_text


def distinct_texts(cells: "pd.Series[Any]") -> tuple[Integers, "pd.Series[str]"]:
    """For each cell its place among the different texts, or GAP, and those texts."""
    is_hashable = cells.dtype != object
    codes, distinct = pd.factorize(cells if is_hashable else cells.astype(str))
    return codes, pd.Series(distinct).astype(str).str.strip()


def level_codes(cells: "pd.Series[Any]", levels: Sequence[str]) -> Integers:
    """For each cell its place among the levels, or GAP, or UNSEEN."""
    key = key_for(levels)
    places = {key(level): place for place, level in enumerate(levels)}
    if levels == TRUTH:
        places = dict.fromkeys(FALSE_WORDS, 0) | dict.fromkeys(TRUE_WORDS, 1)
    codes, texts = distinct_texts(cells)
    found = [places.get(key(text), GAP if text in MISSING else UNSEEN) for text in texts]
    return np.array([*found, GAP])[codes]


def describe_names(names: Iterable[str]) -> list[Any]:
    """The inputs as JSON can hold them: a name, or a column with its levels."""
    entries = {
        column_of(name): {"column": name.column, "levels": list(name.levels)}
        if isinstance(name, Indicator)
        else name
        for name in names
    }
    return list(entries.values())


def restore_names(entries: Iterable[Any]) -> tuple[str, ...]:
    names: list[str] = []
    for entry in entries:
        if isinstance(entry, str):
            names.append(entry)
        else:
            names += indicators_of(str(entry["column"]), tuple(map(str, entry["levels"])))
    return tuple(names)

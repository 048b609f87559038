"""The rows that a fit or a model cannot use, and the sentences that count them."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sbviz.errors import InputError
from sbviz.sentences import counted, joined
from sbviz.tables.columns import numbers_with_gaps, unseen_level
from sbviz.tables.indicators import GAP, UNSEEN, Indicator, column_of, level_codes

Mask = NDArray[np.bool_]

_TOTAL = re.compile(r"((grand )?totals?|sum|mean|average|summe|gesamt):?", re.IGNORECASE)


def without_empty_rows(frame: pd.DataFrame) -> pd.DataFrame:
    is_filled = frame.notna().any(axis=1)
    return frame if is_filled.all() else frame[is_filled.to_numpy()]


def without_totals(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The table without empty rows, or the sums or means that may stand below it."""
    frame, notes = without_empty_rows(frame), list[str]()
    while len(frame) > 1:
        cells = enumerate(frame.iloc[-1])
        found = [(at, c) for at, c in cells if isinstance(c, str) and _TOTAL.fullmatch(c)]
        if not found or (frame.iloc[:-1, found[0][0]] == found[0][1]).any():  # a level
            break
        notes.insert(0, f"Left out row {frame.index[-1]}, which is labelled {found[0][1]!r}.")
        frame = frame.iloc[:-1]
    return frame, notes


def complete_rows(gaps: Mapping[str, Mask]) -> tuple[Mask, list[str]]:
    """Which rows have no gap in any column, and the sentence that counts the others."""
    is_complete = ~np.any(list(gaps.values()), axis=0)
    n_rows, n_kept = len(is_complete), int(is_complete.sum())
    if n_kept == n_rows:
        return is_complete, []
    note = (
        f"Left out {n_rows - n_kept:,} of {counted(n_rows, 'row')} "
        f"for missing cells: {_by_column(gaps)}."
    )
    if n_kept < 2:
        raise InputError(f"Too few rows are complete. {note}")
    return is_complete, [note]


def input_gaps(frame: pd.DataFrame, names: Sequence[str]) -> dict[str, Mask]:
    """For each column that these inputs are read from, its missing cells."""
    return {
        column: level_codes(frame[column], name.levels) == GAP
        if isinstance(name, Indicator)
        else np.isnan(numbers_with_gaps(frame[column], column))
        for column, name in _by_source(names).items()
    }


def predictable_rows(
    frame: pd.DataFrame, names: Sequence[str], used: Sequence[str]
) -> tuple[Mask, list[str]]:
    """The rows with all that a model of the inputs `names` uses, and sentences on the others."""
    gaps, notes = input_gaps(frame, used), []
    is_lost = np.any([np.zeros(len(frame), bool), *gaps.values()], axis=0)
    if is_lost.any():
        notes.append(no_prediction(is_lost, f"cells are missing, {_by_column(gaps)}."))
    for column, name in _by_source(names).items():
        cells = frame[column]
        if not isinstance(name, Indicator):
            continue
        if (is_unseen := level_codes(cells, name.levels) == UNSEEN).any():
            note = unseen_level(cells, column, is_unseen, name.levels)
            if column in gaps:
                is_lost |= is_unseen
                note = no_prediction(is_unseen, f"c{note[1:]}")
            notes.append(note if column in gaps else f"{note} The model does not use this column.")
    return ~is_lost, notes


def no_prediction(is_lost: Mask, cause: str) -> str:
    return f"No prediction for {is_lost.sum():,} of {counted(len(is_lost), 'row')}: {cause}"


def _by_source(names: Sequence[str]) -> dict[str, str]:
    return {column_of(name): name for name in names}


def _by_column(gaps: Mapping[str, Mask]) -> str:
    counts = {name: int(is_gap.sum()) for name, is_gap in gaps.items() if is_gap.any()}
    worst_first = sorted(counts, key=lambda name: -counts[name])
    return joined(f"{counts[name]:,} in {name!r}" for name in worst_first)

"""From a whole table to the inputs and target of a fit, with sentences on what was left out."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeAlias, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from sbviz.arrays import Floats
from sbviz.errors import InputError
from sbviz.sentences import listed
from sbviz.tables.columns import (
    as_frame,
    column_notes,
    named_columns,
    numbers_with_gaps,
    one_column,
)
from sbviz.tables.gaps import complete_rows, input_gaps, without_empty_rows, without_totals
from sbviz.tables.indicators import GAP, TRUTH, level_codes
from sbviz.tables.kinds import Kind, kind_of, tell
from sbviz.tables.matching import known_column, model_inputs
from sbviz.tables.parsed import Parsed
from sbviz.tables.reading import ReadOptions, Source, parse_file

InputsAndTarget: TypeAlias = "tuple[pd.DataFrame, pd.Series[float]]"


class Selection(NamedTuple):
    """Complete rows of usable columns. Levels have the dtype category, and true/false bool."""

    X: pd.DataFrame
    y: "pd.Series[float]"
    notes: list[str]
    """Plain sentences for the user on what was left out. They quote the user's own text."""


class Table:
    """A user's table, read once, from which any target can be selected."""

    def __init__(self, table: pd.DataFrame | Parsed, name: str = "") -> None:
        parsed = table if isinstance(table, Parsed) else Parsed(table, [])
        self.name, self._parsed = name, parsed._replace(frame=without_empty_rows(parsed.frame))
        self._columns = named_columns(self._parsed.frame)
        self._kinds = {name: kind_of(cells, name) for name, cells in self._columns.items()}

    @classmethod
    def read(cls, source: Source, name: str = "", **options: Unpack[ReadOptions]) -> Self:
        """The table in a file, or in the bytes of an upload with that `name`."""
        if not isinstance(source, bytes):
            name = name or Path(source).name
        frame, notes, texts = parse_file(source, **options)
        frame, totals = without_totals(frame)
        return cls(Parsed(frame, notes + totals, texts), name)

    @classmethod
    def of(cls, X: ArrayLike, y: ArrayLike) -> Self:
        """The columns of X, and then y, which is thus the default target."""
        frame = as_frame(X)
        columns, target = named_columns(frame), one_column(y, "y", len(frame))
        name = str(target.name)
        while name in columns:
            name += "_"
        return cls(pd.DataFrame(columns | {name: target.set_axis(frame.index)}))

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self._columns)

    @cached_property
    def targets(self) -> tuple[str, ...]:
        """The columns that can be a target: those of numbers, or of true and false."""
        return tuple(filter(self._can_be_target, self._columns))

    def select(
        self, target: str | None = None, ignore: Iterable[str] = (), categories: Iterable[str] = ()
    ) -> Selection:
        """The target, by default the last column, and every usable input but those to `ignore`.

        The columns `categories` are read as levels, even if they hold numbers.
        """
        kinds, columns = dict(self._kinds), dict(self._columns)
        declared = self._named(categories, "categories")
        for place, (name, kind) in enumerate(self._kinds.items()):
            if name in declared:
                columns[name] = self._parsed.as_written(place).astype("category")
            elif kind.levels and columns[name].dtype == object:  # numbers among words
                columns[name] = self._parsed.as_written(place)
            else:
                continue
            kinds[name] = kind_of(columns[name], name)
        for name in self._named(ignore, "ignore"):
            kinds.pop(name, None)
        if len(self._columns) < 2:
            raise InputError(
                "The table has one column, but an input and a target are needed. "
                "If its file has more, set the option separator."
            )
        target = self._target(target, list(kinds))
        kinds.pop(target, None)
        y = _values(self._columns[target], target, self._kinds[target])
        has_target = ~np.isnan(y)
        inputs = {}
        for name, kind in kinds.items():
            if not kind.unusable:
                values = _values(columns[name], name, kind)
                if reason := _too_sparse(np.isnan(values)[has_target]):
                    kinds[name] = Kind(unusable=reason)
                else:
                    inputs[name] = values
        notes = self._parsed.notes + column_notes(kinds)
        if self._kinds[target].levels:
            notes += self._kinds[target].notes(target)
        is_complete, gaps = complete_rows(
            {name: np.isnan(values) for name, values in (inputs | {target: y}).items()}
        )
        rows = slice(None) if is_complete.all() else is_complete
        X = {name: _typed(values[rows], kinds[name]) for name, values in inputs.items()}
        return Selection(pd.DataFrame(X), pd.Series(y[rows], name=target), notes + gaps)

    def select_for(self, inputs: Sequence[str], target: str | None) -> Selection:
        """The complete rows of a fitted model's inputs, as the table has them, and of a target."""
        X = model_inputs(self._parsed, inputs)
        target = self._target(target, list(self._columns))
        y = _values(self._columns[target], target, self._kinds[target])
        rows, gaps = complete_rows(input_gaps(X, inputs) | {target: np.isnan(y)})
        return Selection(
            X[rows], pd.Series(y, X.index, name=target)[rows], self._parsed.notes + gaps
        )

    def _can_be_target(self, name: str) -> bool:
        kind = self._kinds[name]
        is_numeric = not kind.unusable and kind.levels in ((), TRUTH)
        return is_numeric and bool(pd.notna(self._columns[name].array).any())

    def _named(self, names: Iterable[str], option: str) -> list[str]:
        names = [names] if isinstance(names, str) else names
        return [known_column(name, list(self._columns), option) for name in names]

    def _target(self, wanted: str | None, offered: list[str]) -> str:
        names = list(self._columns)
        name = known_column(wanted, names, "target") if wanted else (offered or names)[-1]
        cells, kind = self._columns[name], self._kinds[name]
        is_numbered = cells.dtype.kind in "fiu" and cells.notna().any()
        if self._can_be_target(name) or (wanted and is_numbered):
            return name
        holds = f"it holds the levels {listed(kind.levels)}" if kind.levels else kind.unusable
        choices = f" Choose among {listed(self.targets)} with the option target."
        raise InputError(
            f"The target must be numbers, so it cannot be {name!r}: {holds or 'it is empty'}."
            + choices * bool(self.targets)
        )


def read_table(
    source: Source,
    target: str | None = None,
    *,
    ignore: Iterable[str] = (),
    categories: Iterable[str] = (),
    **options: Unpack[ReadOptions],
) -> InputsAndTarget:
    """The inputs and the target of a file, as a DataFrame and a Series, ready for a fit.

    `source` is the path, or the bytes, of a CSV, TSV, xlsx or Parquet file. The target is the last
    column by default. Rows with missing cells, and columns of identifiers, free text or dates, are
    left out with a warning. `ignore` names more columns to leave out, and `categories` those whose
    numbers are levels.

    Where a file is ambiguous, the error names the option that settles it: `separator`, `decimal`
    ("." or ","), `header` (the row of the names, from 1; 0 for none), `encoding` or `sheet`.
    """
    X, y, notes = Table.read(source, **options).select(target, ignore, categories)
    tell(notes)
    return X, y


def _values(cells: "pd.Series[Any]", name: str, kind: Kind) -> Floats:
    """Numbers, or places among the levels, with NaN in the gaps."""
    if kind.levels:
        codes = level_codes(cells, kind.levels)
        return np.where(codes == GAP, np.nan, codes)
    try:
        return numbers_with_gaps(cells, name)
    except InputError as error:
        raise InputError(
            f"{error} Correct the cell, or name the column in the option ignore or categories."
        ) from None


def _too_sparse(is_gap: NDArray[np.bool_]) -> str:
    """Losing one input is better than losing most of the rows."""
    if is_gap.all():
        return "it is empty"
    n_gaps = int(is_gap.sum())
    return f"{n_gaps:,} of its {len(is_gap):,} cells are missing" * (2 * n_gaps > len(is_gap))


def _typed(values: Floats, kind: Kind) -> Any:
    if kind.levels == TRUTH:
        return values.astype(bool)
    if kind.levels:
        levels = pd.Categorical.from_codes(values.astype(np.int64), pd.Index(kind.levels))
        return levels.remove_unused_categories()
    return values

"""CSV and its relatives: chardet decodes, CleverCSV finds the separator, and pandas parses."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

import pandas as pd

from sbviz.errors import InputError
from sbviz.tables.layout import Layout, head_length
from sbviz.tables.limits import MAX_COLUMNS, MAX_LINE, check_shape
from sbviz.tables.numbers import (
    MISSING,
    Cells,
    DoubtError,
    could_group_by_points,
    find_decimal_mark,
    thousands_notes,
    to_numbers,
    without_sign,
)
from sbviz.tables.parsed import Parsed

_WINDOWS = "cp1252"
# A few names among many digits are too little text to tell more encodings apart.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", _WINDOWS]
_FOREIGN_WORD = re.compile(rb"(?<![A-Za-z\xc0-\xff])[\xc0-\xff]{3,}(?![A-Za-z\xc0-\xff])")
"""Accented letters alone, which is how Windows-1252 shows another alphabet."""
_NUMBER = re.compile(r'[ "]*[-+$]?[.,]?\d[-+.,\deE]*[ "%]*')
_THREE_DECIMALS = re.compile(r"\.\d{3}")
_SEPARATORS = ",;\t |"
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 40, 50_000
_CHUNK_CELLS = 2_000_000
_NUMBER_BYTES, _TEXT_BYTES = 20, 100
"""The memory that a cell takes on its way, if pandas reads it as a number or as text."""

Columns = dict[int, "pd.Series[Any]"]


def text_table(
    raw: bytes, separator: str | None, decimal: str | None, header: int | None, encoding: str | None
) -> Parsed:
    import chardet

    found = (
        encoding
        or chardet.detect(
            raw, max_bytes=len(raw) + 1, include_encodings=_ENCODINGS, compat_names=False
        )["encoding"]
    )
    is_windows = not encoding and found == _WINDOWS and not raw.isascii()
    if is_windows and (word := _FOREIGN_WORD.search(raw)):
        raise InputError(
            "The file is not UTF-8, and as Windows-1252 it has the word "
            f"{word[0].decode(_WINDOWS)!r:.60}. Name its encoding, such as cp1251, cp1252 or "
            "cp1253, with the option encoding."
        )
    try:
        parsed = _TextFile(raw, found or "", separator, header).table(decimal)
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"The file is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "Save it as CSV, xlsx or Parquet, or name its encoding with the option encoding."
        ) from error
    if separator is None:
        _refuse_uncut(parsed.frame)
    note = (
        "The file is not UTF-8, and was read as Windows-1252. If its words look garbled, "
        "name its encoding, such as cp1250, cp1251 or cp932, with the option encoding."
    )
    return parsed._replace(notes=[note] * is_windows + parsed.notes)


class _TextFile:
    def __init__(self, raw: bytes, encoding: str, separator: str | None, header: int | None):
        self._raw, self._encoding = raw, encoding
        self._n_lines = raw.count(b"\n") or raw.count(b"\r")
        check_shape(self._n_lines - 1, 1, _NUMBER_BYTES)
        self._separator = {r"\t": "\t"}.get(separator or "", separator) or self._find_separator()
        if len(self._separator.encode()) != 1 or self._separator in '"\r\n':
            raise InputError(f"separator must be one ASCII sign, such as ';', not {separator!r}.")
        self._first_records = self._head(header or 0)
        self._width = max(map(len, self._first_records.values()), default=1)
        check_shape(self._n_lines - 1, self._width, _NUMBER_BYTES)
        last = max(self._first_records, default=1)
        self._layout = Layout(self._parse(0, nrows=last, dtype=object, na_filter=False), header)

    def table(self, decimal: str | None) -> Parsed:
        layout, usual = self._layout, "," if self._separator == ";" else "."
        head = [layout.first_numbers()]
        try:
            guess, plain = decimal or find_decimal_mark(head, usual), layout.number_columns()
        except DoubtError:  # later rows may settle it
            guess, plain = usual, []
        doubt_points = not decimal and self._may_group_by_points()
        numbers, texts = self._columns([] if doubt_points else plain, guess)
        shown = [*(head if numbers else ()), *texts.values()]
        mark = decimal or find_decimal_mark(shown, usual, doubt_points=doubt_points)
        if numbers and mark != guess:
            numbers, texts = self._columns([], mark)
            mark = find_decimal_mark(list(texts.values()), usual)
        columns = numbers | dict(zip(texts, to_numbers(list(texts.values()), mark), strict=True))
        names = self._first_records.get(layout.header)
        frame, places = layout.table(columns, is_header_short=bool(names and names[-1].strip()))
        notes = layout.notes + thousands_notes(list(texts.values()), mark)
        return Parsed(self._without_blank_lines(frame), notes, lambda at: self._texts(places[at]))

    def _may_group_by_points(self) -> bool:
        """Unlike commas and semicolons, tabs do not hint at the decimal mark."""
        return (
            self._separator not in ",;"
            and b"." in self._raw
            and could_group_by_points(self._layout.first_numbers())
            and any(map(_THREE_DECIMALS.search, self._text()))
        )

    def _texts(self, place: int) -> Cells:
        cells = self._parse(self._layout.rows_above, usecols=[place], dtype=str, na_filter=False)
        return cells.iloc[:, 0]

    def _columns(self, plain: list[int], mark: str) -> tuple[Columns, Columns]:
        """Those of the columns `plain` that pandas can read as numbers, and the others as text."""
        above, others = self._layout.rows_above, set(range(self._width)).difference(plain)
        check_shape(self._n_lines - 1, len(others), _TEXT_BYTES)
        body = self._parse(
            above,
            decimal=mark,
            dtype=dict.fromkeys(others, str),
            na_values=dict.fromkeys(plain, MISSING) if others else MISSING,
            keep_default_na=False,
        )
        if above + len(body) < self._n_lines + (not self._raw.endswith((b"\n", b"\r"))):
            deque(self._records(self._text()), 0)  # some cell spans lines: look for a stray quote
        columns = dict(enumerate(cells for _, cells in body.items()))
        numbers = {at: columns.pop(at) for at in plain if columns[at].dtype.kind in "fiu"}
        if again := [at for at in plain if at not in numbers]:
            check_shape(self._n_lines - 1, len(again), _TEXT_BYTES)
            reread = self._parse(above, usecols=again, dtype=str, na_filter=False)
            columns |= {at: reread[at] for at in again}
        return (
            {at: c if c.dtype == float else c.astype(float) for at, c in numbers.items()},
            {at: without_sign(self._layout.labelled(cells, at)) for at, cells in columns.items()},
        )

    def _parse(self, rows_above: int, **options: Any) -> pd.DataFrame:
        try:
            chunks = pd.read_csv(
                self._text(),
                sep=r"\s+" if self._separator == " " else self._separator,
                names=range(self._width),
                index_col=False,
                skiprows=rows_above,
                skip_blank_lines=False,
                skipinitialspace=True,
                low_memory=False,
                chunksize=_CHUNK_CELLS // self._width,
                **options,
            )
            cells: pd.DataFrame = pd.concat(chunks)
        except pd.errors.ParserError as error:
            raise self._malformed(error) from error
        return cells.set_axis(range(rows_above + 1, rows_above + 1 + len(cells)))

    def _without_blank_lines(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A blank line is no row, but a line of separators is a row whose cells are missing."""
        is_filled = frame.notna().any(axis=1)
        if is_filled.all():
            return frame
        empty = set(frame.index[~is_filled])
        if self._width == 1:  # where a missing cell is a blank line
            empty = {row for row in empty if row > frame.index[is_filled][-1]}
        records = islice(self._records(self._text()), max(empty, default=0))
        blank = [row for row, cells in records if row in empty and _is_blank(cells)]
        return frame.drop(index=blank)

    def _text(self) -> io.TextIOWrapper:
        text = io.TextIOWrapper(io.BytesIO(self._raw), self._encoding)
        if text.read(1) != "\ufeff":
            text.seek(0)
        return text

    def _lines(self) -> Iterator[str]:
        for line in iter(partial(self._text().readline, MAX_LINE + 1), ""):
            if len(line) > MAX_LINE:
                raise InputError(
                    f"The file has a line of more than {MAX_LINE:,} characters. "
                    f"A table has a line for each row, and at most {MAX_COLUMNS:,} columns."
                )
            yield line

    def _records(self, lines: Iterator[str]) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(lines, delimiter=self._separator, skipinitialspace=True)
        row = line = 0
        try:
            for row, cells in enumerate(reader, 1):
                if reader.line_num > line + 1 and _holds_rows(cells, self._separator):
                    raise InputError(
                        f'A quote (") in row {row} makes one cell of lines {line + 1} to '
                        f"{reader.line_num}, which look like rows. Remove the quote."
                    )
                line = reader.line_num
                yield row, cells
        except csv.Error as error:
            raise InputError(
                f"{self._malformed(error)} Look for a stray quote in row {row + 1}."
            ) from error

    def _head(self, header: int) -> dict[int, list[str]]:
        """The first rows that are not empty, as far as the layout needs them."""
        head, width, n_below = {}, 0, 0
        for row, cells in self._records(self._lines()):
            width = max(width, len(cells))
            if cells:
                head[row] = cells
            n_below += row > header and any(cells)
            if n_below >= head_length(width) or width > MAX_COLUMNS:
                break
        return head

    def _find_separator(self) -> str:
        import clevercsv

        sample = ""
        for line in islice(filter(str.strip, self._lines()), _SAMPLE_LINES):
            sample += line
            if len(sample) - len(line) > _SAMPLE_CHARACTERS:
                break
        if not sample:
            raise InputError("The file is empty.")
        if "\0" in sample:
            raise InputError("The file has null characters, so it is damaged or not text.")
        dialect = clevercsv.Detector().detect(sample, delimiters=_SEPARATORS)
        if dialect is None:
            raise InputError(
                "It is unclear what separates the cells. Say with the option separator."
            )
        # A file of one column has no separator, and its commas are parts of numbers.
        return str(dialect.delimiter or "\t")

    def _malformed(self, error: Exception) -> InputError:
        cause = str(error).rpartition("error: ")[2].strip()
        return InputError(
            f"The file is not a table with {self._separator!r} between cells: {cause}."
        )


def _refuse_uncut(frame: pd.DataFrame) -> None:
    """Names such as "Time, s;Load, kN" above decimal commas also split evenly at their commas."""
    for name, cells in frame.items():
        if ";" in str(name) and cells.dropna().astype(str).str.contains(";").all():
            raise InputError(
                f"The name {name!r:.60} and the cells below it all hold a ';'. "
                "Say what stands between the cells with the option separator."
            )


def _holds_rows(record: list[str], separator: str) -> bool:
    """Whether most lines of one cell are as wide as its record, and have numbers like it."""
    has_numbers = any(map(_NUMBER.fullmatch, record))
    for first, *others in (cell.split("\n") for cell in record if "\n" in cell):
        # The two ends of the cell add up to one row.
        rows = [line.split(separator) for line in [*others[:-1], others[-1] + first] if line]
        wide = [cells for cells in rows if len(cells) >= len(record)]
        if has_numbers or len(rows) == 1:
            wide = [cells for cells in wide if any(map(_NUMBER.fullmatch, cells))]
        if 2 * len(wide) > len(rows):
            return True
    return False


def _is_blank(cells: list[str]) -> bool:
    return len(cells) < 2 and (not cells or cells[0].isspace())

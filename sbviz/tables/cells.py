"""From a file's bytes to a grid of text cells, with rows numbered as in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import islice

import pandas as pd

from sbviz.errors import InputError, unknown_name

HEAD_ROWS = 200
"""How many rows decide the dialect and the layout."""

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_SEPARATORS = ",;\t |"
_CHUNK_ROWS = 20_000
# No Western word is accented letters alone, but other alphabets read as Windows-1252 are.
_GARBLED_WORD = re.compile(r"(?<![A-Za-z])[À-ÿ]{3,}(?![A-Za-z])")


def text_cells(
    raw: bytes, separator: str | None, encoding: str | None
) -> tuple[pd.DataFrame, str, set[int]]:
    """A CSV-like file's cells, its separator, and its first rows that end without a blank cell."""
    content = _as_utf8(raw, encoding)
    head = list(islice(filter(str.strip, _lines(content)), HEAD_ROWS))
    if not head:
        raise InputError("The file is empty.")
    separator = separator or _find_separator(head)
    if len(separator) != 1:
        raise InputError(f"separator must be one character, not {separator!r}.")
    try:
        width = max(map(len, csv.reader(head, delimiter=separator, skipinitialspace=True)))
        chunks = pd.read_csv(
            io.BytesIO(content),
            sep=r"\s+" if separator == " " else separator,
            names=range(width),
            index_col=False,
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            chunksize=_CHUNK_ROWS,
        )
        cells = _tidy(pd.concat(chunks))
        unpadded = {
            row
            for row, record in islice(_records(content, separator), HEAD_ROWS)
            if record and record[-1].strip()
        }
        if not is_filled(cells).all():
            # A blank line is no row, but a line of separators is a row whose cells are missing.
            blank = [row for row, record in _records(content, separator) if not record]
            cells = cells.drop(index=blank, errors="ignore")
    except (pd.errors.ParserError, csv.Error) as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise InputError(
            f"The file is not a table with {separator!r} between cells: {cause}."
        ) from error
    return cells, separator, unpadded


def workbook_cells(raw: bytes, sheet: str | None) -> pd.DataFrame:
    """The cells of the named sheet of an xlsx file, or of its only sheet with numbers."""
    try:
        sheets = pd.read_excel(
            io.BytesIO(raw), None, header=None, dtype=object, na_filter=False, engine="openpyxl"
        )
    except Exception as error:  # the reader has no error class of its own
        raise InputError(
            "The file is not a readable xlsx workbook. Save it as xlsx or CSV."
        ) from error
    if sheet is None:
        names = [name for name, cells in sheets.items() if cells.map(_is_number).any(axis=None)]
        if len(names) > 1:
            raise InputError(
                f"Several sheets hold numbers: {', '.join(map(repr, names))}. "
                "Choose one with the option sheet."
            )
        sheet = (names or list(sheets))[0]
    if sheet not in sheets:
        raise unknown_name("sheet", sheet, sheets)
    return _tidy(sheets[sheet].map(_as_text).astype(str))


def refuse_garbled(names: Iterable[object]) -> None:
    """Names in an encoding that was not recognised are an error, not a model's names."""
    for name in map(str, names):
        if _GARBLED_WORD.search(name):
            raise InputError(
                f"The name {name!r:.60} looks garbled. Save the file as UTF-8, "
                "or name its encoding, such as cp1251, with the option encoding."
            )


def is_filled(cells: pd.DataFrame) -> "pd.Series[bool]":
    """Which rows have any cell that is not empty."""
    return (cells != "").any(axis=1)


def _as_utf8(raw: bytes, encoding: str | None) -> bytes:
    import chardet

    # A few names among many digits are too little text to tell more encodings apart.
    encoding = (
        encoding
        or chardet.detect(raw, max_bytes=len(raw) + 1, include_encodings=_ENCODINGS)["encoding"]
    )
    try:
        return raw.decode(encoding or "").removeprefix("\ufeff").encode()
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"The file is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "Save it as CSV, xlsx or Parquet, or name its encoding with the option encoding."
        ) from error


def _lines(content: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8")


def _records(content: bytes, separator: str) -> Iterator[tuple[int, list[str]]]:
    return enumerate(csv.reader(_lines(content), delimiter=separator, skipinitialspace=True), 1)


def _find_separator(head: list[str]) -> str:
    import clevercsv

    # "Time, s;Load, kN" above decimal commas would also split evenly at its commas.
    candidates = ";" if all(";" in line for line in head) else _SEPARATORS
    dialect = clevercsv.Detector().detect("".join(head[:40]), delimiters=candidates)
    if dialect is None:
        raise InputError("It is unclear what separates the cells. Say with the option separator.")
    # A file of one column has no separator, and its commas are parts of numbers.
    return str(dialect.delimiter or "\t")


def _is_number(cell: object) -> bool:
    return type(cell) in {int, float}


def _as_text(cell: object) -> str:
    if isinstance(cell, float) and not pd.isna(cell):
        # Without a decimal mark, a true number reads the same whichever mark typed cells use.
        negative, digits, exponent = Decimal(repr(cell)).as_tuple()
        return f"{'-' * negative}{''.join(map(str, digits))}e{exponent}"
    return str(cell)


def _tidy(cells: pd.DataFrame) -> pd.DataFrame:
    cells = pd.DataFrame({key: column.fillna("").str.strip() for key, column in cells.items()})
    cells.index += 1
    filled = cells != ""
    if not filled.any(axis=None):
        raise InputError("The file is empty.")
    return cells.drop(columns=cells.columns[~filled.any()])

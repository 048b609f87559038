"""One reader for users' files: CSV and its relatives, xlsx and Parquet."""

import io
import os
from pathlib import Path
from typing import TypeAlias, TypedDict

import pandas as pd

from sbviz.errors import InputError
from sbviz.tables.cells import refuse_garbled, text_cells, workbook_cells
from sbviz.tables.layout import table_body
from sbviz.tables.numbers import find_decimal_mark, to_numbers

Source: TypeAlias = str | os.PathLike[str] | bytes


class ReadOptions(TypedDict, total=False):
    """What can be said about a file that is ambiguous. All are found from the file by default."""

    separator: str | None
    decimal: str | None
    header: int | None
    encoding: str | None
    sheet: str | None


def read_frame(
    source: Source,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """All of a file's table, indexed by the rows' numbers in the file.

    Missing cells are NaN, also in an empty row, and text stays text. Without a header, the
    columns are numbered from 0.
    """
    if decimal not in {None, ".", ","}:
        raise InputError(f"decimal must be '.' or ',', not {decimal!r}.")
    raw = source if isinstance(source, bytes) else _read_bytes(Path(source).expanduser())
    if raw.startswith(b"PAR1") and raw.endswith(b"PAR1"):
        return _parquet_frame(raw)
    if raw.startswith(b"PK\3\4"):
        body = table_body(workbook_cells(raw, sheet), header)
    else:
        cells, separator, unpadded = text_cells(raw, separator, encoding)
        body = table_body(cells, header, unpadded)
        if encoding is None:
            refuse_garbled(body.columns)
    mark = decimal or find_decimal_mark(body, points_are_usual=separator != ";")
    columns = [to_numbers(column, mark) for _, column in body.items()]
    return pd.concat(columns, axis=1)


def _read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _parquet_frame(raw: bytes) -> pd.DataFrame:
    try:
        frame = pd.read_parquet(io.BytesIO(raw))
    except (OSError, ValueError) as error:
        raise InputError(f"The Parquet file is damaged: {error}") from error
    return frame.set_axis(range(1, len(frame) + 1))

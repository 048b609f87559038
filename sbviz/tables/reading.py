"""One reader for users' files: CSV and its relatives, xlsx and Parquet."""

import os
from pathlib import Path
from typing import TypeAlias, TypedDict, Unpack

import pandas as pd

from sbviz.checks import whole_number
from sbviz.errors import InputError
from sbviz.tables.limits import ADVICE, check_bytes, check_shape
from sbviz.tables.parsed import Parsed
from sbviz.tables.text_files import text_table
from sbviz.tables.workbooks import workbook_table

Source: TypeAlias = str | os.PathLike[str] | bytes

_PARQUET_CELL_BYTES = 20


class ReadOptions(TypedDict, total=False):
    """What can be said about a file that is ambiguous. All are found from the file by default."""

    separator: str | None
    decimal: str | None
    header: int | None
    encoding: str | None
    sheet: str | None


def read_frame(source: Source, **options: Unpack[ReadOptions]) -> pd.DataFrame:
    """All of a file's table, indexed by the rows' numbers in the file.

    Missing cells are NaN, also in an empty row, and text stays text. Without a header, the
    columns are numbered from 0.
    """
    return parse_file(source, **options).frame


def parse_file(
    source: Source,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Parsed:
    if decimal not in {None, ".", ","}:
        raise InputError(f"decimal must be '.' or ',', not {decimal!r}.")
    if header is not None:
        header = whole_number("header", header, 0)
    try:
        raw = _content(source)
        if raw.startswith(b"PAR1") and raw.endswith(b"PAR1"):
            return Parsed(_parquet_table(raw), [])
        if raw.startswith(b"PK\3\4"):
            return workbook_table(raw, sheet, decimal, header)
        return text_table(raw, separator, decimal, header, encoding)
    except MemoryError:
        raise InputError(f"The table does not fit in the available memory. {ADVICE}") from None


def _content(source: Source) -> bytes:
    if isinstance(source, bytes):
        check_bytes(len(source), "The file", copies=0)
        return source
    path = Path(source).expanduser()
    try:
        check_bytes(path.stat().st_size, "The file", copies=2)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _parquet_table(raw: bytes) -> pd.DataFrame:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(raw), pre_buffer=False)
        about = file.metadata
        check_shape(about.num_rows, about.num_columns, _PARQUET_CELL_BYTES)
        unpacked = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        check_bytes(unpacked, "Unpacked, the Parquet file")
        # Under a cap on memory, a thread that cannot start would end the whole process.
        frame: pd.DataFrame = file.read(use_threads=False).to_pandas(use_threads=False)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # what the file says about its columns can fail in any way
        raise InputError(f"The Parquet file is damaged: {error!s:.200}") from error
    if named := [name for name in frame.index.names if name is not None and name not in frame]:
        frame = frame.reset_index(named)
    return frame.set_axis(range(1, len(frame) + 1))

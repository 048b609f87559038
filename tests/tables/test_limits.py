import io
import zipfile

import openpyxl
import pandas as pd
import pytest

from sbviz import InputError, read_table
from sbviz.tables import limits

TABLE = pd.DataFrame({"a": [1.5] * 5000, "b": 2.5, "c": 3.5})


def saved(book):
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def workbook():
    book = openpyxl.Workbook()
    for row in [list(TABLE), *TABLE[:500].to_numpy().tolist()]:
        book.active.append(row)
    return book


FILES = [TABLE.to_csv(index=False).encode(), TABLE.to_parquet(), saved(workbook())]


@pytest.mark.parametrize("raw", FILES, ids=["CSV", "Parquet", "xlsx"])
@pytest.mark.parametrize(("limit", "value"), [("ROWS", 400), ("COLUMNS", 2), ("BYTES", 900)])
def test_each_format_is_held_to_each_limit(monkeypatch, raw, limit, value):
    monkeypatch.setattr(limits, f"MAX_{limit}", value)
    with pytest.raises(InputError, match="and the limit is"):
        read_table(raw)


def test_a_workbook_counts_as_unpacked(monkeypatch):
    assert sum(m.file_size for m in zipfile.ZipFile(io.BytesIO(FILES[2])).infolist()) > 30_000
    monkeypatch.setattr(limits, "MAX_BYTES", 30_000)
    with pytest.raises(InputError, match="Unpacked, the workbook"):
        read_table(FILES[2])


def test_a_cell_in_the_far_corner_is_refused():
    book = workbook()
    book.active["XFD1048576"] = 1
    with pytest.raises(InputError, match=r"16,384 columns needs .* Delete the rows"):
        read_table(saved(book))


def test_a_file_without_line_ends_is_refused():
    with pytest.raises(InputError, match="a line of more than"):
        read_table(b"1," * limits.MAX_LINE)

"""The table on one sheet of an xlsx file."""

import io
import re
import zipfile
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from sbviz.errors import InputError, unknown_name
from sbviz.sentences import listed
from sbviz.tables.layout import HEAD_ROWS, Layout, head_length
from sbviz.tables.limits import check_bytes, check_shape
from sbviz.tables.numbers import find_decimal_mark, thousands_notes, to_numbers, without_sign
from sbviz.tables.parsed import Parsed

_LAST_CELL = re.compile(rb'dimension ref="(?:[A-Z]+\d+:)?([A-Z]{1,3})(\d{1,9})"')
_CELL_BYTES = 130
_FAR_CELLS = "Delete the rows and columns beyond the data, or save the sheet as CSV."


def workbook_table(
    raw: bytes, sheet: str | None, decimal: str | None, header: int | None
) -> Parsed:
    """From the named sheet, or the only one with numbers."""
    cells = _sheet_cells(raw, sheet)
    cells.index += 1
    filled = cells.index[(cells.to_numpy() != "").any(axis=1)]
    below = filled[filled > (header or 0)][: head_length(cells.shape[1])]
    layout = Layout(cells.loc[: max(below, default=len(cells))].map(_as_shown), header)
    body = cells.iloc[layout.rows_above :]
    numbers, texts = {}, {}
    for place, column in enumerate(body.to_numpy().T):
        is_filled = column != ""
        if set(map(type, column[is_filled])) <= {int, float}:
            numbers[place] = pd.Series(np.where(is_filled, column, np.nan), body.index, float)
        else:
            typed = pd.Series(list(map(_as_text, column)), body.index, str)
            texts[place] = without_sign(layout.labelled(typed, place))
    mark = decimal or find_decimal_mark(list(texts.values()), ".", doubt_points=True)
    converted = to_numbers(list(texts.values()), mark)
    frame, places = layout.table(numbers | dict(zip(texts, converted, strict=True)))
    notes = layout.notes + thousands_notes(list(texts.values()), mark)
    return Parsed(frame, notes, lambda at: body.iloc[:, places[at]].map(_as_shown))


def _sheet_cells(raw: bytes, wanted: str | None) -> pd.DataFrame:
    from python_calamine import CalamineWorkbook

    try:
        _check_size(raw)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        if wanted is not None and wanted not in book.sheet_names:
            raise unknown_name("sheet", wanted, book.sheet_names)
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False)
            for name in (book.sheet_names if wanted is None else [wanted])
        }
    except (InputError, MemoryError):
        raise
    except Exception as error:  # zipfile and calamine have no error class in common
        raise InputError(
            "The file is not a readable xlsx workbook. Save it as xlsx or CSV."
        ) from error
    names = [name for name, sheet in sheets.items() if _has_numbers(sheet)]
    if len(names) > 1:
        raise InputError(
            f"Several sheets hold numbers: {listed(names)}. Choose one with the option sheet."
        )
    sheet = sheets[names[0]] if names else max(sheets.values(), key=lambda sheet: sheet.height)
    return pd.DataFrame(sheet.to_python(skip_empty_area=False), dtype=object)


def _check_size(raw: bytes) -> None:
    """One cell in a far corner makes a small file a huge grid."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        members = archive.infolist()
        check_bytes(sum(member.file_size for member in members), "Unpacked, the workbook", 3)
        for member in members:
            with archive.open(member) as part:
                if last := _LAST_CELL.search(part.read(4096)):
                    width = sum((c - 64) * 26**i for i, c in enumerate(reversed(last[1])))
                    check_shape(int(last[2]), width, _CELL_BYTES, _FAR_CELLS)


def _has_numbers(sheet: Any) -> bool:
    return any(
        type(cell) in {int, float} for row in sheet.to_python(nrows=HEAD_ROWS) for cell in row
    )


def _as_shown(cell: Any) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _as_text(cell: Any) -> str:
    if isinstance(cell, float):
        # Without a decimal mark, a true number reads the same whichever mark typed cells use.
        negative, digits, exponent = Decimal(repr(cell)).as_tuple()
        return f"{'-' * negative}{''.join(map(str, digits))}e{exponent}"
    return str(cell)

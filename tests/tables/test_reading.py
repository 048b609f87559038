import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbviz import InputError, read_table
from sbviz.tables import TableWarning, read_frame

NAMES = ["Température °C", "flow rate (m³/h)", "yield"]
ROWS = [[20.5, 1234.5, 0.125], [-3.25, 980.0, 1.5], [18.0, 1212500.75, 2.375]]
CLEAN = pd.DataFrame(ROWS, columns=NAMES)
CSV = CLEAN.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CSV.split("\n", 1)


def whole(source, **options):
    X, y = read_table(source.encode() if isinstance(source, str) else source, **options)
    return pd.concat([X, y], axis=1)


def workbook(**sheets):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as writer:
        for name, rows in sheets.items():
            pd.DataFrame(rows).to_excel(writer, sheet_name=name, header=False, index=False)
    return buffer.getvalue()


def grouped(separator, thousands, decimal):
    marks = str.maketrans({",": thousands, ".": decimal})
    cells = CLEAN.map(lambda number: f"{number:,}".translate(marks))
    return cells.to_csv(sep=separator, index=False)


FORMS = {
    "clean": CSV,
    "tabs": CSV.replace(",", "\t"),
    "spaces": CLEAN.to_csv(sep=" ", index=False),
    "semicolons and decimal commas": CLEAN.to_csv(sep=";", decimal=",", index=False),
    "quoted decimal commas": CLEAN.to_csv(decimal=",", index=False),
    "English thousands": grouped(",", ",", "."),
    "German thousands": grouped(";", ".", ","),
    "French thousands": grouped(";", "\u202f", ","),
    "Swiss thousands": grouped(";", "'", "."),
    "typographic minus": CSV.replace("-", "−"),
    "currency and percent": CLEAN.assign(
        **{
            NAMES[1]: ["$1,234.50", "$980.00", "$1,212,500.75"],
            "yield": ["12.5%", "150%", "237.5%"],
        }
    ).to_csv(index=False),
    "totals": CLEAN.assign(run=list("abc"))[["run", *NAMES]].to_csv(index=False) + "Total,1,2,3\n",
    "BOM": CSV.encode("utf-8-sig"),
    "UTF-16": CSV.encode("utf-16"),
    "Windows": CSV.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": CSV.replace("\n", "\r"),
    "title": "Plant 7, trials of May\nBatch,12\n\n" + CSV,
    "empty rows and columns": "\n,,,,\n" + CSV.replace(",", ",,").replace("\n", ",\n\n"),
    "named empty column": CLEAN.assign(note=None)[["note", *NAMES]].to_csv(index=False),
    "padding": CSV.replace(",", " , "),
    "index": CLEAN.to_csv(),
    "index saved twice": CLEAN.reset_index(names="Unnamed: 0").to_csv(),
    "R's row names": CLEAN.set_axis([1, 2, 3]).to_csv(index_label=False),
    "xlsx": workbook(
        notes=[["From the plant"]], data=[["Title", "", ""], ["", "", ""], NAMES, *ROWS]
    ),
    "xlsx with typed cells": workbook(data=[NAMES, ["20,5", "1.234,5", 0.125], *ROWS[1:]]),
    "Parquet": CLEAN.set_axis([7, 8, 9]).to_parquet(),
}


@pytest.mark.filterwarnings("ignore::sbviz.tables.TableWarning")
@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_table(form):
    pd.testing.assert_frame_equal(whole(FORMS[form]), CLEAN, check_exact=True)


@pytest.mark.parametrize(
    "text",
    [BODY, "Trials\n" + BODY, "0,1,2\n" + BODY, CLEAN.to_string(header=False, index=False)],
)
def test_without_a_header_every_row_is_kept(text):
    assert whole(text).to_dict("list") == CLEAN.set_axis(["x0", "x1", "x2"], axis=1).to_dict("list")


@settings(max_examples=15)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2))
def test_numbers_are_read_exactly(row):
    assert whole(f"a,b\n{row[0]!r},{row[1]!r}\n").to_numpy().tolist() == [row]


@pytest.mark.filterwarnings("ignore:Points are read", "ignore:Left out row 2")
@pytest.mark.parametrize(
    ("source", "option", "value", "expected"),
    [
        ("a;b\n1.234;5\n2;6\n", "decimal", ",", {"a": [1234, 2], "b": [5, 6]}),
        ('a,b\n"1,234",5\n2,6\n', "decimal", ",", {"a": [1.234, 2], "b": [5, 6]}),
        ("a,b\nkg,m\n1,5\n2,6\n", "header", 1, {"a": [1, 2], "b": [5, 6]}),
        ("400,410,fat\n1,2,3\n4,5,6\n", "header", 1, {"400": [1, 4], "410": [2, 5], "fat": [3, 6]}),
        ("a:b\n1:5\n2:6\n", "separator", ":", {"a": [1, 2], "b": [5, 6]}),
        (
            workbook(May=[["a", "b"], [1, 2]], June=[["a", "b"], [3, 4]]),
            "sheet",
            "June",
            {"a": [3], "b": [4]},
        ),
    ],
    ids=["point", "comma", "units", "numbers as names", "colons", "sheets"],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(source, option, value, expected):
    with pytest.raises(InputError, match=f"option {option}"):
        whole(source)
    assert whole(source, **{option: value}).to_dict("list") == expected


@pytest.mark.parametrize(
    ("names", "encoding"),
    [(["温度", "収率"], "cp932"), (["Расход", "Выход"], "cp1251"), (["Tlak", "Výtěžek"], "cp1250")],
)
def test_another_encoding_can_be_named(names, encoding):
    raw = f"{','.join(names)}\n1,2\n".encode(encoding)
    assert list(whole(raw, encoding=encoding)) == names


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x,y\n\nabout 2,1\n3,4\n5,6\n", "'x' has the text 'about 2' in row 3"),
        ("x,y\n1,2\n3,NA\n", "Too few rows are complete.* 1 in 'y'"),
        ("x,z,y\n1,2,\n3,4,\n", "cannot be 'y': it is empty"),
        ("x;y\n1,5;2,5\n3,5;4.5\n", "'y' has the text '4.5' in row 3"),
        ("run,x,\n1,5,7\n2,6,8\n3,4,9\n", "'7' in row 2 stands in a column with no name"),
        ("Time, s;Load, kN\n0,5;2,25\n1,5;2,25\n", "option separator"),
        ("country,2019,2020\nPeru,1,2\nChad,3,4\n", "row 1 is names or data"),
        ("rx,n.d.\ngx,2.5\nrx,3.5\n", "row 1 is names or data"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "no name"),
        ("x,y\n" + "1,2\n" * 300 + "1,2,3\n", "line 302"),
        ("x,x,y\n1,2,3\n", "Two columns are named 'x'"),
        ("y\n1\n2\n", "one column"),
        ("x,y\n", "no rows"),
        ("x,y\n" + "1,2\n" * 30 + "a\0b,2\n" + "1,2\n" * 90, "null characters"),
        ("x,y\n5%,1\n6,2\n7,3\n", "'x' has the text '5%' in row 2"),
        ("\n \n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\0", "not text"),
        (b"PK\3\4 and no more", "not a readable xlsx"),
        (b"PAR1 and no more PAR1", "damaged"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_bad_file_gets_an_error_that_names_the_cause(source, message):
    with pytest.raises(InputError, match=message):
        whole(source)


def test_the_target_is_found_in_any_letter_case_or_suggested(tmp_path):
    path = tmp_path / "plant.csv"
    with pytest.raises(InputError, match=r"Cannot read .*plant\.csv"):
        read_table(path)
    path.write_text(CSV, "utf-8")
    X, y = read_table(path, target="TEMPÉRATURE °c")
    assert (list(X), y.name, y.tolist()) == (NAMES[1:], NAMES[0], [20.5, -3.25, 18])
    with pytest.raises(InputError, match="Did you mean 'yield'"):
        read_table(path, target="yeild")


@pytest.mark.parametrize("separator", ["\n", '"', "§", ";;"])
def test_a_separator_that_cannot_work_is_refused(separator):
    with pytest.raises(InputError, match="separator must be"):
        whole(CSV, separator=separator)


def test_a_frame_keeps_text_and_gaps_under_their_row_numbers():
    frame = read_frame(b"id,x\nA,1\n\nB,\n,\nC,3\n")
    assert frame["id"].dropna().to_dict() == {2: "A", 4: "B", 6: "C"}
    np.testing.assert_array_equal(frame["x"], [1, np.nan, np.nan, 3])


def test_commas_in_names_above_decimal_commas_do_not_separate():
    rows = 60
    table = whole("Time, s;Load, kN\n" + "".join(f"{row},5;2,25\n" for row in range(rows)))
    assert table.iloc[-1].to_dict() == {"Time, s": rows - 0.5, "Load, kN": 2.25}


def test_a_file_read_as_windows_1252_says_so():
    names = ["Größe", "þýðing", "à côté", "µm³"]
    with pytest.warns(TableWarning, match="Windows-1252.*option encoding"):
        assert list(whole(f"{','.join(names)}\n1,2,3,4\n".encode("cp1252"))) == names


@pytest.mark.filterwarnings("ignore:Points are read")
@pytest.mark.parametrize(
    ("early", "late", "separator", "expected"),
    [
        ("1.5", '"1,234.5"', ",", [1.5, 1234.5]),
        ("1", "2.5", ";", [1, 2.5]),
        ("1.234", "2,5", ";", [1234, 2.5]),
        ("1", "2,5", "\t", [1, 2.5]),
    ],
)
def test_rows_far_below_the_first_still_decide_the_numbers(early, late, separator, expected):
    lines = ["a", *[early] * 300, late]
    text = "".join(f"{line}{separator}{'b' if line == 'a' else 7}\n" for line in lines)
    assert whole(text)["a"].iloc[[0, -1]].tolist() == expected


def test_in_a_single_column_a_blank_line_is_a_missing_cell():
    np.testing.assert_array_equal(read_frame(b"x\n1\n\n3\n\n")["x"], [1, np.nan, 3])


def test_a_table_of_words_alone_has_a_header():
    assert read_frame(b"Plant 7\nsite,kind\nNA,a\nEU,b\n").to_dict("list") == {
        "site": ["NA", "EU"],
        "kind": ["a", "b"],
    }


@pytest.mark.parametrize(
    ("text", "header", "cell"),
    [
        ("c,note,a\nrx,,n.d.\ngx,ok,2.5\nbx,,3.5\nrx,,4.5\n", None, "n.d."),
        ("c,a\nrx,<0.5\ngx,2.5\nbx,3.5\n", 1, "<0.5"),
        ("c,a\nrx,<0.5\ngx,2.5\nbx,3.5\n", None, "<0.5"),
        ("c,a\nS1,lost\nS2,2.5\nS3,3.5\n", 1, "lost"),
        (",c,a\n0,rx,n.d.\n1,gx,2.5\n2,rx,3.5\n", None, "n.d."),
        ("x,z,a\nn.d.,,n.d.\n1,2,3\n4,5,6\n", None, "n.d."),
    ],
)
def test_a_first_row_with_signs_of_data_is_data(text, header, cell):
    with pytest.raises(InputError, match=f"'a' has the text '{cell}' in row 2"):
        whole(text, header=header)


def test_a_row_of_units_is_named():
    rows = [["c", "a", "b"], ["", "kg", "1/s"], ["p", 1, 2], ["q", 3, 4]]
    for source in "\n".join(",".join(map(str, row)) for row in rows), workbook(data=rows):
        with pytest.warns(TableWarning, match="Left out row 2.*'kg' and '1/s'"):
            assert whole(source)["a"].tolist() == [1, 3]


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize(
    "marks", [{50: '"odd', 90: 'pipe 5"'}, {5: '"', 6: '"'}, {299: '"', 300: '"'}], ids=str
)
def test_a_stray_quote_that_swallows_rows_is_refused(separator, place, marks):
    rows = [["x", "y"], *([str(row), "1.5"] for row in range(2, 301))]
    for row, cells in enumerate(rows, 1):
        cells.insert(place, marks.get(row, "fine" if row > 1 else "note"))
    with pytest.raises(InputError, match=f"quote .* in row {min(marks)} "):
        read_frame("\n".join(map(separator.join, rows)).encode())


def test_a_cell_of_several_lines_is_one_cell():
    notes = ["12 Main St, Leeds\nsecond floor, left", "one\n2\nthree", "plain"]
    table = pd.DataFrame({"note": notes, "flow,\nl/min": [1.5, 2.5, 3.5]})
    assert read_frame(table.to_csv(index=False).encode())["note"].tolist() == notes


def tabbed(cells):
    return "a\tb\n" + "".join(f"{cell}\t7\n" for cell in cells)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("small", [["900"], ["90"], ["900"] * 300], ids=len)
def test_points_beside_whole_numbers_between_tabs_are_ambiguous(small, encoding):
    raw = tabbed([*small, "1.000", "1.100"]).encode(encoding)
    with pytest.raises(InputError, match=r"'1\.000' in row .* option decimal"):
        whole(raw)
    assert whole(raw, decimal=".")["a"].iloc[-1] == 1.1
    with pytest.warns(TableWarning, match=r"thousands separators, as in '1\.000'"):
        assert whole(raw, decimal=",")["a"].iloc[-1] == 1100


@pytest.mark.parametrize(
    "cells", ["1.000 1.100", "2 1.234", "900 1.100 0.125", "900 1.100 2.5", "900 1200 1.100"]
)
def test_three_decimals_alone_raise_no_doubt(cells):
    assert whole(tabbed(cells.split()))["a"].tolist() == list(map(float, cells.split()))


def test_parquet_keeps_a_named_index():
    for table in CLEAN.set_index(NAMES[0]), CLEAN.set_index(NAMES[:2]):
        pd.testing.assert_frame_equal(whole(table.to_parquet()), CLEAN)
    assert list(whole(CLEAN.set_index(NAMES[0], drop=False).to_parquet())) == NAMES


@pytest.mark.parametrize("text", ["Расход,y\n1,2\n", "c,y\nмедь,2\nцинк,3\n"])
def test_another_alphabet_is_refused_rather_than_garbled(text):
    with pytest.raises(InputError, match="option encoding"):
        whole(text.encode("cp1251"))


def test_a_name_that_is_also_a_level_is_still_a_name():
    assert list(whole("Plant,A\nx,z,y\n1,2,y\n2,3,n\n3,4,y\n")) == ["x", "z", "y"]

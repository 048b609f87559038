import numpy as np
import pandas as pd
import pytest

from sbviz import Data, InputError, parse, read_table
from sbviz.tables import Table, TableWarning, input_matrix
from tests.tables.plant import LAW, NAMES, X, Y

DATA = Data.from_arrays(X, Y)


def selected(cells, name="c", **choices):
    """The inputs' names and the notes, for a file with this column."""
    rows = pd.DataFrame({name: cells, "x": np.arange(len(cells)) / 4, "y": 1.5})
    X, y, notes = Table.read(rows.to_csv(index=False).encode()).select(**choices)
    return Data.from_arrays(X, y).names[:-1], " ".join(notes)


def test_each_level_gets_an_indicator():
    assert DATA.names == NAMES
    np.testing.assert_allclose(DATA.X_train @ [2, 0, 0, 5, -3], Y)


@pytest.mark.filterwarnings("ignore:In the column 'colour', spellings")
@pytest.mark.parametrize(
    "changes",
    [
        {"colour": pd.Categorical(X["colour"], ["red", "unused", "green", "dark blue"])},
        {"colour": X["colour"].astype(object)},
        {"colour": X["colour"].mask(X.index < 9, " " + X["colour"].str.upper())},
        {"stirred": X["stirred"].map({True: "TRUE", False: "FALSE"})},
        {"stirred": X["stirred"].map({True: "yes", False: "No"})},
        {"stirred": X["stirred"].astype("boolean")},
    ],
    ids=["category", "object", "case and padding", "TRUE", "yes", "nullable"],
)
def test_spellings_fit_and_predict_alike(changes):
    table = X.assign(**changes)
    file = table.assign(y=Y)
    csv, parquet = read_table(file.to_csv(index=False).encode()), read_table(file.to_parquet())
    for given in table, csv[0], parquet[0]:
        assert Data.from_arrays(given[::-1], Y).names == NAMES
        np.testing.assert_array_equal(input_matrix(given, DATA.names), DATA.X_train)


@pytest.mark.parametrize(
    ("cells", "names", "note"),
    [
        (["m", "f"] * 3, ("c=m",), ""),
        (["EU", "NA", "APAC"] * 3, ("c=APAC", "c=EU", "c=NA"), ""),
        (["None", "Pt", "Ni"] * 3, ("c=Ni", "c=None", "c=Pt"), ""),
        (["red", "NA", "blue"] * 3, ("c=red",), "3 of 9 rows for missing cells: 3 in 'c'"),
        (["2", "3", "5more"] * 3, ("c=2", "c=3", "c=5more"), "numbers and words"),
        ([f"A{row}" for row in range(9)], (), "'c': it holds identifiers"),
        ([f"seen by shift {row}" for row in range(9)], (), "free text"),
        (["2024-01-05", "2024-01-06"] * 3, (), "dates"),
        (["05.01.2024 10:00", "06.01.2024 10:00"] * 3, (), "dates"),
        (["Jan 5, 2024", "6 March 2024"] * 3, (), "dates"),
        ([f"L{row}" for row in range(101)] * 2, (), "101 different values"),
        (["N", "T", "F"] * 3, ("c=F", "c=N", "c=T"), ""),
        (["yes", "Y", "no"] * 3, ("c",), "'no', 'y' and 'yes' are read as true and false"),
        (["yes", "no"] * 5 + ["ye"], ("c=no", "c=ye", "c=yes"), "not as true and false"),
        (["AA", "Aa", "aa"] * 3, ("c=AA", "c=Aa", "c=aa"), "are different levels"),
        (["a", "A", "b", "B"] * 3, ("c=B",), "('A' and 'a'; 'B' and 'b')"),
        (["007", "7", "x"] * 3, ("c=x",), "one level ('007' and '7')"),
        (["+", "-"] * 3, ("c=-",), ""),
        (["+", "-", "0"] * 3, ("c=+", "c=-", "c=0"), "numbers and words"),
        (["5%", "10%", "none"] * 3, ("c=10%", "c=5%", "c=none"), "numbers and words"),
        (["same"] * 3, (), "only value"),
        ([1.5, 2.5, *[None] * 7], (), "7 of its 9 cells are missing"),
    ],
)
def test_a_column_is_used_or_the_user_is_told(cells, names, note):
    found, notes = selected(cells)
    assert found == names
    assert note in notes if note else not notes


def test_numbers_are_identifiers_only_if_the_name_agrees():
    for name in "id", "Sample ID", "PassengerId", "run_no":
        assert selected(range(5), name)[0] == ()
    assert selected([45296, 45296, 45299], "Start date")[0] == ()
    for name in "year", "acid", "NO", "Reynolds number":
        assert selected(range(5), name) == ((name,), "")


@pytest.mark.parametrize(
    "cells",
    [
        [1.5, 2.5, "oops", 3.5],
        [1, 2, "oops", *[1, 2] * 9],
        [0.1, 0.2, *["oops"] * 9, 0.3],
        ["0%", "10%", "oops", *["0%", "10%"] * 9],
        ["$0.50", "$1.50", "oops", "$2.50"],
    ],
    ids=["fractions", "few values", "repeated word", "percent", "currency"],
)
def test_a_stray_word_is_an_error_until_an_option_settles_it(cells):
    with pytest.raises(InputError, match=r"'c' has the text 'oops' in row 4.*option ignore"):
        selected(cells)
    with pytest.raises(InputError, match="'c' has the text 'oops' in row 2"):
        Data.from_arrays({"c": list(map(str, cells))}, range(len(cells)))
    assert selected(cells, ignore="C") == ((), "")
    assert "c=oops" in selected(cells, categories=["c"])[0]


def test_any_target_can_be_selected_from_one_reading():
    file = X.assign(y=Y, id=range(60), note="text")
    file.loc[:1, "flow"] = file.loc[1:3, "y"] = file.loc[9, "id"] = np.nan
    table = Table.read(file.to_csv(index=False).encode(), "upload.csv")
    assert table.targets == ("flow", "stirred", "y")
    inputs, y, notes = table.select("y")
    assert (list(inputs), y.tolist()) == (list(X), Y[4:].tolist())
    assert notes[-1] == "Left out 4 of 60 rows for missing cells: 3 in 'y' and 2 in 'flow'."
    assert table.select("stirred").y.tolist() == X["stirred"][4:].astype(float).tolist()
    with pytest.raises(InputError, match=r"cannot be 'colour'.*Choose among 'flow'"):
        table.select("colour")


def test_a_frame_loses_its_dates_with_a_warning():
    with pytest.warns(TableWarning, match="'day': it holds dates"):
        assert Data.from_arrays(X.assign(day=pd.date_range("2020", periods=60)), Y).names == NAMES


def test_every_level_is_among_the_training_rows():
    table = X.assign(colour=X["colour"].mask(X.index == 7, "rare"))
    for seed in range(12):
        data = Data.from_arrays(table, Y, test_share=0.5, seed=seed)
        assert data.X_train.any(axis=0).all()
        assert sorted([*data.y_train, *data.y_test]) == sorted(Y)


def test_a_formula_reads_the_raw_table_and_names_an_unseen_level():
    formula = parse(LAW, DATA.names)
    for same in formula, parse(str(formula)):
        np.testing.assert_allclose(same.predict(X), Y)
    for table in X.to_numpy(), DATA.X_train, pd.DataFrame(DATA.X_train, columns=NAMES):
        np.testing.assert_allclose(formula.predict(table), Y)
    with pytest.raises(InputError, match=r"'colour' has a level .*: 'pink', first in row 0"):
        formula.predict(X.assign(colour="pink"))
    with pytest.raises(InputError, match="'colour' has a missing value"):
        formula.predict(X.assign(colour=None))


@pytest.mark.parametrize("levels", ["1.1 1.10 1.2", "007 7 8", "AA Aa aa b", "F T t", "+ - 0"])
def test_declared_levels_are_kept_apart(levels):
    cells, names = levels.split() * 2, tuple(f"c={level}" for level in levels.split())
    assert selected(cells, categories="c") == (names, "")
    table = pd.DataFrame({"c": pd.Categorical(cells)})
    data = Data.from_arrays(table, range(len(cells)))
    np.testing.assert_array_equal(data.X_train, np.tile(np.eye(len(names)), (2, 1)))
    np.testing.assert_array_equal(parse(f"`{names[1]}`").predict(table), data.X_train[:, 1])

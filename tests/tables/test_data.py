import numpy as np
import pandas as pd
import pytest

from sbviz import Data, InputError
from sbviz.tables import input_matrix

X = pd.DataFrame({"flow": [1.0, 2, 3, 4], "温度": [5, 6, 7, 8]})
Y = pd.Series([1.0, 4, 9, 16], name="yield")


def test_without_test_rows_the_order_is_kept():
    data = Data.from_arrays(X, Y)
    assert (data.names, data.target) == (("flow", "温度"), "yield")
    assert data.X_train.tolist() == X.to_numpy().tolist()
    assert (data.X_test.shape, data.y_test.shape, data.weights) == ((0, 2), (0,), None)


def test_the_first_three_quarters_of_a_seeded_permutation_train():
    rows = np.arange(1030.0)
    data = Data.from_arrays(rows, -rows, test_share=0.25, seed=3, weights=rows)
    order = np.random.default_rng(3).permutation(1030)
    assert data.X_train[:, 0].tolist() == data.weights.tolist() == order[:772].tolist()
    assert data.y_test.tolist() == (-order[772:]).tolist()
    assert (data.names, data.target) == (("x0",), "y")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"X": X.assign(flow=[1, np.nan, 3, 4])}, r"'flow' has a missing value \(NaN\) in row 1"),
        ({"X": X.assign(flow=[1, 2, "high", 4])}, "'flow' has the text 'high' in row 2"),
        ({"y": pd.Series(pd.date_range("2020", periods=4))}, "'y' holds datetime"),
        ({"X": X.set_axis(["a", "a"], axis=1)}, "Two columns are named 'a'"),
        ({"X": [[1, 2], [3]]}, "rows have equal lengths"),
        ({"X": X[[]]}, "no columns"),
        ({"X": X[:1], "y": Y[:1]}, "at least 2 rows"),
        ({"y": Y.replace(9, np.inf)}, "'yield' has infinity in row 2"),
        ({"y": Y[:3]}, "X has 4 rows, but y has 3"),
        ({"y": X}, "y must be one column"),
        ({"test_share": 25}, "test_share"),
        ({"seed": -1}, "seed"),
        ({"weights": [1, 1, -1, 1]}, "negative"),
        ({"weights": [0, 0, 0, 0]}, "zero"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        Data.from_arrays(**{"X": X, "y": Y} | changes)


def test_columns_are_matched_by_name_and_others_are_ignored():
    table = X.assign(note="text")[["note", "温度", "flow"]]
    assert input_matrix(table, ["flow", "温度"]).tolist() == X.to_numpy().tolist()
    with pytest.raises(InputError, match="needs: 'pressure'"):
        input_matrix(table, ["flow", "pressure"])


def test_unnamed_columns_are_matched_by_position():
    assert input_matrix([[1, 2]], ["a", "b"]).tolist() == [[1, 2]]
    with pytest.raises(InputError, match="3 columns, but the model has 2"):
        input_matrix([[1, 2, 3]], ["a", "b"])

import numpy as np
import pytest

from sbviz.errors import InputError
from sbviz.formula import Formula, parse
from sbviz.formula.predicting import MANY_ROWS
from sbviz.gp.evaluation import evaluate
from tests.formula.examples import EVERY, PAPER, random_table, random_tree

X = (
    random_table("abc", MANY_ROWS + 77)
    .astype({"b": np.float32})
    .assign(c=lambda t: (9 * t.c).astype(int))
)


@pytest.mark.parametrize("functions", [EVERY, PAPER])
def test_many_rows_get_exactly_the_numbers_of_few(functions):
    rng, rows = np.random.default_rng(0), X.to_numpy(float)
    shuffled = X.iloc[:, ::-1].assign(note="text")
    for nodes in [1, 1, 1, *rng.integers(2, 120, 40)]:
        formula = Formula(random_tree(rng, nodes, functions=functions), "abc")
        for table in (shuffled, rows):
            np.testing.assert_array_equal(formula.predict(table), evaluate(formula.tree, rows))


def test_many_rows_are_checked_like_few():
    formula, spoilt = parse("a + b", "abc"), X.astype(float)
    spoilt.loc[29_999, "c"] = np.nan
    for table in (spoilt, spoilt.to_numpy(), spoilt.astype("Float64")):
        with pytest.raises(InputError, match=r"'c' has a missing value .* row 29999"):
            formula.predict(table)
    with pytest.raises(InputError, match="lacks"):
        formula.predict(X[["a", "b"]])
    with pytest.raises(InputError, match="2 columns"):
        formula.predict(X.to_numpy()[:, :2])

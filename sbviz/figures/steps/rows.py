"""A variation's rows: those worth a look, and the table of them under a frame."""

from collections.abc import Sequence

import numpy as np

from sbviz.arrays import Floats, Integers
from sbviz.figures.frames import Table
from sbviz.figures.steps import words
from sbviz.figures.steps.plots import Comparison
from sbviz.figures.text import html_text, short_name
from sbviz.figures.theme import mark
from sbviz.gp.evaluation import evaluate
from sbviz.runs import Variation

LISTED_ROWS = 40

Column = tuple[str, Floats]


def own_inputs(variation: Variation) -> Sequence[str]:
    """The user's columns, without their standardised copies."""
    sources = variation.case.problem.sources
    return variation.names[: None if sources is None else sources.max() + 1]


def impossible_rows(variation: Variation, desired: Floats) -> Integers:
    weights = variation.case.problem.weights
    return np.flatnonzero(np.isinf(desired) & (weights is None or weights > 0))


def notable_rows(variation: Variation) -> list[int]:
    """A few impossible rows, then a few where anything works."""
    if (desired := variation.desired) is None:
        return []
    kinds = impossible_rows(variation, desired), np.flatnonzero(np.isnan(desired))
    return [int(row) for rows in kinds for row in rows[:5]]


def rows_table(
    variation: Variation, comparison: Comparison, row: int, given: Sequence[Column] = ()
) -> Table:
    """The rows: inputs if they are few, the `given` columns, then the comparison."""
    inputs, total = own_inputs(variation), len(variation.y)
    rows = list(range(min(total, LISTED_ROWS)))
    if total > LISTED_ROWS:
        start = row - row % (LISTED_ROWS - 10)
        rows = list(
            dict.fromkeys([*notable_rows(variation), *range(total)[start : start + LISTED_ROWS]])
        )
    X = variation.X[rows]
    known = list(zip(inputs, X.T, strict=False)) if len(inputs) <= 2 else []
    if comparison.desired is not variation.y:
        known.append((variation.target, variation.y[rows]))
    columns = [(_heading(name), map(words.value, values)) for name, values in known]
    columns += [(name, map(words.wish, values[rows])) for name, values in given]
    desired = map(words.wish, comparison.desired[rows])
    columns.append((mark("desired", _heading(comparison.name)), desired))
    if comparison.weights is not None:
        columns.append(("weight", map(words.share, comparison.weights[rows])))
    for output in comparison.outputs:
        name = _heading(output.name)
        heading = name if output.concept == "muted" else mark(output.concept, name)
        columns.append((heading, map(words.value, evaluate(output.tree, X))))
    header, cells = zip(*columns, strict=True)
    caption = "Pick a row to follow its numbers."
    if len(rows) < total:
        caption = f"{len(rows)} of {total:,} training rows. Pick one here or in the plot."
    lines = [[str(at + 1), *line] for at, *line in zip(rows, *cells, strict=True)]
    return Table(caption, ["row", *header], lines, "row", rows, row, total * (len(rows) < total))


def _heading(name: str) -> str:
    return html_text(short_name(name, 24))

"""`sbviz predict`: a saved model on the rows of a file."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sbviz.cli.options import EXISTING_FILE, read_options
from sbviz.cli.progress import echo_notes
from sbviz.errors import InputError

if TYPE_CHECKING:
    from sbviz.estimators.adopting import Model


@click.command()
@click.argument("model", type=EXISTING_FILE)
@click.argument("file", type=EXISTING_FILE)
@click.option(
    "--interval",
    type=float,
    metavar="LEVEL",
    help="With a Bayesian tree, add the ends of an interval for a new observation, such as 0.9.",
)
@read_options
def predict(model: Path, file: Path, interval: float | None, **reading: Any) -> None:
    """Write a saved MODEL's prediction for each row of FILE, as CSV on standard output.

    Columns are matched by name. A row that lacks an input, or has a level that the model has not
    seen, gets an empty prediction.
    """
    import numpy as np
    import pandas as pd

    from sbviz.estimators import SymbolicRegressor, as_model
    from sbviz.storage import load
    from sbviz.tables.gaps import no_prediction, predictable_rows
    from sbviz.tables.matching import model_inputs
    from sbviz.tables.reading import parse_file

    estimator = as_model(load(model))
    names = used = estimator.input_names_
    if isinstance(estimator, SymbolicRegressor):
        if interval is not None:
            raise InputError("A formula has no intervals. Fit with --model bayesian-tree for them.")
        used = tuple(names[column] for column in estimator.formula_.used_columns)
    parsed = parse_file(file, **reading)
    echo_notes(parsed.notes)
    inputs = model_inputs(parsed, names)
    del parsed  # it holds the file's bytes
    is_usable, notes = predictable_rows(inputs, names, used)
    rows = inputs if is_usable.all() else inputs[is_usable]
    # Fixed headings: the target's own name could be a formula to a spreadsheet.
    table = pd.DataFrame(_predictions(estimator, rows, used, interval), rows.index)
    table = table.where(np.isfinite(table)).reindex(inputs.index)
    click.echo(table.to_csv(index=False, lineterminator="\n"), nl=False)
    if (is_undefined := is_usable & table["prediction"].isna().to_numpy()).any():
        notes.append(no_prediction(is_undefined, "the model is undefined or infinite."))
    echo_notes(notes)


def _predictions(
    estimator: "Model", rows: Any, used: tuple[str, ...], level: float | None
) -> dict[str, Any]:
    from sbviz.estimators import SymbolicRegressor
    from sbviz.tables import input_matrix

    if isinstance(estimator, SymbolicRegressor):
        return {"prediction": estimator.formula_.over(used).predict(rows)}
    posterior, matrix = estimator.summary_.posterior, input_matrix(rows, used)
    ends = () if level is None else posterior.interval(matrix, level).T
    return {
        "prediction": posterior.mean(matrix),
        **dict(zip(("lower", "upper"), ends, strict=False)),
    }

"""`sbviz predict`: a saved model on the rows of a file."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

import click

from sbviz.cli.options import EXISTING_FILE, read_options
from sbviz.errors import InputError

if TYPE_CHECKING:
    from sbviz.estimators import BayesianTreeRegressor, SymbolicRegressor

Model = Union["SymbolicRegressor", "BayesianTreeRegressor"]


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

    Columns are matched by name. A row that lacks an input gets an empty prediction.
    """
    import numpy as np
    import pandas as pd

    from sbviz.tables import read_frame
    from sbviz.tables.matching import model_inputs

    estimator = load_model(model)
    inputs = model_inputs(read_frame(file, **reading), input_names(estimator))
    complete = inputs.dropna()
    # Fixed headings: the target's own name could be a formula to a spreadsheet.
    table = pd.DataFrame(_predictions(estimator, complete, interval), complete.index)
    table = table.where(np.isfinite(table))
    click.echo(table.reindex(inputs.index).to_csv(index=False, lineterminator="\n"), nl=False)
    causes = {
        "an input is missing": len(inputs) - len(complete),
        "the model is undefined or infinite": table["prediction"].isna().sum(),
    }
    for cause, count in causes.items():
        if count:
            click.echo(f"No prediction for {count:,} of {len(inputs):,} rows: {cause}.", err=True)


def _predictions(estimator: Model, rows: Any, level: float | None) -> dict[str, Any]:
    from sbviz.estimators import SymbolicRegressor
    from sbviz.tables import input_matrix

    if isinstance(estimator, SymbolicRegressor):
        if level is not None:
            raise InputError("A formula has no intervals. Fit with --model bayesian-tree for them.")
        return {"prediction": estimator.formula_.predict(rows)}
    posterior, matrix = estimator.summary_.posterior, input_matrix(rows, input_names(estimator))
    ends = () if level is None else posterior.interval(matrix, level).T
    return {
        "prediction": posterior.mean(matrix),
        **dict(zip(("lower", "upper"), ends, strict=False)),
    }


def input_names(estimator: Model) -> tuple[str, ...]:
    from sbviz.estimators import SymbolicRegressor

    return (
        estimator.formula_ if isinstance(estimator, SymbolicRegressor) else estimator.tree_
    ).names


def load_model(path: Path) -> Model:
    """The saved model, or that of a saved run."""
    from sbviz.estimators import BayesianTreeRegressor, SymbolicRegressor
    from sbviz.runs import Run
    from sbviz.runs.chains import ChainRun
    from sbviz.storage import load

    saved = load(path)
    if isinstance(saved, ChainRun):
        return BayesianTreeRegressor.from_run(saved)
    model: Model = SymbolicRegressor.from_run(saved) if isinstance(saved, Run) else saved
    return model

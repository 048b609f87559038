"""`sbviz predict`: a saved model on the rows of a file."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sbviz.cli.options import EXISTING_FILE, read_options

if TYPE_CHECKING:
    from sbviz.estimators import SymbolicRegressor


@click.command()
@click.argument("model", type=EXISTING_FILE)
@click.argument("file", type=EXISTING_FILE)
@read_options
def predict(model: Path, file: Path, **reading: Any) -> None:
    """Write a saved MODEL's prediction for each row of FILE, as CSV on standard output.

    Columns are matched by name. A row that lacks an input gets an empty prediction.
    """
    import pandas as pd

    from sbviz.tables import read_frame
    from sbviz.tables.matching import model_inputs

    estimator = load_model(model)
    inputs = model_inputs(read_frame(file, **reading), estimator.formula_.names)
    complete = inputs.dropna()
    values = pd.Series(estimator.formula_.predict(complete), complete.index)
    # A fixed heading: the target's own name could be a formula to a spreadsheet.
    column = values.reindex(inputs.index).rename("prediction")
    click.echo(column.to_csv(index=False, lineterminator="\n"), nl=False)
    causes = {
        "an input is missing": len(inputs) - len(complete),
        "the formula is undefined": values.isna().sum(),
    }
    for cause, count in causes.items():
        if count:
            click.echo(f"No prediction for {count:,} of {len(inputs):,} rows: {cause}.", err=True)


def load_model(path: Path) -> "SymbolicRegressor":
    """The saved model, or a saved run's best."""
    from sbviz.estimators import SymbolicRegressor
    from sbviz.storage import load

    saved = load(path)
    return saved if isinstance(saved, SymbolicRegressor) else SymbolicRegressor.from_run(saved)

"""`sbviz report`: one offline page about a saved model or a study."""

from pathlib import Path
from typing import Any

import click

from sbviz.cli.compare import write_study_report
from sbviz.cli.options import EXISTING_FILE, NEW_FILE, check_output, read_options
from sbviz.cli.progress import echo_notes


@click.command()
@click.argument("model", metavar="MODEL|STUDY", type=click.Path(exists=True, path_type=Path))
@click.argument("file", type=EXISTING_FILE, required=False)
@click.option("--target", metavar="NAME", help="The observed values. By default, as when fitted.")
@click.option("-o", "--output", type=NEW_FILE, help="The page. By default, MODEL-report.html.")
@read_options
def report(
    model: Path, file: Path | None, target: str | None, output: Path | None, **reading: Any
) -> None:
    """Write one offline HTML page on a saved MODEL and how it fits the rows of FILE.

    Or, with no FILE, on the STUDY that `sbviz compare` has stored in a folder.
    """
    if model.is_dir() != (file is None):
        raise click.UsageError("Give a saved MODEL and a FILE, or only the folder of a STUDY.")
    if file is None:
        write_study_report(model, output)
        return
    from sbviz.estimators import BayesianTreeRegressor, as_model
    from sbviz.storage import load, write_atomically
    from sbviz.tables import Table

    output = output or model.with_name(f"{model.stem}-report.html")
    check_output(output, model, file)
    estimator = as_model(load(model))
    target = target or estimator.target_name_
    X, y, notes = Table.read(file, **reading).select_for(estimator.input_names_, target)
    echo_notes(notes)
    if isinstance(estimator, BayesianTreeRegressor):
        from sbviz.report.bayesian import bayesian_report

        page = bayesian_report(estimator, X, y)
    else:
        from sbviz.report.model import model_report

        page = model_report(estimator, X, y)
    write_atomically(output, page.encode())
    click.echo(f"Wrote {output}")

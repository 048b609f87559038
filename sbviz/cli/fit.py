"""`sbviz fit`: a formula for a file."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sbviz.cli.options import EXISTING_FILE, NEW_FILE, check_output, read_options

if TYPE_CHECKING:
    from sbviz.estimators import SymbolicRegressor
    from sbviz.runs import Run
    from sbviz.tables import Data


@click.command()
@click.argument("file", type=EXISTING_FILE)
@click.option("--target", metavar="NAME", help="The column to predict. By default, the last.")
@click.option("-o", "--output", type=NEW_FILE, metavar="MODEL", help="Save the model here.")
@click.option("--algorithm", metavar="NAME", help="Such as rdo+ls+xls or sgp+ls.")
@click.option("--generations", type=int, help="Stop after so many generations.")
@click.option("--max-seconds", type=float, help="Stop after so much time.")
@click.option("--population-size", type=int, help="The number of trees in a generation.")
@click.option("--max-nodes", type=int, help="The size limit. Lower it for a shorter formula.")
@click.option("--functions", metavar="LIST", help='The building blocks, such as "+,-,*,/,sqrt".')
@click.option("--test-share", type=float, help="The share of rows held out; a quarter by default.")
@click.option("--seed", type=int, default=0, show_default=True, help="Fixes the split and the run.")
@click.option("--jobs", type=int, default=1, show_default=True, help="Threads; -1 for all cores.")
@read_options
def fit(
    file: Path,
    target: str | None,
    output: Path | None,
    algorithm: str | None,
    generations: int | None,
    max_seconds: float | None,
    population_size: int | None,
    max_nodes: int | None,
    functions: str | None,
    test_share: float | None,
    seed: int,
    jobs: int,
    **reading: Any,
) -> None:
    """Find a formula for one column of a CSV, xlsx or Parquet FILE.

    Ctrl+C stops early and keeps the best formula so far.
    """
    from sbviz.estimators.symbolic import DEFAULT_ALGORITHM, SymbolicRegressor
    from sbviz.gp.settings import Settings
    from sbviz.runs import Run
    from sbviz.storage import save
    from sbviz.tables import TEST_SHARE, Data, read_table

    if output:
        check_output(output, file)
    settings = Settings.for_algorithm(
        algorithm or DEFAULT_ALGORITHM,
        generations=generations,
        population_size=population_size,
        max_nodes=max_nodes,
        functions=functions and functions.replace(",", " ").split(),
    )
    share = TEST_SHARE if test_share is None else test_share
    data = Data.from_arrays(*read_table(file, target, **reading), test_share=share, seed=seed)
    run = Run(data, settings, seed, jobs)
    _advance(run, generations, max_seconds)
    model = SymbolicRegressor.from_run(run).set_params(max_seconds=max_seconds)
    # Neither a full disk nor a closed pipe should cost the user both the file and the formula.
    try:
        if output:
            save(model, output)
            click.echo(f"Saved the model as {output}", err=True)
    finally:
        click.echo(_summary(model, data))


def _advance(run: "Run", generations: int | None, max_seconds: float | None) -> None:
    from tqdm import tqdm

    events = run.advance(generations, max_seconds)
    total = run.settings.generations if max_seconds is None else generations
    click.echo(f"Fitting {run.data.target!r} with {run.settings.algorithm}", err=True)
    with tqdm(
        total=total,
        unit=" generations",
        postfix="starting (the very first run compiles)",
        mininterval=0.1 if sys.stderr.isatty() else 10,  # a log keeps every line
    ) as bar:
        try:
            for event in events:
                if event.number == 0:
                    bar.reset()
                bar.set_postfix_str(f"training NMSE {event.train_nmse:.4g}", refresh=False)
                bar.update(event.number - bar.n)
        except KeyboardInterrupt:
            if not run.events:
                raise
            bar.set_postfix_str("interrupted: keeping the best so far")


def _summary(model: "SymbolicRegressor", data: "Data") -> str:
    from sbviz.formula.rounding import rounded
    from sbviz.gp.functions import op_of

    shown = rounded(model.formula_.folded(), data.X_train)
    held_out = f"{model.held_out_nmse_:.4g} on {len(data.y_test):,} test rows, never trained on"
    uses_aq = op_of("aq") in shown.tree.ops
    return "\n".join(
        [
            f"{data.target} = {shown}",
            *(["where aq(a, b) = a / sqrt(1 + b*b)"] if uses_aq else []),
            "",
            f"Size:           {model.n_nodes_} nodes, or {shown.n_nodes} as printed",
            f"Training NMSE:  {model.train_nmse_:.4g} on {len(data.y_train):,} rows",
            f"Held-out NMSE:  {held_out if len(data.y_test) else 'no rows were held out'}",
            "NMSE is the squared error in percent of the target's variance: 0 is exact.",
        ]
    )

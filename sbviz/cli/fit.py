"""`sbviz fit`: a formula, or a Bayesian tree, for a file."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sbviz.cli.fit_bayesian import fit_bayesian
from sbviz.cli.options import EXISTING_FILE, NEW_FILE, check_output, column_options, read_options
from sbviz.cli.progress import error_lines, follow
from sbviz.errors import InputError

if TYPE_CHECKING:
    from sbviz.estimators import SymbolicRegressor
    from sbviz.runs import Run
    from sbviz.tables import Data

_OWN_OPTIONS = {
    "formula": (
        "algorithm",
        "generations",
        "max_seconds",
        "population_size",
        "max_nodes",
        "functions",
    ),
    "bayesian-tree": ("leaf", "prior", "min_leaf", "moves", "chains", "restarts", "tempering"),
}


@click.command()
@click.argument("file", type=EXISTING_FILE)
@column_options
@click.option("-o", "--output", type=NEW_FILE, metavar="MODEL", help="Save the model here.")
@click.option(
    "--model",
    "kind",
    type=click.Choice(_OWN_OPTIONS),
    default="formula",
    help="By default, formula.",
)
@click.option("--algorithm", metavar="NAME", help="auto by default, or such as rdo+ls+xls.")
@click.option("--generations", type=int, help="Stop after so many generations.")
@click.option("--max-seconds", type=float, help="Stop after so much time.")
@click.option("--population-size", type=int, help="The number of trees in a generation.")
@click.option("--max-nodes", type=int, help="The size limit. Lower it for a shorter formula.")
@click.option("--functions", metavar="LIST", help='The building blocks, such as "+,-,*,/,sqrt".')
@click.option("--leaf", metavar="KIND", help="A Bayesian tree's leaves: constant, linear or gp.")
@click.option("--prior", metavar="NAME", help="Its prior: cgm, dms or pinball.")
@click.option("--min-leaf", type=int, help="The fewest rows in a leaf.")
@click.option("--moves", type=int, help="The moves of all its chains together.")
@click.option("--chains", type=int, help="The number of chains.")
@click.option("--restarts", type=int, help="How often each chain starts from a single leaf.")
@click.option("--tempering", is_flag=True, default=None, help="Use importance tempering.")
@click.option("--test-share", type=float, help="The share of rows held out; a quarter by default.")
@click.option("--seed", type=int, default=0, show_default=True, help="Fixes the split and the run.")
@click.option("--jobs", type=int, default=1, show_default=True, help="Threads; -1 for all cores.")
@read_options
def fit(
    file: Path,
    target: str | None,
    output: Path | None,
    kind: str,
    test_share: float | None,
    seed: int,
    jobs: int,
    **options: Any,
) -> None:
    """Find a formula, or a Bayesian tree, for one column of a CSV, xlsx or Parquet FILE.

    Ctrl+C stops early and keeps the best model so far.
    """
    from sbviz.tables import TEST_SHARE, Data, read_table

    if output:
        check_output(output, file)
    own = _take_own_options(kind, options)
    share = TEST_SHARE if test_share is None else test_share
    data = Data.from_arrays(*read_table(file, target, **options), test_share=share, seed=seed)
    fitters: dict[str, Any] = {"formula": _fit_formula, "bayesian-tree": fit_bayesian}
    model, describe = fitters[kind](data, seed, jobs, **own)
    # Neither a full disk nor a closed pipe should cost the user both the file and the printout.
    try:
        if output:
            from sbviz.storage import save

            save(model, output)
            click.echo(f"Saved the model as {output}", err=True)
    finally:
        click.echo(describe())


def _take_own_options(kind: str, options: dict[str, Any]) -> dict[str, Any]:
    """Remove the models' options, which leaves the reader's, and return those that were given."""
    given = {}
    for owner, names in _OWN_OPTIONS.items():
        for name in names:
            if (value := options.pop(name)) is None:
                continue
            if owner != kind:
                raise InputError(f"--{name.replace('_', '-')} goes with --model {owner}.")
            given[name] = value
    return given


def _fit_formula(
    data: "Data",
    seed: int,
    jobs: int,
    algorithm: str = "auto",
    max_seconds: float | None = None,
    functions: str | None = None,
    **overrides: Any,
) -> tuple["SymbolicRegressor", Callable[[], str]]:
    from sbviz.gp.settings import Settings
    from sbviz.runs import Run

    names = functions and functions.replace(",", " ").split()
    settings = Settings.for_algorithm(algorithm, functions=names, **overrides)
    run, generations = Run(data, settings, seed, jobs), overrides.get("generations")
    events = run.advance(generations, max_seconds)
    click.echo(f"Fitting {data.target!r} with {settings.algorithm}", err=True)

    def progress() -> Iterator[tuple[int, str]]:
        for event in events:
            yield event.number, f"search NMSE {event.train_nmse:.4g}"
        # auto searches on some of the rows, and then chooses and refits a model on all.
        yield event.number, f"training NMSE {_model_of(run).train_nmse_:.4g}"

    follow(
        progress(),
        settings.generations if max_seconds is None else generations,
        "generations",
        lambda: bool(run.events),
    )
    model = _model_of(run).set_params(max_seconds=max_seconds)
    return model, lambda: _summary(model, data)


def _model_of(run: "Run") -> "SymbolicRegressor":
    from sbviz.estimators import SymbolicRegressor  # so late, the search need not wait for it

    return SymbolicRegressor.from_run(run)


def _summary(model: "SymbolicRegressor", data: "Data") -> str:
    from sbviz.formula.rounding import rounded
    from sbviz.gp.functions import op_of
    from sbviz.sentences import counted

    shown = rounded(model.formula_.folded(), data.X_train)
    uses_aq = op_of("aq") in shown.tree.ops
    printed = f", or {shown.n_nodes} as printed" * (shown.n_nodes != model.n_nodes_)
    return "\n".join(
        [
            f"{data.target} = {shown}",
            *(["where aq(a, b) = a / sqrt(1 + b*b)"] if uses_aq else []),
            "",
            f"Size:           {counted(model.n_nodes_, 'node')}{printed}",
            *error_lines(model, data),
        ]
    )

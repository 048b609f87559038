"""`sbviz compare`: algorithms against each other, over data sets and seeds."""

import warnings
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import click

from sbviz.cli.options import check_output, column_options, read_options
from sbviz.errors import SbvizError


@click.command()
@click.argument("datasets", metavar="DATA...", nargs=-1, required=True)
@click.option(
    "-a",
    "--algorithm",
    "algorithms",
    multiple=True,
    metavar="NAME",
    help='Such as sgp+ls, "rdo(max_nodes=50)" or linear. Repeatable. The paper\'s seven if none.',
)
@click.option("--seeds", type=int, default=30, show_default=True, help="Runs of each pairing.")
@click.option("--generations", type=int, help="Stop each run after so many generations.")
@click.option("--max-seconds", type=float, help="Stop each run after so much time.")
@click.option("--test-share", type=float, help="The share of rows held out; a quarter by default.")
@click.option(
    "--store",
    type=click.Path(file_okay=False, path_type=Path),
    default="study",
    show_default=True,
    help="The folder that keeps each run as it ends.",
)
@click.option(
    "--jobs", type=int, default=-1, help="Local processes. By default, one for each core."
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster instead.")
@column_options
@click.option("--latex", is_flag=True, help="Print the tables as LaTeX, not as Markdown.")
@read_options
def compare(
    datasets: tuple[str, ...],
    algorithms: tuple[str, ...],
    test_share: float | None,
    store: Path,
    jobs: int,
    scheduler: str | None,
    latex: bool,
    **options: Any,
) -> None:
    """Compare algorithms on DATA: files, names of data sets, or "paper" for the paper's ten.

    The same command resumes a study that was stopped.
    """
    from sbviz.gp.settings import PAPER_ALGORITHMS
    from sbviz.study import comparing
    from sbviz.tables import TEST_SHARE

    warnings.simplefilter("ignore", comparing.IncompleteStudyWarning)
    with _client(scheduler) as client:
        study = comparing.compare(
            datasets,
            algorithms or PAPER_ALGORITHMS,
            test_share=TEST_SHARE if test_share is None else test_share,
            store=store,
            n_jobs=jobs,
            client=client,
            **options,
        )
    click.echo(f"{study.summary()}. They are kept in {store}.", err=True)
    if study.finished:
        tables = (study.table(name) for name in study.measures if name.endswith("nmse"))
        click.echo("\n\n".join(each.to_latex() if latex else each.to_markdown() for each in tables))
    if problems := study.problems():
        raise SbvizError("\n".join([*problems, "The same command runs what is left."]))


def write_study_report(folder: Path, output: Path | None) -> None:
    """The half of `sbviz report` that is about studies."""
    from sbviz.report.study import study_report
    from sbviz.storage import write_atomically
    from sbviz.study.store import Store

    store = Store(folder)
    study = store.study()
    output = output or Path(f"{folder.resolve()}-report.html")
    check_output(output, store.file)
    write_atomically(output, study_report(study).encode())
    click.echo(f"Wrote {output}")


def _client(scheduler: str | None) -> AbstractContextManager[Any]:
    if scheduler is None:
        return nullcontext()
    try:
        from distributed import Client
    except ImportError:
        raise SbvizError(
            '--scheduler needs Dask. In the folder of sbviz, run: pip install ".[cluster]"'
        ) from None
    try:
        return Client(scheduler)
    except (OSError, ValueError) as error:
        raise SbvizError(f"No Dask scheduler answers at {scheduler}: {error}") from error

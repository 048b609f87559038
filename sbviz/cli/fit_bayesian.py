"""The part of `sbviz fit` that is particular to `--model bayesian-tree`."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import click

from sbviz.cli.progress import error_lines, follow

if TYPE_CHECKING:
    from sbviz.estimators import BayesianTreeRegressor
    from sbviz.tables import Data


def fit_bayesian(
    data: "Data", seed: int, jobs: int, **options: Any
) -> tuple["BayesianTreeRegressor", Callable[[], str]]:
    """The model, and a function that gives the text about it."""
    from sbviz.bayes.settings import Settings
    from sbviz.estimators import BayesianTreeRegressor
    from sbviz.runs.chains import ChainRun

    run = ChainRun(data, Settings(**options), seed, jobs)
    click.echo(f"Fitting {data.target!r} with a Bayesian tree", err=True)

    def progress() -> Iterator[tuple[int, str]]:
        for _ in run.advance():
            yield run.moves_made, "sampling" if run.has_draws else "burn-in"

    follow(progress(), run.total_moves, "moves", lambda: run.has_draws)
    model = BayesianTreeRegressor.from_run(run)
    r_hat, ess = model.diagnostics_["r_hat"].max(), model.diagnostics_["ess"].min()
    n_leaves = model.tree_.n_leaves
    lines = [
        f"The most probable tree for {data.target}. Predictions average over all that were drawn.",
        str(model.tree_),
        "",
        f"Size:           {n_leaves} {run.settings.leaf} {'leaf' if n_leaves == 1 else 'leaves'}",
        f"Mixing:         R-hat {r_hat:.3f}, effective sample size {ess:.0f}",
        *error_lines(model, data),
        *model.problems(),
    ]
    return model, lambda: "\n".join(lines)

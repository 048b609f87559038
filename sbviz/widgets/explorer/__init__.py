"""The live explorer."""

import os
from copy import deepcopy
from pathlib import Path
from typing import Any

from sbviz.budget import positive_number
from sbviz.errors import InputError, unknown_name
from sbviz.figures.text import shortened
from sbviz.gp.settings import Settings
from sbviz.runs import Run
from sbviz.tables import TEST_SHARE, Data, read_table
from sbviz.widgets.explorer.controls import Controls, Recipe, Source, named_sources
from sbviz.widgets.explorer.dashboard import Explorer

__all__ = ["Explorer", "explore"]


def explore(
    X: Any = "concrete",
    y: Any = None,
    *,
    target: str | None = None,
    algorithm: str | None = None,
    seed: int | None = None,
    test_share: float = TEST_SHARE,
    n_jobs: int = 1,
    pace: float | None = None,
    start: bool = False,
    **settings: Any,
) -> Explorer:
    """Open the live explorer.

    Give inputs and a target; or a file, with the `target` column if it is not the last; or a data
    set's name; or a run or fitted model, to look back through it and continue it. `test_share` of
    the rows are held out, chosen by `seed`.

    `pace` is in generations a second, by default as many as possible, and `start` presses Run.
    Further keywords, such as `population_size` or `functions`, are the engine's settings.
    """
    pace = None if pace is None else positive_number("pace", pace)
    sources = named_sources(test_share)
    if isinstance(run := getattr(X, "run_", X), Run):
        if settings or (algorithm, seed, target) != (None, None, None) or y is not None:
            raise InputError("A run brings its own data and settings. Change them in the explorer.")
        source = Source("This run's rows", lambda _: run.data)
        recipe, settings = Recipe(source, run.settings, run.seed, n_jobs), _not_preset(run.settings)
    else:
        chosen = Settings.for_algorithm(algorithm or Settings.algorithm, **settings)
        recipe = Recipe(source_of(X, y, target, test_share, sources), chosen, seed or 0, n_jobs)
        run = recipe.new_run()
    choices = list(dict.fromkeys([recipe.source, *sources.values()]))
    explorer = Explorer(Controls(recipe, choices, settings), run, pace)
    if start:
        explorer.start()
    return explorer


def _not_preset(settings: Settings) -> dict[str, Any]:
    # The preset's number of elites depends on the population's size.
    preset = vars(
        Settings.for_algorithm(settings.algorithm, population_size=settings.population_size)
    )
    return {name: value for name, value in vars(settings).items() if value != preset[name]}


def source_of(
    X: Any, y: Any, target: str | None, test_share: float, named: dict[str, Source]
) -> Source:
    title = "Your data"
    if isinstance(X, Data):
        return Source(title, lambda _: X)
    if isinstance(X, str | os.PathLike):
        if y is not None:
            raise InputError("With a file, name the target column as target=..., not as y.")
        if X in named and target is None:
            return named[str(X)]
        if str(X).isalpha() and not Path(X).exists():
            raise unknown_name("data set or file", X, named)
        title = shortened(Path(X).name, 40)
        X, y = read_table(X, target)
    elif y is None:
        raise InputError(
            "explore needs inputs and a target, as in explore(X, y); or a file, a data set's "
            "name, a run, or a fitted model that still has its run."
        )
    # A copy, so that a later edit of the user's table cannot change what Reset starts from.
    X, y = deepcopy((X, y))
    return Source(title, lambda seed: Data.from_arrays(X, y, test_share=test_share, seed=seed))

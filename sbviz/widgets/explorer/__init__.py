"""The live explorer."""

from typing import Any

from sbviz.budget import positive_number
from sbviz.errors import InputError
from sbviz.gp.settings import Settings
from sbviz.runs import Run
from sbviz.tables import TEST_SHARE
from sbviz.widgets.explorer.controls import Controls, Recipe
from sbviz.widgets.explorer.dashboard import Explorer
from sbviz.widgets.sources import Source, named_sources, source_of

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

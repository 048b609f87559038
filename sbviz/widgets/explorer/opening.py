"""From the arguments of `explore` to the explorer's first run."""

from typing import Any

from sbviz.checks import positive_number
from sbviz.errors import InputError
from sbviz.gp.settings import Settings
from sbviz.runs import Run
from sbviz.tables import TEST_SHARE
from sbviz.widgets.explorer.controls import Recipe
from sbviz.widgets.explorer.dashboard import Explorer
from sbviz.widgets.sources import Source, UserFile, named_sources, open_data, take_file_options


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
    Further keywords, such as `population_size` or `functions`, are the engine's settings,
    and those such as `decimal` or `ignore` are the options of `read_table`.
    """
    pace = None if pace is None else positive_number("pace", pace)
    named = named_sources(test_share)
    settings["target"] = target
    options = take_file_options(settings)
    data: Source | UserFile
    if isinstance(run := getattr(X, "run_", X), Run):
        if settings or options or (algorithm, seed) != (None, None) or y is not None:
            raise InputError("A run brings its own data and settings. Change them in the explorer.")
        data = Source("This run's rows", lambda _: run.data)
        recipe, settings = Recipe(data, run.settings, run.seed, n_jobs), _not_preset(run.settings)
    else:
        chosen = Settings.for_algorithm(algorithm or Settings.algorithm, **settings)
        data = open_data(X, y, options, test_share, named)
        recipe = Recipe(data.source(), chosen, seed or 0, n_jobs)
        run = recipe.new_run()
    choices = [data, *(source for source in named.values() if source is not data)]
    explorer = Explorer(recipe, run, choices, settings, test_share=test_share, pace=pace)
    if start:
        explorer.start()
    return explorer


def _not_preset(settings: Settings) -> dict[str, Any]:
    # The preset's number of elites depends on the population's size.
    preset = vars(
        Settings.for_algorithm(settings.algorithm, population_size=settings.population_size)
    )
    return {name: value for name, value in vars(settings).items() if value != preset[name]}

"""The explorer's settings, and the run that they describe."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import ipywidgets

from sbviz.errors import InputError
from sbviz.gp.settings import ALGORITHMS, Settings
from sbviz.runs import Run
from sbviz.widgets.explorer.data_picker import DataPicker
from sbviz.widgets.sources import Source

_PARAMETERS = {
    "population_size": "Population",
    "max_nodes": "Max nodes",
    "tournament_size": "Tournament",
    "generations": "Generations",
}


@dataclass(frozen=True)
class Recipe:
    """All that decides a run."""

    source: Source
    settings: Settings
    seed: int
    n_jobs: int = 1

    def new_run(self) -> Run:
        return Run(self.source.rows(self.seed), self.settings, self.seed, n_jobs=self.n_jobs)

    def name(self, beside: "Recipe") -> str:
        """The algorithm, and the fields in which this differs from another recipe."""
        changed = [
            f"{label.lower()} {value}"
            for name, label in _PARAMETERS.items()
            if name != "generations"
            and (value := getattr(self.settings, name)) != getattr(beside.settings, name)
        ]
        seed = [f"seed {self.seed}"] if self.seed != beside.seed else []
        return ", ".join([self.settings.algorithm, *changed, *seed])

    def gives_same_run(self, other: "Recipe") -> bool:
        """Whether the two differ at most in how long they run."""
        lengthened = replace(other.settings, generations=self.settings.generations)
        return self == replace(other, settings=lengthened)


class Controls(ipywidgets.Box):
    """A row of fields. Parameters that have no field keep the values in `overrides`."""

    def __init__(self, first: Recipe, data: DataPicker, overrides: Mapping[str, Any]) -> None:
        self._first, self._overrides, self._data = first, overrides, data
        algorithms = dict.fromkeys([*ALGORITHMS, first.settings.algorithm])
        self.algorithm = ipywidgets.Dropdown(
            description="Algorithm", options=list(algorithms), value=first.settings.algorithm
        )
        self.parameters = {
            name: ipywidgets.IntText(getattr(first.settings, name), description=label)
            for name, label in _PARAMETERS.items()
        }
        self.seed = ipywidgets.IntText(first.seed, description="Seed")
        self._fields = [data.menu, self.algorithm, *self.parameters.values(), self.seed]
        super().__init__([data.menu, data.upload, *self._fields[1:]], _dom_classes=["sb-row"])
        self.algorithm.observe(self._follow_preset, "value")

    def _follow_preset(self, change: Mapping[str, str]) -> None:
        """A field that holds the last algorithm's default takes that of the new one."""
        old, new = (Settings.for_algorithm(change[which]) for which in ("old", "new"))
        for name, field in self.parameters.items():
            if field.value == getattr(old, name) and name not in self._overrides:
                field.value = getattr(new, name)

    def on_change(self, callback: Callable[[], object]) -> None:
        for field in self._fields:
            field.observe(lambda _: callback(), "value")

    def recipe(self) -> Recipe:
        """What the fields say now. A value that cannot be used raises InputError."""
        values = {name: field.value for name, field in self.parameters.items()}
        settings = Settings.for_algorithm(self.algorithm.value, **{**self._overrides, **values})
        if self.algorithm.value == self._first.settings.algorithm:
            settings = replace(self._first.settings, elites=settings.elites, **values)
        return Recipe(self._data.source(), settings, self.seed.value, self._first.n_jobs)

    def describe_the_run_of(self, recipe: Recipe) -> bool:
        """Whether Run would continue that recipe's run."""
        try:
            return self.recipe().gives_same_run(recipe)
        except InputError:
            return False

"""Where a live view's rows come from: a data set's name, arrays, or a file."""

import os
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sbviz.errors import InputError, unknown_name
from sbviz.tables import DATASETS, Data, Selection, Table, load_dataset
from sbviz.tables.matching import known_column
from sbviz.tables.reading import ReadOptions

_READING = tuple(ReadOptions.__annotations__)
_SELECTING = ("target", "ignore", "categories")
_OPTIONS = *_READING, *_SELECTING


@dataclass(frozen=True)
class Source:
    """Rows to explore. `rows` splits them with a seed, and `notes` say what was left out."""

    title: str
    rows: Callable[[int], Data] = field(compare=False)
    notes: Sequence[str] = field(default=(), compare=False)
    origin: object = field(default_factory=object)
    """Equal for sources with the same rows."""

    def source(self) -> "Source":
        return self


class UserFile:
    """A file that can be read again with other options, or for another target."""

    def __init__(self, title: str, content: bytes | Path, test_share: float) -> None:
        self.title, self._content, self._test_share = title, content, test_share
        self.options: dict[str, Any] = {}
        self.table: Table | None = None
        self._source: Source | None = None
        self._identity = object()

    @property
    def is_usable(self) -> bool:
        return self._source is not None

    def choose(self, options: Mapping[str, Any]) -> None:
        """Take the options of `read_table`. After an error the file is unusable until the next."""
        options = {name: options.get(name) for name in _OPTIONS}
        earlier, self.options, self._source = self.options, options, None
        if self.table is None or any(earlier[name] != options[name] for name in _READING):
            was_read, self.table = self.table is not None, None
            self.table = Table.read(self._content, "", **{name: options[name] for name in _READING})
            if was_read and options["target"] not in self.table.columns:
                options |= dict.fromkeys(_SELECTING)  # the columns have other names now
        for name in ("ignore", "categories"):
            given = [options[name]] if isinstance(options[name], str) else options[name] or ()
            options[name] = tuple(known_column(each, self.table.columns, name) for each in given)
        usable = [name for name in self.table.targets if name not in options["ignore"]]
        options["target"] = options["target"] or next(reversed(usable), None)
        selection = self.table.select(*(options[name] for name in _SELECTING))
        options["target"] = selection.y.name
        self._source = _selected(self.title, selection, self._test_share, (self._identity, options))

    def source(self) -> Source:
        if self._source is None:
            raise InputError(f"Settle the problem with {self.title} first, or choose other data.")
        return self._source


def named_sources(test_share: float) -> dict[str, Source]:
    """A source for each data set that has a name."""

    def source(name: str) -> Source:
        dataset = DATASETS[name]
        return Source(
            dataset.title + ("" if dataset.offline else " (download)"),
            lambda seed: Data.from_arrays(*load_dataset(name), test_share=test_share, seed=seed),
        )

    return {name: source(name) for name in DATASETS}


def take_file_options(keywords: dict[str, Any]) -> dict[str, Any]:
    """Remove the options of `read_table` from a call's keywords, and return those that are set."""
    taken = {name: keywords.pop(name, None) for name in _OPTIONS}
    return {name: value for name, value in taken.items() if value is not None}


def open_data(
    X: Any, y: Any, options: Mapping[str, Any], test_share: float, named: Mapping[str, Source]
) -> Source | UserFile:
    """Whatever a user gave as X and y."""
    if isinstance(X, str | os.PathLike):
        if y is not None:
            raise InputError("With a file, name the target column as target=..., not as y.")
        if Path(X).suffix == ".sbviz":
            raise InputError("That is a saved model or run. Open it with sbviz.load(path) first.")
        if X in named and not options:
            return named[str(X)]
        if str(X).isalpha() and not Path(X).exists():
            raise unknown_name("data set or file", X, named)
        file = UserFile(Path(X).name, Path(X).expanduser().absolute(), test_share)
        file.choose(options)
        return file
    if isinstance(X, Data):
        return Source("Your data", lambda _: X)
    if hasattr(X, "run_") and X.run_ is None:
        raise InputError(
            "A saved model keeps neither its rows nor its search. To explore or continue a search "
            "later, save its run: sbviz.save(model.run_, path)."
        )
    if y is None:
        raise InputError(
            "Give inputs and a target, as in explore(X, y); or a file, a data set's name, "
            "a run, or a fitted model that still has its run."
        )
    if unused := [name for name in options if name not in ("ignore", "categories")]:
        raise InputError(f"The option {unused[0]} is for a file, and not for inputs and a target.")
    selection = Table.of(X, y).select(**options)
    # A copy, so that a later edit of the user's table cannot change what Reset starts from.
    return _selected("Your data", deepcopy(selection), test_share, object())


def _selected(title: str, selection: Selection, test_share: float, origin: object) -> Source:
    X, y, notes = selection
    return Source(
        title, lambda seed: Data.from_arrays(X, y, test_share=test_share, seed=seed), notes, origin
    )

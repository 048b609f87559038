"""Arguments and options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from sbviz.errors import InputError

Command = TypeVar("Command", bound=Callable[..., None])

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)

_READ_OPTIONS = [
    click.option("--separator", metavar="CHARACTER", help="What stands between FILE's cells."),
    click.option("--decimal", type=click.Choice([".", ","]), help="FILE's decimal mark."),
    click.option("--header", type=int, metavar="ROW", help="FILE's row of names; 0 for none."),
    click.option("--encoding", metavar="NAME", help="FILE's encoding, such as cp1251."),
    click.option("--sheet", metavar="NAME", help="The sheet to read, if FILE is a workbook."),
]


_COLUMN_OPTIONS = [
    click.option("--target", metavar="NAME", help="The column to predict. By default, the last."),
    click.option(
        "--ignore", multiple=True, metavar="NAME", help="A column to leave out. Repeatable."
    ),
    click.option(
        "--categories",
        multiple=True,
        metavar="NAME",
        help="A column whose numbers are levels. Repeatable.",
    ),
]


def _all_of(options: list[Callable[[Any], Any]]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


read_options = _all_of(_READ_OPTIONS)
"""Adds the options that settle an ambiguous file."""
column_options = _all_of(_COLUMN_OPTIONS)
"""Adds the options that say what a file's columns are for."""


def check_output(output: Path, *inputs: Path) -> None:
    """Refuse, before any work, a file that cannot be written or that the command reads."""
    from sbviz.storage import writable_path

    target = writable_path(output)
    if target.exists() and any(map(target.samefile, inputs)):
        raise InputError(f"Writing {output} would replace an input. Choose another name with -o.")

"""The names by which a study knows its data sets and algorithms."""

from collections.abc import Iterable
from typing import TypeVar

from sbviz.errors import InputError

Entry = TypeVar("Entry")


def by_name(entries: Iterable[tuple[object, Entry]], kind: str) -> dict[str, Entry]:
    """At least one entry, each under a name of its own."""
    named: dict[str, Entry] = {}
    for name, entry in entries:
        if str(name) in named:
            raise InputError(
                f"Two {kind}s are called {str(name)!r}. Leave one out or, in Python, give a "
                f"dictionary from your own names to the {kind}s."
            )
        named[str(name)] = entry
    if not named:
        raise InputError(f"A comparison needs at least one {kind}.")
    return named

"""The errors that sbviz raises on purpose. Their messages are written for the user."""

import difflib
from collections.abc import Iterable


class SbvizError(Exception):
    """Base of every error that a command or widget shows without a traceback."""


class InputError(SbvizError, ValueError):
    """Data, a parameter, a formula or a file that cannot be used as given."""


class NotKeptError(SbvizError, LookupError):
    """A part of a run that its memory budget has dropped."""


def unknown_name(kind: str, name: object, known: Iterable[str]) -> InputError:
    """An error for a mistyped name, with the nearest known one and the choices."""
    choices = list(known)
    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = difflib.get_close_matches(str(name).lower(), by_lower_case, n=1)
    hint = f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""
    listed = ", ".join(map(repr, choices[:20])) + (", ..." if len(choices) > 20 else "")
    return InputError(f"Unknown {kind} {name!r}.{hint} Choose from {listed}.")


def require(holds: object, part: str) -> None:
    """Check a part of what a saved file holds."""
    if not holds:
        raise InputError(f"Its {part} are damaged or of the wrong type.")

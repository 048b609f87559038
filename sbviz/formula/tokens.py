"""The words of a typed formula, and the error that points at one of them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sbviz.errors import InputError

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_NAME = rf"[^\W\d{SUPERSCRIPTS}][^\W{SUPERSCRIPTS}]*"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
    |(?P<call>(?:{_NAME}|√)\s*\()
    |(?P<name>{_NAME})
    |(?P<quoted>`(?:[^`]|``)*`|"(?:[^"]|"")*"|'(?:[^']|'')*')
    |(?P<superscript>⁻?[{SUPERSCRIPTS}]+)
    |(?P<sign>\*\*|\S)""",
    re.VERBOSE,
)
_PLAIN_SIGNS = str.maketrans("−–·×⋅∙∗÷∕⁻" + SUPERSCRIPTS, "--*****//-0123456789")
_CONTEXT = 36


class FormulaError(InputError):
    """A mistake in a typed formula. The message's last two lines show the place."""

    position: int
    """Where in the text the mistake is, counting from 0."""


class Token(NamedTuple):
    kind: str
    """The name of a group of `_TOKEN`, or "end"."""
    text: str
    position: int


def mistake(problem: str, text: str, position: int) -> FormulaError:
    start = max(position - _CONTEXT, 0)
    before = "…" * (start > 0) + text[start:position]
    after = text[position : position + _CONTEXT] + "…" * (position + _CONTEXT < len(text))
    excerpt = re.sub(r"\s", " ", before + after)
    error = FormulaError(f"At character {position + 1}: {problem}\n{excerpt}\n{' ' * len(before)}^")
    error.position = position
    return error


def tokens(text: str) -> Iterator[Token]:
    for match in _TOKEN.finditer(text):
        kind, word = str(match.lastgroup), match.group()
        if kind == "quoted":
            word = word[1:-1].replace(word[0] * 2, word[0])
        elif kind == "call":
            word = word[:-1].rstrip()
        elif kind != "name":
            word = "^" if word == "**" else word.translate(_PLAIN_SIGNS)
        yield Token(kind, word, match.start())
    yield Token("end", "", len(text.rstrip()))


def quoted(name: str) -> str:
    """A column's name as it is typed in a formula."""
    return name if re.fullmatch(_NAME, name) else "`" + name.replace("`", "``") + "`"

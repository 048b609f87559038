"""Numbers and formulas as HTML for a sentence or a cell."""

import math

from sbviz.figures.text import html_text, number, shortened
from sbviz.figures.theme import mark
from sbviz.formula import Formula
from sbviz.sentences import counted

ANYTHING = mark("size", "anything works")
IMPOSSIBLE = mark("problem", "impossible")


def value(amount: float, digits: int = 4) -> str:
    return number(amount, digits) if math.isfinite(amount) else "undefined"


def operand(amount: float) -> str:
    """A number that can stand beside a sign or under a power."""
    return f"({value(amount)})" if amount < 0 else value(amount)


def wish(desired: float) -> str:
    """One row of a desired output."""
    return (
        ANYTHING if math.isnan(desired) else IMPOSSIBLE if math.isinf(desired) else value(desired)
    )


def apart(first: float, second: float) -> tuple[str, str]:
    """Two numbers, with enough digits to tell them apart."""
    pairs = [(value(first, digits), value(second, digits)) for digits in range(4, 10)]
    return next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])


def share(fraction: float) -> str:
    return f"{number(100 * fraction)}%"


def code(text: str, longest: int = 32) -> str:
    """A formula or a column's name."""
    return f"<b>{html_text(shortened(text, longest))}</b>"


def typed(formula: Formula) -> str:
    """Plain text, as the formula would be typed."""
    return f"{formula:.3g}"


def named(formula: Formula) -> str:
    """The formula itself, or its size if it is too long for a sentence."""
    if formula.n_nodes < 25 and len(text := typed(formula)) <= 44:
        return code(text, 44)
    return f"a tree of {counted(formula.n_nodes, 'node')}"


def sum_line(label: str, arithmetic: str, is_now: bool = False) -> str:
    """One line of working, for a frame's note."""
    return f'<div class="{"sb-now" * is_now}"><small>{label}</small>{arithmetic}</div>'

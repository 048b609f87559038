"""LaTeX for sympy expressions, in which a column's name is never markup."""

import re
import unicodedata
from collections.abc import Mapping

import numpy as np
import sympy
from sympy.printing.latex import LatexPrinter

_ESCAPES = {
    **{sign: "\\" + sign for sign in "#$%&_{} "},
    **{sign: "{" + sign + "}" for sign in "<>=+-*,;:"},
    "\\": r"\backslash{}",
    "^": r"{\wedge}",
    "~": r"{\sim}",
}


def name_latex(name: str) -> str:
    """A name for maths mode: `x` and `x12` as usual, any other upright and escaped."""
    if match := re.fullmatch(r"([A-Za-z])([0-9]*)", name):
        return f"{match[1]}_{{{match[2]}}}" if match[2] else name
    visible = "".join(" " if unicodedata.category(c)[0] in "CZ" else c for c in name)
    escaped = "".join(_ESCAPES.get(character, character) for character in visible)
    return r"\mathrm{" + re.sub(r"[^ -~]+", lambda run: rf"\text{{{run[0]}}}", escaped) + "}"


def latex(value: sympy.Expr, symbols: Mapping[sympy.Symbol, str]) -> str:
    """The expression, with the given LaTeX for each symbol."""
    return str(_Printer({"symbol_names": symbols, "mul_symbol": "dot"}).doprint(value))


class _Printer(LatexPrinter):
    def _print_Float(self, value: sympy.Float) -> str:  # noqa: N802
        text = repr(float(value))
        if text.endswith("000.0"):
            text = np.format_float_scientific(float(value), trim="-")
        digits, _, exponent = text.partition("e")
        scale = rf" \cdot 10^{{{int(exponent)}}}" if exponent else ""
        return digits.removesuffix(".0") + scale

    def _as_ordered_terms(self, value: sympy.Add, order: str | None = None) -> list[sympy.Expr]:  # noqa: ARG002
        """The constant last, and a positive term first. sympy's own ordering is slow."""
        terms = sorted(value.args, key=lambda term: bool(term.is_number))
        positive = (i for i, term in enumerate(terms) if term.as_coeff_Mul()[0].is_positive)
        return [terms.pop(next(positive, 0)), *terms]

"""Read a typed formula into a tree of the same structure. The text is never evaluated."""

import math
import re
from collections.abc import Iterable
from itertools import accumulate, islice

from sbviz.errors import InputError, unknown_name
from sbviz.formula.model import Formula
from sbviz.formula.text import BINDING, NEGATION, written
from sbviz.formula.tokens import FormulaError, Token, mistake, quoted, tokens
from sbviz.gp.folding import fold
from sbviz.gp.functions import FUNCTIONS
from sbviz.gp.tree import CONSTANT, INPUT, Tree

__all__ = ["FormulaError", "parse", "power"]

MAX_CHARACTERS = 500_000
MAX_NODES = 10_000
MAX_NESTING = 500
MAX_TOKENS = 5 * MAX_NODES
"""Enough to print any tree within the limit. Signs and brackets cost time, but need add no node."""

_NUMBERS = {"pi": math.pi, "π": math.pi, "e": math.e}
_SYNONYMS = {"ln": "log", "√": "sqrt"}
_ARITIES = {function.name: function.arity for function in FUNCTIONS if function.name not in BINDING}
_TOO_DEEP = f"Formulas may nest at most {MAX_NESTING} deep."
_ASSIGNMENT = re.compile(r"\s*(\w+)\s*=(?!=)")


def parse(text: str, names: Iterable[str] | None = None) -> Formula:
    """The formula that `text` spells, over the columns `names`.

    Without `names`, the inputs are the names in the text, in order of appearance. A name that is
    not a single word goes in backticks or quotes: ``2 * `flow rate` ``.
    """
    if not isinstance(text, str):
        raise InputError(f"A typed formula must be text, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"A formula may have at most {MAX_CHARACTERS:,} characters.")
    return _Parser(text, names).formula()


def as_formula(formula: Formula | str, names: Iterable[str]) -> Formula:
    """A user's formula, typed or not, over these columns."""
    return formula.over(names) if isinstance(formula, Formula) else parse(formula, names)


def power(base: Tree, exponent: Tree) -> Tree:
    """`base ^ exponent` in the functions that trees have."""
    if base == Tree.constant(math.e):
        return Tree.call("exp", exponent)
    value = float(exponent.values[0])
    if exponent.ops[0] != CONSTANT or not (2 * value).is_integer():
        return Tree.call("exp", Tree.call("*", exponent, Tree.call("log", base)))
    if value < 0:
        return Tree.call("/", Tree.constant(1), power(base, Tree.constant(-value)))
    if value == 0:
        return Tree.constant(1)
    if not value.is_integer():
        return power(Tree.call("sqrt", base), Tree.constant(2 * value))
    result = base
    for bit in f"{int(value):b}"[1:]:
        result = Tree.call("square", result)
        if bit == "1":
            result = Tree.call("*", result, base)
    return result


def _printed_nesting(tree: Tree, n_inputs: int) -> int:
    """Signs and powers that were typed in a row, as in `--x`, are printed in brackets."""
    brackets = re.findall(r"[()]", written(tree, ["x"] * n_inputs))
    return max(accumulate(1 if bracket == "(" else -1 for bracket in brackets), default=0)


class _Parser:
    """Dijkstra's shunting yard, which needs no recursion however deep the formula is."""

    def __init__(self, text: str, names: Iterable[str] | None) -> None:
        self.text = text
        self.takes_new_names = names is None
        self.names = [] if names is None else list(map(str, names))
        self.columns = {name: column for column, name in enumerate(self.names)}
        self.operands: list[Tree] = []
        self.pending: list[Token] = []
        self.brackets: list[int] = []
        """For each open bracket, the number of operands before it."""
        self.previous = Token("end", "", 0)

    def formula(self) -> Formula:
        assignment = _ASSIGNMENT.match(self.text)
        start = assignment.end() if assignment and assignment[1] not in self.columns else 0
        words = list(islice(tokens(" " * start + self.text[start:]), MAX_TOKENS + 1))
        if words[-1].kind != "end":
            problem = f"A formula may have at most {MAX_TOKENS:,} numbers, names and signs."
            raise self._mistake(problem, words[-1])
        wants_operand = True
        for token in words:
            wants_operand = self._operand(token) if wants_operand else self._operator(token)
            # Up to three operands wait at each bracket, as in `aq(a, b + c*`.
            if len(self.brackets) > MAX_NESTING or len(self.operands) > 4 * MAX_NESTING:
                raise self._mistake(_TOO_DEEP, token)
            self.previous = token
        tree = self.operands[0]
        if len(tree) > MAX_NESTING and _printed_nesting(tree, len(self.names)) > MAX_NESTING:
            raise self._mistake(_TOO_DEEP, words[0])
        return Formula(tree, tuple(self.names))

    def _operand(self, token: Token) -> bool:
        """Read what may start a value, and say whether the value is still to come."""
        if token.kind == "number":
            if not math.isfinite(float(token.text)):
                raise self._mistake("This number is too large.", token)
            self.operands.append(Tree.constant(float(token.text)))
            return False
        if token.kind in ("name", "quoted"):
            self.operands.append(self._named(token))
            return False
        if token.kind == "call" or token.text == "(":
            self.pending.append(self._function(token) if token.kind == "call" else token)
            self.brackets.append(len(self.operands))
        elif token.text == "-":
            self.pending.append(token._replace(text=NEGATION))
        elif token.text != "+":
            raise self._unexpected("A number, a column or '(' is missing here.", token)
        return True

    def _operator(self, token: Token) -> bool:
        """Read what may follow a value, and say whether another value must come."""
        if token.kind == "superscript":
            self._push(self._power(self.operands.pop(), Tree.constant(float(token.text))), token)
            return False
        if token.kind == "end":
            self._reduce(0)
            if self.pending:
                raise self._mistake("This bracket is never closed.", self.pending[-1])
            return False
        if token.kind != "sign" or token.text not in (*BINDING, ")", ","):
            raise self._unexpected("An operator, such as '*', is missing here.", token)
        if token.text in BINDING:
            self._reduce(BINDING[token.text] + (token.text == "^"))  # a^b^c is a^(b^c)
            self.pending.append(token)
            return True
        self._reduce(0)
        if token.text == ")":
            self._close(token)
        elif not self.pending or self.pending[-1].kind != "call":
            raise self._mistake("Write decimals with a point; commas separate arguments.", token)
        return token.text == ","

    def _reduce(self, binding: int) -> None:
        """Apply the waiting operators that bind at least this tightly."""
        while self.pending and BINDING.get(self.pending[-1].text, -1) >= binding:
            token, last = self.pending.pop(), self.operands.pop()
            if token.text == NEGATION and last.ops[0] == CONSTANT:
                result = Tree.constant(-last.values[0])
            elif token.text == NEGATION:
                result = Tree.call("*", Tree.constant(-1), last)
            elif token.text == "^":
                result = self._power(self.operands.pop(), last)
            else:
                result = Tree.call(token.text, self.operands.pop(), last)
            self._push(result, token)

    def _close(self, token: Token) -> None:
        if not self.pending:
            raise self._mistake("This bracket was never opened.", token)
        opening, start = self.pending.pop(), self.brackets.pop()
        if opening.kind == "call":
            arguments = self.operands[start:]
            del self.operands[start:]
            try:
                result = Tree.call(opening.text, *arguments)
            except InputError as error:
                raise self._mistake(str(error), opening) from None
            self._push(result, opening)

    def _power(self, base: Tree, exponent: Tree) -> Tree:
        # Left as a sum or ratio, a whole exponent would go through log, and lose negative bases.
        if INPUT not in exponent.ops:
            exponent = fold(exponent)
        if exponent.ops[0] == CONSTANT and abs(exponent.values[0]) > MAX_NESTING:
            raise self._mistake(f"Exponents may be at most {MAX_NESTING}.", self.previous)
        return power(base, exponent)

    def _push(self, tree: Tree, token: Token) -> None:
        self.operands.append(tree)
        if len(tree) > MAX_NODES:
            raise self._mistake(f"A formula may have at most {MAX_NODES:,} nodes.", token)

    def _named(self, token: Token) -> Tree:
        name = token.text
        if name not in self.columns:
            if token.kind == "name" and name in _NUMBERS:
                return Tree.constant(_NUMBERS[name])
            if token.kind == "name" and name in _ARITIES:
                raise self._unexpected(f"{name} needs brackets: {name}(...).", token)
            if not self.takes_new_names:
                raise self._unexpected(str(unknown_name("column", name, self.names)), token)
            self.columns[name] = len(self.names)
            self.names.append(name)
        return Tree.input(self.columns[name])

    def _function(self, token: Token) -> Token:
        name = _SYNONYMS.get(token.text.lower(), token.text.lower())
        if name in _ARITIES:
            return token._replace(text=name)
        if token.text in self.columns:
            raise self._unexpected("A '*' is missing between this column and its bracket.", token)
        raise self._unexpected(str(unknown_name("function", token.text, _ARITIES)), token)

    def _unexpected(self, problem: str, token: Token) -> FormulaError:
        """The mistake at this token, unless a column's name without quotes explains it."""
        for name in sorted(self.names, key=len, reverse=True):
            for start in (self.previous, token):
                if name and quoted(name) != name and self.text.startswith(name, start.position):
                    return self._mistake(f"Put this name in backticks: {quoted(name)}.", start)
        if token.kind == "sign" and token.text in "`\"'":
            problem = "This quote is never closed."
        elif token.kind == "sign" and token.text not in (*BINDING, "(", ")", ","):
            problem = f"{token.text!r} has no meaning in a formula."
        return self._mistake(problem, token)

    def _mistake(self, problem: str, token: Token) -> FormulaError:
        return mistake(problem, self.text, token.position)

"""Tidy a tree without changing what it computes: constants, scalings and like terms merge.

Every subtree becomes `offset + scale * (a sum of coefficient * term)`. Differences that may hide
a large common offset, such as `t - 1.7e12` or `end - start`, stay whole, because multiplying them
out would lose the digits that matter.
"""

import math
from collections import Counter
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from sbviz.gp.functions import FUNCTIONS, Function, op_of
from sbviz.gp.tree import CONSTANT, INPUT, Tree
from sbviz.gp.walking import from_leaves

LARGE_OFFSET = 1e5
"""An offset this many times a coefficient stays with its sum. Smaller ones cost few digits."""

Nodes = tuple[tuple[int, float], ...]
"""A subtree's ops and values in prefix order."""
Term = tuple[Nodes, ...]
"""The factors of a product, sorted so that equal products compare equal."""

_PLUS, _MINUS, _TIMES, _OVER = ((op_of(sign), 0.0) for sign in "+-*/")
_ONE = (CONSTANT, 1.0)


class _Sum(NamedTuple):
    offset: float
    terms: dict[Term, float]
    scale: float = 1.0


class _Protected(Nodes):
    """The nodes of a sum with a large offset."""

    inside: _Sum


def fold(tree: Tree) -> Tree:
    """A tree with no more nodes, and the same output up to rounding wherever `tree` is defined.

    It may be higher than `tree`, and may use `+`, `-` and `*` where `tree` does not.
    """
    with np.errstate(all="ignore"):
        root = from_leaves(
            tree, lambda value: _Sum(value, {}), lambda column: _whole(((INPUT, column),)), _call
        )
    ops, values = np.array(_nodes(root)).T
    return Tree(ops, values) if len(ops) <= len(tree) and np.isfinite(values).all() else tree


def _whole(nodes: Nodes, coefficient: float = 1.0) -> _Sum:
    return _Sum(0.0, {(nodes,): coefficient} if coefficient else {})


def _call(function: Function, arguments: list[_Sum]) -> _Sum:
    left, right = arguments[0], arguments[-1]
    if not (left.terms or right.terms):
        value = float(function.value(*(np.float64(argument.offset) for argument in arguments)))
        if math.isfinite(value):
            return _Sum(value, {})
    elif function.name in ("+", "-"):
        return _released(_added(left, right if function.name == "+" else _scaled(right, -1.0)))
    elif function.name == "*":
        return _multiplied(left, right)
    elif not right.terms and _degrees(function.name)[0] == 1:
        factor = float(function.value(1.0, np.float64(right.offset)))
        if math.isfinite(factor):
            return _scaled(left, factor)
    return _applied(function, arguments)


@cache
def _degrees(name: str) -> tuple[int, ...]:
    """For each argument, the k with f(s·a) = sᵏ·f(a), or 0 if a factor cannot be moved out."""
    function = FUNCTIONS[op_of(name)]
    point, factors = np.array([0.7, 1.9])[: function.arity], np.array([-1.3, 0.4, 2.9])
    degrees = []
    for argument in range(function.arity):
        with np.errstate(all="ignore"):
            moved = function.value(*(a * factors ** (i == argument) for i, a in enumerate(point)))
        fits = (k for k in (1, 2, -1) if np.allclose(moved, factors**k * function.value(*point)))
        degrees.append(next(fits, 0))
    return tuple(degrees)


def _applied(function: Function, arguments: list[_Sum]) -> _Sum:
    """A call, with the factors of its arguments moved out where the function allows."""
    coefficient, terms = np.float64(1.0), []
    for argument, degree in zip(arguments, _degrees(function.name), strict=True):
        if degree and (argument.terms or (argument.offset and degree == 1)):
            factor, term = _factored(argument)
            coefficient *= np.float64(factor) ** degree
        elif degree == 1 and arguments[-1].terms:
            return _Sum(0.0, {})
        else:
            term = (_nodes(argument),)
        terms.append(term)
    if function.name == "/" and arguments[1].terms:
        above, below = map(Counter, terms)
        terms = [tuple((above - below).elements()), tuple((below - above).elements())]
        if not terms[1]:
            return _product(float(coefficient), terms[0])
    nodes = ((op_of(function.name), 0.0), *chain(*map(_term_nodes, terms)))
    return _whole(nodes, float(coefficient))


def _multiplied(left: _Sum, right: _Sum) -> _Sum:
    if not left.terms:
        return _scaled(right, left.offset)
    if not right.terms:
        return _scaled(left, right.offset)
    (first, first_factors), (second, second_factors) = _factored(left), _factored(right)
    return _product(first * second, first_factors + second_factors)


def _product(coefficient: float, factors: Term) -> _Sum:
    if not (factors and coefficient):
        return _Sum(coefficient, {})
    ordered = sorted(factors, key=lambda nodes: (_unit_place(nodes) is None, len(nodes), nodes))
    return _Sum(0.0, {tuple(ordered): coefficient})


def _factored(total: _Sum) -> tuple[float, Term]:
    """The sum as a coefficient times a product, if that takes a multiplication out of it."""
    total = _protected(total)
    offset, terms, scale = total
    if not terms:
        return offset, ()
    if len(terms) == 1 and not offset:
        ((term, coefficient),) = terms.items()
        return coefficient, term
    if abs(scale) != 1:
        return scale, (_nodes(_Sum(offset / scale, terms)),)
    if _plain_terms(terms):
        return 1.0, (_nodes(total),)
    lead = max(terms.values(), key=abs)
    return lead, (_nodes(_Sum(offset / lead, {term: c / lead for term, c in terms.items()})),)


def _plain_terms(terms: dict[Term, float]) -> int:
    """How many need no multiplication."""
    return sum(abs(coefficient) == 1 for coefficient in terms.values())


def _has_large_offset(total: _Sum) -> bool:
    """Only bare inputs count: any other term is already rounded as much as folding would do."""
    offset, terms, scale = total
    of_inputs = [abs(c * scale) for term, c in terms.items() if len(term) == len(term[0]) == 1]
    return bool(of_inputs) and abs(offset) > LARGE_OFFSET * max(of_inputs)


def _protected(total: _Sum) -> _Sum:
    """The sum as one term, if its offset is large."""
    if not _has_large_offset(total):
        return total
    nodes = _Protected(_nodes(total))
    nodes.inside = total
    return _whole(nodes)


def _released(total: _Sum) -> _Sum:
    """A protected term is opened again if the sum's own offset cancels its large one."""
    for term, coefficient in _opened(total).items() if total.offset else ():
        if len(term) == 1 and isinstance(term[0], _Protected):
            offset, terms, scale = term[0].inside
            inner = _tidy(total.offset + coefficient * offset, terms, coefficient * scale)
            if not _has_large_offset(inner):
                others = {other: c for other, c in total.terms.items() if other != term}
                return _added(inner, _tidy(0.0, others, total.scale))
    return total


def _scaled(total: _Sum, factor: float) -> _Sum:
    if factor == 0:
        return _Sum(0.0, {})
    if factor == 1:
        return total
    offset, terms, scale = _protected(total)
    return _tidy(offset * factor, terms, scale * factor)


def _tidy(offset: float, terms: dict[Term, float], scale: float = 1.0) -> _Sum:
    """The scale goes outside the sum where that saves multiplications, else into its terms."""
    sizes = set(map(abs, terms.values()))
    if len(terms) > 1 and len(sizes) == 1:
        lead = next(iter(terms.values()))
        return _Sum(offset, {term: c / lead for term, c in terms.items()}, scale * lead)
    if scale == 1 or (scale and _plain_terms(terms) > 1):
        return _Sum(offset, terms, scale)
    return _Sum(offset, {term: c * scale for term, c in terms.items() if c * scale})


def _added(left: _Sum, right: _Sum) -> _Sum:
    if not left.terms:
        left, right = right, left
    if not right.terms:
        if left.offset + right.offset - left.offset != right.offset:
            left = _protected(left)
        return left._replace(offset=_plus(left.offset, right.offset))
    left, right = _protected(left), _protected(right)
    if _may_cancel(right) and not _may_cancel(left):
        left, right = right, left
    # Terms are only ever added after a difference, never between or before its two halves.
    terms = _merged(
        _opened(left) if abs(left.scale) == 1 else _closed(left),
        _opened(right) if abs(right.scale) == 1 and not _may_cancel(right) else _closed(right),
    )
    if not left.terms.keys().isdisjoint(right.terms):
        opened = _merged(_opened(left), _opened(right))
        is_safe = not _may_cancel(right) and (len(left.terms) == 2 or not _may_cancel(left))
        if is_safe or len(opened) <= 2 or left.terms.keys() == right.terms.keys():
            terms = min(opened, terms, key=lambda option: len(_nodes(_tidy(0.0, option))))
    return _tidy(_plus(left.offset, right.offset), terms)


def _may_cancel(total: _Sum) -> bool:
    """Whether it holds a difference of equally scaled terms, which is exact when they are close."""
    coefficients = set(total.terms.values())
    return any(-coefficient in coefficients for coefficient in coefficients)


def _opened(total: _Sum) -> dict[Term, float]:
    return {term: coefficient * total.scale for term, coefficient in total.terms.items()}


def _closed(total: _Sum) -> dict[Term, float]:
    return {(_nodes(_Sum(0.0, total.terms)),): total.scale}


def _merged(left: dict[Term, float], right: dict[Term, float]) -> dict[Term, float]:
    terms = dict(left)
    for term, coefficient in right.items():
        terms[term] = _plus(terms.get(term, 0.0), coefficient)
        if not terms[term]:
            del terms[term]
    return terms


def _plus(first: float, second: float) -> float:
    """The sum, but 0 for what is only rounding, as in 0.1 + 0.2 - 0.3."""
    return 0.0 if abs(first + second) < 2 * math.ulp(first) < 1e-12 else first + second


def _nodes(total: _Sum) -> Nodes:
    """Written as people do: a positive term first, minus signs between, the constant last."""
    terms = _opened(total) if abs(total.scale) == 1 else _closed(total)
    parts = [(coefficient, term) for term, coefficient in terms.items()]
    if total.offset or not parts:
        parts.append((total.offset + 0.0, ()))
    first = next((i for i, (coefficient, _) in enumerate(parts) if coefficient > 0), 0)
    coefficient, term = parts.pop(first)
    signs = (_PLUS if c > 0 else _MINUS for c, _ in reversed(parts))
    others = (_term_nodes(other, abs(c)) for c, other in parts)
    return (*signs, *_term_nodes(term, coefficient), *chain(*others))


def _term_nodes(term: Term, coefficient: float = 1.0) -> Nodes:
    constant = (CONSTANT, coefficient)
    if not term:
        return (constant,)
    nodes = term[0] if len(term) == 1 else (_TIMES,) * (len(term) - 1) + tuple(chain(*term))
    if coefficient == 1:
        return nodes
    if (place := _unit_place(nodes)) is not None:
        return (*nodes[:place], constant, *nodes[place + 1 :])
    place = next(i for i, node in enumerate(nodes) if node not in (_TIMES, _OVER))
    return (*nodes[:place], _TIMES, constant, *nodes[place:])


def _unit_place(nodes: Nodes) -> int | None:
    """The position of a 1 that a coefficient can replace, as in 1/x."""
    place = 0
    while nodes[place][0] >= 0 and _degrees(FUNCTIONS[nodes[place][0]].name)[0] == 1:
        place += 1
    return place if nodes[place] == _ONE else None

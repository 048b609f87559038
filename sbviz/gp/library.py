"""The library: the subtrees that search may choose from, lowest first."""

from typing import Any, NamedTuple

import numpy as np

from sbviz.arrays import Floats, Integers, Records
from sbviz.compiling import kernel, step
from sbviz.gp.codes import EQUALITY_TOLERANCE, TILE, are_equal
from sbviz.gp.nodes import FIXED, NONE
from sbviz.gp.outputs import CANDIDATE, FLAT

MEAN, SPREAD, NORM, SLACK = range(4)


class Library(NamedTuple):
    """Candidates sorted by height, so that those which fit at a depth are a prefix."""

    nodes: Integers
    code_rows: Integers
    """Padded to a whole tile."""
    summaries: Floats
    """The rows `MEAN`, `SPREAD`, `NORM` and `SLACK`, with a column per candidate."""
    reaches: Integers
    """By height, the number of candidates that are no higher."""


@step
def is_preferred(one: Any, other: Any) -> bool:
    """The order of nodes that are equally near: fewer nodes, then lower, then a fixed order."""
    if one["size"] != other["size"]:
        return bool(one["size"] < other["size"])
    if one["height"] != other["height"]:
        return bool(one["height"] < other["height"])
    return bool(one["hash"] < other["hash"])


@kernel
def _list_candidates(nodes: Records, facts: Records, listed: Integers, keys: Floats) -> int:
    count = 0
    for number in range(len(listed)):
        node = nodes[number]
        if node["kind"] == FIXED or (
            node["op"] >= 0
            and facts[node["left"]]["state"] == facts[node["right"]]["state"] == FLAT
        ):
            facts[number]["state"] = FLAT
        elif facts[number]["state"] == CANDIDATE:
            listed[count], keys[count] = number, abs(facts[number]["fingerprint"])
            count += 1
    return count


@kernel
def _merge(
    nodes: Records,
    facts: Records,
    listed: Integers,
    scaling: int,
    levels: Integers,
    starts: Integers,
) -> None:
    """Strike out each candidate that an equal one makes needless, and count the rest by height."""
    for first in range(len(listed)):
        for second in range(first + 1, len(listed)):
            one, other = listed[first], listed[second]
            if one == NONE:
                break
            if other == NONE:
                continue
            if (
                abs(facts[other]["fingerprint"]) - abs(facts[one]["fingerprint"])
                > EQUALITY_TOLERANCE
            ):
                break
            if are_equal(facts[one], facts[other], scaling):
                better, worse = first, second
                if is_preferred(nodes[other], nodes[one]):
                    better, worse = second, first
                if levels[listed[better]] <= levels[listed[worse]]:
                    listed[worse] = NONE
        if listed[first] != NONE:
            starts[levels[listed[first]] + 1] += 1


@kernel
def _arrange(levels: Integers, facts: Records, listed: Integers, library: Library) -> None:
    """Fill the library by height. Its `reaches` come in as the start of each height."""
    for number in listed:
        if number != NONE:
            at, known = library.reaches[levels[number]], facts[number]
            library.reaches[levels[number]] += 1
            library.nodes[at], library.code_rows[at] = number, known["code_row"]
            library.summaries[MEAN, at] = known["mean"]
            library.summaries[SPREAD, at] = known["spread"]
            library.summaries[NORM, at] = known["norm"]
            library.summaries[SLACK, at] = known["slack"]


def candidates(nodes: Records, facts: Records, count: int) -> Integers:
    """The measured nodes among the first `count` that are neither constant nor undefined."""
    listed, keys = np.empty(count, np.int64), np.empty(count)
    found = _list_candidates(nodes, facts, listed, keys)
    return listed[np.argsort(keys[:found])]


def build_library(
    nodes: Records, facts: Records, count: int, scaling: int, order: str, highest: int
) -> Library:
    """The library of the first `count` nodes, with equal outputs merged.

    It is sorted by `order`, "height" or "size", of which no candidate has more than `highest`.
    """
    listed, starts = candidates(nodes, facts, count), np.zeros(highest + 2, np.int64)
    levels = nodes[order][:count].astype(np.int64)
    _merge(nodes, facts, listed, scaling, levels, starts)
    starts = starts.cumsum()
    size = int(starts[-1])
    code_rows = np.zeros(size + TILE, np.int64)
    library = Library(np.empty(size, np.int64), code_rows, np.empty((4, size)), starts[:-1])
    _arrange(levels, facts, listed, library)
    return library

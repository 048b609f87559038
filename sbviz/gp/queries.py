"""Desired outputs waiting for library search, and the work that they can share.

Relatives ask for nearly the same output. Only a *leader* is multiplied with the whole library. A
query near one borrows its products, which rule out most candidates, and multiplies only the rest.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from sbviz.arrays import Floats, Integers, Records
from sbviz.compiling import step, viewing_step
from sbviz.gp.bounds import bound_distances, chord, distance_at, least, next_within
from sbviz.gp.codes import SUMMARY_FIELDS, TILE, are_equal, encode, multiply
from sbviz.gp.evaluation import fill
from sbviz.gp.lanes import LANES, aligned_empty
from sbviz.gp.library import NORM, SLACK, Library
from sbviz.gp.nodes import NONE
from sbviz.gp.scaling import SCALED, Ahead, Target, moments

BATCH = 32
"""Queries that share one pass over the library."""

WINDOW = 128
"""The latest queries, which are remembered."""

NEAR = 0.12
"""How far a query's unit vector may be from its leader's. Further away, too little is ruled out."""

QUERY = np.dtype(
    [
        *SUMMARY_FIELDS,
        ("variance", "f8"),
        ("apart", "f8"),  # no less than the distance from the leader's unit vector
        ("slot", "i8"),
        ("reach", "i8"),  # the number of candidates that fit, or NONE not to search
        ("leader", "i8"),  # itself or an earlier query; NONE if it has no code
        ("twin", "i8"),  # an earlier query that must have the same nearest tree, or NONE
        ("tree", "i8"),
        ("has_free_rows", "?"),
    ],
    align=True,
)


class Batch(NamedTuple):
    """One thread's room for queries. Number n is at n % WINDOW, and its values at n % BATCH."""

    queries: Records
    desired: Floats
    """A last row holds the weights of a query with free rows."""
    codes: Records
    products: Records
    bounds: Floats
    picks: Integers
    reaches: Integers
    listed: Integers
    """Two rows: some positions in the library or the window, and the rows of their codes."""

    @staticmethod
    def allocate(length: int, library_size: int) -> "Batch":
        width = max(library_size, WINDOW) + LANES
        return Batch(
            np.zeros(WINDOW, QUERY),
            aligned_empty((BATCH + 1, length)),
            aligned_empty((WINDOW, length), np.int16),
            np.empty((WINDOW, width), np.int32),
            np.empty(width),
            np.empty(BATCH, np.int64),
            np.empty(BATCH, np.int64),
            np.empty((2, width), np.int64),
        )


@step
def _multiply_listed(batch: Batch, place: int, count: int, codes: Records) -> None:
    """The query's products with the listed codes, at the start of its row of products."""
    rows = batch.listed[1]
    for at in range(count, count + TILE):
        rows[at] = rows[0]
    batch.picks[0], batch.reaches[0] = place, count
    multiply(batch.codes, batch.picks, batch.reaches[:1], codes, rows, batch.products)


@step
def _may_be_near(one: Any, other: Any, scaling: int) -> bool:
    """A guess from the fingerprints. The second probe has half the spread of the first."""
    first, second = one["fingerprint"], 2 * one["second_fingerprint"]
    others = other["fingerprint"], 2 * other["second_fingerprint"]
    product = first * others[0] + second * others[1]
    squares = first**2 + second**2 + others[0] ** 2 + others[1] ** 2
    return bool(squares - 2 * (abs(product) if scaling == SCALED else product) < 2 * NEAR**2)


@step
def enter(
    batch: Batch, number: int, target: Target, basis: Floats, scaling: int, ahead: Ahead
) -> None:
    """Encode a query, and look for its twin or else its leader. Reaches must not increase."""
    place, count = number % WINDOW, 0
    query, desired = batch.queries[place], batch.desired[number % BATCH]
    query["leader"] = query["twin"] = query["tree"] = NONE
    if query["has_free_rows"]:
        return
    mean, variance = moments(desired, target.weights, target.anchor)
    query["mean"], query["variance"] = mean, variance
    if query["reach"] <= 0 or not 0 < variance < math.inf:
        return
    encode(desired, mean, variance, basis, batch.codes[place], query, ahead)
    # The rest of this batch will take the places of the oldest queries.
    for earlier in range(number - 1, max(number - WINDOW + BATCH, 0) - 1, -1):
        other = batch.queries[earlier % WINDOW]
        if _may_be_near(query, other, scaling) and other["leader"] != NONE:
            if other["reach"] == query["reach"] and are_equal(query, other, scaling):
                query["twin"] = earlier % WINDOW
                return
            batch.listed[1, count] = earlier % WINDOW
            count += other["leader"] == earlier % WINDOW
    _multiply_listed(batch, place, count, batch.codes)
    query["leader"], query["apart"], nearest = place, 0.0, NEAR
    for at in range(count):
        other = batch.queries[batch.listed[1, at]]
        gap = chord(batch.products[place, at], query["norm"] + other["norm"], scaling)
        gap += query["slack"] + other["slack"]
        if gap < nearest:
            query["leader"] = batch.listed[1, at]
            query["apart"] = nearest = gap


@step
def multiply_leaders(batch: Batch, start: int, stop: int, library: Library, codes: Records) -> None:
    count = 0
    for number in range(start, stop):
        query = batch.queries[number % WINDOW]
        batch.picks[count], batch.reaches[count] = number % WINDOW, query["reach"]
        count += query["leader"] == number % WINDOW
    reaches = batch.reaches[:count]
    multiply(batch.codes, batch.picks, reaches, codes, library.code_rows, batch.products)


@step
def _tighten(
    batch: Batch,
    place: int,
    bounds: Floats,
    limit: float,
    library: Library,
    codes: Records,
    scaling: int,
) -> float:
    """Redo the bounds within a limit from the query's own products. Returns a limit on the best."""
    query, summaries, within = batch.queries[place], library.summaries, math.inf
    mean, spread = query["mean"], query["spread"]
    count, at = 0, next_within(bounds, 0, limit)
    while at != NONE:
        batch.listed[0, count], batch.listed[1, count] = at, library.code_rows[at]
        count, at = count + 1, next_within(bounds, at + 1, limit)
    _multiply_listed(batch, place, count, codes)
    for entry in range(count):
        at = batch.listed[0, entry]
        gap = chord(batch.products[place, entry], query["norm"] + summaries[NORM, at], scaling)
        slack = query["slack"] + summaries[SLACK, at]
        bounds[at] = distance_at(gap - slack, mean, spread, summaries, at, scaling)
        within = min(within, distance_at(gap + slack, mean, spread, summaries, at, scaling))
    return within


@viewing_step
def bounds_of(batch: Batch, place: int, library: Library, codes: Records, scaling: int) -> Floats:
    """A lower bound on the squared distance to each candidate in reach, padded with infinity."""
    query = batch.queries[place]
    leader, reach = query["leader"], query["reach"]
    bounds = batch.bounds[: -(-reach // LANES) * LANES]
    fill(bounds[reach:], math.inf)
    if leader == NONE:
        fill(bounds[:reach], 0.0)
        return bounds
    products, summaries = batch.products[leader], library.summaries
    given = query, batch.queries[leader], products, summaries, bounds[:reach]
    if scaling == SCALED:  # as a constant, it gets a shorter loop of its own
        bound_distances(*given, SCALED)
    else:
        bound_distances(*given, scaling)
    if leader != place:  # first the likeliest, then all that might beat it
        limit = least(bounds)
        for _ in range(2):
            limit = _tighten(batch, place, bounds, limit, library, codes, scaling)
    return bounds

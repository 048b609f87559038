"""Which model of a front is the run's model."""

from collections.abc import Sequence

import numpy as np

from sbviz.arrays import Floats
from sbviz.gp.evaluation import evaluate
from sbviz.gp.problem import Problem
from sbviz.gp.tree import CONSTANT, Tree

ABOUT_AS_GOOD = 0.01
"""The share of error that a smaller model may lose."""

_SEARCH_SHARE = 0.75
"""The weight of the search rows' error, beside the validation rows', in a model's score."""

_NODE_COST = 0.7
"""What a node adds to the logarithm of that score, times the number of rows."""

_SIGNAL_SCORE = 2.5
"""The standard errors by which validation must overrule the verdict that the target is noise."""

_TRUST_SCORE = 3.0
"""Those by which it must overrule the probes."""


def _validation_losses(tree: Tree, rows: Problem) -> Floats:
    """Each row's share of the NMSE."""
    with np.errstate(all="ignore"):
        losses = (rows.y - evaluate(tree, rows.X)) ** 2 * rows.target.weights[: len(rows.y)]
        return np.where(np.isfinite(losses), losses * (100 / rows.error_scale), np.inf)


def _lead(losses: Floats, over: Floats) -> float:
    """By how many standard errors the first losses are lower."""
    with np.errstate(all="ignore"):
        gains = over - losses
        return float(gains.sum() / (gains.std() * len(gains) ** 0.5))


def choose(
    trees: Sequence[Tree],
    errors: Floats,
    costs: Floats,
    search: Problem,
    validation: Problem | None,
) -> int:
    """The position of the best tree, among trees that come smallest first from a constant on.

    `costs` are their `errors` on the search rows, raised where the probes distrust them. A true law
    with a pole just past the rows is distrusted too, so clear evidence from validation overrules.
    """
    if validation is None:
        return _best(trees, costs, search, None, [])
    losses = [_validation_losses(tree, validation) for tree in trees]
    wary, trusting = (_best(trees, own, search, validation, losses) for own in (costs, errors))
    return trusting if _lead(losses[trusting], losses[wary]) > _TRUST_SCORE else wary


def _best(
    trees: Sequence[Tree],
    costs: Floats,
    search: Problem,
    validation: Problem | None,
    losses: list[Floats],
) -> int:
    """The position of the smallest tree that is about as good as the best on new rows.

    A few validation rows rank similar models almost at random, so the search rows have a say.
    """
    rows, sizes = len(search.y), np.array([len(tree) for tree in trees])
    constants = np.array([(tree.ops == CONSTANT).sum() for tree in trees])
    costs = np.where(constants <= max(rows / 2, 2), np.maximum(costs, search.exact_nmse), np.inf)
    # Description length charges so much for a node that what it accepts is hardly ever noise.
    safe = int(np.argmin(np.log(costs) + sizes * np.log(rows) / np.maximum(rows - constants, 1)))
    if validation is None:
        return safe
    held_out = (
        np.array([loss.sum() for loss in losses]) * validation.error_scale / search.error_scale
    )
    scores = np.log(
        _SEARCH_SHARE * costs + (1 - _SEARCH_SHARE) * np.maximum(held_out, search.exact_nmse)
    )
    scores += _NODE_COST * sizes / rows
    best = int(np.argmax(scores <= scores.min() + ABOUT_AS_GOOD))
    if best <= safe or not np.isfinite(held_out[safe]):
        return best
    needed = _SIGNAL_SCORE if safe == 0 else 0.0
    return best if _lead(losses[best], losses[safe]) > needed else safe

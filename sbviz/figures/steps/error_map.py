"""Every node of a parent, coloured by the error that a variation there would give."""

from functools import partial

import numpy as np

from sbviz.figures.frames import NODE, Frame, Picks, Step, Story, Table
from sbviz.figures.steps import words
from sbviz.figures.steps.scene import Scene
from sbviz.figures.theme import axis, colour, mark, new_figure
from sbviz.figures.tree import ColourScale, Role
from sbviz.runs import Variation
from sbviz.sentences import counted

_LISTED_NODES = 40
_IMPROVES = Role("improves", "library", "hexagon")
_RETURNS = Role("parent returns", "problem", "box", dashed=True)


def error_map_story(variation: Variation) -> Story:
    step = Step("Every node", None, partial(_frame, Scene(variation)))
    return Story("The error after a variation at each node", [], [step], flag="What if")


def _frame(scene: Scene, picks: Picks) -> Frame:
    variation, offset, name = scene.variation, scene.parent.offset, scene.error_name
    results, depths = variation.errors_by_node, variation.parent.tree.depths
    outcomes, before = results["outcome"].to_numpy(), scene.error(variation.parent_score)
    errors = np.array([scene.in_error_units(nmse) for nmse in results["nmse"]])
    is_changed = np.isin(outcomes, ["grafted", "constant"])
    order = [int(node) for node in np.argsort(errors, kind="stable")]
    node = order[0] if (picked := scene.parent.picked(picks)) is None else picked
    improves = errors < before * (1 - 1e-9)
    chance = np.mean(np.bincount(depths, improves) / np.bincount(depths))

    shades = np.concatenate([np.full(offset, np.nan), np.where(is_changed, errors, np.nan)])
    drawing = scene.parent.drawing(
        {int(at): _RETURNS for at in np.flatnonzero(~is_changed)}
        | {int(at): _IMPROVES for at in np.flatnonzero(improves)},
        {at: words.value(errors[at], 3) for at in (order if len(order) < 20 else [node])},
        [node],
        most_shown=90,
        scale=ColourScale(name, shades.tolist(), logarithmic=bool(errors.min() > 0)),
    )
    listed = list(dict.fromkeys([*order[:_LISTED_NODES], node]))
    rows = [
        [
            f"{at}: {words.code(scene.labels[at])}",
            f"{depths[at]}",
            outcomes[at],
            words.value(errors[at]),
        ]
        for at in listed
    ]
    header, keys = ["node", "depth", "outcome", name], [at + offset for at in listed]
    points = {
        "x": depths.tolist(),
        "y": errors.tolist(),
        "customdata": list(range(offset, offset + len(errors))),
        "mode": "markers",
        "name": "a node",
        "marker": {"color": colour("training"), "size": 9, "opacity": 0.6},
    }
    ring = {"symbol": "square-open", "size": 18, "color": colour("ink")}
    level = {"x": [-0.5, int(depths.max()) + 0.5], "y": [before] * 2, "name": "the parent"}
    figure = new_figure(
        [
            level | {"mode": "lines", "line": {"color": colour("muted"), "dash": "dash"}},
            points,
            {"x": [int(depths[node])], "y": [errors[node]], "name": f"node {node}"}
            | {"mode": "markers", "marker": ring, "hoverinfo": "skip"},
        ],
        xaxis=axis("depth", dtick=1),
        yaxis=axis(name, type="log" if errors.max() > 20 * errors.min() > 0 else "linear"),
    )
    old, best = words.apart(before, errors[order[0]])
    return Frame(
        f"{int(improves.sum())} of {counted(len(errors), 'node')} would lower the parent's "
        f"{name} of {old}. The best is {mark('chosen', f'node {order[0]}')}, with {best}. Choosing "
        f"a depth and then a node finds an improvement with a chance of <b>{chance:.0%}</b>.",
        {"Pick a node, then vary there.": drawing},
        {"": figure},
        [Table("The best nodes first.", header, rows, NODE, keys, node + offset)],
        plot_pick=NODE,
        meanings={NODE: node},
    )

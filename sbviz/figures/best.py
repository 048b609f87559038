"""A generation's best model, and the variation that last changed it."""

from dataclasses import replace
from typing import Any

import numpy as np
import plotly.graph_objects as go

from sbviz.arrays import Floats
from sbviz.figures.formula_tree import CHOSEN, LIBRARY, PATH, ROOT_SCALING, SCALING, node_labels
from sbviz.figures.inputs import input_axis
from sbviz.figures.ranges import framing
from sbviz.figures.text import number, plot_text, shortened
from sbviz.figures.theme import axis, colour, mark, new_figure
from sbviz.figures.tree import Role, TreeDrawing
from sbviz.figures.weights import point_sizes, sets_the_range
from sbviz.formula import Formula
from sbviz.gp.evaluation import evaluate
from sbviz.gp.tree import INPUT
from sbviz.runs import Run, Variation

_MOST_ROWS = 400
_REPLACED = replace(CHOSEN, name="chosen node, now replaced")
_INSERTED = {
    "grafted": "library tree",
    "constant": "constant",
    "crossed": "subtree of the mate",
    "mutated": "random subtree",
}
_OPERATORS = {"rdo": "RDO", "agx": "AGX", "weighted rdo": "weighted RDO"}
_STANDARDISED = Role("standardised input", "training", "box")
_ACTIONS = {"add term": "was added to", "add factor": "multiplied"}


def best_tree_drawing(run: Run, generation: int = -1) -> TreeDrawing:
    """A generation's best tree, with its last change marked. `.svg()` gives the SVG."""
    return BestModel(run, generation).drawing()


def match_figure(run: Run, generation: int = -1) -> go.Figure:
    """That change's desired output against its library match, before and after scaling.

    If nothing was backpropagated, it is the prediction against the target.
    """
    return BestModel(run, generation).match_figure()


class BestModel:
    """Two views of a generation's best member, and a sentence of HTML for each."""

    def __init__(self, run: Run, generation: int) -> None:
        self.run, self.change = run, run.last_change(generation)
        self.event = run.events[generation]
        self._searched = run.workspace.search
        self._weights = self.change.weights if self.change else None
        rows = np.arange(len(self._searched.y))
        if self._weights is not None:
            rows = rows[sets_the_range(self._weights)]
        places = np.linspace(0, len(rows) - 1, min(len(rows), _MOST_ROWS))
        self._rows = rows[places.round().astype(int)]

    def drawing(self) -> TreeDrawing:
        event, change = self.event, self.change
        above = 4 if self.run.settings.scale_error else 0
        tree = event.best.scaled(event.a, event.b) if above else event.best
        labels, parents = (
            node_labels(Formula(tree, self.run.workspace.names)),
            tree.parents.tolist(),
        )
        roles: dict[int, Role] = dict.fromkeys(range(above), ROOT_SCALING)
        if self.run.settings.is_weighted:  # tidying leaves no place to mark as the change's
            is_copy = (tree.ops == INPUT) & (tree.values >= len(self.run.data.names))
            roles |= dict.fromkeys(np.flatnonzero(is_copy).tolist(), _STANDARDISED)
            return TreeDrawing(labels, parents, roles, most_shown=41)
        if change is None:
            return TreeDrawing(labels, parents, roles)

        # The chosen node is gone from the tree, so a marker stands on the edge above the graft.
        marker = above + change.node
        labels.insert(marker, f"was {node_labels(change.parent)[change.node]}")
        parents = [*parents[: marker + 1], marker] + [
            parent + (parent >= marker) for parent in parents[marker + 1 :]
        ]
        inserted = replace(LIBRARY, name=_INSERTED[change.outcome])
        roles |= {above + node: PATH for node in change.path[:-1]} | {marker: _REPLACED}
        roles |= {above + 1 + node: SCALING for node in change.scaling_nodes}
        roles |= {above + 1 + node: inserted for node in change.match_nodes}
        coefficients = zip(change.scaling_nodes[1::2], "ab", strict=False)
        removed = Formula(change.parent.tree.subtree(change.node), change.names)
        return TreeDrawing(
            labels,
            parents,
            roles,
            badges={above + 1 + node: name for node, name in coefficients},
            tooltips={marker: shortened(f"{removed:.3g}", 200)},
            focus=[above + 1 + change.match_nodes.start],
            most_shown=41,
        )

    def tree_caption(self) -> str:
        change = self.change
        if change is None:
            copied = "A copy of a" if self.event.number else "A"
            return f"{copied} random tree of generation 0: no variation has changed it."
        operator = _OPERATORS.get(change.operator, change.operator)
        made = "Made" if change.generation == self.event.number else "A copy, last changed"
        new = "function of the node" if change.operator == "wrap" else _INSERTED[change.outcome]
        return (
            f"{made} in generation {change.generation} by {operator}: a {mark('library', new)} "
            f"{_ACTIONS.get(change.operator, 'replaced')} the "
            f"{mark('chosen', 'chosen node')} at depth {len(change.path) - 1}."
        ) + " Then it was tidied and its constants fitted." * (change.draft is not None)

    def match_title(self) -> str:
        return "Desired output and match" if self._desired is not None else "Prediction and target"

    def match_caption(self) -> str:
        change = self.change
        if change is None:
            return "Nothing was backpropagated: the first trees are random."
        if change.desired is None:
            does = "swaps" if change.operator == "crossover" else "grows"
            return f"Nothing was backpropagated: {change.operator} {does} a subtree blindly."
        if change.operator == "cut":
            found = f"the node was cut down to a {mark('library', 'constant')}."
        elif change.outcome == "constant":
            found = f"a {mark('library', 'constant')} was nearer than any tree that fits."
        elif self._is_scaled:
            a, b = (mark("scaling", text) for text in _coefficients(change))
            which = "a random" if change.operator == "wrap" else "the best"
            found = f"{which} {mark('library', 'match')}, scaled with {a} and {b}."
        else:
            found = f"the nearest {mark('library', 'match')}. This search does not scale."
        found += " Larger points weigh more." * (change.weights is not None)
        free = np.isnan(change.desired).sum()
        return f"Generation {change.generation}: {found}" + (
            f" Anything works on {free} of the rows." if free else ""
        )

    @property
    def _is_scaled(self) -> bool:
        change = self.change
        if change is None or change.outcome != "grafted":
            return False
        return change.settings.search_scaling != "none"

    @property
    def _desired(self) -> Floats | None:
        return self.change.desired if self.change else None

    def match_figure(self) -> go.Figure:
        data, change, desired = self.run.data, self.change, self._desired
        X = self._searched.X[self._rows]
        if change is None or not isinstance(change.match, Formula) or desired is None:
            predicted = evaluate(self.run.best(self.event.number).tree, X)
            target = plot_text(shortened(data.target, 30))
            return self._against(target, self._searched.y, [("prediction", "training", predicted)])
        match = change.match.predict(X)
        panels = [("match", "library", match)]
        if self._is_scaled:
            panels.append(("a + b × match", "scaling", change.a + change.b * match))
        return self._against("desired output", desired, panels)

    def _against(
        self, name: str, wanted: Floats, panels: list[tuple[str, str, Floats]]
    ) -> go.Figure:
        """A panel for each output. With one input they are curves over it, with the wanted values
        as rings; with several, points against the wanted value, which the diagonal stands for."""
        data = self.run.data
        has_one_input = len(data.names) == 1
        x = self._searched.X[self._rows, 0] if has_one_input else wanted[self._rows]
        order = np.argsort(x)
        x, wanted = x[order], wanted[self._rows][order]

        def sizes(usual: float) -> float | list[float]:
            weights = self._weights
            return usual if weights is None else point_sizes(weights[self._rows][order], usual)

        ring = {"symbol": "circle-open", "size": sizes(7), "color": colour("desired")}
        goal: dict[str, Any] = {"x": x, "y": wanted, "mode": "markers", "marker": ring}
        if not has_one_input:
            ends = x[np.isfinite(x)][[0, -1]] if np.isfinite(x).any() else x[:0]
            line = {"color": colour("desired"), "dash": "dash", "width": 1.5}
            goal = {"x": ends, "y": ends, "mode": "lines", "line": line}

        traces, axes, has_key = [], {}, False
        x_range: dict[str, Any] = {}
        domains = [[0.54, 1], [0, 0.46]] if len(panels) > 1 else [[0, 1]]
        for panel, (title, concept, values) in enumerate(panels):
            suffix = str(panel + 1) if panel else ""
            dots = {"color": colour(concept), "size": sizes(4.5), "opacity": 0.65}
            traces += [
                {
                    "x": x,
                    "y": values[order],
                    "mode": "lines" if has_one_input else "markers",
                    "line": {"color": colour(concept), "width": 2.5},
                    "marker": dots,
                    "name": title,
                    "yaxis": f"y{suffix}",
                    "showlegend": False,
                },
                {**goal, "name": name, "yaxis": f"y{suffix}", "showlegend": panel == 0},
            ]
            frame = framing(traces[-2], *[goal] * has_one_input)
            # The panels share one key for what is off the scale.
            shared = {"yaxis": f"y{suffix}", "showlegend": not has_key}
            traces += [trace | shared for trace in frame.traces]
            has_key |= bool(frame.traces)
            x_range = x_range or frame.xaxis
            axes[f"yaxis{suffix}"] = axis(title, domain=domains[panel], **frame.yaxis)
        xaxis = input_axis(data.names[0], **x_range) if has_one_input else axis(name, **x_range)
        xaxis["anchor"] = traces[-1]["yaxis"]
        xaxis["title"]["text"] += f" ({len(x)} rows)" * (len(x) < len(data.y_train))
        return new_figure(
            traces, xaxis=xaxis, showlegend=True, legend={"font": {"size": 12}}, **axes
        )


def _coefficients(change: Variation) -> tuple[str, str]:
    return f"a&nbsp;=&nbsp;{number(change.a)}", f"b&nbsp;=&nbsp;{number(change.b)}"

"""What all frames of one variation share: its trees, its rows, and how picks link them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import plotly.graph_objects as go

from sbviz.figures.formula_tree import (
    CHOSEN,
    DIMMED,
    PATH,
    ROOT_SCALING,
    formula_drawing,
    node_labels,
)
from sbviz.figures.frames import NODE, Frame, Picks, Step, Story, Table
from sbviz.figures.steps import words
from sbviz.figures.steps.plots import MOST_POINTS, Comparison, Output, comparison_plot
from sbviz.figures.text import count, html_text, number, shortened
from sbviz.figures.theme import mark
from sbviz.figures.tree import Role, TreeDrawing
from sbviz.formula import Formula
from sbviz.gp.evaluation import evaluate, node_outputs
from sbviz.gp.replay import Score
from sbviz.gp.tree import CONSTANT, Floats, Integers, Tree
from sbviz.runs import Variation

LISTED_ROWS = 40
SMALL_TREE = 25
"""Up to this size, one row's value is shown above every node."""

_TINY_TREE = 11
_WHOLE_TREE = 45
_ROOT_SCALING_NODES = 4
_FIGURE_SPACE = "\u2007"
_BELOW_CHOSEN = Role("", "chosen")

Roles = Mapping[int, Role]
Column = tuple[str, Floats]


@dataclass(frozen=True, eq=False)
class Subject:
    """A tree on show. Its nodes count as in the formula, whatever is drawn above its root."""

    caption: str
    formula: Formula
    score: Score | None = None
    """The root's scaling, if it is drawn."""

    @property
    def offset(self) -> int:
        """The root's number in the drawing."""
        return _ROOT_SCALING_NODES if self.score else 0

    @cached_property
    def model(self) -> Tree:
        """The tree as it predicts."""
        tree = self.formula.tree
        return tree.scaled(self.score.a, self.score.b) if self.score else tree

    def drawing(
        self, roles: Roles, badges: Mapping[int, str] | None, focus: Sequence[int], **marks: Any
    ) -> TreeDrawing:
        """The root's scaling has the nodes from -4 to -1 here. With `badges=None`, the drawing
        leaves no room for them."""
        offset, size = self.offset, len(self.model)
        drawing = formula_drawing(Formula(self.model, self.formula.names))
        labels = list(drawing.labels)
        if self.score:
            labels[1], labels[3] = f"a = {labels[1]}", f"b = {labels[3]}"
        # In a small tree, blank badges of one width keep the nodes still from frame to frame.
        width = 0 if badges is None or size > SMALL_TREE else 11 if size <= _TINY_TREE else 4
        badges = badges or {}
        shown = {
            node: _beside_edge(badges.get(node - offset, ""), width, node, drawing.parents[node])
            for node in range(size)
            if width or node - offset in badges
        }
        # Of a large tree, little more than the way to the focus is shown, so that it is legible.
        depth = max(self.formula.tree.depths[node] for node in focus)
        marks.setdefault("most_shown", size if size <= _WHOLE_TREE else offset + 2 * depth + 13)
        return replace(
            drawing,
            labels=labels,
            roles=dict.fromkeys(range(offset), ROOT_SCALING)
            | {node + offset: role for node, role in roles.items()},
            badges=shown,
            tooltips={node: f"node {node - offset}" for node in range(offset, size)},
            focus=[node + offset for node in focus],
            longest_label=14,
            **marks,
        )

    def picked(self, picks: Picks) -> int | None:
        """The picked node. The root's scaling counts as the root."""
        return max(0, picks[NODE] - self.offset) if NODE in picks else None


class Scene:
    def __init__(self, variation: Variation) -> None:
        self.variation = variation
        self.parent = self.subject("Parent", variation.parent, variation.parent_score)
        self.offspring = self.subject("Offspring", variation.offspring, variation.offspring_score)
        self.labels = node_labels(variation.parent)
        self.target = words.code(variation.target)
        sources = variation.case.problem.sources
        self.inputs = variation.names[: None if sources is None else sources.max() + 1]
        """The user's columns, without their standardised copies."""
        self.error_name = "NMSE" if variation.place else "MSE"

    @property
    def keeps_library(self) -> bool:
        """Whether the search can be done again, within the run's memory budget."""
        place = self.variation.place
        return not place or place.has_library or self.variation.settings.library == "static"

    @property
    def match(self) -> Formula:
        """For the frames that exist only if a subtree was found."""
        assert isinstance(self.variation.match, Formula)
        return self.variation.match

    def subject(self, caption: str, formula: Formula, score: Score) -> Subject:
        if abs(score.a) < 1e-13 * np.abs(self.variation.y).max():
            score = replace(score, a=0.0)  # rounding noise would hide a plain 0
        return Subject(caption, formula, score if self.variation.settings.scale_error else None)

    def story(self, operator: str, code: Sequence[str], steps: Sequence[Step]) -> Story:
        place, title = self.variation.place, operator
        if place:
            title += f": generation {place.generation}, member {place.index}"
        return Story(title, code, steps, flag="What if" * self.variation.is_what_if)

    def error(self, score: Score) -> float:
        return self.in_error_units(score.nmse)

    def in_error_units(self, nmse: float) -> float:
        """MSE in a hand-made case, which can be checked on paper, and NMSE as in a run's plots."""
        unit = 1 if self.variation.place else self.variation.case.problem.error_scale / 100
        return 0.0 if nmse < 1e-20 else nmse * unit

    def probe(self, tree: Tree, node: int) -> Variation:
        """Backpropagation in any tree, without the cost of a library."""
        variation = self.variation
        is_weighted = variation.settings.is_weighted
        usual = "weighted rdo" if is_weighted else "rdo"
        operator = variation.operator if variation.backpropagates else usual
        # An offspring that broke a limit is shown too.
        settings = replace(
            variation.settings,
            max_nodes=max(
                len(tree) + _ROOT_SCALING_NODES * is_weighted, variation.settings.max_nodes
            ),
            max_height=max(tree.height, variation.settings.max_height),
        )
        case = replace(variation.case, settings=settings, operator=operator, parent=tree, node=node)
        return Variation(case, variation.names, variation.target, known_match=Tree.constant(0))

    def desired_of(self, tree: Tree, node: int) -> Floats | None:
        """None if backpropagation stops before it reaches the node."""
        probe = self.probe(tree, node)
        arrives = probe.weights is not None or len(probe.desired_along_path) == len(probe.path)
        return probe.desired if arrives else None

    def impossible_rows(self, desired: Floats) -> Integers:
        weights = self.variation.case.problem.weights
        return np.flatnonzero(np.isinf(desired) & (weights is None or weights > 0))

    @cached_property
    def notable_rows(self) -> list[int]:
        """A few impossible rows, then a few where anything works."""
        if (desired := self.variation.desired) is None:
            return []
        kinds = self.impossible_rows(desired), np.flatnonzero(np.isnan(desired))
        return [int(row) for rows in kinds for row in rows[:5]]

    def row(self, picks: Picks) -> int:
        return picks.get("row", next(iter(self.notable_rows), 0))

    def row_heading(self, row: int) -> str:
        variation, facts = self.variation, []
        if len(self.inputs) == 1:
            facts.append((variation.names[0], variation.X[row, 0]))
        facts.append((variation.target, variation.y[row]))
        listed = ", ".join(f"{words.code(name)} = {words.value(at)}" for name, at in facts)
        return f"<p><b>Row {row + 1}:</b> {listed}</p>"

    def outputs_on_row(self, subject: Subject, row: int, nodes: Iterable[int]) -> dict[int, str]:
        """Badges with one row's outputs: of every function in a small tree, else of `nodes`."""
        tree, offset = subject.model, subject.offset
        outputs = node_outputs(tree, self.variation.X[row : row + 1])[:, 0]
        if len(tree) <= SMALL_TREE:
            nodes = np.flatnonzero(tree.ops != CONSTANT) - offset
        return {int(node): words.value(outputs[node + offset], 3) for node in nodes}

    @cached_property
    def path_roles(self) -> Roles:
        """The chosen node, its path and the path's siblings. The rest is dimmed."""
        tree, (*above, node) = self.variation.parent.tree, self.variation.path
        near = {child for ancestor in above for child in tree.children(ancestor)}
        return (
            {other: DIMMED for other in range(len(tree)) if other not in near}
            | dict.fromkeys(range(node, node + tree.sizes[node]), _BELOW_CHOSEN)
            | dict.fromkeys(above, PATH)
            | {node: CHOSEN}
        )

    def against_target(self, *outputs: Output) -> Comparison:
        return Comparison(self.variation.target, self.variation.y, outputs)

    def output_of(self, node: int, name: str = "output now") -> Output:
        concept = "chosen" if node == self.variation.node else "training"
        return Output(name, self.variation.parent.tree.subtree(node), concept)

    def plot(self, comparison: Comparison, row: int, also: Sequence[Tree] = ()) -> go.Figure:
        return comparison_plot(comparison, self.variation.X, self.inputs, row, also)

    def table(self, comparison: Comparison, row: int, given: Sequence[Column] = ()) -> Table:
        """The rows: inputs if they are few, the `given` columns, then the comparison."""
        variation, total = self.variation, len(self.variation.y)
        rows = list(range(total))
        if total > LISTED_ROWS:
            start = row - row % (LISTED_ROWS - 10)
            rows = list(dict.fromkeys([*self.notable_rows, *rows[start : start + LISTED_ROWS]]))
        X = variation.X[rows]
        known = list(zip(self.inputs, X.T, strict=False)) if len(self.inputs) <= 2 else []
        if comparison.desired is not variation.y:
            known.append((variation.target, variation.y[rows]))
        columns = [(_heading(name), map(words.value, values)) for name, values in known]
        columns += [(name, map(words.wish, values[rows])) for name, values in given]
        desired = map(words.wish, comparison.desired[rows])
        columns.append((mark("desired", _heading(comparison.name)), desired))
        if comparison.weights is not None:
            columns.append(("weight", map(words.share, comparison.weights[rows])))
        for output in comparison.outputs:
            name = _heading(output.name)
            heading = name if output.concept == "muted" else mark(output.concept, name)
            columns.append((heading, map(words.value, evaluate(output.tree, X))))
        header, cells = zip(*columns, strict=True)
        caption = "Pick a row to follow its numbers."
        if len(rows) < total:
            caption = f"{len(rows)} of {total:,} training rows. Pick one here or in the plot."
        lines = [[str(at + 1), *line] for at, *line in zip(rows, *cells, strict=True)]
        return Table(
            caption, ["row", *header], lines, "row", rows, row, total * (len(rows) < total)
        )

    def frame(
        self,
        picks: Picks,
        sentence: str,
        drawing: TreeDrawing,
        comparison: Comparison,
        *,
        subject: Subject | None = None,
        given: Sequence[Column] = (),
        note: str = "",
    ) -> Frame:
        """Tree, plot and rows. A picked node takes over the plot and the rows."""
        subject, row, caption = subject or self.parent, self.row(picks), ""
        if (node := subject.picked(picks)) is not None:
            comparison, note = self._picked_node(subject.formula, node)
            given, caption = (), f"Node {node}: its output, and what is desired of it."
        if len(comparison.desired) > MOST_POINTS:
            caption += f" A sample of the {len(comparison.desired):,} rows."
        size = count(subject.formula.n_nodes, "node")
        return Frame(
            sentence,
            {f"{subject.caption}, {size}. Pick one to see its output.": drawing},
            {caption.strip(): self.plot(comparison, row)},
            [self.table(comparison, row, given)],
            note,
            plot_pick="row",
            meanings={NODE: node} if subject is self.parent else {},
        )

    def _picked_node(self, formula: Formula, node: int) -> tuple[Comparison, str]:
        desired, subtree = self.desired_of(formula.tree, node), formula.tree.subtree(node)
        output = Output(f"output of node {node}", subtree)
        note = f"<p><b>Node {node}</b> is {words.named(Formula(subtree, formula.names))}.</p>"
        again = '<p class="sb-note">Pick it again to go back.</p>'
        if desired is None:
            note += "<p>Nothing is desired of it: backpropagation stops before it gets there.</p>"
            return self.against_target(output), note + again
        weights = (
            self.probe(formula.tree, node).weights if self.variation.settings.is_weighted else None
        )
        exact = "exact" if weights is None else "exact, as far as slopes can tell"
        note += f"<p>If it gave its desired output, the whole tree would be {exact}.</p>"
        return Comparison("desired", desired, [output], weights), note + again


def desired_badge(desired: float) -> str:
    """One row's desired output, for above a node."""
    if np.isfinite(desired):
        return f"want {number(desired)}"
    return "anything" if np.isnan(desired) else "impossible"


def _beside_edge(badge: str, width: int, node: int, parent: int) -> str:
    """The badge, padded so that it leans away from the edge to the node's parent."""
    if node:
        lean = _FIGURE_SPACE * (len(badge) // 2 + 1)
        badge = badge + lean if node == parent + 1 else lean + badge
    return badge.center(width, _FIGURE_SPACE)


def _heading(name: str) -> str:
    return html_text(shortened(name, 24))

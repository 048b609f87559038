"""What all frames of one variation share: its trees, its rows, and how picks link them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import plotly.graph_objects as go

from sbviz.arrays import Floats
from sbviz.figures.formula_tree import (
    CHOSEN,
    DIMMED,
    PATH,
    node_labels,
)
from sbviz.figures.frames import NODE, Frame, Picks, Step, Story
from sbviz.figures.steps import words
from sbviz.figures.steps.plots import MOST_POINTS, Comparison, Output, comparison_plot
from sbviz.figures.steps.rows import Column, notable_rows, own_inputs, rows_table
from sbviz.figures.steps.subject import ROOT_SCALING_NODES, SMALL_TREE, Roles, Subject
from sbviz.figures.tree import Role, TreeDrawing
from sbviz.formula import Formula
from sbviz.gp.evaluation import node_outputs
from sbviz.gp.replay import Score
from sbviz.gp.tree import CONSTANT, Tree
from sbviz.runs import Variation
from sbviz.sentences import counted

_BELOW_CHOSEN = Role("", "chosen")


class Scene:
    def __init__(self, variation: Variation) -> None:
        self.variation = variation
        self.parent = self.subject("Parent", variation.parent, variation.parent_score)
        self.offspring = self.subject("Offspring", variation.offspring, variation.offspring_score)
        self.labels = node_labels(variation.parent)
        self.target = words.code(variation.target)
        self.inputs = own_inputs(variation)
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
                len(tree) + ROOT_SCALING_NODES * is_weighted, variation.settings.max_nodes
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

    def row(self, picks: Picks) -> int:
        return picks.get("row", next(iter(notable_rows(self.variation)), 0))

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
        size = counted(subject.formula.n_nodes, "node")
        return Frame(
            sentence,
            {f"{subject.caption}, {size}. Pick one to see its output.": drawing},
            {caption.strip(): self.plot(comparison, row)},
            [rows_table(self.variation, comparison, row, given)],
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

"""One Metropolis-Hastings move, frame by frame."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import plotly.graph_objects as go

from sbviz.bayes.events import Rotation, Terms
from sbviz.bayes.nodes import LEAF
from sbviz.bayes.priors import MAX_LEAVES
from sbviz.bayes.tree import SplitTree
from sbviz.figures.bayes import fit, ratio, trees
from sbviz.figures.bayes.chains import move_title
from sbviz.figures.frames import NODE, Frame, Picks, Step, Story, Table
from sbviz.figures.ranges import Trace
from sbviz.figures.steps.words import code, value
from sbviz.figures.text import html_text, number
from sbviz.figures.theme import colour, mark
from sbviz.figures.tree import Role, TreeDrawing
from sbviz.runs.chains import FittedTree, ReopenedMove
from sbviz.runs.chains.slices import Slice
from sbviz.sentences import counted

_CURRENT, _PROPOSED = "The current tree T", "The proposal T′"
_PARTS = {
    "L, left part": ("yes", "yes"),
    "R, left part": ("no", "yes"),
    "L, right part": ("yes", "no"),
    "R, right part": ("no", "no"),
}
"""Whether the parent's rule, and the lifted rule, hold in each part of a rotation."""
_CODE = (
    "start from the tree T",
    "pick a move and a node",
    "build the proposal T′",
    "sort the rows into T′",
    "r ← p(T′) q(T′→T) / p(T) q(T→T′)",
    "draw u; if u < r, T ← T′",
)
_ELIGIBLE = {
    "grow": "a leaf with enough rows to split",
    "prune": "a split whose children are both leaves",
    "swap": "a split below the root, to exchange rules with its parent",
    "same_input_rotate": "a split below the root, to lift above its parent",
    "rotate": "a split below the root, to lift above its parent",
}
_WHY_NOT = {
    "leaf too small": "A leaf would have fewer than {least} rows, so the prior rules the tree out",
    "tree too large": f"The tree would have more than {MAX_LEAVES:,} leaves, which is the limit",
    "no way back": "The merges dropped the parent's rule, so no rotation could undo this one",
    "no cut": "The node has no other cut to take on this input",
    "skipped": "The move has no node here that it applies to, so it does not count as a try",
}


def move_story(move: ReopenedMove) -> Story:
    """The frames of a move. A click on a node of the first tree means that node."""
    scene = _Scene(move)
    frames: list[tuple[str, int, Callable[[], Frame]]] = [("Tree", 1, scene.start)]
    if move.node is not None:
        frames.append(("Pick", 2, partial(scene.pick, move.node)))
    if move.proposed and move.top is not None:
        change = _Change(scene, move.fitted(move.proposed), move.top)
        if move.rotation:
            frames.append(("Cut", 3, change.cut))
            frames.append(("Merge", 3, partial(change.merge, move.rotation)))
        frames += [("Propose", 3, change.propose), ("Rows", 4, change.rows)]
        if move.terms and move.draw is not None:
            frames.append(("Ratio", 5, partial(change.ratio, move.terms)))
            frames.append(("Draw", 6, partial(change.draw, move.terms, move.draw)))
    if not move.terms:
        frames.append(("Result", 6, scene.refusal))
    where = "" if move.by_hand else f"Chain {move.chain}, move {move.number:,}: "
    title = f"{where}{move_title(move.kind)}, {move.outcome}"
    steps = [Step(name, line, partial(_drawn, draw)) for name, line, draw in frames]
    return Story(title[0].upper() + title[1:], _CODE, steps, flag="By hand" * move.by_hand)


def _drawn(draw: Callable[[], Frame], picks: Picks) -> Frame:
    frame = draw()
    if NODE in picks and next(iter(frame.trees), None) == _CURRENT:
        return replace(frame, meanings={NODE: picks[NODE]})
    return frame


class _Scene:
    """What every move has: the tree that it starts from."""

    def __init__(self, move: ReopenedMove) -> None:
        self.move, self.tree, self.data = move, move.fitted(move.before), move.run.data
        self.least = move.run.settings.min_leaf

    @cached_property
    def view(self) -> Slice:
        """Of the inputs that the move touches, through the rows that it touches."""
        move, data, top = self.move, self.data, self.move.top or 0
        touched = [move.before.inputs[node] for node in (top, move.node or 0)]
        for tree in filter(None, (move.proposed, move.before)):
            touched += [tree.inputs[node] for node in tree.subtree(top)]
        ranked = dict.fromkeys([*touched, *move.before.inputs, *range(len(data.names))])
        columns = tuple(sorted([column for column in ranked if column != LEAF][:2]))
        rows = move.before.rows(data.X_train)[top]
        return Slice(data.X_train, data.y_train, data.names, data.target, columns, rows)

    def partition(self, tree: FittedTree, name: str, concept: str, dash: str) -> Trace:
        draw = fit.levels_trace if len(self.view.columns) == 1 else fit.cuts_trace
        return draw(self.view, tree, name, concept, dash)

    def plot(self, *traces: Trace, dash: str = "solid") -> dict[str, go.Figure]:
        view = self.view
        caption = (
            "The rows and the mean of each leaf" if len(view.columns) == 1 else "The partition"
        )
        rows = fit.rows_trace(view, "rows")
        if len(view.names) > 2:
            caption += ", with other inputs at the node's medians"
            rows = fit.rows_trace(view, "rows in the subtree", view.through)
        current = self.partition(self.tree, "T", "training", dash)
        return {caption: fit.on_slice(view, [rows, current, *traces])}

    def drawing(self) -> TreeDrawing:
        picked = {} if self.move.node is None else {self.move.node: trees.PICKED}
        return trees.rules_drawing(self.tree, picked)

    def start(self) -> Frame:
        leaves = "one leaf" if self.tree.n_leaves == 1 else f"{self.tree.n_leaves} leaves"
        return Frame(
            f"The chain is at a tree with {leaves}. A row goes left where a rule holds, and each "
            f"leaf shows the mean of {code(self.data.target)} over its rows.",
            trees={_CURRENT: trees.rules_drawing(self.tree, numbered=True)},
            plots=self.plot(),
        )

    def pick(self, node: int) -> Frame:
        move, rows = self.move, self.move.before.rows(self.data.X_train)[node]
        who = "You chose" if move.by_hand else "The chain drew"
        lit = fit.rows_trace(self.view, "the node's rows", rows, **_marker("chosen", "diamond"))
        return Frame(
            f"{who} the move <b>{move_title(move.kind)}</b>, which needs "
            f"{_ELIGIBLE.get(move.kind, 'a split, to give it another rule')}. Here that is "
            f"{mark('chosen', f'node {node}')}, with {counted(len(rows), 'row')}.",
            trees={_CURRENT: self.drawing()},
            plots=self.plot(lit),
        )

    def refusal(self) -> Frame:
        cause = _WHY_NOT[self.move.outcome].format(least=self.least)
        return Frame(
            f"{cause}. No ratio is needed: the chain {mark('problem', 'stays')} at T.",
            trees={_CURRENT: self.drawing()},
            plots=self.plot(),
        )


def _marker(concept: str, symbol: str) -> dict[str, object]:
    return {"color": colour(concept), "symbol": symbol, "size": 7, "opacity": 1}


class _Change:
    """The frames of a move that got as far as a proposal."""

    def __init__(self, scene: _Scene, proposal: FittedTree, top: int) -> None:
        self.scene, self.move, self.proposal, self.top = scene, scene.move, proposal, top

    def _rule(self, tree: SplitTree, node: int) -> str:
        return f"<b>{html_text(trees.rule_text(tree, self.scene.data.names, node))}</b>"

    def _new_leaves(self, tree: SplitTree, other: SplitTree) -> list[int]:
        """The leaves of a tree whose rows are those of no leaf of the other."""
        own, theirs = (each.rows(self.scene.data.X_train) for each in (tree, other))
        known = {theirs[leaf].tobytes() for leaf in other.leaves}
        return [leaf for leaf in tree.leaves if own[leaf].tobytes() not in known]

    @cached_property
    def drawing(self) -> TreeDrawing:
        tree, roles = self.proposal, dict[int, Role]()
        for leaf in self._new_leaves(tree.splits, self.move.before):
            is_small = tree.rows[leaf] < self.scene.least
            roles[leaf] = trees.TOO_SMALL if is_small else trees.CHANGED_LEAF
        if tree.splits.inputs[self.top] != LEAF:
            roles[self.top] = trees.NEW
        return trees.rules_drawing(tree, roles)

    def cut(self) -> Frame:
        lifted, old = (
            self._rule(tree, self.top) for tree in (self.proposal.splits, self.move.before)
        )
        parts = dict(zip(_PARTS, self.move.fitted_parts, strict=True))
        rows = [
            [caption, *_PARTS[caption], f"{part.rows[0]:,}", str(part.n_leaves)]
            for caption, part in parts.items()
        ]
        return Frame(
            f"{mark('chosen', lifted)} is to go above {old}, whose subtrees are L and R. Each is "
            "cut in two along the lifted rule. A part keeps only the splits that still divide it.",
            trees={caption: trees.rules_drawing(part) for caption, part in parts.items()},
            tables=[Table("Where each part lies", ["part", old, lifted, "rows", "leaves"], rows)],
        )

    def merge(self, rotation: Rotation) -> Frame:
        left, right = (counted(int(ways), "way") for ways in rotation.merges)
        back = zip(("the parts of L", "the parts of R"), rotation.merges_back or (), strict=False)
        forth = zip(("the left parts", "the right parts"), rotation.merges, strict=True)
        rows = [[f"forth: {parts}", f"{ways:,.0f}"] for parts, ways in forth]
        rows += [[f"back: {parts}", f"{ways:,.0f}"] for parts, ways in back]
        return Frame(
            f"The two left parts can merge along {self._rule(self.move.before, self.top)} in "
            f"{left}, and the two right parts in {right}. One of each is drawn, and they become "
            "the subtrees of the lifted rule.",
            trees={_CURRENT: self.scene.drawing(), _PROPOSED: self.drawing},
            tables=[Table("These counts enter the ratio", ["merging", "ways"], rows)],
        )

    def _action(self) -> str:
        kind, before, after = self.move.kind, self.move.before, self.proposal.splits
        if kind == "grow":
            return f"The leaf is split by {mark('library', self._rule(after, self.top))}."
        old = self._rule(before, self.top)
        if kind == "prune":
            return f"The split {old} is removed, and its two leaves become one."
        new = mark("library", self._rule(after, self.top))
        if kind == "swap":
            return f"{new} and {old} change places. The subtrees stay where they are."
        if self.move.rotation:
            return f"{new} now stands above {old}: a different order of the two inputs."
        if kind.endswith("rotate"):
            return f"{new} moves above {old}, as in a search tree. Only the depths change."
        how = {
            "change": "the next value of its input",
            "perturb": "a cut nearby that keeps the splits below in order",
            "change_variable": "a cut on an input drawn by its correlation with the old one",
        }
        return f"{old} becomes {new}, {how[kind]}."

    def propose(self) -> Frame:
        drawings = {_CURRENT: self.scene.drawing(), _PROPOSED: self.drawing}
        return Frame(self._action(), trees=drawings)

    def _leaf_tables(self) -> list[Table]:
        pairs = {"T": (self.scene.tree, self.proposal), "T′": (self.proposal, self.scene.tree)}
        tables = [
            Table(
                f"Leaves that only {name} has",
                ["node", "rows", "mean"],
                [
                    [str(leaf), f"{tree.rows[leaf]:,}", value(tree.means[leaf])]
                    for leaf in self._new_leaves(tree.splits, other.splits)
                ],
            )
            for name, (tree, other) in pairs.items()
        ]
        return [table for table in tables if table.rows]

    def rows(self) -> Frame:
        scene, changed = self.scene, self.move.changed_rows
        moved = fit.rows_trace(scene.view, "change leaf", changed, **_marker("scaling", "diamond"))
        proposed = scene.partition(self.proposal, "T′", "library", "solid")
        sentence = "No row changes leaf, so the data cannot tell the two trees apart."
        if len(changed):
            sentence = (
                f"{mark('scaling', counted(len(changed), 'row'))} of {len(scene.data.y_train):,} "
                "would change leaf. Only the leaves that gain or lose rows enter the likelihood."
            )
        plots = scene.plot(proposed, moved, dash="dot")
        return Frame(
            sentence, trees={_PROPOSED: self.drawing}, plots=plots, tables=self._leaf_tables()
        )

    def ratio(self, terms: Terms) -> Frame:
        name, largest, _ = max(ratio.named_terms(terms), key=lambda term: abs(term[1]))
        cause = f" The largest term is the {name}, {'for' if largest > 0 else 'against'} the move."
        return Frame(
            f"The five terms multiply to r = <b>{ratio.factor(terms.log_ratio)}</b>."
            + cause * bool(largest),
            plots={"The terms, as logarithms that add up": ratio.terms_figure(terms)},
            tables=[ratio.terms_table(terms)],
        )

    def draw(self, terms: Terms, draw: float) -> Frame:
        comparison, result, tree = "not below", mark("problem", "rejected"), "The chain stays at T"
        if self.move.accepted:
            comparison, result, tree = "below", mark("library", "accepted"), "The chain moves to T′"
        return Frame(
            f"The draw u = <b>{number(draw)}</b> is {comparison} r = "
            f"<b>{ratio.factor(terms.log_ratio)}</b>, so the proposal is {result}. {tree}.",
            trees={tree: self.drawing if self.move.accepted else self.scene.drawing()},
            plots={"The chance of acceptance is r, or at most 1": ratio.draw_figure(terms, draw)},
        )

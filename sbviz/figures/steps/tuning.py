"""The frames that every variation of `auto` ends with: graft, tidy, fit, and the result."""

from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial

import numpy as np

from sbviz.figures.formula_tree import CHOSEN, LIBRARY, PATH, SCALING
from sbviz.figures.frames import Frame, Picks, Step, Table
from sbviz.figures.steps import words
from sbviz.figures.steps.choosing import prediction_note
from sbviz.figures.steps.plots import Output
from sbviz.figures.steps.scene import Scene
from sbviz.figures.steps.subject import Subject
from sbviz.figures.steps.weighing import against_desired, as_it_stands
from sbviz.figures.theme import mark
from sbviz.figures.tree import TreeDrawing
from sbviz.formula import Formula
from sbviz.gp.evaluation import evaluate
from sbviz.gp.replay import Score
from sbviz.gp.tree import CONSTANT, Tree
from sbviz.gp.tuning import ROOT_NODES
from sbviz.sentences import counted

_JOINS = {"add term": "+", "add factor": "*"}
_NEW = replace(LIBRARY, name="new subtree")
_SCALING = replace(SCALING, name="its scaling")
_REARRANGED = replace(SCALING, name="merged or moved")
_FITTED = replace(SCALING, name="fitted constant")


def tuning_steps(scene: Scene, lines: tuple[int, int, int, int]) -> list[Step]:
    """`lines` are those of the graft, the tidying, the fit and the return."""
    variation = scene.variation
    is_drafted = variation.draft is not None
    frames = (
        ("Graft", _graft, variation.match is not None),
        ("Tidy", _tidy, is_drafted),
        ("Fit", _fit, is_drafted and variation.settings.tuning_steps > 0),
        ("Result", _result, True),
    )
    return [
        Step(title, line, partial(draw, scene))
        for (title, draw, happens), line in zip(frames, lines, strict=True)
        if happens
    ]


def _inserted(scene: Scene) -> Tree:
    variation, match = scene.variation, scene.match.tree
    is_scaled = variation.weights is not None and variation.operator != "cut"
    return match.scaled(variation.a, variation.b) if is_scaled else match


def grafted(scene: Scene) -> Subject:
    """The parent with the new subtree, before it is tidied."""
    variation, subtree = scene.variation, _inserted(scene)
    parent = variation.parent.tree
    if join := _JOINS.get(variation.operator):
        subtree = Tree.call(join, parent.subtree(variation.node), subtree)
    formula = Formula(parent.replace(variation.node, subtree), variation.names)
    return replace(scene.parent, caption="After the graft", formula=formula)


def _drafted(scene: Scene) -> Subject:
    variation, problem = scene.variation, scene.variation.case.problem
    assert variation.draft is not None
    tree = variation.draft.tree
    nmse = problem.nmse(evaluate(tree, problem.X))
    score = Score(tree.values[1], tree.values[3], nmse * problem.error_scale / 100, nmse)
    return scene.subject("Tidy", Formula(tree.subtree(ROOT_NODES), variation.names), score)


def _graft(scene: Scene, picks: Picks) -> Frame:
    variation, node, subject = scene.variation, scene.variation.node, grafted(scene)
    inserted, size = _inserted(scene), subject.formula.n_nodes
    end = node + int(subject.formula.tree.sizes[node])
    start, match = end - len(inserted), end - scene.match.n_nodes
    roles = (
        dict.fromkeys(variation.path[:-1], PATH)
        | dict.fromkeys(range(node, match), _SCALING)
        | dict.fromkeys(range(node + 1, start), replace(CHOSEN, name="kept", heavy=False))
        | dict.fromkeys(range(match, end), _NEW)
    )
    new = mark("library", words.named(scene.match))
    if match > start:
        new += f", under {mark('scaling', 'its scaling')},"
    old = f"the {mark('chosen', 'chosen node')}"
    action = {"+": f"Add {new} to {old}", "*": f"Multiply {old} by {new.removesuffix(',')}"}.get(
        _JOINS.get(variation.operator, ""), f"Put {new} in place of {old}"
    )
    sentence = f"{action}. {_size_change(variation.parent.n_nodes, size)}."
    if variation.outcome == "too large":
        settings = variation.settings
        sentence += (
            f" Even when tidy, it is {mark('problem', 'over the limit')} of "
            f"{settings.max_tree_nodes} nodes below the root's scaling and height "
            f"{settings.max_height}."
        )
    comparison = against_desired(
        scene, as_it_stands(scene)[1], Output("new subtree", inserted, "library", "square")
    )
    drawing = subject.drawing(roles, {}, [node, match])
    return scene.frame(picks, sentence, drawing, comparison, subject=subject)


def _size_change(before: int, after: int) -> str:
    change = "stays at" if before == after else f"goes from {before} to"
    return f"The size {change} <b>{counted(after, 'node')}</b>"


def _tidy(scene: Scene, picks: Picks) -> Frame:
    rough, tidy = grafted(scene), _drafted(scene)
    before, after = rough.formula.tree, tidy.formula.tree
    frame = scene.frame(
        picks,
        "Merge constants, nested scalings and like terms, which leaves the prediction as it is. "
        f"{_size_change(len(before), len(after))}.",
        _with_differences(rough, after),
        scene.against_target(Output("prediction", tidy.model)),
        subject=rough,
        note="<p>RDO keeps the four scaling nodes of every graft. Tidying merges them with "
        "constants that the tree already has, where it can.</p>",
    )
    caption = f"Tidy, {counted(len(after), 'node')}"
    return frame.beside(caption, _with_differences(tidy, before))


def _with_differences(subject: Subject, other: Tree) -> TreeDrawing:
    """The tree, opened at the nodes for which the other's shape has no counterpart."""
    own = subject.formula.tree
    matcher = SequenceMatcher(None, own.ops.tolist(), other.ops.tolist(), autojunk=False)
    blocks = matcher.get_matching_blocks()
    shared = {node for start, _, size in blocks for node in range(start, start + size)}
    changed = [node for node in range(len(own)) if node not in shared]
    place = changed[-1] if changed else min(blocks[0].size, len(own) - 1) * (len(blocks) > 2)
    return subject.drawing(dict.fromkeys(changed, _REARRANGED), None, [place])


def _fit(scene: Scene, picks: Picks) -> Frame:
    variation, draft, offspring = scene.variation, _drafted(scene), scene.offspring
    assert draft.score is not None
    before, after = draft.model, offspring.model
    places = np.flatnonzero(after.ops == CONSTANT).tolist()
    names = {1: "a, at the root", 3: "b, at the root"}
    rows = [
        [
            names.get(at, f"node {at - ROOT_NODES}"),
            *words.apart(before.values[at], after.values[at]),
        ]
        for at in places
    ]
    old, new = words.apart(scene.error(draft.score), scene.error(variation.offspring_score))
    change = f"stays at {new}" if old == new else f"goes from {old} to {new}"
    frame = scene.frame(
        picks,
        f"Fit {mark('scaling', f'all {len(places)} constants')} together, with at most "
        f"{counted(variation.settings.tuning_steps, 'step')} of Levenberg–Marquardt. The "
        f"{scene.error_name} <b>{change}</b>.",
        offspring.drawing({at - ROOT_NODES: _FITTED for at in places}, None, [0]),
        scene.against_target(
            Output("before", before, "muted", "x"), Output("with fitted constants", after)
        ),
        subject=offspring,
        note="<p>The old constants suited the old tree. The fit lets them make room for the "
        "change, so a good new shape is not judged by stale numbers.</p>",
    )
    return replace(frame, tables=[Table("The constants", ["constant", "before", "after"], rows)])


def _result(scene: Scene, picks: Picks) -> Frame:
    variation, subject, row = scene.variation, scene.offspring, scene.row(picks)
    before, after = map(scene.error, (variation.parent_score, variation.offspring_score))
    (old, new), name = words.apart(before, after), scene.error_name
    outputs = [Output("offspring", subject.model)]
    if variation.draft is None:
        reason = "The offspring would be too large"
        if variation.outcome != "too large":
            reason = "Nothing was found to put in"
        sentence = (
            f"{reason}, so the <b>unchanged copy</b> of the parent returns, with {name} {old}."
        )
    else:
        outputs.insert(0, Output("parent", scene.parent.model, "muted", "x"))
        change = f"<b>falls from {old} to {new}</b>"
        if old == new:
            change = f"<b>stays at {new}</b>"
        elif not after < before:
            change = mark("problem", f"rises from {old} to {new}")
        sentence = (
            f"{_size_change(variation.parent.n_nodes, variation.offspring.n_nodes)}, and the "
            f"{name} {change}."
        )
        if variation.settings.size_pressure[1]:
            sentence += " Selection weighs both: a larger tree has to earn its nodes."
    drawing = subject.drawing({}, scene.outputs_on_row(subject, row, [0]), [0])
    note, comparison = prediction_note(scene, subject, row), scene.against_target(*outputs)
    return scene.frame(picks, sentence, drawing, comparison, subject=subject, note=note)

"""The frames that every operator ends with: graft, and the result."""

from dataclasses import replace
from functools import partial

from sbviz.figures.formula_tree import LIBRARY, PATH, SCALING
from sbviz.figures.frames import Frame, Picks, Step
from sbviz.figures.steps import words
from sbviz.figures.steps.choosing import prediction_note
from sbviz.figures.steps.plots import Comparison, Output
from sbviz.figures.steps.scene import Scene
from sbviz.figures.steps.subject import Roles, Subject
from sbviz.figures.steps.tuning import tuning_steps
from sbviz.figures.theme import mark
from sbviz.figures.tree import Role, TreeDrawing
from sbviz.formula import Formula
from sbviz.gp.tree import CONSTANT, Tree
from sbviz.sentences import counted

CODE = ("O ← ReplaceSubtree(N, T)", "return O")
"""The last two lines of every operator."""

_SCALING = replace(SCALING, name="its scaling")


def grafting_steps(scene: Scene, last_line: int, role: Role = LIBRARY) -> list[Step]:
    """`role` is that of the new subtree. With none found, the parent returns from the check."""
    if scene.variation.settings.is_weighted:
        return tuning_steps(scene, (last_line - 1, last_line - 1, last_line - 1, last_line))
    if scene.variation.match is None:
        return [Step("Result", last_line - 3, partial(_result, scene, role))]
    return [
        Step("Graft", last_line - 1, partial(_graft, scene, role)),
        Step("Result", last_line, partial(_result, scene, role)),
    ]


def _inserted(scene: Scene) -> Tree:
    """The match with its scaling nodes. An offspring that was too large does not hold it."""
    variation = scene.variation
    tree, scaling = scene.match.tree, variation.settings.search_scaling
    if not variation.backpropagates or scaling == "none" or tree.ops[0] == CONSTANT:
        return tree
    if scaling == "shift":
        return Tree.call("+", Tree.constant(variation.a), tree)
    return tree.scaled(variation.a, variation.b)


def _drawing(scene: Scene, subject: Subject, role: Role, badges: dict[int, str]) -> TreeDrawing:
    variation, node = scene.variation, scene.variation.node
    end = node + len(_inserted(scene))
    start = end - scene.match.n_nodes
    if variation.backpropagates and scene.match.tree.ops[0] == CONSTANT:
        role = replace(role, name="constant")
    roles: Roles = (
        dict.fromkeys(variation.path[:-1], PATH)
        | dict.fromkeys(range(node, start), _SCALING)
        | dict.fromkeys(range(start, end), role)
    )
    drawing = subject.drawing(roles, badges, [node, start])
    labels = list(drawing.labels)
    for at, name in zip(range(node + 1, start, 2), ("a′", "b′"), strict=False):
        labels[at + subject.offset] = f"{name} = {labels[at + subject.offset]}"
    return replace(drawing, labels=labels)


def _graft(scene: Scene, role: Role, picks: Picks) -> Frame:
    variation, inserted, settings = scene.variation, _inserted(scene), scene.variation.settings
    tree = variation.parent.tree.replace(variation.node, inserted)
    subject = replace(
        scene.parent, caption="After the graft", formula=Formula(tree, variation.names)
    )
    new = mark("library", words.named(scene.match))
    if variation.is_what_if and variation.backpropagates and variation.case.subtree:
        new = f"your choice, {new},"
    if extra := len(inserted) - scene.match.n_nodes:
        new += f" under {mark('scaling', f'{extra} scaling nodes')}"
    size = variation.parent.n_nodes
    change = "stays at" if len(tree) == size else f"goes from {size} to"
    sentence = (
        f"Put {new} in place of the {mark('chosen', 'chosen node')}. "
        f"The size {change} <b>{counted(len(tree), 'node')}</b>."
    )
    if variation.outcome == "too large":
        sentence += (
            f" With height {tree.height}, that is {mark('problem', 'over the limit')} of "
            f"{settings.max_nodes} nodes and height {settings.max_height}."
        )
    old = Output("old subtree", variation.parent.tree.subtree(variation.node), "chosen")
    outputs = [old, Output("new subtree", inserted, "library", "square")]
    comparison, note = scene.against_target(*outputs), ""
    if variation.desired is not None:
        comparison = Comparison("d, desired", variation.desired, outputs)
    if extra:
        note = (
            "<p>a′ and b′ are now ordinary nodes of the tree, and its descendants inherit them.</p>"
        )
        if subject.score:
            note += "<p>The root's a and b are not part of the tree. They are fitted anew next.</p>"
    drawing = _drawing(scene, subject, role, {})
    return scene.frame(picks, sentence, drawing, comparison, subject=subject, note=note)


def _result(scene: Scene, role: Role, picks: Picks) -> Frame:
    variation, subject, row = scene.variation, scene.offspring, scene.row(picks)
    badges = scene.outputs_on_row(subject, row, variation.path)
    outputs = [Output("offspring", subject.model)]
    if variation.match_nodes:
        drawing = _drawing(scene, subject, role, badges)
        outputs.insert(0, Output("parent", scene.parent.model, "muted", "x"))
    else:
        drawing = subject.drawing({}, badges, [variation.node])
    note, comparison = prediction_note(scene, subject, row), scene.against_target(*outputs)
    return scene.frame(picks, _outcome(scene), drawing, comparison, subject=subject, note=note)


def _outcome(scene: Scene) -> str:
    variation, name = scene.variation, scene.error_name
    before, after = map(scene.error, (variation.parent_score, variation.offspring_score))
    old, new = words.apart(before, after)
    if not variation.match_nodes:
        reason = {
            "impossible": "A row was impossible",
            "too large": "The offspring would be too large",
            "constant parent": "The root's scaling could not be undone",
            "no effect": "There was nothing to search for",
        }[variation.outcome]
        return f"{reason}, so the <b>unchanged copy</b> of the parent returns, with {name} {old}."
    done = "Recompute the path upwards" + " and refit a and b" * variation.settings.scale_error
    if old == new:
        return f"{done}: the {name} <b>stays at {new}</b>. The offspring is kept all the same."
    if after < before:
        return (
            f"{done}: the {name} <b>falls from {old} to {new}</b>. There is no acceptance "
            "test, though: other offspring come out worse than their parents."
        )
    return (
        f"{done}: the {name} {mark('problem', f'rises from {old} to {new}')}. There is no "
        "acceptance test, so this offspring is kept, and selection has to weed it out."
    )

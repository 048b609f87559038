"""The frames of semantic backpropagation: the root, each inversion, and the check."""

from functools import partial

import numpy as np

from sbviz.arrays import Integers
from sbviz.figures.frames import Frame, Picks, Step
from sbviz.figures.steps import words
from sbviz.figures.steps.plots import Comparison, Output
from sbviz.figures.steps.rows import Column, impossible_rows
from sbviz.figures.steps.scene import Scene
from sbviz.figures.steps.subject import desired_badge
from sbviz.figures.theme import mark
from sbviz.figures.tree import Role, TreeDrawing
from sbviz.runs import Inversion

_UNDONE = Role("being undone", "desired", heavy=True)
_SIBLING = Role("sibling", "held-out", "box")
_S = mark("held-out", "s")
_MOST_DESIRED_IN_WORDS = 6


def backpropagation_steps(scene: Scene, line: int, goal: str) -> list[Step]:
    """`line` is that of backpropagation, and the check is on the next. `goal` is plain text."""
    variation = scene.variation
    first = "Unscale" if variation.settings.scale_target else "Root"
    steps = [Step(first, line, partial(_root, scene, goal))]
    for depth, inversion in enumerate(variation.inversions, 1):
        title = f"Undo {scene.labels[inversion.node]}"
        steps.append(Step(title, line, partial(_inversion, scene, depth)))
    if variation.desired is not None:
        steps.append(Step("Check", line + 1, partial(_check, scene)))
    return steps


def working(scene: Scene, row: int, depth: int) -> str:
    """One row's arithmetic from the root down to a depth."""
    variation, score = scene.variation, scene.parent.score
    label, sum_ = "the root should give", words.wish(variation.desired_along_path[0][row])
    if score and variation.settings.scale_target:
        shifted = f"{words.value(variation.goal[row])} − {words.operand(score.a)}"
        label, sum_ = "undo a and b", f"({shifted}) / {words.operand(score.b)} = <b>{sum_}</b>"
    lines = [(label, sum_)]
    for inversion in variation.inversions[:depth]:
        sum_ = _arithmetic(scene, inversion, row)
        sign = "=" if np.isfinite(inversion.desired[row]) else "→"
        result = f"<b>{words.wish(inversion.desired[row])}</b>"
        is_free = np.isnan(inversion.above[row])
        label = f"undo {scene.labels[inversion.node]}"
        lines.append((label, f"still {result}" if is_free else f"{sum_} {sign} {result}"))
    return scene.row_heading(row) + "".join(
        words.sum_line(*line, at == depth) for at, line in enumerate(lines)
    )


def path_drawing(scene: Scene, row: int, depth: int, marks: dict[int, Role]) -> TreeDrawing:
    """The parent, with what one row desires of the path down to a depth."""
    variation, badges = scene.variation, {}
    for inversion in variation.inversions[:depth]:
        if inversion.sibling is not None:
            badges[inversion.sibling] = words.value(variation.outputs[inversion.sibling, row], 3)
    for node, desired in zip(
        variation.path[: depth + 1], variation.desired_along_path, strict=False
    ):
        badges[node] = desired_badge(desired[row])
    if scene.parent.score and variation.settings.scale_target:
        badges[-scene.parent.offset] = desired_badge(variation.goal[row])
    focus = [variation.node, variation.path[depth]]
    return scene.parent.drawing({**scene.path_roles, **marks}, badges, focus)


def desired_at(scene: Scene, depth: int, name: str = "desired") -> Comparison:
    variation = scene.variation
    output = scene.output_of(variation.path[depth])
    return Comparison(name, variation.desired_along_path[depth], [output])


def cause(scene: Scene, row: int) -> str:
    """Where and why a row lost its desired value."""
    for inversion in scene.variation.inversions:
        if np.isfinite(inversion.above[row]) and not np.isfinite(inversion.desired[row]):
            call = _forwards(scene, inversion, "?", _sibling_value(scene, inversion, row))
            equation = f"{call} = {words.value(inversion.above[row])}"
            verdict = (
                "holds for any value" if np.isnan(inversion.desired[row]) else "has no solution"
            )
            return f"at the {words.code(scene.labels[inversion.node])}, <b>{equation}</b> {verdict}"
    return "its target is undefined, or too large to work with"


def _sibling_value(scene: Scene, inversion: Inversion, row: int) -> str:
    sibling = inversion.sibling
    return "" if sibling is None else words.operand(scene.variation.outputs[sibling, row])


def _arithmetic(scene: Scene, inversion: Inversion, row: int) -> str:
    text = inversion.function.inverse_texts[inversion.side]
    above = (words.value if text.startswith("{o} ") else words.operand)(inversion.above[row])
    return text.format(o=above, s=_sibling_value(scene, inversion, row))


def _forwards(scene: Scene, inversion: Inversion, child: str, sibling: str) -> str:
    label = scene.labels[inversion.node]
    if inversion.sibling is None:
        return f"{label}({child})"
    left, right = (sibling, child) if inversion.side else (child, sibling)
    return f"{label}({left}, {right})" if label.isalpha() else f"{left} {label} {right}"


def _in_words(comparison: Comparison) -> str:
    """The desired output itself, if it is short."""
    if len(comparison.desired) > _MOST_DESIRED_IN_WORDS:
        return ""
    return " = (" + ", ".join(map(words.wish, comparison.desired)) + ")"


def _root(scene: Scene, goal: str, picks: Picks) -> Frame:
    variation, row, goal = scene.variation, scene.row(picks), words.code(goal)
    if not variation.desired_along_path:
        return scene.frame(
            picks,
            f"The root should give ({goal} − a) / b, but {mark('problem', 'b = 0')}: the parent's "
            "output explains nothing of the target. The scaling cannot be undone.",
            scene.parent.drawing(scene.path_roles, {}, [0]),
            scene.against_target(Output("prediction", scene.parent.model)),
        )
    comparison, marks = desired_at(scene, 0), {}
    if (score := scene.parent.score) and variation.settings.scale_target:
        marks = dict.fromkeys((-4, -2), Role("being undone", "desired", dashed=True))
        undone = mark("desired", f"({goal} − {words.operand(score.a)}) / {words.operand(score.b)}")
        sentence = (
            f"Work backwards from {goal}. The prediction is a + b × root, so the root should "
            f"give {undone}{_in_words(comparison)}."
        )
    else:
        sentence = (
            f"Work backwards from {goal}: the root should give {mark('desired', goal)} itself."
        )
        if variation.settings.scale_error:
            sentence += " This algorithm ignores a and b here, though they count in the error."
    drawing = path_drawing(scene, row, 0, marks)
    return scene.frame(picks, sentence, drawing, comparison, note=working(scene, row, 0))


def _inversion(scene: Scene, depth: int, picks: Picks) -> Frame:
    variation, row = scene.variation, scene.row(picks)
    inversion, comparison = variation.inversions[depth - 1], desired_at(scene, depth)
    label, marks = scene.labels[inversion.node], {inversion.node: _UNDONE}
    given: list[Column] = [(f"o, of {label}", inversion.above)]
    beside = ""
    if inversion.sibling is not None:
        marks[inversion.sibling] = _SIBLING
        given.append((mark("held-out", "s"), variation.outputs[inversion.sibling]))
        beside = f" and {_S} is what the sibling gives"
    rule = inversion.function.inverse_texts[inversion.side].format(o="o", s="s")
    sentence = (
        f"Undo the {words.code(label)}: solve <b>{_forwards(scene, inversion, '?', 's')} = o</b>, "
        f"where o is what it should give{beside}. So the next node down should give "
        f"{mark('desired', rule)}{_in_words(comparison)}."
    )
    if rule.startswith("+√"):
        sentence += " The negative root would do as well, but is dropped."
    drawing, note = path_drawing(scene, row, depth, marks), working(scene, row, depth)
    return scene.frame(picks, sentence, drawing, comparison, given=given, note=note)


def _check(scene: Scene, picks: Picks) -> Frame:
    variation, row = scene.variation, scene.row(picks)
    depth = len(variation.desired_along_path) - 1
    comparison = desired_at(scene, depth, "d, desired")
    drawing, note = path_drawing(scene, row, depth, {}), working(scene, row, depth)
    return scene.frame(picks, _verdict(scene, comparison), drawing, comparison, note=note)


def _in_all(rows: Integers) -> str:
    return f"; here there are {len(rows):,}" if len(rows) > 1 else ""


def _verdict(scene: Scene, comparison: Comparison) -> str:
    desired, outcome = comparison.desired, scene.variation.outcome
    impossible, free = impossible_rows(scene.variation, desired), np.flatnonzero(np.isnan(desired))

    if len(impossible):
        return (
            f"Row {impossible[0] + 1} is {words.IMPOSSIBLE}: {cause(scene, impossible[0])}. "
            f"One such row ends the operation{_in_all(impossible)}."
        )
    if outcome == "impossible":
        return f"The desired values are too large to square, which counts as {words.IMPOSSIBLE}."
    if outcome == "no effect":
        return f"On every row {words.ANYTHING}, so this node has no effect: {cause(scene, 0)}."
    if len(free):
        return (
            f"On row {free[0] + 1} {words.ANYTHING}: {cause(scene, free[0])}. No row is "
            f"impossible, so the search goes ahead, and leaves such rows out{_in_all(free)}."
        )
    return (
        f"No row is impossible. A subtree that gave {mark('desired', 'd')}{_in_words(comparison)} "
        f"at the {mark('chosen', 'chosen node')} would hit the target exactly."
    )

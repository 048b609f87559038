"""How a weighted operator finds its subtree: by search, at random, or as a constant."""

from dataclasses import replace
from functools import partial

import numpy as np

from sbviz.figures.frames import Frame, Picks, Step, Table
from sbviz.figures.steps import search, words
from sbviz.figures.steps.plots import Output
from sbviz.figures.steps.rows import rows_table
from sbviz.figures.steps.scene import Scene
from sbviz.figures.steps.weighing import against_desired
from sbviz.figures.theme import mark
from sbviz.formula import Formula
from sbviz.gp.ranking import Candidate
from sbviz.sentences import counted

_FITTED = f"{mark('scaling', 'stretched and slid')} onto {mark('desired', 'd')}"


def finding_steps(scene: Scene, line: int) -> list[Step]:
    variation = scene.variation
    if variation.match is None:
        return []
    if variation.operator == "cut":
        return [Step("Constant", line, partial(_constant, scene))]
    if variation.operator == "wrap":
        return [Step("Wrap", line, partial(_wrapper, scene))]
    draw = _ranked if scene.keeps_library else search.match_alone
    return [Step("Search", line, partial(draw, scene))]


def _ranked(scene: Scene, picks: Picks) -> Frame:
    variation, ranking = scene.variation, scene.variation.ranking
    assert ranking is not None
    # A constant is the business of another operator, so none competes here.
    trees = [candidate for candidate in ranking.scaled if not candidate.is_constant]
    if not trees:
        return _wrapper(scene, picks)
    picked = picks.get(search.CANDIDATE, 0)
    candidate, formulas = trees[picked], [Formula(each.tree, variation.names) for each in trees]
    rows = [
        [
            f"{place}. {words.code(words.typed(formula), 30)}",
            str(formula.n_nodes),
            words.value(search.distance_of(scene, each, True)),
        ]
        for place, (each, formula) in enumerate(zip(trees, formulas, strict=True), 1)
    ]
    rows[0][0] = mark("library", rows[0][0])
    caption = f"The best of {counted(ranking.n_scaled, 'tree')} that fit. Pick any."
    header = ["candidate", "nodes", "weighted MSE to d"]
    table = Table(caption, header, rows, search.CANDIDATE, list(range(len(trees))), picked)
    sentence = (
        f"Each library tree is {_FITTED}, with large points counting most. The winner is "
        f"{mark('library', words.named(formulas[0]))}."
    )
    if any(each.scaled_mse < trees[0].scaled_mse * (1 - 1e-6) for each in trees):
        sentence += (
            " A nearer tree can lose: size counts too, the search is a quick one, and the node "
            "may not replace itself."
        )
    moves = search.scaling_moves(scene, candidate.tree, candidate.a, candidate.b)
    note = _working(scene, candidate)
    frame = search.candidate_frame(scene, picks, sentence, formulas[picked], moves, [table], note)
    return replace(frame, meanings={search.CANDIDATE: candidate})


def _working(scene: Scene, candidate: Candidate) -> str:
    distance = f"<b>{words.value(search.distance_of(scene, candidate, True))}</b>"
    return _scaling(candidate.a, candidate.b) + words.sum_line(
        "weighted mean of (d − a′ − b′ × T)²", distance, True
    )


def _scaling(a: float, b: float) -> str:
    stretch = words.sum_line("stretch, b′ = cov(d, T) / var(T), weighted", words.value(b))
    return stretch + words.sum_line("slide, a′ = mean(d) − b′ × mean(T)", words.value(a))


def _wrapper(scene: Scene, picks: Picks) -> Frame:
    variation, match = scene.variation, scene.match
    moves = search.scaling_moves(scene, match.tree, variation.a, variation.b)
    output = Output("a′ + b′ × T", list(moves.values())[-1], "library")
    table = rows_table(scene.variation, against_desired(scene, output), scene.row(picks))
    sentence = (
        f"Nothing is searched: T is {mark('library', words.named(match))}, which is {_FITTED}, "
        "with large points counting most."
    )
    if match.tree == variation.parent.tree.subtree(variation.node):
        sentence += " T is the node itself, so the node is only rescaled."
    note = _scaling(variation.a, variation.b)
    return search.candidate_frame(scene, picks, sentence, match, moves, [table], note)


def _constant(scene: Scene, picks: Picks) -> Frame:
    variation, node = scene.variation, scene.variation.node
    assert variation.desired is not None
    is_mean = np.isclose(variation.a, np.average(variation.desired, weights=variation.weights))
    reason = f"the weighted mean of {mark('desired', 'd')}"
    if not is_mean:
        reason = "which lets tidying remove this constant altogether"
    value = mark("library", words.value(variation.a))
    constant = Output("constant", scene.match.tree, "library", "square")
    return scene.frame(
        picks,
        f"Nothing is searched. The constant is {value}, {reason}.",
        scene.parent.drawing(scene.path_roles, {}, [node]),
        against_desired(scene, scene.output_of(node), constant),
        note="<p>A cut usually raises the error. It pays if the nodes that it saves are worth more."
        "</p>",
    )

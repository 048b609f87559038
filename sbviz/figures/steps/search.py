"""The frames of library search: candidates as they are, then slid and stretched."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import plotly.graph_objects as go

from sbviz.arrays import Floats
from sbviz.figures.formula_tree import LIBRARY, formula_drawing
from sbviz.figures.frames import Frame, Picks, Step, Table
from sbviz.figures.ranges import bulk
from sbviz.figures.steps import words
from sbviz.figures.steps.plots import Comparison, Output, plotted_rows
from sbviz.figures.steps.rows import rows_table
from sbviz.figures.steps.scene import Scene
from sbviz.figures.theme import mark
from sbviz.figures.weights import sets_the_range
from sbviz.formula import Formula
from sbviz.gp.evaluation import evaluate
from sbviz.gp.ranking import Candidate, Ranking
from sbviz.gp.tree import CONSTANT, Tree
from sbviz.sentences import counted

CANDIDATE = "candidate"
"""The kind of pick: a position in `candidates`."""

_D = mark("desired", "d")


def search_steps(scene: Scene, line: int) -> list[Step]:
    if not scene.variation.has_searched:
        return []
    titles = ["Search", "Scale" if _is_scaled(scene) else "If scaled"]
    if not scene.keeps_library:
        return [Step(titles[0], line, partial(match_alone, scene))]
    return [
        Step(title, line, partial(_search, scene, scaled))
        for title, scaled in zip(titles, (False, True), strict=True)
    ]


def candidates(ranking: Ranking) -> list[Candidate]:
    return list(dict.fromkeys([*ranking.plain, *ranking.scaled]))


def _is_scaled(scene: Scene) -> bool:
    return scene.variation.settings.search_scaling != "none"


def _desired(scene: Scene) -> Floats:
    assert scene.variation.desired is not None
    return scene.variation.desired


def distance_of(scene: Scene, candidate: Candidate, scaled: bool) -> float:
    distance, desired = candidate.scaled_mse if scaled else candidate.plain_mse, _desired(scene)
    return 0.0 if distance < 1e-24 * np.mean(desired[np.isfinite(desired)] ** 2) else distance


def _formula(scene: Scene, candidate: Candidate, scaled: bool) -> Formula:
    tree = Tree.constant(candidate.a) if scaled and candidate.is_constant else candidate.tree
    return Formula(tree, scene.variation.names)


def _name(scene: Scene, candidate: Candidate, scaled: bool) -> str:
    name = words.named(_formula(scene, candidate, scaled))
    return mark("library", f"the constant {name}" if candidate.is_constant else name)


def _ranks(scene: Scene, ranking: Ranking, scaled: bool, picked: int) -> Table:
    ranked, known = ranking.scaled if scaled else ranking.plain, candidates(ranking)
    rows = []
    for place, candidate in enumerate(ranked, 1):
        formula = _formula(scene, candidate, scaled)
        name = words.code(words.typed(formula), 22)
        if candidate.is_constant:
            name = f"constant {name}"
        elif len(words.typed(formula)) > 22:
            name = f"{words.code(words.typed(formula), 14)} ({counted(formula.n_nodes, 'node')})"
        distance = words.value(distance_of(scene, candidate, scaled))
        # A constant in last place may be behind trees that are not listed.
        is_adrift = candidate.is_constant and place == len(ranked) <= _size(ranking, scaled)
        label = f"{'…' if is_adrift else f'{place}.'} {name}"
        rows.append([mark("library", label) if place == 1 else label, distance])
    title = mark("scaling", "Scaled") if scaled else "<b>As they are</b>"
    caption = f"{title}: {counted(_size(ranking, scaled), 'tree')} and a constant. Pick any."
    keys = [known.index(candidate) for candidate in ranked]
    return Table(caption, ["candidate", "MSE to d"], rows, CANDIDATE, keys, picked)


def _size(ranking: Ranking, scaled: bool) -> int:
    return ranking.n_scaled if scaled else ranking.n_plain


def _poses(scene: Scene, row: int, trees: dict[str, Tree]) -> dict[str, go.Figure]:
    """One axis for all poses, unless the last would then be too small to see."""
    desired, X = _desired(scene), scene.variation.X
    if (weights := scene.variation.weights) is not None:
        desired, X = desired[sets_the_range(weights)], X[sets_the_range(weights)]
    last = list(trees.values())[-1]
    rows = plotted_rows(desired)
    wanted = np.concatenate([bulk(desired[rows]), bulk(evaluate(last, X[rows]))])
    whole = np.concatenate([wanted, *(bulk(evaluate(tree, X[rows])) for tree in trees.values())])
    also = list(trees.values()) if np.ptp(whole) <= 4 * np.ptp(wanted) else []
    return {
        caption: scene.plot(
            Comparison(
                "d, desired",
                _desired(scene),
                [Output("candidate", tree, "library", "square")],
                scene.variation.weights,
            ),
            row,
            also,
        )
        for caption, tree in trees.items()
    }


def scaling_moves(scene: Scene, tree: Tree, a: float, b: float) -> dict[str, Tree]:
    moves = {"As it is": tree}
    if scene.variation.settings.search_scaling != "shift":
        moves[f"Stretch by {words.value(b)}"] = tree.scaled(0, b)
    return moves | {f"Slide by {words.value(a)}": tree.scaled(a, b)}


def candidate_frame(
    scene: Scene,
    picks: Picks,
    sentence: str,
    formula: Formula,
    moves: dict[str, Tree],
    tables: Sequence[Table],
    note: str,
) -> Frame:
    drawing = formula_drawing(formula, roles=dict.fromkeys(range(formula.n_nodes), LIBRARY))
    caption = f"Candidate T, {counted(formula.n_nodes, 'node')}"
    trees = {caption: replace(drawing, most_shown=31)}
    return Frame(sentence, trees, _poses(scene, scene.row(picks), moves), tables, note, "row")


def _search(scene: Scene, scaled: bool, picks: Picks) -> Frame:
    ranking = scene.variation.ranking
    assert ranking is not None
    known, leader = candidates(ranking), (ranking.scaled if scaled else ranking.plain)[0]
    picked = picks.get(CANDIDATE, known.index(leader))
    candidate, row = known[picked], scene.row(picks)
    formula = _formula(scene, candidate, scaled)
    moves = {"": formula.tree}
    tables = [_ranks(scene, ranking, False, picked)]
    if scaled:
        tables.append(_ranks(scene, ranking, True, picked))
        if not candidate.is_constant:
            moves = scaling_moves(scene, candidate.tree, candidate.a, candidate.b)
    else:
        output = Output("candidate", formula.tree, "library")
        tables.insert(
            0, rows_table(scene.variation, Comparison("d", _desired(scene), [output]), row)
        )
    sentence = (_scaled_sentence if scaled else _plain_sentence)(scene, ranking)
    note = _note(scene, candidate, scaled)
    frame = candidate_frame(scene, picks, sentence, formula, moves, tables, note)
    return replace(frame, meanings={CANDIDATE: candidate})


def _note(scene: Scene, candidate: Candidate, scaled: bool) -> str:
    note = f"<p><b>T</b> is {_name(scene, candidate, scaled)}.</p>"
    plain, fitted = (words.value(distance_of(scene, candidate, way)) for way in (False, True))
    if candidate.is_constant:
        source = "the mean of d" if scaled else "the best of the desired values themselves"
        return (
            f"{note}<p>It is {source}, and wins only if it is strictly nearer than every tree.</p>"
        )
    note += words.sum_line("as it is, the mean of (d − T)²", f"<b>{plain}</b>", not scaled)
    if scaled:
        is_shift = scene.variation.settings.search_scaling == "shift"
        stretch = "b′, not fitted here" if is_shift else "stretch, b′ = cov(d, T) / var(T)"
        note += words.sum_line(stretch, words.value(candidate.b))
        note += words.sum_line("slide, a′ = mean(d) − b′ × mean(T)", words.value(candidate.a))
        note += words.sum_line("scaled, the mean of (d − a′ − b′ × T)²", f"<b>{fitted}</b>", True)
    return note


def _plain_sentence(scene: Scene, ranking: Ranking) -> str:
    first = ranking.plain[0]
    sentence = (
        f"Compare each library tree's output with {_D}. As they are, the nearest is "
        f"{_name(scene, first, False)}, at MSE {words.value(distance_of(scene, first, False))}."
    )
    if _is_scaled(scene):
        return f"{sentence} But which has the right <i>shape</i>? Guess before you go on."
    return f"{sentence} This algorithm does not scale candidates, so that one wins."


def _scaled_sentence(scene: Scene, ranking: Ranking) -> str:
    first, is_scaled = ranking.scaled[0], _is_scaled(scene)
    distance, plain = words.apart(
        distance_of(scene, first, True), distance_of(scene, ranking.plain[0], False)
    )
    winner = f"{_name(scene, first, True)}, at MSE {distance} against {plain}"
    fitted = f"{mark('scaling', 'stretched and slid')} onto {_D}"
    if scene.variation.settings.search_scaling == "shift":
        fitted = f"{mark('scaling', 'slid')} onto {_D}"
    if not is_scaled:
        verdict = "change" if ranking.scaling_changes_winner else "not change"
        return (
            f"For comparison only: with each tree {fitted}, the nearest would be {winner}. "
            f"<b>Scaling would {verdict} the winner.</b>"
        )
    if not ranking.n_scaled:
        return f"No library tree fits at this depth with its scaling nodes. That leaves {winner}."
    verdict = "changes" if ranking.scaling_changes_winner else "does not change"
    return f"With each tree {fitted}, the nearest is {winner}. <b>Scaling {verdict} the winner.</b>"


def match_alone(scene: Scene, picks: Picks) -> Frame:
    variation, match = scene.variation, scene.match
    moves = {"": match.tree}
    if _is_scaled(scene) and match.tree.ops[0] != CONSTANT:
        moves = scaling_moves(scene, match.tree, variation.a, variation.b)
    output = Output("match", list(moves.values())[-1], "library")
    table = rows_table(
        scene.variation,
        Comparison("d", _desired(scene), [output], variation.weights),
        scene.row(picks),
    )
    sentence = (
        f"The nearest to {_D} was {mark('library', words.named(match))}. The run's memory budget "
        "has dropped this generation's library, so the other candidates cannot be ranked."
    )
    note = "<p>Raise record_megabytes to keep more generations.</p>"
    return candidate_frame(scene, picks, sentence, match, moves, [table], note)

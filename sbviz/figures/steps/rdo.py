"""The Random Desired Operator, as in Algorithm 1 of Virgolin, Alderliesten and Bosman (2019)."""

from sbviz.figures.frames import Step, Story
from sbviz.figures.steps import choosing, grafting
from sbviz.figures.steps.backpropagation import backpropagation_steps
from sbviz.figures.steps.scene import Scene
from sbviz.figures.steps.search import search_steps


def matching_code(goal: str) -> tuple[str, ...]:
    """From backpropagation to the end."""
    return (
        f"d ← Backpropagate(N, {goal})",
        "if a row of d is impossible: return O",
        "T ← LibrarySearch(d, L)",
        *grafting.CODE,
    )


def matching_steps(scene: Scene, line: int, goal: str) -> list[Step]:
    """The steps of `matching_code`, which starts at this line."""
    return [
        *backpropagation_steps(scene, line, goal),
        *search_steps(scene, line + 2),
        *grafting.grafting_steps(scene, line + 4),
    ]


def story(scene: Scene) -> Story:
    return scene.story(
        "Random Desired Operator",
        ["function RDO(y, P, L)", *choosing.CODE, *matching_code("y")],
        [*choosing.choosing_steps(scene), *matching_steps(scene, 4, scene.variation.target)],
    )

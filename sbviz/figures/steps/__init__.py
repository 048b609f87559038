"""The frames of one GP variation. Each operator has a module, named in `STORIES`."""

from collections.abc import Callable

from sbviz.figures.frames import Story
from sbviz.figures.steps import agx, crossover, mutation, rdo, weighted
from sbviz.figures.steps.scene import Scene
from sbviz.runs import Variation

STORIES: dict[str, Callable[[Scene], Story]] = {
    "rdo": rdo.story,
    "agx": agx.story,
    "crossover": crossover.story,
    "mutation": mutation.story,
    **dict.fromkeys(weighted.OPERATORS, weighted.story),
}


def variation_story(variation: Variation) -> Story:
    """The variation, frame by frame."""
    return STORIES[variation.operator](Scene(variation))

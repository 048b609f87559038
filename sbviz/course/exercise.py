"""An exercise, and how a learner's answer is judged."""

import importlib
import math
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from numbers import Real
from typing import Any

import numpy as np

from sbviz.course import exercises
from sbviz.errors import InputError, unknown_name
from sbviz.formula import Formula, parse

TOLERANCE = 0.005
"""Three correct digits are enough."""

_SYNONYMS = {
    **dict.fromkeys(("any", "any value", "any number", "all"), "anything"),
    **dict.fromkeys(("none", "nothing", "no value", "no number", "no solution"), "impossible"),
}


@dataclass(frozen=True)
class Exercise:
    answer: Callable[..., Any]
    """Works out a number, a word, a list of those, or a Formula, from what the notebook passes."""
    hint: str
    mistakes: Sequence[tuple[Any, str]] = ()
    """Wrong answers that learners often give, each with its cause."""


@dataclass(frozen=True)
class Verdict:
    is_right: bool | None
    """None until there is an answer."""
    message: str
    hint: str
    answer: Any


@cache
def all_exercises() -> dict[str, Exercise]:
    """The `EXERCISES` of every module in exercises/."""
    modules = pkgutil.iter_modules(exercises.__path__, f"{exercises.__name__}.")
    lessons = [importlib.import_module(module.name).EXERCISES for module in modules]
    return {name: exercise for lesson in lessons for name, exercise in lesson.items()}


def judge(name: str, given: Any, *context: Any) -> Verdict:
    if name not in all_exercises():
        raise unknown_name("exercise", name, all_exercises())
    exercise = all_exercises()[name]
    answer = exercise.answer(*context)
    is_right: bool | None = False
    try:
        if any(item is ... or item is None for item in items(given)):
            is_right, message = (
                None,
                "Put your answer in place of the dots, and run the cell again.",
            )
        elif _agrees(given, answer):
            is_right, message = True, "Right."
        else:
            causes = (cause for wrong, cause in exercise.mistakes if _agrees(given, wrong))
            message = f"Not yet. {next(causes, None) or _difference(given, answer)}".strip()
    except InputError as error:
        message = str(error)
    return Verdict(is_right, message, exercise.hint, answer)


def items(answer: Any) -> list[Any]:
    """An answer as a flat list. In a desired output, NaN and infinity become their words."""
    flat = [answer] if isinstance(answer, Formula) else np.ravel(np.array(answer, object))
    return [
        _word(item) if isinstance(item, float) and not math.isfinite(item) else item
        for item in flat
    ]


def _word(desired: float) -> str:
    return "anything" if math.isnan(desired) else "impossible"


def _agrees(given: Any, answer: Any) -> bool:
    given, answer = items(given), items(answer)
    return len(given) == len(answer) and all(map(_same, given, answer))


def _same(given: Any, answer: Any) -> bool:
    if isinstance(answer, Formula):
        X = np.random.default_rng(0).uniform(0.5, 3, (20, len(answer.names)))
        outputs = parse(str(given), answer.names).predict(X)
        return bool(np.allclose(outputs, answer.predict(X), rtol=TOLERANCE))
    if isinstance(answer, str):
        word = str(given).strip().lower().removesuffix(" works")
        return _SYNONYMS.get(word, word) == answer.lower()
    try:
        number = float(str(given).replace("−", "-"))
    except ValueError:
        return False
    # A count must be exact, however large it is.
    tolerance = 0 if isinstance(answer, int | np.integer) else TOLERANCE
    return isinstance(answer, Real) and math.isclose(
        number, answer, rel_tol=tolerance, abs_tol=1e-9
    )


def _difference(given: Any, answer: Any) -> str:
    given, answer = items(given), items(answer)
    if len(given) != len(answer):
        wanted = "one value" if len(answer) == 1 else f"a list of {len(answer)} values"
        return f"The answer is {wanted}, and you gave {len(given)}."
    wrong = [
        str(at) for at, pair in enumerate(zip(given, answer, strict=True), 1) if not _same(*pair)
    ]
    if len(wrong) == len(answer):
        return ""
    return f"Look again at value{'s' * (len(wrong) > 1)} {', '.join(wrong)}; the rest is right."

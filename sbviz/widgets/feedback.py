"""What a notebook shows for a learner's answer."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

from sbviz.course.exercise import Verdict, items, judge
from sbviz.figures.text import folded_html, html_text, number
from sbviz.figures.theme import colour

_LOOKS = {True: ("✓", "library"), False: ("✗", "problem"), None: ("?", "edge")}


def check(name: str, answer: Any, *context: Any) -> "Feedback":
    """Check an answer to one of the course's exercises. A wrong one gets a hint."""
    return Feedback(judge(name, answer, *context))


@dataclass(frozen=True)
class Feedback:
    """It is true if the answer is right."""

    verdict: Verdict

    def __bool__(self) -> bool:
        return bool(self.verdict.is_right)

    def __repr__(self) -> str:
        verdict = self.verdict
        return verdict.message + f" Hint: {verdict.hint}" * (verdict.is_right is False)

    def _repr_html_(self) -> str:
        verdict, (sign, concept) = self.verdict, _LOOKS[self.verdict.is_right]
        html = f'<div style="white-space:pre-wrap"><b>{sign}</b> {html_text(verdict.message)}</div>'
        if not verdict.is_right:
            html += folded_html("Hint", html_text(verdict.hint), is_open=verdict.is_right is False)
        if verdict.is_right is False:
            values = (
                number(float(v), 4) if isinstance(v, Real) else v for v in items(verdict.answer)
            )
            html += folded_html("Show the answer", html_text(", ".join(map(str, values))))
        return f'<div style="border-left:4px solid {colour(concept)};padding:4px 12px">{html}</div>'

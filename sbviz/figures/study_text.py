"""The words and the style that a study's widget and its report share."""

from pathlib import Path

from sbviz.figures.text import html_text
from sbviz.study.record import Study

STYLE = Path(__file__).parent / "assets" / "study.css"
CURVES_NOTE = "Lines are medians over the seeds, and bands hold the middle half."
RUNS_NOTE = "Boxes hold the middle half, whiskers reach 10% and 90%, and ▸ is beyond the axis."


def problems_html(study: Study) -> str:
    """A box for each algorithm that failed, and one if runs are missing."""
    return "".join(f'<p class="sb-problem">{html_text(line)}</p>' for line in study.problems())

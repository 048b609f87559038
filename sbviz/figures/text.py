"""Users' text, and numbers, made ready for a page or a plot."""

import html
import re
import traceback
from collections.abc import Iterable

from sbviz.errors import SbvizError

_OUT_OF_MEMORY = "The computer ran out of memory. Use fewer rows or smaller settings."
_FORBIDDEN_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def html_text(text: object) -> str:
    """Text that stays text in HTML or SVG, in an element or in a quoted attribute."""
    return html.escape(_FORBIDDEN_IN_XML.sub("\ufffd", str(text)))


def note_html(text: object) -> str:
    """Plain text in the muted colour."""
    return f'<span class="sb-note">{html_text(text)}</span>'


def notes_html(sentences: Iterable[str]) -> str:
    """A list of plain sentences, or nothing if there is none."""
    items = "".join(f"<li>{html_text(sentence)}</li>" for sentence in sentences)
    return items and f'<ul class="sb-notes">{items}</ul>'


def folded_html(summary: str, content: str, *, is_open: bool = False) -> str:
    """HTML that a click on a line of plain text shows or hides."""
    return f"<details{' open' * is_open}><summary>{html_text(summary)}</summary>{content}</details>"


def error_html(error: Exception) -> str:
    """Our own message, or any other with its traceback folded away."""
    if isinstance(error, SbvizError):
        return f'<div class="sb-problem" role="alert">{html_text(error)}</div>'
    summary = f"{type(error).__name__}: {error}"
    summary = html_text(_OUT_OF_MEMORY if isinstance(error, MemoryError) else summary)
    details = html_text("".join(traceback.format_exception(error)))
    return (
        f'<details class="sb-problem" role="alert"><summary>{summary}</summary>{details}</details>'
    )


def plot_text(text: object) -> str:
    """Text that stays text in a plotly title, legend, label or hover template."""
    # plotly shows &quot; literally, and reads %{...} and $...$ as markup.
    return html.escape(str(text), quote=False).replace("%", "&#37;").replace("$", "&#36;")


def number(value: float, digits: int = 3) -> str:
    """A number for reading: few digits, a true minus sign, no exponent below a million."""
    rounded = float(f"{value:.{digits}g}") + 0.0
    text = f"{value:.0f}" if 10**digits <= abs(rounded) < 1e6 else f"{rounded:.{digits}g}"
    return re.sub(r"e\+?(-?)0*", r"e\1", text).replace("-", "−")


def shortened(text: str, length: int) -> str:
    """The text, cut to at most `length` characters with an ellipsis."""
    return text if len(text) <= length else text[: length - 1] + "…"


def short_name(name: str, length: int) -> str:
    """An input's name, shortened. In "material=steel", the level tells it from its neighbours."""
    column, _, level = name.rpartition("=")
    if len(name) <= length or not column:
        return shortened(name, length)
    level = shortened(level, length - min(len(column), 4) - 1)
    return f"{shortened(column, length - len(level) - 1)}={level}"

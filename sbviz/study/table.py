"""A table of medians with the best marked, as a DataFrame, Markdown, LaTeX or HTML."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sbviz.study.significance import paired_tests, seeds_needed
from sbviz.study.trials import MEASURES

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # after \\ they would be options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


@dataclass(frozen=True, eq=False, repr=False)
class MedianTable:
    """A row for each data set and a column for each algorithm."""

    medians: pd.DataFrame
    best: pd.DataFrame
    """True where no other algorithm is significantly better, given enough seeds to tell."""
    tests: pd.DataFrame
    """Each pair's p-values. `better` and `worse` are empty unless the difference is significant."""
    caption: str

    @classmethod
    def of(cls, results: pd.DataFrame, measure: str, alpha: float) -> "MedianTable":
        """`results` is in the order of the rows and columns."""
        cells = results.groupby(["dataset", "algorithm"])[measure]
        order = {
            "index": pd.Index(results["dataset"].unique(), name="dataset"),
            "columns": pd.Index(results["algorithm"].cat.categories, name="algorithm"),
        }
        medians, counts = (
            each.unstack().reindex(**order) for each in (cells.median(), cells.count())
        )
        # Where no test could be significant, being unbeaten means nothing.
        has_enough = counts >= seeds_needed(counts.shape[1], alpha)
        best = has_enough.mul(has_enough.sum(axis=1) > 1, axis=0)
        tests = paired_tests(results, measure, alpha)
        for dataset, worse in tests[["dataset", "worse"]].dropna().to_numpy():
            best.loc[dataset, worse] = False
        return cls(medians, best, tests, _caption(measure, counts, alpha))

    def to_frame(self) -> pd.DataFrame:
        """The table as text, with a star on the best."""
        header, *rows = self._cells(str, "{}*")
        return pd.DataFrame(rows, columns=header).set_index(header[0])

    def to_markdown(self) -> str:
        """The best are bold."""
        return f"{markdown_table(self._cells(_markdown_text, '**{}**'))}\n\n{self.caption}"

    def to_latex(self) -> str:
        """The best are underlined. It needs the package booktabs."""
        cells = self._cells(_latex_text, r"\underline{{{}}}")
        header, *body = (" & ".join(row) + r" \\" for row in cells)
        if self.best.any(axis=None):
            body.insert(-1, r"\midrule")
        return "\n".join(
            [
                r"\begin{table}",
                r"\centering",
                rf"\caption{{{_latex_text(self.caption)}}}",
                rf"\begin{{tabular}}{{l{'r' * self.medians.shape[1]}}}",
                *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
                r"\end{tabular}",
                r"\end{table}",
            ]
        )

    def to_html(self) -> str:
        """The best are bold and underlined."""
        header, *body = self._cells(_html_text, "<b><u>{}</u></b>")
        rows = "".join(f"<tr><th>{name}</th>{_tagged('td', cells)}</tr>" for name, *cells in body)
        head = f"<thead><tr>{_tagged('th', header)}</tr></thead>"
        return f'<table class="sb-medians">{head}<tbody>{rows}</tbody></table><p>{self.caption}</p>'

    _repr_html_ = to_html

    def __repr__(self) -> str:
        return f"{self.to_frame().to_string()}\n\n{self.caption}"

    def _cells(self, text: Callable[[str], str], mark: str) -> list[list[str]]:
        rows = [["Data set", *map(text, self.medians.columns)]]
        for dataset in self.medians.index:
            cells = zip(self.medians.loc[dataset], self.best.loc[dataset], strict=True)
            marked = ((mark if best else "{}").format(three_digits(value)) for value, best in cells)
            rows.append([text(dataset), *marked])
        if self.best.any(axis=None):
            rows.append(["Times best", *map(str, self.best.sum())])
        return rows


def three_digits(value: float) -> str:
    if np.isnan(value):
        return "n/a"
    return f"{value:.0f}" if 99.95 <= value < 1e6 or value == 0 else f"{value:#.3g}"


def markdown_table(rows: list[list[str]]) -> str:
    """From cells that are Markdown already. All columns but the first are set right."""
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * widths[0], *(":".rjust(width, "-") for width in widths[1:])]
    return "\n".join(
        f"| {' | '.join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])} |"
        for first, *rest in (rows[0], rule, *rows[1:])
    )


def _caption(measure: str, counts: pd.DataFrame, alpha: float) -> str:
    seeds = sorted({int(count) for count in counts.to_numpy().ravel() if count > 0}) or [0]
    fewest, most = seeds[0], seeds[-1]
    span = f"{fewest} to {most}" if fewest < most else most
    caption = (
        f"Median {MEASURES[measure]} over {span} seed{'s' * (most != 1)}. "
        f"Marked: no other algorithm is significantly lower (Wilcoxon test paired by seed, "
        f"level {alpha:g}, Bonferroni's correction within each row)."
    )
    if fewest < (needed := seeds_needed(counts.shape[1], alpha)) and counts.shape[1] > 1:
        caption += (
            f" With fewer than {needed} seeds, no difference can be significant, so none is marked."
        )
    return caption


def _markdown_text(text: str) -> str:
    """An underscore inside a word is not markup, and names are full of them."""
    return re.sub(r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def _latex_text(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(_LATEX))


def _html_text(text: str) -> str:
    """JupyterLab would typeset what stands between two dollar signs in one element."""
    return html.escape(text).replace("$", "<span>$</span>")


def _tagged(tag: str, cells: list[str]) -> str:
    return "".join(f"<{tag}>{cell}</{tag}>" for cell in cells)

"""Sympy's full `simplify`. It can run for hours, so it runs in a process that can be killed."""

import pickle
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import sympy
from numpy.typing import ArrayLike

from sbviz.errors import InputError
from sbviz.formula.model import Formula
from sbviz.formula.rounding import checked_rows
from sbviz.formula.symbolic import building, tree_of
from sbviz.gp.evaluation import evaluate
from sbviz.gp.folding import fold
from sbviz.gp.tree import Tree

AUTOMATIC_NODES = 30
"""Up to this size, simplifying is quick enough to do unasked."""
MAX_SECONDS = 86_400
_TOLERANCE = 1e-8
_WORKER = Path(__file__).with_name("simplify_worker.py")


@dataclass(frozen=True)
class Simplified:
    formula: Formula
    """The simpler formula, or the folded original if there is none."""
    is_simpler: bool
    note: str
    """What happened, in a sentence."""


class Simplification:
    """One attempt. `result` runs it and waits; `cancel` ends it from any thread."""

    def __init__(self, formula: Formula, X: ArrayLike, seconds: float) -> None:
        if not (isinstance(seconds, int | float) and 0 < seconds <= MAX_SECONDS):
            raise InputError(f"seconds must be above 0 and at most {MAX_SECONDS}, not {seconds!r}.")
        self._formula, self._rows = formula.folded(), checked_rows(formula, X)
        self._seconds = seconds
        self._process: subprocess.Popen[bytes] | None = None
        self._is_cancelled = False

    def cancel(self) -> None:
        self._is_cancelled = True
        if self._process:
            self._process.kill()

    def result(self) -> Simplified:
        try:
            original = self._formula.sympy()
            answer = self._ask_sympy(original)
            with building():
                return self._judged(original, answer)
        except subprocess.TimeoutExpired:
            return self._unchanged(f"Simplifying was stopped after {self._seconds:g} s.")
        except (InputError, ChildProcessError):
            failure = "was cancelled" if self._is_cancelled else "failed on this formula"
            return self._unchanged(f"Simplifying {failure}.")

    def _ask_sympy(self, original: sympy.Expr) -> sympy.Expr:
        command = [sys.executable, "-P", str(_WORKER), str(self._seconds + 1)]
        question, pipe = pickle.dumps(original), subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as self._process:
            try:
                if self._is_cancelled:
                    raise ChildProcessError
                answer, _ = self._process.communicate(question, self._seconds)
            finally:
                self._process.kill()
        if self._process.returncode:
            raise ChildProcessError
        return pickle.loads(answer)  # noqa: S301 (from our own child process)

    def _judged(self, original: sympy.Expr, answer: sympy.Expr) -> Simplified:
        names = self._formula.names
        leaves = {sympy.Symbol(name): Tree.input(column) for column, name in enumerate(names)}
        # Both go through sympy, so that both have their analytic quotients written out.
        before, after = (fold(tree_of(value, leaves)) for value in (original, answer))
        if len(after) >= len(before):
            return self._unchanged("Sympy found no shorter form.")
        exact = evaluate(self._formula.tree, self._rows)
        defined = np.isfinite(exact)
        error = np.abs(evaluate(after, self._rows)[defined] - exact[defined])
        if not (
            defined.any()
            and (error <= _TOLERANCE * exact[defined].std() + 1e-14 * np.abs(exact[defined])).all()
        ):
            return self._unchanged("Sympy's shorter form predicts differently, so it was not kept.")
        note = f"Sympy shortened it from {len(before)} symbols to {len(after)}."
        return Simplified(Formula(after, names), True, note)

    def _unchanged(self, note: str) -> Simplified:
        return Simplified(self._formula, False, note)

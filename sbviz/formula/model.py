"""A tree together with the names of its inputs."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sbviz.arrays import Floats
from sbviz.checks import whole_number
from sbviz.errors import InputError
from sbviz.formula import exports
from sbviz.formula.predicting import predictions
from sbviz.formula.text import written
from sbviz.gp.folding import fold
from sbviz.gp.tree import INPUT, Tree
from sbviz.sentences import counted
from sbviz.tables.indicators import Indicator, source_columns


@dataclass(frozen=True, repr=False)
class Formula:
    """An immutable model. `str(formula)` is exact; `f"{formula:.4g}"` shortens the constants."""

    tree: Tree
    names: tuple[str, ...]
    """The name of every column that the tree may use, in order."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "names", tuple(map(str, self.names)))
        if not self.tree.is_well_formed(len(self.names)):
            raise InputError(f"This is not a whole tree over {len(self.names)} named inputs.")
        if len(set(self.names)) < len(self.names):
            raise InputError("The inputs of a formula must have different names.")

    @property
    def n_nodes(self) -> int:
        """The number of functions, constants and inputs in the tree."""
        return len(self.tree)

    @property
    def used_columns(self) -> list[int]:
        """The positions in `names` of the inputs that occur in the tree."""
        return [int(column) for column in np.unique(self.tree.values[self.tree.ops == INPUT])]

    def predict(self, X: ArrayLike) -> Floats:
        """The value for each row. Columns are matched by name if X has names, else by position."""
        return predictions(self.tree, self.names, self.used_columns, X)

    def over(self, names: Iterable[str]) -> "Formula":
        """The same model over other columns, among which its inputs are found by name."""
        names = tuple(map(str, names))
        places = {name: place for place, name in enumerate(names)}
        values = self.tree.values.copy()
        for column in self.used_columns:
            if (name := self.names[column]) not in places:
                raise InputError(f"The formula uses {name!r}, but there is no such column.")
            values[(self.tree.ops == INPUT) & (self.tree.values == column)] = places[name]
        return Formula(Tree(self.tree.ops, values), names)

    def folded(self) -> "Formula":
        """The same model with constants, nested scalings and like terms merged."""
        return Formula(fold(self.tree), self.names)

    def simplified(self, X: ArrayLike, seconds: float = 10.0) -> "Formula":
        """Sympy's simplest form, if found in time, shorter and the same on X. Else `folded()`."""
        from sbviz.formula.simplifying import Simplification

        return Simplification(self, X, seconds).result().formula

    def sympy(self) -> Any:
        """The folded formula in sympy. Each symbol is named exactly as its column."""
        from sbviz.formula.symbolic import building, with_real_functions

        with building():
            return with_real_functions(self._expression())

    def _expression(self) -> Any:
        from sympy import Symbol

        from sbviz.formula.symbolic import expression

        return expression(fold(self.tree), lambda column: Symbol(self.names[column]))

    def latex(self) -> str:
        """The folded formula for LaTeX's maths mode, with every digit."""
        from sbviz.formula.latex import latex, name_latex
        from sbviz.formula.symbolic import building

        with building():
            value = self._expression()
            return latex(value, {symbol: name_latex(symbol.name) for symbol in value.free_symbols})

    def python(self, name: str = "predict") -> str:
        """The source of a function of a table, which needs only numpy."""
        return exports.python_source(self.tree, self.names, self.used_columns, name)

    def c(self, name: str = "predict") -> str:
        """The source of a C99 function of one row, with the inputs in the order of `names`."""
        return exports.c_source(self.tree, self.names, self.used_columns, name)

    def spreadsheet(
        self, header: Iterable[str] | None = None, row: int = 2, front: Iterable["Formula"] = ()
    ) -> str:
        """A formula for one row of a sheet whose columns are `header` from A on.

        By default they are the model's own, with one column of text for its indicators.
        If no cell can hold it, the error names the largest formula of `front` that fits.
        """
        from openpyxl.utils import get_column_letter

        columns = source_columns(self.names) if header is None else [str(name) for name in header]
        row = whole_number("row", row, 1)

        def address(name: str) -> str:
            if columns.count(name) != 1:
                raise InputError(f"The sheet's header must have one column named {name!r}.")
            return f"{get_column_letter(columns.index(name) + 1)}{row}"

        def cell(name: str) -> str:
            if isinstance(name, Indicator) and (name.column in columns or name not in columns):
                return exports.spreadsheet_indicator(name, address(name.column))
            return address(name)

        def write(formula: Formula) -> str:
            return exports.spreadsheet_formula(formula.tree, lambda i: cell(formula.names[i]))

        try:
            return write(self)
        except exports.TooLongError as error:
            for other in sorted(front, key=lambda formula: -formula.n_nodes):
                with suppress(exports.TooLongError):
                    write(other)
                    size = counted(other.n_nodes, "node")
                    advice = f"The largest model on the front that fits has {size}."
                    break
            else:
                advice = "Prune it, or choose a smaller model."
            raise exports.TooLongError(f"{error} {advice}") from None

    def __format__(self, spec: str) -> str:
        return written(self.tree, self.names, spec)

    def __str__(self) -> str:
        return format(self)

    def __repr__(self) -> str:
        return f"Formula({str(self)!r})"

"""One finished expression: read it, print it, simplify it and take it elsewhere."""

from sbviz.formula.model import Formula
from sbviz.formula.parsing import FormulaError, as_formula, parse

__all__ = ["Formula", "FormulaError", "as_formula", "parse"]

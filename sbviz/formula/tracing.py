"""Spell any function of a tree in another language, by watching what its definition does."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from sbviz.gp.functions import Function
from sbviz.gp.tree import Tree
from sbviz.gp.walking import from_leaves

Value = TypeVar("Value")

UFUNCS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}
_SIGNS = {ufunc.__name__: sign for sign, ufunc in UFUNCS.items()}


class _Tracer(NDArrayOperatorsMixin, Generic[Value]):
    def __init__(
        self,
        value: Value,
        constant: Callable[[float], Value],
        operation: Callable[[str, list[Value]], Value],
    ) -> None:
        self.value, self.constant, self.operation = value, constant, operation

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        name = ufunc.__name__
        if name == "negative":
            return -1 * self
        if name == "square" or (name == "multiply" and inputs[0] is inputs[1]):
            return self**2  # written once, or nested squares would double the text each time
        values = [x.value if isinstance(x, _Tracer) else self.constant(float(x)) for x in inputs]
        result = self.operation(_SIGNS.get(name, name), values)
        return _Tracer(result, self.constant, self.operation)


def translate(
    tree: Tree,
    constant: Callable[[float], Value],
    column: Callable[[int], Value],
    operation: Callable[[str, list[Value]], Value],
) -> Value:
    """The tree built from `operation`s, each one of `+ - * / ^` or the name of a numpy function."""

    def call(function: Function, arguments: list[Value]) -> Value:
        tracers = (_Tracer(argument, constant, operation) for argument in arguments)
        result: Value = function.value(*tracers).value
        return result

    return from_leaves(tree, constant, column, call)

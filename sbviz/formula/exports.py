"""A tree as standalone Python, C or a spreadsheet formula. Column names are only ever strings."""

import inspect
import itertools
import json
import keyword
import re
import textwrap
from collections.abc import Callable, Container, Sequence

from sbviz.errors import InputError
from sbviz.formula import text
from sbviz.formula.text import BINDING, Text
from sbviz.formula.tracing import translate
from sbviz.gp.functions import FUNCTIONS
from sbviz.gp.tree import Tree
from sbviz.tables.indicators import (
    PLAIN_NUMBER,
    TRUTH,
    Indicator,
    key_for,
    level_key,
    level_label,
    level_text,
)

CELL_CHARACTERS = 8192
CELL_NESTING = 64
"""Excel's limits on one formula."""
_LINE = 60
_QUOTE = '"'
_LITERAL = re.compile(r"[-+.e0-9]+")
_SPREADSHEET_NAMES = {"log": "LN"}
_PYTHON_WORDS = {*keyword.kwlist, "np"}
_C_KEYWORDS = """auto break case char const continue default do double else enum extern float for
goto if inline int long register restrict return short signed sizeof static struct switch typedef
union unsigned void volatile while"""
_C_WORDS = {*_C_KEYWORDS.split(), "main", "pow", *(function.name for function in FUNCTIONS)}


class TooLongError(InputError):
    """A formula that no spreadsheet cell can hold."""


def python_source(tree: Tree, names: Sequence[str], used: Sequence[int], function: str) -> str:
    def operation(name: str, arguments: list[Text]) -> Text:
        if name in BINDING and all(_LITERAL.fullmatch(part.text) for part in arguments):
            # Python's own floats raise an error where numpy's become infinite.
            arguments = [text.call("np.float64", arguments[:1]), arguments[1]]
        if name == "^":
            return Text("**".join(part.within(text.ATOM) for part in arguments), BINDING[name])
        return _infix(name, arguments) if name in BINDING else text.call(f"np.{name}", arguments)

    steps, result = _steps(tree, lambda column: f"x{column}", operation)
    shape = "np.shape(columns[0])" if names else "len(X)"
    lines = [
        f"def {_identifier(function, _PYTHON_WORDS)}(X):",
        '    """X is a table or dictionary with named columns, or an array in the order below."""',
        f"    names = {list(names)!a}",
        '    if hasattr(X, "keys") and any(isinstance(key, str) for key in X.keys()):',
        "        named = {str(key): X[key] for key in X.keys()}",
        *_python_indicators(names),
        "        columns = [named[name] for name in names]",
        "    else:",
        "        columns = np.asarray(X).reshape(len(X), len(names)).T",
        *(f"    x{column} = np.asarray(columns[{column}], dtype=float)" for column in used),
        *(f"    {variable} = {value}" for variable, value in steps),
        f"    return {result}" if used else f"    return np.full({shape}, {result})",
    ]
    return "import numpy as np\n\n\n" + "\n".join(lines) + "\n"


def _python_indicators(names: Sequence[str]) -> list[str]:
    """Lines that add the indicators of a table's text columns. An unseen level gives NaN."""
    indicators = [name for name in names if isinstance(name, Indicator)]
    if not indicators:
        return []
    lines = [
        "import re",
        "import unicodedata",
        "",
        f"PLAIN_NUMBER = re.compile({PLAIN_NUMBER.pattern!r})",
        "",
        *map(inspect.getsource, (level_text, level_label, level_key)),
        "for name, column, key_of, ones, known in [",
        *(
            f"    ({one!a}, {one.column!a}, {key_for(one.levels).__name__}, "
            f"{one.spellings!a}, {one.known!a}),"
            for one in indicators
        ),
        "]:",
        "    if column in named:",
        "        cells = np.ravel(np.asarray(named[column], dtype=object))",
        "        keys = [None if cell is None else key_of(str(cell)) for cell in cells]",
        "        named[name] = [key in ones if key in known else np.nan for key in keys]",
    ]
    return textwrap.indent("\n".join(lines), 8 * " ").split("\n")


def c_source(tree: Tree, names: Sequence[str], used: Sequence[int], function: str) -> str:
    def operation(name: str, arguments: list[Text]) -> Text:
        if name in BINDING and name != "^":
            return _infix(name, arguments)
        return text.call("pow" if name == "^" else name, arguments)

    steps, result = _steps(tree, lambda column: f"x[{column}]", operation)
    lines = [
        "#include <math.h>",
        "",
        # As JSON, a name has no line break and does not end in a backslash, so it stays a comment.
        *(f"// x[{column}]: {json.dumps(name)}" for column, name in enumerate(names)),
        f"double {_identifier(function, _C_WORDS)}(const double x[])",
        "{",
        *([] if used else ["    (void)x;"]),
        *(f"    const double {variable} = {value};" for variable, value in steps),
        f"    return {result};",
        "}",
    ]
    return "\n".join(lines) + "\n"


def spreadsheet_indicator(name: Indicator, cell: str) -> str:
    words = [f'"{word.replace(_QUOTE, 2 * _QUOTE)}"' for word in name.spellings]
    if key_for(name.levels) is level_text:
        return f"IF(EXACT(TRIM({cell}),{words[0]}),1,0)"
    tests = [f"LOWER(TRIM({cell}))={word}" for word in words]
    numbers = filter(PLAIN_NUMBER.fullmatch, name.spellings)
    tests += [f"IFERROR(VALUE(TRIM({cell}))={number},FALSE)" for number in numbers]
    if name.levels == TRUTH:  # as text, TRUE is in the language of the spreadsheet
        tests.append(f"{cell}=TRUE")
    return f"IF(OR({','.join(tests)}),1,0)" if len(tests) > 1 else f"IF({tests[0]},1,0)"


def spreadsheet_formula(tree: Tree, cell: Callable[[int], str]) -> str:
    def operation(name: str, arguments: list[Text]) -> Text:
        if name in BINDING:
            return _infix(name, arguments)
        return text.call(_SPREADSHEET_NAMES.get(name, name.upper()), arguments)

    # Cells go in last, since one may quote a level, whose spaces and letters must stay.
    whole = translate(tree, text.number, lambda column: Text(f"{{{column}}}"), operation)
    outline = whole.text.replace(" ", "").upper()
    formula = "=" + re.sub(r"\{(\d+)\}", lambda found: cell(int(found[1])), outline)
    if len(formula) > CELL_CHARACTERS:
        raise TooLongError(
            f"As a spreadsheet formula this model has {len(formula):,} characters, "
            f"and a cell holds {CELL_CHARACTERS:,}."
        )
    if _call_depth(formula) > CELL_NESTING:
        raise TooLongError(
            f"This model nests more than the {CELL_NESTING} functions a cell allows."
        )
    return formula


def _call_depth(formula: str) -> int:
    depths = [0]
    deepest = 0
    for bracket in re.findall(r"[A-Z]?\(|\)", re.sub('"[^"]*"', "", formula)):
        if bracket == ")":
            depths.pop()
        else:
            depths.append(depths[-1] + (bracket != "("))
            deepest = max(deepest, depths[-1])
    return deepest


def _infix(sign: str, arguments: list[Text]) -> Text:
    return text.infix(sign, *arguments)


def _identifier(name: str, reserved: Container[str]) -> str:
    is_plain = isinstance(name, str) and name.isascii() and name.isidentifier()
    if not is_plain:
        raise InputError(f"The function's name must be a plain word, not {name!r}.")
    if name in reserved:
        raise InputError(f"{name!r} has a meaning in that language. Choose another name.")
    return name


def _steps(
    tree: Tree, column: Callable[[int], str], operation: Callable[[str, list[Text]], Text]
) -> tuple[list[tuple[str, str]], str]:
    """Assignments of about a line each, and the result. Repeated steps are computed once."""
    variables: dict[str, str] = {}
    fresh = (f"t{count}" for count in itertools.count(1))

    def step(name: str, arguments: list[Text]) -> Text:
        value = operation(name, arguments)
        if len(value.text) <= _LINE:
            return value
        if value.text not in variables:
            variables[value.text] = next(fresh)
        return Text(variables[value.text])

    result = translate(tree, _float_literal, lambda position: Text(column(position)), step)
    return [(variable, value) for value, variable in variables.items()], result.text


def _float_literal(value: float) -> Text:
    """With its point, so that C never divides integers."""
    return text.number(value)._replace(text=repr(value))

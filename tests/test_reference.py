"""The manual's lists of names and of limits agree with the code."""

import inspect
import re
from operator import attrgetter
from pathlib import Path

import sbviz
from sbviz.bayes import priors, problem
from sbviz.bayes import settings as chains
from sbviz.formula import exports, parsing
from sbviz.gp import settings, static_library
from sbviz.storage import files
from sbviz.study import comparing
from sbviz.tables import kinds, limits
from sbviz.widgets import upload

DOCS = Path(__file__).parent.parent / "docs"


def rows(page):
    return [line.split("|")[1:-1] for line in (DOCS / page).read_text("utf-8").splitlines()]


def test_the_api_page_has_every_public_name_with_real_arguments():
    first_cells = "".join(row[0] for row in rows("api.md") if row)
    listed = re.findall(r"`([\w.]+)(?:\((.*?)\))?`", first_cells)
    assert sorted(name.partition(".")[0] for name, _ in listed) == sorted(sbviz.__all__)
    for name, arguments in listed:
        if words := re.findall(r"\w+", arguments):
            assert (
                words == list(inspect.signature(attrgetter(name)(sbviz)).parameters)[: len(words)]
            )


def test_the_table_of_limits_has_the_values_in_force():
    stated = {row[1].strip(): row[2].replace(",", "") for row in rows("files.md") if len(row) == 3}
    in_force = {
        "Rows": [limits.MAX_ROWS],
        "Columns": [limits.MAX_COLUMNS],
        "Size of its file": [limits.MAX_BYTES / 1e9],
        "Size of an upload": [upload.MOST_BYTES / 1e9],
        "Characters in a line": [limits.MAX_LINE],
        "Levels": [kinds.MAX_LEVELS],
        "`population_size`": [settings.MAX_POPULATION],
        "`max_nodes`": [settings.MAX_NODES, settings.MAX_TUNED_NODES],
        "`max_height`": [settings.MAX_HEIGHT],
        "`population_size` × the rows": [settings.MAX_ROWS_TIMES_POPULATION],
        "Trees in a static": [static_library.MAX_TREES, static_library.MAX_CODE_BYTES / 2],
        "Characters": [parsing.MAX_CHARACTERS],
        "Numbers": [parsing.MAX_TOKENS],
        "Nodes": [parsing.MAX_NODES],
        "Nesting": [parsing.MAX_NESTING],
        "Characters, and": [exports.CELL_CHARACTERS, exports.CELL_NESTING],
        "Inputs": list(dict.fromkeys(problem.MAX_INPUTS.values())),
        "Rows, with GP": [problem.MAX_GP_ROWS],
        "Leaves": [priors.MAX_LEAVES],
        "`chains`": [chains.MAX_REPETITIONS],
        "Seeds": [comparing.MOST_SEEDS],
        "Size, unpacked": [files.MAX_BYTES / 1e9],
        "Size of its manifest": [files.MAX_MANIFEST_BYTES / 1e6],
    }
    for start, values in in_force.items():
        what = min((what for what in stated if what.startswith(start)), key=len)
        assert list(map(int, re.findall(r"\d+", stated[what]))) == values, what

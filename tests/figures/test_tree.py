import math
import xml.etree.ElementTree as ET
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sbviz.figures import theme, tree_layout
from sbviz.figures.formula_tree import CHOSEN, formula_drawing
from sbviz.figures.text import number, plot_text
from sbviz.figures.tree import ColourScale, TreeDrawing
from sbviz.formula import parse

parent_lists = st.lists(st.integers(0, 1000), max_size=80).map(
    lambda picks: [-1, *(pick % (node + 1) for node, pick in enumerate(picks))]
)


def drawn_nodes(svg):
    groups = ET.fromstring(svg).iterfind(".//*[@class='sb-node']")
    return {int(group.get("data-node")): group for group in groups}


@given(parent_lists, st.randoms())
def test_layout_is_tidy(parents, random):
    children = tree_layout.children_of(parents)
    widths = {node: random.uniform(10, 90) for node in range(len(parents))}
    places = tree_layout.tidy_positions(children, 0, (), widths)
    for left, right in pairwise(tree_layout.top_down(children, 0)):
        if places[left][1] == places[right][1]:
            assert places[right][0] - places[left][0] >= (widths[left] + widths[right]) / 2 - 1e-6
    for node, below in enumerate(children):
        if below:
            middle = (places[below[0]][0] + places[below[-1]][0]) / 2
            assert places[node][0] == pytest.approx(middle)


def test_a_large_tree_shows_its_focus_and_counts_what_it_hides():
    drawing = TreeDrawing(["+"] * 511, [(node - 1) // 2 for node in range(511)], focus=[400])
    shown = drawn_nodes(drawing.svg())
    folds = ET.fromstring(drawing.svg()).iterfind(".//*[@class='sb-fold']/{*}text")
    assert 400 in shown
    assert len(shown) <= drawing.most_shown
    assert len(shown) + sum(int(fold.text) for fold in folds) == 511
    assert len(drawn_nodes(drawing.stored()["whole"])) == 511


def test_a_very_deep_tree_is_drawn():
    assert len(drawn_nodes(TreeDrawing(["f"] * 1500, range(-1, 1499)).svg(()))) == 1500


def test_users_text_stays_text():
    name = '<b a="&">'
    scale = ColourScale(name, [1.0])
    node = drawn_nodes(TreeDrawing([name], [-1], badges={0: name}, scale=scale).svg())[0]
    assert [text.text for text in node.iterfind("{*}text")] == [name, name]
    assert plot_text('<b>"$x$" %{y}') == '&lt;b&gt;"&#36;x&#36;" &#37;{y}'


def test_a_formula_is_drawn_in_prefix_order_with_its_roles():
    nodes = drawn_nodes(formula_drawing(parse("x*(x - 1.5)"), roles={4: CHOSEN}).svg())
    assert [nodes[node].find("{*}text").text for node in range(5)] == ["×", "x", "−", "x", "1.5"]
    assert nodes[4].find("{*}path").get("fill") == theme.colour("chosen-fill")
    assert "chosen node" in nodes[4].find("{*}title").text


def test_a_scale_copes_with_values_off_its_ends():
    scale = ColourScale("error", [1, 10, 100, 0, math.inf, math.nan], logarithmic=True)
    assert [scale.share(node) for node in range(6)] == [0, pytest.approx(0.5), 1, 0, 1, None]


@pytest.mark.parametrize(
    ("value", "text"),
    [(-0.0, "0"), (-1.2345, "−1.23"), (999.7, "1000"), (12345.6, "12346"), (2e-7, "2e−7")],
)
def test_numbers_are_short(value, text):
    assert number(value) == text


def test_each_light_colour_has_one_dark_twin():
    lights = [light for light, _ in theme._PALETTE.values()]
    assert len(set(lights)) == len(lights)

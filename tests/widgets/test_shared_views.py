from playwright.sync_api import expect

from sbviz.figures.theme import new_figure
from sbviz.figures.tree import TreeDrawing
from sbviz.report.page import page, plot_block, tree_block
from tests.browser import open_file

NAME = "</script><b>$x$ 温度"
CELL = f"""
import ipywidgets
from sbviz.figures.text import plot_text
from sbviz.figures.theme import axis, new_figure
from sbviz.figures.tree import TreeDrawing
from sbviz.widgets.maths import MathsView
from sbviz.widgets.plot import PlotView
from sbviz.widgets.tree import TreeView

heard = []
figure = new_figure([dict(x=[1, 2, 3], y=[2, 1, 3])], xaxis=axis(plot_text({NAME!r})))
drawing = TreeDrawing([str(n) for n in range(255)], [(n - 1) // 2 for n in range(255)])
maths = MathsView()
maths.show(["y = x_{{1}}" + " + 1" * 200] * 2, [("x_{{1}}", {NAME!r})])
plot = PlotView(figure, height="200px", on_click=lambda click: heard.append(click.y))
ipywidgets.VBox([plot, TreeView(drawing, height="250px", on_select=heard.append), maths])
"""


def test_views_draw_and_report_clicks_in_jupyterlab(lab):
    with lab.notebook([CELL]) as notebook:
        find = notebook.content.locator
        expect(find(".xtitle")).to_have_text(NAME)
        expect(find(".sb-symbol")).to_contain_text(NAME)
        find(".scatterlayer .point").nth(2).click(force=True)

        notebook.click("Fit")
        find('.sb-node[data-node="1"]').click()
        for key in ("ArrowDown", "ArrowRight", "Enter"):
            notebook.page.keyboard.press(key)
        expect(find('.sb-selected[data-node="4"]')).to_be_visible()
        assert notebook.evaluate("heard") == [3, 1, 4]

        expect(find('.sb-node[data-node="61"]')).to_have_count(0)
        find('.sb-fold[data-node="30"]').click()
        expect(find('.sb-node[data-node="61"]')).to_have_count(1)

        expect(find("mjx-container")).to_have_count(1)
        notebook.click("Show more parts (1 left)")
        expect(find("mjx-container")).to_have_count(2)

        notebook.set_dark(True)
        expect(find(".xtitle")).to_have_css("fill", "rgb(236, 239, 243)")
        expect(find(".sb-node text").first).to_have_css("fill", "rgb(236, 239, 243)")
    assert notebook.errors == []


def test_a_standalone_page_draws_offline(browser, tmp_path):
    drawing = TreeDrawing([NAME] * 255, [(node - 1) // 2 for node in range(255)], most_shown=7)
    blocks = plot_block(new_figure([{"y": [1, 2], "meta": NAME}])), tree_block(drawing)
    path = tmp_path / "page.html"
    path.write_text(page(NAME, *blocks), encoding="utf-8")
    with open_file(browser, path, dark=True) as tab:
        find = tab.content.locator
        expect(find("h1")).to_have_text(NAME)
        expect(find(".scatterlayer .point")).to_have_count(2)
        expect(find(".sb-node")).to_have_count(7)
        find(".sb-fold").first.click()
        expect(find(".sb-node")).to_have_count(255)

        before = find(".sb-node").first.bounding_box()
        tab.page.mouse.down()
        tab.page.mouse.move(700, 500)
        tab.page.mouse.up()
        tab.click("+")
        after = find(".sb-node").first.bounding_box()
        assert after["x"] != before["x"]
        assert after["width"] > before["width"]
    assert tab.errors == []

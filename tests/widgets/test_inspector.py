import json

import numpy as np
import pytest
from playwright.sync_api import expect

import sbviz
from sbviz.figures import model as figures
from sbviz.figures.model_text import EXPORTS
from tests.inspection.plant import LAW, NAMES, TARGET, plant

CELL = """
import sbviz
from tests.inspection.plant import fitted, plant
model = fitted()
inspector = sbviz.inspect(model, *plant(40, seed=1))
inspector
"""


def settled(inspector):
    assert inspector.wait(120)
    assert "sb-problem" not in inspector.status.value
    return inspector


@pytest.mark.parametrize("text", [LAW, "2", "温度", "log(温度 - 1)"])
def test_every_tab_draws_a_typed_formula(text):
    X, y = plant()
    inspector = settled(sbviz.inspect(text, X.assign(**{"$x$": 1.0}), y))
    for tab in range(4):
        inspector.tabs.selected_index = tab
        settled(inspector)
    for language in EXPORTS:
        inspector.export.language.value = language
        assert "<pre" in settled(inspector).export.source.value
        assert "<b>" not in inspector.export.source.value
    plots = inspector.front, inspector.fit.residuals, inspector.inputs.dependence
    assert all(json.loads(plot.figure_json)["data"] for plot in plots)
    inspector.close()


def test_figures_hold_the_models_numbers():
    X, y = plant()
    inspector = settled(sbviz.inspect(LAW, X, y))
    model, predicted = inspector.editor.current, inspector.formula.predict(X)
    inspector.close()
    np.testing.assert_array_equal(figures.fit_figure(model).data[0].y, predicted)
    residuals = figures.residual_figure(model, 1).data[0]
    np.testing.assert_array_equal([residuals.x, residuals.y], [X["<b>"], y - predicted])
    np.testing.assert_array_equal(figures.output_figure(model, 6).data[0].y, 0.5 * X["$x$"])


def test_a_small_formula_is_simplified_unasked():
    inspector = settled(sbviz.inspect("(温度 + 1)^2 - 温度^2", *plant()))
    assert "shortened" in inspector.equations.remark.value
    inspector.close()


def test_a_column_of_text_gets_one_menu_and_named_ticks():
    X, y = plant()
    X = X.assign(catalyst=np.resize(["iron", "nickel", "zinc"], len(X)))
    data = sbviz.Data.from_arrays(X, y)
    formula = sbviz.parse(f"{LAW} + `catalyst=iron` + 3*`catalyst=zinc`", data.names)
    inspector = sbviz.inspect(formula, X, y)
    inspector.tabs.selected_index, inputs = 2, inspector.inputs
    settled(inspector).inputs.input.value = 0

    def curve(level):
        settled(inspector).inputs.settings.controls["catalyst"].value = level
        settled(inspector)
        point = inputs.settings.show(inspector.formula.used_columns[1:])
        return inspector.editor.current.dependence(0, point).at_point

    np.testing.assert_allclose(curve("zinc") - curve("iron"), 2)
    inputs.input.label = "catalyst=zinc"
    settled(inspector)
    figure = json.loads(inputs.dependence.figure_json)
    assert figure["layout"]["xaxis"]["ticktext"] == ["not zinc", "zinc"]
    inspector.close()


def test_inspecting_and_editing_in_jupyterlab(lab):
    with lab.notebook([CELL]) as notebook:
        find = notebook.content.locator

        def size():
            return notebook.evaluate("inspector.wait() and inspector.formula.n_nodes")

        def open_tab(name):
            find(".lm-TabBar-tab", has_text=name).click()

        expect(find("mjx-container").first).to_be_visible()
        expect(find(".sb-symbol").first).to_contain_text(TARGET)
        full_size = size()

        find('.sb-node[data-node="4"]').click()
        expect(notebook.content).to_contain_text("Node 4")
        typed = notebook.content.get_by_placeholder("a number or a formula")
        typed.fill("2*(温度")
        typed.press("Enter")
        expect(find(".sb-problem")).to_contain_text("never closed")
        typed.fill(LAW)
        notebook.click("Replace")
        expect(find(".sb-summary")).to_contain_text(f"Nodes 13 (was {full_size})")
        notebook.click("Refit constants")
        expect(find(".sb-status")).to_contain_text("Refitted")
        notebook.click("Undo")
        notebook.click("Undo")
        expect(find(".sb-summary")).to_contain_text(f"Nodes {full_size}")

        find(".scatterlayer .point").nth(1).click(force=True)
        expect(find(".sb-status")).to_contain_text("Opened")
        assert size() == notebook.evaluate("int(model.front_.nodes.iloc[1])")
        assert notebook.evaluate("model.n_nodes_") == full_size
        notebook.click("Use in the estimator")
        expect(find(".sb-status")).to_contain_text("now predicts")
        assert notebook.evaluate("model.n_nodes_") == size()
        notebook.click("Undo")

        open_tab("Fit")
        expect(find(".xtitle", has_text=f"observed {TARGET}").last).to_be_visible()
        open_tab("Inputs")
        expect(find(".ytick", has_text=NAMES[0])).to_be_visible()
        expect(find(".sb-slider-name", has_text="$x$")).to_be_visible()
        dashed = find(".scatterlayer .js-line[style*='dasharray']").last
        before = dashed.get_attribute("d")
        find(".noUi-handle").first.press("End")
        expect(dashed).not_to_have_attribute("d", before)
        notebook.click("Find in tree")
        expect(
            find(".sb-key", has_text="flow rate").or_(find(".sb-key", has_text="<b>"))
        ).to_be_visible()
        open_tab("Export")
        notebook.click("Python")
        expect(find(".sb-source")).to_contain_text("def predict(X):")
    assert notebook.errors == []

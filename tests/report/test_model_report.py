from playwright.sync_api import expect

from sbviz.report.model import model_report
from tests.browser import open_file
from tests.inspection.plant import NAMES, TARGET, fitted, plant


def test_the_report_draws_offline_and_names_stay_text(browser, tmp_path):
    model, path = fitted(), tmp_path / "report.html"
    path.write_text(model_report(model, *plant(40, seed=1)), encoding="utf-8")
    with open_file(browser, path) as tab:
        find = tab.content.locator
        expect(find("h1")).to_have_text(f"A formula for {TARGET}")
        expect(tab.content).to_contain_text(f"Nodes {model.n_nodes_}")
        expect(tab.content).to_contain_text("40 given rows")
        expect(find("math").first).to_be_visible()
        expect(find(".sb-node").first).to_be_visible()
        plots = 4 + len(model.formula_.used_columns) + len(NAMES)
        expect(find(".js-plotly-plot")).to_have_count(plots)
        assert set(NAMES) < set(find(".xtitle").all_text_contents())
        assert find(".sb-source").first.text_content() == str(model.formula_)
    assert tab.errors == []


def test_a_typed_constant_gets_a_report():
    assert "Not in the formula: flow rate (m³/h), &lt;b&gt;" in model_report("2.5", *plant())

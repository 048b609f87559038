import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.waiting import wait_until

NAME = "<img src=x onerror=alert(1)> $x$ %{y}"
THREADS = "sum(t.name == 'sbviz' for t in __import__('threading').enumerate())"


def expect_all_views_at(notebook, generation):
    find = notebook.content.locator
    expect(find(".widget-readout").first).to_have_text(str(generation))
    expect(find(".sb-expression-panel")).to_contain_text(f"Generation {generation},")
    expect(find(".sb-expression-panel mjx-container").first).to_be_visible()
    expect(find(".sb-expression-panel mjx-merror")).to_have_count(0)
    event = f"explorer.run.events[{generation}]"
    error, size = notebook.evaluate(f"[{event}.train_nmse, len({event}.best)]")
    expect(find(".sb-convergence-panel .legend")).to_contain_text(f"training {error:.3g}")
    expect(find(".sb-tree-panel")).to_contain_text(f"{size} nodes")
    expect(find(".sb-tree-panel .sb-node").first).to_be_attached()
    expect(find(".sb-match-panel .point").first).to_be_attached()


def test_run_pause_scrub_and_reload(lab):
    cell = (
        "import sbviz\nX, y = sbviz.load_dataset('concrete')\n"
        f"explorer = sbviz.explore(X, y.rename({NAME!r}), population_size=100, pace=4)\nexplorer"
    )
    with lab.notebook([cell]) as notebook:
        find = notebook.content.locator
        expect_all_views_at(notebook, 0)
        expect(find(".sb-match-panel")).to_contain_text("Nothing was backpropagated")
        expect(find(".sb-symbol")).to_contain_text(NAME)

        notebook.click("Run")
        expect(find(".widget-readout")).to_have_text(re.compile(r"^([4-9]|\d\d)$"))
        notebook.click("Pause")
        expect(find(".sb-run-status")).to_contain_text("Paused")
        paused_at = notebook.evaluate("explorer.generation")
        notebook.click("Step")
        expect_all_views_at(notebook, paused_at + 1)

        notebook.content.get_by_role("slider").press("ArrowLeft")
        expect_all_views_at(notebook, paused_at)
        expect(find(".sb-tree-keys")).to_contain_text("chosen node")
        assert notebook.errors == []

        notebook.reload()
        expect_all_views_at(notebook, paused_at)
        dashboard = find(".sb-explorer").bounding_box()
        assert dashboard["height"] < notebook.page.viewport_size["height"] - 150


def test_equations_fit_a_projector_with_and_without_full_screen(lab):
    cell = "import sbviz\nexplorer = sbviz.explore(generations=5, start=True)\nexplorer"
    with lab.notebook([cell], size=(1100, 768)) as notebook:
        expect_all_views_at(notebook, 5)
        lines = ".sb-maths .widget-htmlmath-content > div"
        expect(notebook.content.locator(f"{lines}[style*=zoom]").first).to_be_attached()
        all_fit = (
            "is => [...document.querySelectorAll(is)].every(l => l.scrollWidth <= l.clientWidth)"
        )
        notebook.page.wait_for_function(all_fit, arg=lines)

        notebook.click("Full screen")
        panel = notebook.content.locator(":fullscreen .sb-expression-panel").bounding_box()
        assert 700 < panel["y"] + panel["height"] <= 768
        notebook.page.wait_for_function(all_fit, arg=lines)
        notebook.click("Full screen")
        expect(notebook.content.locator(":fullscreen")).to_have_count(0)
    assert notebook.errors == []


def test_a_click_on_a_generation_or_a_member_opens_the_stepper(lab):
    cell = "import sbviz\nexplorer = sbviz.explore('bump', generations=8, start=True)\nexplorer"
    opened = "[(step := explorer.stepper.children[0].variation).generation, step.index]"
    with lab.notebook([cell], dark=True) as notebook:
        find = notebook.content.locator
        expect(find(".sb-expression-panel")).to_contain_text("Generation 8,")
        line = find(".sb-convergence-panel .xy .js-line").nth(-2).bounding_box()
        notebook.page.mouse.click(line["x"] + line["width"] / 2, line["y"] + line["height"] * 0.7)
        expect(find(".sb-player .sb-node").first).to_be_visible()
        generation = notebook.evaluate("explorer.generation")
        change = f"explorer.run.last_change({generation})"
        assert 0 < generation < 8
        assert notebook.evaluate(opened) == notebook.evaluate(
            f"[{change}.generation, {change}.index]"
        )

        notebook.content.get_by_role("tab", name="Population").click()
        find(".sb-population-panel .point").first.click(force=True)
        expect(find(".sb-player .sb-node").first).to_be_visible()
        notebook.evaluate("explorer.wait()")
        assert notebook.evaluate(opened)[0] == generation

        notebook.content.get_by_role("tab", name="Inspect").click()
        expect(find(".sb-inspector .scatterlayer .point").first).to_be_visible()
        shown = "explorer.inspector.children[0].formula"
        assert notebook.evaluate(f"{shown} == explorer.run.best({generation})")
    assert notebook.errors == []


def test_the_stop_button_and_running_the_cell_again_leave_no_thread(lab):
    endless = "sbviz.explore('bump', population_size=20, generations=10**6, pace=10, start=True)"
    with lab.notebook([f"import sbviz\n{endless}", endless]) as notebook:
        states = notebook.content.locator(".sb-run-status b")
        expect(states).to_have_text(["Running", "Running"])
        expect(notebook.content.locator(".sb-convergence-panel .legend")).to_have_count(2)
        assert notebook.evaluate("(first := __import__('weakref').ref(Out[1].run)) and 1")

        expect(notebook.content.locator(".js-plotly-plot")).to_have_count(4)
        notebook.page.evaluate(
            "() => { plots = [...document.querySelectorAll('.js-plotly-plot')] }"
        )
        notebook.run_cell(0)
        # plotly keeps a plot's data and listeners until it is purged.
        notebook.page.wait_for_function("() => `${plots.map(plot => +!!plot.data)}` == '0,0,1,1'")
        expect(states).to_have_text(["Running", "Running"])
        # The closed explorer's thread first ends the piece of work that it is on.
        wait_until(lambda: notebook.evaluate(THREADS) == 2)
        assert notebook.evaluate("[__import__('gc').collect(), first() is None]")[1]

        notebook.command("notebook:interrupt-kernel")
        expect(states).to_have_text(["Paused", "Paused"])
        assert notebook.evaluate("[value.wait(60) for value in Out.values()]") == [True, True]
    assert notebook.errors == []


DROP = """(target, [name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_a_file_beyond_the_message_limit_is_uploaded_and_a_dropped_one_is_run(lab, tmp_path):
    rows = pd.DataFrame({"x": np.arange(200.0), "scan": [f"{n:060000}" + "a" for n in range(200)]})
    rows.assign(y=rows["x"] ** 2).to_parquet(path := tmp_path / "large.parquet", compression=None)
    assert path.stat().st_size > 11e6
    cell = "import sbviz\n(explorer := sbviz.explore('bump', population_size=20, generations=3))"
    with lab.notebook([cell]) as notebook:
        find = notebook.content.locator
        find("input[type=file]").set_input_files(path)
        expect(find(".sb-notes")).to_contain_text("Left out the column 'scan'")
        expect(find(".sb-run-status")).to_contain_text("150 training")

        text = f"a,{NAME},c\n" + "".join(f"{n},{n * n},{n % 3}\n" for n in range(20))
        find(".sb-tree-panel").evaluate(DROP, [f"{NAME}.csv", text])
        expect(find(".sb-data-picker")).to_contain_text(f"{NAME}.csv")
        notebook.content.get_by_label("Target").select_option(NAME)
        notebook.click("Run")
        expect(find(".sb-run-status")).to_contain_text("Finished")
        assert notebook.evaluate("explorer.run.data.target") == NAME
    assert notebook.errors == []

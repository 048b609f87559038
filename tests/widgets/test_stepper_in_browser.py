import re

import numpy as np
from playwright.sync_api import expect

from sbviz.course.presets import PRESETS, worked_example
from sbviz.figures.frames import Frame, Step, Story, Table
from sbviz.figures.steps import variation_story
from sbviz.report.story import story_page
from sbviz.runs import vary
from tests.browser import open_file

SHOWN = """player => ({
    sentence: player.querySelector(".sb-sentence p").innerHTML,
    line: [...player.querySelectorAll(".sb-code li")].findIndex(li => li.ariaCurrent == "true") + 1,
    drawn: [".sb-node", "tbody tr", ".scatterlayer .point"].every(is => player.querySelector(is)),
})"""


def expect_shown(tab, key):
    expect(tab.content.locator(".sb-player")).to_have_attribute("data-shown", key)


def walk(tab, story):
    player = tab.content.locator(".sb-player")
    expect(player.locator(".scatterlayer .point").first).to_be_attached()
    player.press("Home")
    for at, step in enumerate(story.steps):
        expect_shown(tab, str(at))
        sentence = story.frame(at).sentence.replace("&#x27;", "'")
        assert player.evaluate(SHOWN) == {"sentence": sentence, "line": step.line, "drawn": True}
        tab.page.keyboard.press("ArrowRight")


def follow_picks(tab):
    """In the worked example, by mouse and keyboard."""
    find = tab.content.locator
    find(".sb-timeline input").fill("5")
    expect_shown(tab, "5")
    find("tbody tr").nth(1).click()
    expect(find(".sb-working")).to_contain_text("−12 − (−1) = −11")
    tab.page.keyboard.press("ArrowDown")
    expect(find(".sb-working")).to_contain_text("−10 − 1 = −11")
    tab.click("Back")
    expect_shown(tab, "4 row=2")
    find('.sb-node[data-node="7"]').click()
    expect(find(".sb-working")).to_contain_text("Node 3 is x")

    tab.click("Scale")
    expect(find('[aria-pressed="true"]')).to_have_text("Slide by −16")
    find("tbody tr", has_text="x*(x + 1)").last.click()
    expect(find(".sb-plot-pane button").nth(1)).to_have_text("Stretch by 2.368")


def test_every_frame_of_every_preset_in_jupyterlab(lab, browser, tmp_path):
    with lab.notebook(["import sbviz; stepper = sbviz.step_through(); stepper"]) as notebook:
        find = notebook.content.locator
        for preset in PRESETS.values():
            find("select").first.select_option(label=preset.title)
            story = variation_story(preset.open()[0])
            expect(find(".sb-sentence p")).to_have_text(
                re.sub("<[^>]+>", "", story.frame(preset.frame).sentence)
            )
            walk(notebook, story)

        find("select").first.select_option(index=0)
        expect_shown(notebook, "0")
        follow_picks(notebook)
        notebook.click("Graft picked candidate")
        expect(find(".sb-flag")).to_have_text("What if")
        expect(find(".sb-sentence")).to_contain_text("your choice, x*(x + 1)")
        notebook.click("Reset")
        expect(find(".sb-flag")).to_be_hidden()

        switch = notebook.content.get_by_label("Scale in search")
        switch.click()
        expect(find(".sb-sentence")).to_contain_text("Put x in place")
        expect(switch).not_to_be_checked()
        notebook.click("Reset")
        expect(switch).to_be_checked()

        notebook.evaluate("stepper.player.go('Clone')")
        expect_shown(notebook, "0")
        with notebook.page.expect_download() as download:
            notebook.click("Export")
        download.value.save_as(tmp_path / "story.html")
    assert notebook.errors == []

    with open_file(browser, tmp_path / "story.html", dark=True) as tab:
        walk(tab, variation_story(worked_example()))
        follow_picks(tab)
        tab.click("Clone")
        tab.click("Full screen")
        expect(tab.content.locator(":fullscreen .sb-player")).not_to_have_css("transform", "none")
        tab.content.locator(".scatterlayer .trace").nth(2).locator(".point").nth(3).click(
            force=True
        )
        expect_shown(tab, "0 row=3")
    assert tab.errors == []


def test_many_points_are_one_shape_in_which_each_can_be_picked(browser, tmp_path):
    x = np.linspace(0, 1, 60)
    variation = vary("x0*x0", x[:, None], np.sin(9 * x), node=1)
    (tmp_path / "story.html").write_text(story_page(variation_story(variation)), encoding="utf-8")
    with open_file(browser, tmp_path / "story.html") as tab:
        shapes = tab.content.locator(".scatterlayer .trace").nth(2).locator(".point")
        expect(shapes).to_have_count(1)
        area = tab.content.locator(".nsewdrag").bounding_box()
        places = re.findall(r"M([-\d.]+),([-\d.]+)", shapes.get_attribute("d"))
        assert len(places) == len(x)

        tab.content.locator(".js-plotly-plot").evaluate(
            "plot => { plot.on('plotly_click', ({points}) => (window.row = points[0].customdata)) }"
        )
        tab.page.mouse.click(area["x"] + float(places[41][0]), area["y"] + float(places[41][1]))
        tab.page.wait_for_function("window.row !== undefined")
        assert tab.page.evaluate("window.row") == 41
    assert tab.errors == []


def test_the_player_plays_any_story_to_its_end(browser, tmp_path):
    def step(title):
        return Step(title, None, lambda _: Frame(title, tables=[Table("", ["n"], [[title]])]))

    path = tmp_path / "story.html"
    story = Story("<i>Counting</i>", [], [step("one"), step("two"), step("three")])
    path.write_text(story_page(story), encoding="utf-8")
    with open_file(browser, path) as tab:
        expect(tab.content.locator("h1")).to_have_text("<i>Counting</i>")
        tab.click("Play")
        expect(tab.content.locator("td")).to_have_text("three")
        expect(tab.content.locator(".sb-controls > button")).to_have_text(["Back", "Play", "Next"])
    assert tab.errors == []

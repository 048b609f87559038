"""Click-to-paint times of the stepper in JupyterLab: python -m benchmarks.stepper [DATASET ...]

Each data set gets a default run of 100 generations. Several of its last offspring are opened, with
the ancestry, in a new stepper or in the one on show. Frames are visited in order with Next, or
backwards on the timeline, where the player cannot have fetched the frame ahead.
"""

import argparse
from collections import defaultdict

import numpy as np

from tests.browser import chromium, jupyter_lab

LIMITS_MS = {"concrete": (300, 100), "tower": (900, 300)}
"""For opening a variation, and for changing frame."""

VARIATIONS = 8
READING_MS = 400

CELL = """
import itertools, ipywidgets, sbviz
data = sbviz.Data.from_arrays(*sbviz.load_dataset({name!r}), test_share=0.25)
run = sbviz.Run(data, sbviz.Settings.for_algorithm("rdo+ls+xls"))
list(run.advance(generations=100))
variations = (run.variation(100, index) for index in itertools.count())
new, same = ipywidgets.Button(description="New"), ipywidgets.Button(description="Same")
box = ipywidgets.VBox()

def open_in_new(_):
    old, box.children = box.children, [sbviz.step_through(next(variations), run=run)]
    for stepper in old:
        stepper.close()

new.on_click(open_in_new)
same.on_click(lambda _: box.children[0].show(next(variations), run=run))
ipywidgets.VBox([ipywidgets.HBox([new, same]), box])
"""
CLICK_TO_PAINT = """async button => {
    const shown = () => {
        const player = document.querySelector(".sb-player[data-shown]:has(.scatterlayer)");
        return player && player.querySelector(".sb-title").textContent + player.dataset.shown;
    };
    const [before, started] = [shown(), performance.now()];
    button.click();
    do await new Promise(requestAnimationFrame);
    while (!shown() || shown() === before);
    await new Promise(resolve => setTimeout(resolve));
    return performance.now() - started;
}"""


def measure(lab, name):
    times = defaultdict(list)
    with lab.notebook([CELL.format(name=name)], size=(1440, 1100)) as notebook:

        def timed(button):
            notebook.page.wait_for_timeout(READING_MS)
            return button.evaluate(CLICK_TO_PAINT)

        new, same, next_ = (
            notebook.content.get_by_text(text, exact=True) for text in ("New", "Same", "Next")
        )
        timed(new)  # This one also loads plotly.js.
        for number in range(VARIATIONS):
            times["make a stepper"].append(timed(new))
            times["open a variation"].append(timed(same))
            stops = notebook.content.locator(".sb-stops button").all()
            for stop in reversed(stops[1:]):
                kind, button = ("jump to a frame", stop) if number % 2 else ("next frame", next_)
                times[kind].append(timed(button))
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", metavar="|".join(LIMITS_MS))
    print(f"{'':28}{'median':>8}{'90%':>8}{'worst':>8}{'limit':>8}  (ms)")
    with chromium() as browser, jupyter_lab(browser) as lab:
        for name in parser.parse_args().datasets or LIMITS_MS:
            for kind, times in measure(lab, name).items():
                figures = *np.percentile(times, [50, 90, 100]), LIMITS_MS[name]["frame" in kind]
                print(f"{name:10}{kind:18}" + "".join(f"{figure:8.0f}" for figure in figures))


if __name__ == "__main__":
    main()

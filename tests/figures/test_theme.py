import pickle

import plotly.io
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display
from IPython.utils.capture import capture_output

from sbviz.figures.theme import new_figure


def test_a_displayed_figure_is_plain_plotly_after_the_style_that_darkens_it(monkeypatch):
    monkeypatch.setattr(plotly.io.renderers, "default", "plotly_mimetype")
    InteractiveShell.instance()
    try:
        with capture_output() as captured:
            display(pickle.loads(pickle.dumps(new_figure([{"y": [1, 2]}]))))  # noqa: S301
    finally:
        InteractiveShell.clear_instance()
    style, figure = (output.data for output in captured.outputs)
    assert 'data-jp-theme-light="false"' in style["text/html"]
    assert figure["application/vnd.plotly.v1+json"]["data"][0]["y"] == [1, 2]

"""What the tests of the widgets share."""

import ipywidgets

SMALL = {"population_size": 40, "generations": 6, "max_nodes": 60}


def settled(tool, *actions):
    for action in actions:
        action()
    assert tool.wait(120)
    return tool


def text_of(widget):
    own = widget.value if isinstance(widget, ipywidgets.HTML) else ""
    own += getattr(widget, "problem", "")
    return own + "".join(map(text_of, getattr(widget, "children", ())))

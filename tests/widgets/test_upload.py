import io

import pandas as pd
import pytest

import sbviz
from sbviz.widgets import upload
from tests.widgets.tools import SMALL, settled, text_of

PLANT = pd.DataFrame(
    {
        "batch id": range(40),
        "<b>flow": [None, *range(1, 40)],
        "catalyst": ["iron", "zinc"] * 20,
        "yield": [n % 7 + 0.5 for n in range(40)],
        "day": pd.date_range("2024-01-01", periods=40).astype(str),
    }
)
CSV = PLANT.to_csv(index=False).encode()


@pytest.fixture
def explorer():
    opened = settled(sbviz.explore("bump", **SMALL))
    yield opened
    opened.close()


def send(explorer, name, content, piece=500):
    """As upload.js does."""
    for start in range(0, len(content) or 1, piece):
        message = {"id": name, "name": name, "size": len(content), "start": start}
        explorer.data.upload._handle_custom_msg(message, [content[start : start + piece]])
    return explorer


def workbook(**sheets):
    with pd.ExcelWriter(content := io.BytesIO()) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return content.getvalue()


@pytest.mark.parametrize(
    "content", [CSV, PLANT.to_parquet(), workbook(one=PLANT)], ids=["csv", "parquet", "xlsx"]
)
def test_an_upload_is_told_of_and_run(explorer, content):
    settled(send(explorer, "<i>plant", content), explorer.start)
    data, text = explorer.run.data, text_of(explorer)
    assert (data.target, data.names) == ("yield", ("<b>flow", "catalyst=zinc"))
    assert (len(data.y_train) + len(data.y_test), explorer.generation) == (39, 6)
    assert all(word in text for word in ("batch id", "day", "1 in &#x27;&lt;b&gt;flow"))
    assert "<b>flow" not in text
    assert "<i>plant" not in text


def test_another_target_waits_for_run_once_a_run_has_begun(explorer):
    first = settled(send(explorer, "plant.csv", CSV), explorer.start).run
    explorer.data.bar.target.value = "<b>flow"
    assert settled(explorer).run is first
    assert "Press Run to use the changes" in text_of(explorer)
    explorer.data.bar.target.value = "yield"
    assert settled(explorer, explorer.step).run is first

    explorer.data.bar.lists["ignore"].value = ["catalyst"]
    explorer.data.bar.target.value = "<b>flow"
    data = settled(explorer, explorer.start).run.data
    assert (data.target, data.names) == ("<b>flow", ("yield",))


@pytest.mark.parametrize(
    "content",
    [b"", b"PK\3\4 no workbook", bytes(range(256)), b"a\n1\n2\n"],
    ids=["empty", "damaged", "binary", "one column"],
)
def test_a_failed_upload_loses_nothing(explorer, content):
    run = settled(send(explorer, "plant.csv", CSV), explorer.start).run
    settled(send(explorer, "plant.csv", content))
    assert explorer.data.message.value.startswith('<div class="sb-problem"')
    assert settled(explorer, explorer.step).run is run
    explorer.data.bar.dismiss.click()
    assert "sb-problem" not in text_of(settled(explorer).data)
    assert explorer.data.bar.target.value == "yield"


def test_an_ambiguous_file_is_settled_in_the_widget(explorer):
    bar = explorer.data.bar
    settled(send(explorer, "two.xlsx", workbook(old=PLANT[:8], new=PLANT)))
    assert "option sheet" in text_of(explorer)
    assert bar.toggle.value
    bar.texts["sheet"].value = "new"
    assert len(settled(explorer).run.data.y_test) == 10

    bar.texts["header"].value = "first"
    assert "header must be" in text_of(settled(explorer))
    assert "Settle the problem" in settled(explorer, explorer.start).error.value
    bar.texts["header"].value = "1"
    assert settled(explorer, explorer.start).generation == 6


def test_too_large_a_file_is_refused_at_its_first_piece(explorer, monkeypatch):
    monkeypatch.setattr(upload, "MOST_BYTES", 1000)
    assert "give explore its path" in text_of(settled(send(explorer, "plant.csv", CSV)))
    assert explorer.run.data.target == "y"


def test_a_path_gets_the_same_picker_and_arrays_the_same_notes(tmp_path):
    (path := tmp_path / "plant.csv").write_bytes(CSV)
    explorer = settled(sbviz.explore(path, target="YIELD", ignore="Catalyst", **SMALL))
    assert explorer.data.bar.target.value == "yield"
    assert explorer.data.bar.lists["ignore"].value == ("catalyst",)
    assert explorer.run.data.names == ("<b>flow",)
    of_table = settled(sbviz.explore(PLANT.drop(columns="yield"), PLANT["yield"], **SMALL))
    assert of_table.data.message.value == explorer.data.message.value != ""
    for each in (explorer, of_table):
        each.close()

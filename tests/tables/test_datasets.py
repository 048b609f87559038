import hashlib
import os
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from sbviz import Data, InputError, SbvizError, load_dataset
from sbviz.tables import DATASETS, datasets

CONTENT = b"1 2 30 40\n5 6 70 80\n"
# The filled cache that .ci/run may name. Without one, these sets would have to be downloaded.
FILLED_CACHE = os.environ.get("SBVIZ_TEST_DATA")
PAPER = {
    "airfoil": (1503, 5, 47.56),
    "boston": (506, 13, 84.42),
    "dow_chemical": (1066, 57, 0.1228),
    "energy_cooling": (768, 8, 90.39),
    "energy_heating": (768, 8, 101.7),
    "tower": (4999, 25, 7702),
    "wine_red": (1599, 11, 0.6518),
    "wine_white": (4898, 11, 0.7842),
    "yacht": (308, 6, 229.1),
}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SBVIZ_DATA", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def served_file(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "set.txt").write_bytes(CONTENT)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield {
            "name": "set.txt",
            "url": f"http://127.0.0.1:{server.server_port}/set.txt",
            "sha256": hashlib.sha256(CONTENT).hexdigest(),
            "columns": "a b",
            "sets": {"first": {"target": "heat"}, "second": {"target": "cold"}},
        }
        server.shutdown()


@pytest.mark.parametrize("name", [name for name, entry in DATASETS.items() if entry.offline])
def test_offline_sets_are_usable_and_repeatable(name):
    X, y = load_dataset(name)
    assert Data.from_arrays(X, y).y_train.std() > 0
    assert load_dataset(name)[1].equals(y)


def test_concrete_is_the_papers():
    X, y = load_dataset("concrete")
    assert (X.shape, y.name) == ((1030, 8), "strength")
    assert y.var(ddof=0) == pytest.approx(278.8, abs=0.05)


def test_the_papers_other_sets_are_the_downloads():
    assert {name for name, entry in DATASETS.items() if not entry.offline} == set(PAPER)


@pytest.mark.skipif(not FILLED_CACHE, reason="SBVIZ_TEST_DATA names no filled download cache")
@pytest.mark.parametrize("name", PAPER)
def test_downloaded_sets_are_the_papers(name, monkeypatch):
    monkeypatch.setenv("SBVIZ_DATA", FILLED_CACHE)
    X, y = load_dataset(name)
    assert (*X.shape, y.var(ddof=0)) == pytest.approx(PAPER[name], rel=5e-4)


def test_a_mistyped_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'concrete'"):
        load_dataset("concret")


def test_a_download_is_cached(served_file, cache, tmp_path):
    X, y = datasets._downloaded(served_file, "second")
    assert (X.to_dict("list"), y.name, y.tolist()) == ({"a": [1, 5], "b": [2, 6]}, "cold", [40, 80])
    assert (cache / "set.txt").read_bytes() == CONTENT
    (tmp_path / "set.txt").unlink()
    assert datasets._downloaded(served_file, "first")[1].tolist() == [30, 70]


def test_a_changed_file_is_discarded(served_file, cache, tmp_path):
    (tmp_path / "set.txt").write_bytes(CONTENT * 2)
    with pytest.raises(SbvizError, match="wrong checksum"):
        datasets._downloaded(served_file, "first")
    assert not list(cache.iterdir())


def test_a_failed_download_says_where_to_put_the_file(served_file, cache, tmp_path):
    (tmp_path / "set.txt").unlink()
    with pytest.raises(SbvizError) as error:
        datasets._downloaded(served_file, "first")
    assert f"save {served_file['url']} as {cache / 'set.txt'}" in str(error.value)

import numpy as np
import pytest

import sbviz
from sbviz import memory
from sbviz.errors import InputError
from sbviz.gp.engine import Engine


@pytest.fixture
def container(tmp_path, monkeypatch):
    def limit(most, used=0):
        (tmp_path / "memory.max").write_text(f"{most}\n")
        (tmp_path / "memory.stat").write_text(f"anon {used}\nfile 999999999\n")

    monkeypatch.setattr(memory, "_CONTAINER", tmp_path)
    return limit


def paper_run(rows):
    X = np.random.default_rng(0).uniform(size=(rows, 3))
    data = sbviz.Data.from_arrays(X, X[:, 0] * np.sin(9 * X[:, 1]))
    return sbviz.Run(data, sbviz.Settings.for_algorithm("rdo+ls+xls"))


def test_a_container_limits_what_is_available(container):
    container(3000, used=1000)
    assert memory.available_bytes() == 2000
    container("max")
    assert memory.available_bytes() > 10**6


def test_a_run_that_cannot_fit_is_refused_before_it_starts(container):
    container(100_000_000)
    with pytest.raises(InputError, match=r"50,000 rows.*0\.10 GB is available.*'auto'"):
        paper_run(50_000)


def test_little_memory_changes_no_result(container):
    plenty = list(paper_run(1000).advance(3))
    container(3_000_000)
    assert [event.best for event in paper_run(1000).advance(3)] == [event.best for event in plenty]


def test_running_out_of_memory_names_the_settings_and_keeps_the_run(monkeypatch):
    run = paper_run(50)
    list(run.advance(2))

    def fail(*_):
        raise MemoryError

    with monkeypatch.context() as patch:
        patch.setattr(Engine, "graft", fail)
        with pytest.raises(InputError, match=r"out of memory.*population_size"):
            list(run.advance(2))
    assert [event.number for event in run.advance(1)] == [3]

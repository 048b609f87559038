"""A full disk, or a kill in the middle of a write, leaves the old file whole."""

import os
import signal
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

import sbviz
from sbviz.cli import main
from sbviz.study.datasets import named_datasets
from sbviz.study.store import Store
from tests.storage.damaging import X, Y, make
from tests.storage.make_examples import FOLDER

resource = pytest.importorskip("resource", reason="needs a limit on the size of files")
# A kill needs a process of its own, and a fork saves starting Python again.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@contextmanager
def files_of_at_most(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def on_a_full_disk(write, size):
    with files_of_at_most(size), pytest.raises(sbviz.SbvizError, match=r"Cannot (write|use)"):
        write()


def killed(write, size):
    """The system ends the process at the very byte that passes the limit."""
    if not (child := os.fork()):
        try:
            signal.alarm(120)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
            with files_of_at_most(size):
                write()
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGXFSZ


def save_run(path):
    sbviz.save(sbviz.load(FOLDER / "run.sbviz"), path)


def write_report(path):
    model, rows = FOLDER / "bayesian-tree.sbviz", Path(path).parent.with_suffix(".csv")
    X.join(Y).to_csv(rows, index=False)
    result = CliRunner().invoke(main, ["report", str(model), str(rows), "-o", path])
    if result.exit_code:
        raise sbviz.SbvizError(result.output)


def export_steps(path):
    stepper = sbviz.step_through()
    try:
        stepper.export(path)
    finally:
        stepper.close()


@pytest.mark.parametrize("write", [save_run, write_report, export_steps])
def test_a_failed_write_leaves_the_old_file_whole(write, tmp_path):
    path = tmp_path / "old"
    write(str(path))
    half = path.stat().st_size // 2
    path.write_text("old")
    on_a_full_disk(lambda: write(str(path)), half)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
    killed(lambda: write(str(path)), half)
    assert path.read_text() == "old"


def test_a_failed_write_leaves_a_study_whole(tmp_path):
    room, before = len(make("study", tmp_path)) + 10_000, sbviz.load_study(tmp_path)
    larger = replace(before.plan, datasets=named_datasets("concrete"))
    for fail in (on_a_full_disk, killed):
        fail(lambda: Store(tmp_path).register(larger), room)
        after = sbviz.load_study(tmp_path)
        assert after.summary() == before.summary()
        assert after.results.equals(before.results)

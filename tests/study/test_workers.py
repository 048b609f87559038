"""Real processes: local workers, a Dask cluster on loopback, and a study that is killed."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from click.testing import CliRunner
from distributed import Client, LocalCluster

import sbviz
from sbviz.cli import main
from sbviz.study.comparing import IncompleteStudyWarning
from tests.browser import ROOT
from tests.study.examples import (
    RDO,
    SGP,
    Mean,
    assert_same_answers,
    fits,
    in_this_process,
    plan_of,
)
from tests.waiting import wait_until


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
        "local_directory": str(tmp_path_factory.mktemp("dask")),
    }
    with LocalCluster(**options) as cluster, Client(cluster) as connected:
        yield connected


def test_a_cluster_gives_the_local_results_though_a_worker_is_killed(client, tmp_path):
    study = ["cubic", "bump"], {"sgp": SGP, "mean": Mean(str(tmp_path)), "rdo": RDO}
    local = sbviz.compare(*study, seeds=4, generations=4, n_jobs=2)
    assert len(local.results) == 24
    assert_same_answers(local, in_this_process(plan_of(*study, seeds=4)))

    workers = set(client.run(os.getpid).values())
    (tmp_path / "die-once-2").touch()
    (tmp_path / "fits").unlink()
    remote = sbviz.compare(*study, seeds=4, generations=4, client=client, store=tmp_path / "store")
    assert any(not psutil.pid_exists(worker) for worker in workers)
    assert [seed for seed, _ in fits(tmp_path)].count(2) >= 3
    assert_same_answers(remote, local)
    assert_same_answers(sbviz.load_study(tmp_path / "store"), local)


def test_the_command_runs_a_file_on_a_cluster_and_reports_failures(client, tmp_path):
    X, y = sbviz.load_dataset("bump")
    y.to_frame().join(X).to_csv(tmp_path / "plant.csv", index=False)
    store, broken = str(tmp_path / "store"), "random-forest(max_depth=-1)"
    command = ["compare", str(tmp_path / "plant.csv"), "--target", "y", "--store", store]
    command += ["--seeds", "2", "--generations", "4", "--scheduler", client.scheduler.address]
    result = CliRunner().invoke(main, [*command, "-a", RDO, "-a", broken])
    assert result.exit_code == 1
    assert f"2 runs of {broken} failed" in result.stderr
    expected = in_this_process(plan_of({"plant": "bump"}, RDO, seeds=2))
    assert sbviz.load_study(store).results["test_nmse"].equals(expected.results["test_nmse"])

    result = CliRunner().invoke(main, [*command, "-a", RDO, "--latex"])
    assert result.exit_code == 0
    assert expected.table().to_latex() in result.stdout


def test_runs_that_fail_or_crash_are_reported_and_tried_again_later(tmp_path):
    for trouble in ("raise-1", "die-2"):
        (tmp_path / trouble).touch()
    options = {"seeds": 4, "n_jobs": 1, "store": tmp_path / "store"}
    with pytest.warns(IncompleteStudyWarning, match="2 runs of mean failed.*on request"):
        study = sbviz.compare("cubic", {"mean": Mean(str(tmp_path))}, **options)
    assert list(study.results["seed"]) == [0, 3]
    assert "died" in study.failures["error"][1]
    assert sbviz.load_study(options["store"]).failures.equals(study.failures)

    for name in ("raise-1", "die-2", "fits"):
        (tmp_path / name).unlink()
    sbviz.compare("cubic", {"mean": Mean(str(tmp_path))}, **options)
    assert [seed for seed, _ in fits(tmp_path)] == [1, 2]
    assert len(sbviz.load_study(options["store"]).results) == 4


SCRIPT = """
import signal, sys, sbviz
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
from tests.study.examples import Mean
sbviz.compare("cubic", {"mean": Mean(sys.argv[1])}, seeds=6, n_jobs=1, store=sys.argv[1])
"""


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(process).status() == psutil.STATUS_ZOMBIE
    return True


def stop_at(seed, how, folder):
    """Run the study until it is inside that seed's fit, stop it, and return what it said."""
    (folder / f"wait-{seed}").touch()
    command = [sys.executable, "-c", SCRIPT, str(folder)]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True) as study:
        try:
            wait_until(lambda: seed in dict(fits(folder)) or study.poll())
            wait_until(lambda: len(sbviz.load_study(folder).results) == seed)
            study.send_signal(how)
            study.wait(300)
            wait_until(lambda: has_ended(dict(fits(folder))[seed]))
        finally:
            study.kill()
            (folder / f"wait-{seed}").unlink()
        return study.stderr.read()


def test_a_killed_or_interrupted_study_leaves_no_worker_and_resumes_and_grows(tmp_path):
    stop_at(2, signal.SIGKILL, tmp_path)
    assert "unfinished, with 2 runs to go" in stop_at(4, signal.SIGINT, tmp_path)
    before = sbviz.load_study(tmp_path).results

    algorithms = {"mean": Mean(str(tmp_path)), "sgp": SGP}
    study = sbviz.compare("cubic", algorithms, seeds=7, n_jobs=1, store=tmp_path)
    assert [seed for seed, _ in fits(tmp_path)] == [0, 1, 2, 2, 3, 4, 4, 5, 6]
    assert len(study.results.merge(before)) == 4
    assert_same_answers(study, in_this_process(plan_of("cubic", algorithms, 7, generations=None)))

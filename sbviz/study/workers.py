"""Where runs happen: in local processes or on a Dask cluster. Both yield runs as they end."""

import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from typing import Any

import psutil
from joblib.externals.loky import ProcessPoolExecutor

from sbviz.errors import SbvizError
from sbviz.study.record import Plan
from sbviz.study.trials import Key, Outcome, run_trial

Finished = Generator[tuple[Key, Outcome], None, None]

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_DIED = Outcome(error="Its worker process died twice, perhaps for lack of memory.")


def run_locally(plan: Plan, keys: Sequence[Key], processes: int) -> Finished:
    """Each process is a pool of its own, so that one that dies takes no other run with it."""
    waiting, retried = deque(keys), set()
    pools = [_new_pool() for _ in range(min(processes, len(keys)))]
    running: dict[Future[Outcome], tuple[Key, int]] = {}

    def start_next(slot: int) -> None:
        if waiting:
            key = waiting.popleft()
            arguments = plan.datasets[key.dataset], plan.algorithms[key.algorithm], key.seed
            running[pools[slot].submit(run_trial, *arguments, plan.test_share)] = key, slot

    try:
        for slot in range(len(pools)):
            start_next(slot)
        while running:
            future = wait(running, return_when=FIRST_COMPLETED).done.pop()
            (key, slot), error = running.pop(future), future.exception()
            if not isinstance(error, BrokenExecutor):
                start_next(slot)
                yield key, Outcome.failure(error) if error else future.result()
                continue
            pools[slot].shutdown()
            pools[slot] = _new_pool()
            if key in retried:
                yield key, _DIED
            else:
                retried.add(key)
                waiting.appendleft(key)
            start_next(slot)
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=True)


def _new_pool() -> Any:
    return ProcessPoolExecutor(1, initializer=_serve, initargs=(os.getpid(),), env=_ONE_THREAD)


def _serve(parent: int) -> None:
    """A worker leaves Ctrl+C to its study, and ends with it even if that is killed."""

    def end_with_parent() -> None:
        try:
            psutil.Process(parent).wait()
        finally:
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def run_on_cluster(plan: Plan, keys: Sequence[Key], client: Any) -> Finished:
    """Rows travel as tasks and are not scattered, so the scheduler can replace a lost copy."""
    from distributed import as_completed

    rows = {
        name: client.submit(_same, plan.datasets[name], pure=False)
        for name in {key.dataset for key in keys}
    }
    running = {}
    try:
        for order, key in enumerate(keys):
            arguments = rows[key.dataset], plan.algorithms[key.algorithm], key.seed, plan.test_share
            running[client.submit(run_trial, *arguments, pure=False, priority=-order)] = key
        for future in as_completed(running, loop=client.loop):
            try:
                outcome = future.result()
            except CancelledError as error:
                raise SbvizError(f"The cluster dropped the study: {error}") from error
            except Exception as error:  # noqa: BLE001 - one run's failure must not end the rest
                outcome = Outcome.failure(error)
            yield running.pop(future), outcome
    finally:
        if client.status == "running":
            client.cancel([*running, *rows.values()])


def _same(rows: object) -> object:
    return rows

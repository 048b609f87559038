"""Refusing a job that cannot fit, before the system would kill the process for it."""

from pathlib import Path

import psutil

from sbviz.errors import InputError

_CONTAINER = Path("/sys/fs/cgroup")
_NOT_WORTH_ASKING = 20_000_000


def _left_in_container() -> float:
    """A hub or a container may allow far less than its machine has. Cached files can be evicted."""
    try:
        usage = dict(map(str.split, (_CONTAINER / "memory.stat").read_text().splitlines()))
        return int((_CONTAINER / "memory.max").read_text()) - int(usage["anon"])
    except (OSError, ValueError):  # no container, or "max"
        return float("inf")


def _left_of_address_space() -> float:
    """What `ulimit -v` leaves, on the systems that have it."""
    process = psutil.Process()
    limit = process.rlimit(psutil.RLIMIT_AS)[0] if hasattr(psutil, "RLIMIT_AS") else -1
    return limit - process.memory_info().vms if limit > 0 else float("inf")


def available_bytes() -> int:
    free = psutil.virtual_memory().available
    return max(int(min(free, _left_in_container(), _left_of_address_space())), 0)


def require_memory(needed_bytes: float, what: str, advice: str) -> None:
    """Raise "`what` needs about 3.1 GB of memory, but 2.0 GB is available. `advice`"."""
    if needed_bytes > _NOT_WORTH_ASKING and needed_bytes > (available := available_bytes()):
        raise InputError(
            f"{what} needs about {needed_bytes / 1e9:,.2f} GB of memory, but "
            f"{available / 1e9:,.2f} GB is available. {advice}"
        )

"""How kernels are compiled and cached.

Kernels release the GIL and allocate nothing: without numba's reference counts, taking a row of
an array is free. They use no fast-math, so NaN and infinity survive and sums keep their order.
"""

import contextlib
import functools
import hashlib
import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

Compiled = TypeVar("Compiled", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


@functools.cache
def _sources(module: Path) -> frozenset[Path]:
    """A module and those of sbviz that it imports, directly or not."""
    root = Path(__file__).parent
    names = re.findall(r"^from sbviz\.([\w.]+) import", module.read_text("utf-8"), re.MULTILINE)
    imported = (root / f"{name.replace('.', '/')}.py" for name in names)
    return frozenset([module]).union(*(_sources(path) for path in imported if path.exists()))


@functools.cache
def _sources_digest(module: Path) -> bytes:
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(_sources(module))))).digest()


def kernel(function: Compiled) -> Compiled:
    """Compile a function that Python calls, and keep the result on disk where that is possible."""
    dispatcher: Any = numba.njit(nogil=True, **_OPTIONS)(function)  # type: ignore[call-overload]
    with contextlib.suppress(RuntimeError):  # raised when no cache folder is writable
        cache: Any = FunctionCache(function)
        # numba watches only the kernel's own file, and would keep stale copies of its callees.
        cache._cache_file._source_stamp = _sources_digest(Path(inspect.getfile(function)))
        dispatcher._cache = cache
    return cast(Compiled, dispatcher)


def step(function: Compiled) -> Compiled:
    """Make a function callable from kernels. It is compiled into them, with no Python entry."""
    return register_jitable(**_OPTIONS)(function)


def inlined_step(function: Compiled) -> Compiled:
    """A short step in a hot loop, whose many array arguments would cost more than its work."""
    return register_jitable(**_OPTIONS, forceinline=True)(function)


def viewing_step(function: Compiled) -> Compiled:
    """A step that returns a view of an argument, which numba allows only with counts compiled in.

    Arrays that came through a kernel carry no count, so nothing is counted when it runs.
    """
    options = _OPTIONS | {"_nrt": True}
    return register_jitable(**options)(function)

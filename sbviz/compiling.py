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
from numba.core import compiler, types
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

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


class _StepLibrary(JITCodeLibrary):
    """Code that is only ever linked into kernels, and is optimised and built there.

    numba would do both for each step too, with all its callees, which doubles the first wait.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _widened(kind: Any) -> Any:
    """One version of a step serves literals and all signed integers."""
    kind = types.unliteral(kind)
    return types.int64 if kind in types.signed_domain else kind


def _register_step(function: Compiled, **options: bool) -> Compiled:
    flags: Any = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.error_model, flags.nrt = _OPTIONS["error_model"], False
    for name, value in options.items():
        setattr(flags, name, value)

    @functools.cache
    def compiled(kinds: tuple[Any, ...]) -> Any:
        typing, target = cpu_target.typing_context, cpu_target.target_context
        library = _StepLibrary(target.codegen(), function.__name__)  # type: ignore[no-untyped-call]
        return compiler.compile_extra(typing, target, function, kinds, None, flags, {}, library)

    class Typing(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, kinds: tuple[Any, ...], _keywords: Any) -> Any:
            return compiled(tuple(map(_widened, kinds))).signature

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = compiled(signature.args)
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, arguments)

    infer_global(function, types.Function(Typing))
    lower_builtin(function, types.VarArg(types.Any))(call)
    return function


def step(function: Compiled) -> Compiled:
    """Make a function callable from kernels, by position only. It is compiled into them."""
    return _register_step(function)


def inlined_step(function: Compiled) -> Compiled:
    """A short step, maybe a viewing one, whose array arguments would cost more than its work."""
    return _register_step(function, forceinline=True, nrt=True)


def viewing_step(function: Compiled) -> Compiled:
    """A step that returns a view of an argument, which numba allows only with counts compiled in.

    Arrays that came through a kernel carry no count, so nothing is counted when it runs.
    """
    return _register_step(function, nrt=True)

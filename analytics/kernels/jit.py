"""How kernels are compiled: once an install, free of the GIL, and without reference counts.

A kernel cannot allocate, so its caller passes all its memory in. In return, arrays pass between
helpers for free, where each would otherwise cost an atomic count that threads fight over.
"""

import logging
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import event

_njit: Any = numba.njit
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
# Numba holds a cached kernel against its own file only, though helpers and tuple types from other files
# are compiled into it. With all the source in its name, no upgrade can run or trip over stale code.
_SOURCE = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))))


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls, and keep the machine code on disk."""
    function.__qualname__ += f"_{_SOURCE:08x}"
    return _njit(cache=True, **_OPTIONS)(function)


def helper(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile a function that only kernels call, into its callers."""
    return _njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS, **options)(function)


class _CompileNotice(event.Listener):
    """Logs once that the wait is a compilation. Numba sends no event for a cached kernel."""

    told = False

    def on_start(self, event: event.Event) -> None:
        if not self.told:
            self.told = True
            logging.getLogger("lidgraph").info("Compiling kernels for this machine. Later runs reuse them.")

    def on_end(self, event: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())

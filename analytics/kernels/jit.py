"""How kernels are compiled: once an install, free of the GIL, and without reference counts.

A kernel cannot allocate, so its caller passes all its memory in. In return, arrays pass between
helpers for free, where each would otherwise cost an atomic count that threads fight over.
"""

import logging
from collections.abc import Callable
from typing import Any

import numba
from numba.core import event

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls, and keep the machine code on disk."""
    return numba.njit(cache=True, no_cfunc_wrapper=True, **_OPTIONS)(function)


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that only kernels call, into its callers."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)(function)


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

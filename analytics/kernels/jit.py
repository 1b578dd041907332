"""How kernels are compiled: once an install, free of the GIL, and without reference counts.

A kernel cannot allocate, so its caller passes all its memory in. In return, arrays pass between
helpers for free, where each would otherwise cost an atomic count that threads fight over.
"""

import inspect
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import config as numba_config
from numba.core import event
from platformdirs import user_cache_dir

from .sources import checksum

_njit: Any = numba.njit
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_kernels: set[Any] = set()


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls, and keep the machine code on disk."""
    # Numba holds a cached kernel against its own file only, though helpers and tuple types from other files
    # are compiled into it. With their checksum in its name, no upgrade can run or trip over stale code.
    function.__qualname__ += "_" + checksum(Path(inspect.getfile(function)))
    compiled = _njit(**_OPTIONS)(function)
    _cache(compiled)
    _kernels.add(compiled)
    return compiled


def _cache(compiled: Any) -> None:
    """Not beside the source: pip would leave those files behind, and their folder would hide an editable install."""
    config: Any = numba_config
    chosen = config.CACHE_DIR
    config.CACHE_DIR = chosen or user_cache_dir("lidgraph")
    try:
        with suppress(RuntimeError):  # No folder can be written, so each process compiles for itself.
            compiled.enable_caching()
    finally:
        config.CACHE_DIR = chosen


def helper(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile a function that only kernels call, into its callers."""
    return _njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS, **options)(function)


@cache
def _announce(cached: bool) -> None:
    later = "Later runs reuse them." if cached else "To keep them, set NUMBA_CACHE_DIR to a folder that you can write."
    logging.getLogger("lidgraph").info("Compiling kernels for this machine. %s", later)


def _delete_outdated(module: Path, folder: Path) -> None:
    for file in folder.glob(f"{module.stem}.*.nb[ic]"):
        if f"_{checksum(module)}-" not in file.name:
            with suppress(OSError):
                file.unlink()


class _Compilations(event.Listener):
    """Says once why there is a wait, and clears out older machine code. Numba sends no event for a cached kernel."""

    def on_start(self, event: Any) -> None:
        compiled = event.data["dispatcher"]
        if compiled in _kernels:
            folder = compiled.stats.cache_path
            _announce(folder is not None)
            if folder is not None:
                _delete_outdated(Path(inspect.getfile(compiled.py_func)), Path(folder))

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Compilations())

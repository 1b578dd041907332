"""A command's connection and progress display."""

import sys
from typing import TYPE_CHECKING, Any

import click

from ..graphstore import connect

if TYPE_CHECKING:
    from ..graphstore.store import Store


def terminal_progress() -> Any:
    """Progress bars that end with the command; None unless standard error is a terminal."""
    if not sys.stderr.isatty():
        return None
    from .progress import TerminalProgress

    progress = TerminalProgress()
    click.get_current_context().call_on_close(progress.close)
    return progress


def open_store() -> "Store":
    return connect(progress=terminal_progress())


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user gave. The library fills in the rest."""
    return {name: value for name, value in options.items() if value is not None and value != ()}

"""Progress bars on standard error, for phases that last long enough to need one."""

import time
from typing import Any

from ..analytics.runtime import Progress

_DELAY = 0.3


class TerminalProgress(Progress):
    """Shows the task in hand, with an estimate of the time left, and leaves nothing behind."""

    def __init__(self) -> None:
        self._bars: Any = None
        self._began: dict[str, float] = {}
        self._shown: dict[str, Any] = {}

    def update(self, task: str, done: float, total: float, detail: str = "") -> None:
        if done >= total:
            self._began.pop(task, None)
            if task in self._shown:
                self._bars.remove_task(self._shown.pop(task))
                if not self._shown:
                    self.close()
        elif time.monotonic() - self._began.setdefault(task, time.monotonic()) > _DELAY:
            if task not in self._shown:
                self._shown[task] = self._started().add_task(task, completed=done, detail="")
            self._bars.update(self._shown[task], completed=done, total=total, detail=detail)

    def _started(self) -> Any:
        if self._bars is None:
            from rich import progress
            from rich.console import Console

            columns = (*progress.Progress.get_default_columns(), progress.TextColumn("{task.fields[detail]}"))
            self._bars = progress.Progress(
                *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._bars.start()
        return self._bars

    def close(self) -> None:
        if self._bars is not None:
            self._bars.stop()
        self._bars, self._shown = None, {}

"""An embedding kept on disk until its write-back is complete, so that a crash costs no training."""

import hashlib
import json
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..local.home import home_folder, private_folder
from .context import Job


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def _folder(job: Job) -> Path:
    return home_folder() / "pending" / _digest([job.db.uri, job.db.name, job.graph])


def forget_graph(job: Job) -> None:
    shutil.rmtree(_folder(job), ignore_errors=True)


class Pending:
    """The one file of a graph's result. It is used again only for the same ``inputs``."""

    def __init__(self, job: Job, result: str, inputs: Any) -> None:
        self._job, self._inputs = job, _digest(inputs)
        self._path = _folder(job) / f"{_digest(result)}.npz"

    def load(self) -> tuple[dict[str, np.ndarray], dict[str, Any]] | None:
        with (
            suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile),
            np.load(self._path) as saved,
        ):
            if saved["inputs"] == self._inputs:
                columns = {name.removeprefix("column"): saved[name] for name in saved if name.startswith("column")}
                return columns, json.loads(str(saved["figures"]))
        return None

    def save(self, columns: dict[str, np.ndarray], figures: dict[str, Any]) -> None:
        arrays: dict[str, Any] = {f"column{suffix}": values for suffix, values in columns.items()}
        try:
            private_folder(self._path.parent)
            np.savez(self._path, inputs=self._inputs, figures=json.dumps(figures), **arrays)
        except OSError as error:  # The vectors are still in memory, so the write can go ahead.
            self.discard()
            self._job.note(f"No spare copy of the vectors could be kept in {self._path.parent}: {error.strerror}.")

    def discard(self) -> None:
        with suppress(OSError):
            self._path.unlink()
            self._path.parent.rmdir()

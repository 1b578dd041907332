"""An embedding kept on disk until its write-back is complete, so that a crash costs no training."""

import json
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ...analytics.embedding import Embedding
from ...analytics.pipeline import Trained
from ..local.home import file_name, home_folder, private_folder
from .context import Job

_ARRAYS = ("vectors", "outgoing", "incoming")


def pending_folder(job: Job) -> Path:
    return home_folder() / "pending" / file_name([job.db.uri, job.db.name, job.name])


class Pending:
    """The one file of a graph's result. It is used again only for the same ``inputs``."""

    def __init__(self, job: Job, result: str, inputs: Any) -> None:
        self._job, self._inputs = job, file_name(inputs)
        self._path = pending_folder(job) / f"{file_name(result)}.npz"

    def load(self) -> Trained | None:
        with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile), np.load(self._path) as saved:
            if saved["inputs"] == self._inputs:
                arrays = {name: saved[name] for name in _ARRAYS if name in saved}
                embedding = Embedding(**arrays, figures=json.loads(str(saved["figures"])))
                return Trained(embedding, Embedding(saved["base"]) if "base" in saved else embedding)
        return None

    def save(self, trained: Trained) -> None:
        embedding, base = trained
        arrays = {name: array for name in _ARRAYS if (array := getattr(embedding, name)) is not None}
        if base is not embedding:
            arrays["base"] = base.vectors
        try:
            private_folder(self._path.parent)
            np.savez(self._path, inputs=self._inputs, figures=json.dumps(embedding.figures), **arrays)
        except OSError as error:  # The vectors are still in memory, so the write can go ahead.
            self.discard()
            self._job.note(f"No spare copy of the vectors could be kept in {self._path.parent}: {error.strerror}.")

    def discard(self) -> None:
        with suppress(OSError):
            self._path.unlink()
            self._path.parent.rmdir()

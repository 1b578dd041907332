"""Where lidgraph keeps its files."""

import hashlib
import json
import os
from pathlib import Path

import platformdirs


def home_folder() -> Path:
    """``LIDGRAPH_HOME``, or the user's data folder. It may not exist yet."""
    return Path(os.environ.get("LIDGRAPH_HOME") or platformdirs.user_data_dir("lidgraph")).expanduser().resolve()


def file_name(value: object) -> str:
    """A name that any file system takes, for whatever JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def private_folder(path: Path) -> Path:
    """Make a folder that only its owner can enter, unless it is there."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step with one that only its owner can read."""
    draft = path.with_suffix(".draft")
    with open(draft, "w", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(text)
    draft.replace(path)

"""Graphs attached with ``--no-write``. Their entries are kept in the home, for a user who may only read."""

import json
from pathlib import Path

from ..database.catalog import Entry, find_entry, parse_entry
from ..database.connection import Database
from ..local.home import file_name, home_folder, private_folder, write_private


def _folder(db: Database) -> Path:
    return home_folder() / "attached" / file_name([db.uri, db.name])


def _path(db: Database, name: str) -> Path:
    return _folder(db) / f"{file_name([name])}.json"


def _read(path: Path) -> Entry:
    return parse_entry(json.loads(path.read_text(encoding="utf-8")))


def keep_unstored(db: Database, entry: Entry) -> None:
    private_folder(_folder(db))
    write_private(_path(db, entry.name), json.dumps(entry.as_properties()))


def find_unstored(db: Database, name: str) -> Entry | None:
    return _read(path) if (path := _path(db, name)).exists() else None


def all_unstored(db: Database) -> list[Entry]:
    return [entry for entry in map(_read, _folder(db).glob("*.json")) if not find_entry(db, entry.name)]


def forget_unstored(db: Database, name: str) -> None:
    _path(db, name).unlink(missing_ok=True)

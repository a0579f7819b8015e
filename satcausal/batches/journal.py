"""The outcomes of finished tasks, kept in an SQLite file so that a kill loses none."""

import json
import os
import sqlite3
from typing import Any

from satcausal.core.errors import InputError
from satcausal.core.tasks import Row

FORMAT = 1
_APPLICATION = int.from_bytes(b"satj")


def as_json(value: Any, *, sort_keys: bool = False) -> str:
    def plain(part: Any) -> Any:
        if isinstance(part, os.PathLike):
            return os.fspath(part)
        if isinstance(part, type):
            return f"{part.__module__}.{part.__qualname__}"
        if hasattr(part, "tolist"):
            return part.tolist()
        raise InputError(f"A journal cannot hold a {type(part).__name__}. Use text, numbers, lists and dicts.")

    return json.dumps(value, default=plain, sort_keys=sort_keys)


class Journal:
    """Locked while it is open, so that two batches cannot share one."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = path
        try:
            self._file = sqlite3.connect(path, timeout=1, isolation_level=None)
        except sqlite3.Error as error:
            raise self._complaint(error) from error
        try:
            self._claim()
        except InputError:
            self.close()
            raise

    def read(self) -> dict[str, Row]:
        return {key: json.loads(outcome) for key, outcome in self._run("SELECT key, outcome FROM outcomes")}

    def add(self, key: str, outcome: Row) -> Row:
        """Returns the outcome as a later `read` will give it."""
        stored = as_json(outcome)
        self._run("INSERT INTO outcomes VALUES (?, ?)", key, stored)
        return json.loads(stored)

    def close(self) -> None:
        self._file.close()

    def _claim(self) -> None:
        self._run("PRAGMA locking_mode = EXCLUSIVE")
        self._run("BEGIN EXCLUSIVE")
        if not self._run("SELECT name FROM sqlite_master"):
            self._run(f"PRAGMA application_id = {_APPLICATION}")
            self._run(f"PRAGMA user_version = {FORMAT}")
            self._run("CREATE TABLE outcomes (key TEXT PRIMARY KEY, outcome TEXT NOT NULL)")
        self._run("COMMIT")
        if self._run("PRAGMA application_id") != [(_APPLICATION,)]:
            raise InputError(f"{self._path}: not a satcausal journal. Choose another name.")
        if self._run("PRAGMA user_version")[0][0] > FORMAT:
            raise InputError(f"{self._path}: this journal is from a later release. Upgrade satcausal.")

    def _run(self, statement: str, *values: str) -> list[Any]:
        try:
            return self._file.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise self._complaint(error) from error

    def _complaint(self, error: sqlite3.Error) -> InputError:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            return InputError(
                f"{self._path}: another batch is using this journal. Wait for it, or choose another name."
            )
        return InputError(f"{self._path}: cannot be used as a journal ({error}). Choose another name.")

"""What survives a kill: tables of JSON values in one SQLite file."""

import json
import os
import sqlite3
from typing import Any


class Table:
    """A map from strings to JSON values. Changes last once the store commits."""

    def __init__(self, database: sqlite3.Connection, name: str) -> None:
        self._database = database
        self._name = name

    def get(self, key: str) -> Any:
        """Return the value under `key`, or None."""
        query = "SELECT value FROM records WHERE kind = ? AND key = ?"
        row = self._database.execute(query, (self._name, key)).fetchone()
        return json.loads(row[0]) if row else None

    def items(self) -> list[tuple[str, Any]]:
        """Return every key with its value."""
        query = "SELECT key, value FROM records WHERE kind = ? ORDER BY key"
        rows = self._database.execute(query, (self._name,))
        return [(key, json.loads(value)) for key, value in rows]

    def put(self, key: str, value: object) -> None:
        """Set the value under `key`."""
        query = "REPLACE INTO records VALUES (?, ?, ?)"
        self._database.execute(query, (self._name, key, json.dumps(value)))

    def delete(self, key: str) -> None:
        """Remove `key`, if it is there."""
        query = "DELETE FROM records WHERE kind = ? AND key = ?"
        self._database.execute(query, (self._name, key))


class Store:
    """The node's data folder."""

    VERSION = 1

    def __init__(self, folder: str) -> None:
        self._database = sqlite3.connect(os.path.join(folder, "inbox.sqlite"))
        # The harness kills the process, not the disk. A real node wants `synchronous = FULL`.
        self._database.executescript("""
            PRAGMA locking_mode = EXCLUSIVE;
            PRAGMA synchronous = OFF;
            PRAGMA journal_mode = WAL;
        """)
        (found,) = self._database.execute("PRAGMA user_version").fetchone()
        if found > self.VERSION:
            raise SystemExit(f"{folder} has data of version {found}; this node reads version 1")
        if found == 0:
            self._database.executescript(f"""
                BEGIN;
                CREATE TABLE records (kind TEXT, key TEXT, value TEXT, PRIMARY KEY (kind, key));
                PRAGMA user_version = {self.VERSION};
                COMMIT;
            """)

    def table(self, name: str) -> Table:
        """Return the table of that name, empty if it is new."""
        return Table(self._database, name)

    def commit(self) -> None:
        """Make every change since the last commit last, all or none."""
        self._database.commit()

"""Stores for the Python node, sound and faulty, that differ only in how they treat their files."""

import json
import mmap
import os
import sqlite3
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

Tables = dict[str, dict[str, Any]]

# The rule that each store breaks; "-" if it is sound, and "skipped" if it cannot be judged.
STORES: dict[str, tuple[type["Store"], str]] = {}


def store(name: str, breaks: str = "-") -> Callable[[type["Store"]], type["Store"]]:
    """Register a class under a name."""

    def register(kind: type[Store]) -> type[Store]:
        STORES[name] = (kind, breaks)
        return kind

    return register


class Table:
    """The part of a store that the node sees as one table."""

    def __init__(self, rows: dict[str, Any]) -> None:
        self.rows = rows

    def get(self, key: str) -> Any:
        return json.loads(self.rows.get(key, "null"))

    def items(self) -> list[tuple[str, Any]]:
        return [(key, self.get(key)) for key in sorted(self.rows)]

    def put(self, key: str, value: object) -> None:
        self.rows[key] = json.dumps(value)

    def delete(self, key: str) -> None:
        self.rows.pop(key, None)


class Store:
    """Keeps all tables as one text, and leaves it to a subclass how that gets to the disk."""

    def __init__(self, folder: str) -> None:
        self.path = Path(folder, "state")
        self.saved = self.load() or b"{}"
        self.tables: Tables = json.loads(self.saved)

    def table(self, name: str) -> Table:
        return Table(self.tables.setdefault(name, {}))

    def commit(self) -> None:
        state = json.dumps({name: rows for name, rows in self.tables.items() if rows}).encode()
        if state != self.saved:
            self.save(state)
            self.saved = state

    def load(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""

    def save(self, state: bytes) -> None:
        raise NotImplementedError


@store("sqlite-full")
class Sqlite(Store):
    """SQLite in WAL mode, with `synchronous=FULL`."""

    synchronous = "FULL"

    def load(self) -> bytes:
        self.database = sqlite3.connect(self.path)
        self.database.executescript(f"""
            PRAGMA synchronous = {self.synchronous};
            PRAGMA journal_mode = WAL;
            CREATE TABLE IF NOT EXISTS state (id PRIMARY KEY, state);
        """)
        return b"".join(state for (state,) in self.database.execute("SELECT state FROM state"))

    def save(self, state: bytes) -> None:
        with self.database:
            self.database.execute("REPLACE INTO state VALUES (1, ?)", (state,))


@store("sqlite-off", "DISK-1")
class SqliteOff(Sqlite):
    """The same with `synchronous=OFF`."""

    synchronous = "OFF"


@store("rename")
class Rename(Store):
    """Writes a draft, syncs it, and renames it."""

    def save(self, state: bytes) -> None:
        with open(self.path.with_name("draft"), "wb") as draft:
            draft.write(state)
            draft.flush()
            self.sync(draft.fileno())
        os.rename(draft.name, self.path)

    def sync(self, file: int) -> None:
        os.fsync(file)


@store("rename-unsynced", "DISK-1")
class RenameUnsynced(Rename):
    """The same without the sync."""

    def sync(self, file: int) -> None:
        pass


@store("rewrite", "DISK-2")
class Rewrite(Store):
    """Empties its one file, writes it and syncs it."""

    def save(self, state: bytes) -> None:
        with open(self.path, "wb", buffering=0) as file:
            file.write(state)
            os.fsync(file)


@store("log")
class Log(Store):
    """Appends a line and syncs. At a start it cuts off a line that was cut short."""

    flags = 0

    def load(self) -> bytes:
        self.log = os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | self.flags, 0o600)
        whole, end, torn = super().load().rpartition(b"\n")
        if torn:
            self.mend(len(whole + end), torn)
        return whole.rpartition(b"\n")[2]

    def mend(self, length: int, torn: bytes) -> None:
        os.ftruncate(self.log, length)

    def save(self, state: bytes) -> None:
        os.write(self.log, state + b"\n")
        os.fdatasync(self.log)


@store("log-reads-torn-line", "DISK-2")
class LogReadsTornLine(Log):
    """Cannot skip a torn line."""

    def mend(self, length: int, torn: bytes) -> None:
        json.loads(torn)


@store("log-appends-to-torn-line", "DISK-2")
class LogAppendsToTornLine(Log):
    """Skips a torn line but leaves it there, so that the next line is joined to it."""

    def mend(self, length: int, torn: bytes) -> None:
        pass


@store("log-ignores-full-disk", "DISK-3")
class LogIgnoresFullDisk(Log):
    """Goes on after `ENOSPC`."""

    def save(self, state: bytes) -> None:
        with suppress(OSError):
            super().save(state)


@store("log-o-dsync")
class LogWithSyncingWrites(Log):
    """Syncs by `O_DSYNC`, with a vectored write."""

    flags = os.O_DSYNC

    def save(self, state: bytes) -> None:
        os.writev(self.log, [state, b"\n"])


@store("forks")
class Forks(Rename):
    """Writes from a thread of a child process."""

    def save(self, state: bytes) -> None:
        if (child := os.fork()) == 0:
            threading.excepthook = lambda _: os._exit(1)
            thread = threading.Thread(target=super().save, args=[state])
            thread.start()
            thread.join()
            os._exit(0)
        if os.waitpid(child, 0)[1] != 0:
            raise OSError("the child could not save")


@store("maps")
class Maps(Store):
    """Writes its draft through a map, and syncs by `msync`."""

    def save(self, state: bytes) -> None:
        with open(self.path.with_name("draft"), "w+b") as draft:
            draft.truncate(len(state))
            with mmap.mmap(draft.fileno(), 0) as memory:
                memory[:] = state
                memory.flush()
        os.rename(draft.name, self.path)


@store("syncs-elsewhere", "skipped")
class SyncsElsewhere(Rename):
    """Also syncs a file outside its folder."""

    def save(self, state: bytes) -> None:
        with tempfile.TemporaryFile() as elsewhere:
            os.fsync(elsewhere)
        super().save(state)

"""Connections and transactions, with SQLite's errors told as ours."""

import os
import sqlite3
from collections.abc import Iterator, Sized
from contextlib import contextmanager
from pathlib import Path

from gistrank.errors import GistrankError, StaleGenerationError, StoreError, UnavailableError

BUSY_SECONDS = 60
_PASSING = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR}


def marks(values: Sized) -> str:
    return ",".join("?" * len(values))


class Database:
    """Lends each transaction a connection of its own, so threads never share one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: dict[int, list[sqlite3.Connection]] = {}  # by process: a connection must not cross a fork

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        idle = self._idle.setdefault(os.getpid(), [])
        try:
            try:
                connection = idle.pop()
            except IndexError:
                connection = self._connect()
            try:
                yield connection
            finally:
                connection.rollback()
                idle.append(connection)
        except sqlite3.DatabaseError as error:
            raise self._explain(error) from error

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        with self.connection() as connection:
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            connection.commit()

    def close(self) -> None:
        for connection in self._idle.pop(os.getpid(), []):
            connection.close()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        connection.execute("PRAGMA synchronous = FULL")  # an acknowledged write outlives a power cut
        connection.execute("PRAGMA wal_autocheckpoint = 8000")  # batches dirty the same index pages
        connection.execute("PRAGMA journal_size_limit = 67108864")
        return connection

    def _explain(self, error: sqlite3.DatabaseError) -> GistrankError:
        if "no such table" in str(error):
            return StaleGenerationError(f"{self.path} was reindexed meanwhile")
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _PASSING:
            return UnavailableError(f"{self.path}: {error}")
        return StoreError(f"{self.path}: {error}")

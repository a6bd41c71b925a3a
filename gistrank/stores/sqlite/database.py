"""Connections and transactions, with SQLite's errors told as ours."""

import os
import sqlite3
from collections.abc import Iterator, Sized
from contextlib import contextmanager
from pathlib import Path

from gistrank.errors import GistrankError, StaleGenerationError, StoreError, UnavailableError

BUSY_SECONDS = 60
_SETTLE_MILLISECONDS = 250  # a file that others keep busy for longer is not idle
# A batch's pages would spill from the usual cache. A service has too many connections to give each more.
_USUAL_KB, _WRITING_KB = 2000, 32_000
_PASSING = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR}


def marks(values: Sized) -> str:
    return ",".join("?" * len(values))


class Database:
    """One file, and never another that takes its name. Each transaction is lent a connection of its own."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: dict[int, list[sqlite3.Connection]] = {}  # by process: a connection must not cross a fork
        self._file: tuple[int, ...] | None = None
        self._frozen = False

    def was_replaced(self) -> bool:
        """Whether the file that was opened has been removed since, or another has taken its place."""
        return self._file is not None and self._file != self._identity()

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
            if write:
                self._check_file()
                connection.execute(f"PRAGMA cache_size = -{_WRITING_KB}")
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            connection.commit()
            if write:
                connection.execute(f"PRAGMA cache_size = -{_USUAL_KB}")
                self._check_file()

    def settle(self) -> None:
        """Move the write-ahead log into the file, so that a copy of the file alone is whole."""
        with self.connection() as connection:
            connection.execute(f"PRAGMA busy_timeout = {_SETTLE_MILLISECONDS}")
            try:
                if not self._frozen:
                    connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                connection.execute(f"PRAGMA busy_timeout = {1000 * BUSY_SECONDS}")

    def close(self) -> None:
        for connection in self._idle.pop(os.getpid(), []):
            connection.close()

    def _connect(self) -> sqlite3.Connection:
        self._check_file()
        # On a read-only mount SQLite cannot make its log. With no log there, the file is all that it needs.
        self._frozen = not os.access(self.path.parent, os.W_OK) and not Path(f"{self.path}-wal").exists()
        address = self.path.as_uri() + ("?immutable=1" if self._frozen else "")
        connection = sqlite3.connect(
            address, BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
        )
        self._file = self._identity()
        connection.execute("PRAGMA synchronous = FULL")  # an acknowledged write outlives a power cut
        connection.execute("PRAGMA wal_autocheckpoint = 8000")  # batches dirty the same index pages
        connection.execute("PRAGMA journal_size_limit = 67108864")
        return connection

    def _identity(self) -> tuple[int, ...]:
        try:
            found = self.path.stat()
        except OSError:
            return ()
        return found.st_dev, found.st_ino, found.st_mtime_ns if self._frozen else 0

    def _check_file(self) -> None:
        if self.was_replaced():
            raise UnavailableError(f"{self.path} was removed or replaced meanwhile; try again")

    def _explain(self, error: sqlite3.DatabaseError) -> GistrankError:
        if "no such table" in str(error):
            return StaleGenerationError(f"{self.path} was reindexed meanwhile")
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _PASSING:
            return UnavailableError(f"{self.path}: {error}")
        return StoreError(f"{self.path}: {error}")

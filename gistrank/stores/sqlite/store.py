"""The file as a whole: its generations and its editors' rules."""

import json
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from gistrank.errors import StoreError, UnavailableError
from gistrank.records import Json
from gistrank.stores.protocol import Generation, IndexRecord, Shelf
from gistrank.stores.sqlite import schema
from gistrank.stores.sqlite.database import BUSY_SECONDS, Database
from gistrank.stores.sqlite.generation import SqliteGeneration
from gistrank.stores.sqlite.shelf import SqliteShelf


class SqliteStore:
    is_remote = False

    def __init__(self, path: str) -> None:
        self._path = Path(path).expanduser().resolve()
        self._database = Database(self._path)
        self._opened: dict[str, SqliteGeneration] = {}  # by record: each keeps its vectors in memory
        self._is_ours = False
        self.name = self._path.stem
        self.location = str(self._path)

    def live(self) -> Generation | None:
        rows = self._select("SELECT record FROM generations WHERE live")
        if rows and rows[0] not in self._opened:
            self._opened.clear()
        return self._open(rows[0]) if rows else None

    def generations(self) -> list[Generation]:
        return [
            self._open(record) for record in self._select("SELECT record FROM generations ORDER BY number")
        ]

    def create(self, record: IndexRecord) -> Generation:
        if not self._exists():
            self._start_file()
        number = record.generation
        with self._database.transaction(write=True) as db:
            for statement in schema.CATALOGUE:
                db.execute(statement)
            row = (number, json.dumps(asdict(record)), number == 1)
            if db.execute("INSERT OR IGNORE INTO generations VALUES (?, ?, ?)", row).rowcount:
                for statement in schema.GENERATION:
                    db.execute(statement.format(g=number))
            return self._open(
                *db.execute("SELECT record FROM generations WHERE number = ?", [number]).fetchone()
            )

    def promote(self, generation: Generation) -> None:
        with self._database.transaction(write=True) as db:
            SqliteGeneration(self._database, generation.record).check_current(db)
            db.execute("UPDATE generations SET live = number = ?", [generation.record.generation])
        self._database.settle()

    def drop(self, generation: Generation) -> None:
        number = generation.record.generation
        with self._database.transaction(write=True) as db:
            if db.execute("DELETE FROM generations WHERE number = ? AND NOT live", [number]).rowcount:
                for table in schema.TABLES:
                    db.execute(f"DROP TABLE IF EXISTS {table}_{number}")
        self._opened = {text: kept for text, kept in self._opened.items() if kept is not generation}
        self._database.settle()

    def rules(self) -> list[Json]:
        return [json.loads(rule) for rule in self._select("SELECT rule FROM rules ORDER BY number")]

    def add_rule(self, rule: Json) -> None:
        with self._database.transaction(write=True) as db:
            db.execute("INSERT INTO rules (rule) VALUES (?)", [json.dumps(rule)])
        self._database.settle()

    def shelf(self, name: str) -> Shelf:
        return SqliteShelf(self._database, name)

    def was_replaced(self) -> bool:
        return self._database.was_replaced()

    def cluster_id(self) -> None:
        return None

    def health(self) -> list[tuple[str, bool, str]]:
        findings = self._select("PRAGMA quick_check")
        return [("file", findings == ["ok"], "; ".join(findings[:3]))] if findings else []

    def close(self) -> None:
        self._opened.clear()
        self._database.close()

    def _open(self, record: str) -> SqliteGeneration:
        if opened := self._opened.get(record):
            return opened
        stored = IndexRecord.from_stored(json.loads(record), self.location)
        return self._opened.setdefault(record, SqliteGeneration(self._database, stored))

    def _select(self, sql: str) -> list[Any]:
        if not self._exists():
            return []
        with self._database.connection() as db:
            return [value for (value,) in db.execute(sql)]

    def _exists(self) -> bool:
        if not self._is_ours and self._path.exists():
            with self._database.transaction() as db:
                self._is_ours = db.execute("PRAGMA application_id").fetchone()[0] == schema.APPLICATION_ID
                if not self._is_ours and db.execute("SELECT 1 FROM sqlite_master").fetchone():
                    raise StoreError(f"{self.location} is another program's database; name another --store")
        return self._is_ours

    def _start_file(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # A process that still has a removed file open keeps its log, and the new file must not share that.
        logs = [log for end in ("wal", "shm") if (log := Path(f"{self._path}-{end}")).exists()]
        for log in () if self._path.exists() else logs:
            log.unlink(missing_ok=True)
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                with self._database.connection() as db:
                    db.execute("PRAGMA journal_mode = WAL")
                return
            except UnavailableError:  # this one statement does not wait for another process's lock
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.05)

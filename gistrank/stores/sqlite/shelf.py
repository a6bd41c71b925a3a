"""Numbered values, in a table of their own."""

from dataclasses import dataclass

from gistrank.stores.sqlite.database import Database


@dataclass(frozen=True, slots=True)
class SqliteShelf:
    database: Database
    name: str

    def number(self) -> int:
        return int(self._select("number")[0])

    def read(self) -> tuple[int, bytes]:
        return self._select("number, value")

    def publish(self, number: int, value: bytes) -> bool:
        with self.database.transaction(write=True) as db:
            db.execute("CREATE TABLE IF NOT EXISTS shelf (name TEXT PRIMARY KEY, number INTEGER, value BLOB)")
            changed = db.execute(
                """INSERT INTO shelf VALUES (?, ?, ?) ON CONFLICT DO UPDATE
                   SET number = excluded.number, value = excluded.value WHERE number < excluded.number""",
                [self.name, number, value],
            )
        self.database.settle()
        return changed.rowcount > 0

    def _select(self, columns: str) -> tuple[int, bytes]:
        if not self.database.path.exists():
            return 0, b""
        with self.database.connection() as db:
            made = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'shelf'").fetchone()
            found = made and db.execute(f"SELECT {columns} FROM shelf WHERE name = ?", [self.name]).fetchone()
            return found or (0, b"")

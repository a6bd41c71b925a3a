"""Remembering the ids of a stream of any length."""

import sqlite3


class Seen:
    """Kept in a temporary file once it outgrows a few megabytes."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute("CREATE TABLE seen (id TEXT PRIMARY KEY, note BLOB) WITHOUT ROWID")

    def earlier(self, id_: str, note: str = "") -> str | None:
        """The note that the id first came with; None if this is its first time."""
        kept = note.encode(errors="surrogatepass")
        if self._db.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", (id_, kept)).rowcount:
            return None
        (first,) = self._db.execute("SELECT note FROM seen WHERE id = ?", [id_]).fetchone()
        return str(first.decode(errors="surrogatepass"))

    def close(self) -> None:
        self._db.close()

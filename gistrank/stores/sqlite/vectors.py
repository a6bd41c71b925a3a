"""Exact nearest-passage search over vectors kept in memory, brought up to date from the changes alone."""

import threading
from dataclasses import dataclass
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from gistrank.records import Vectors

_LOAD_BATCH = 2048  # documents


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The documents that have passages, by ascending `doc`. Replaced ones stay, but are not `alive`."""

    rows: Vectors
    owners: NDArray[np.intp]  # each row's place among the documents
    docs: NDArray[np.int64]
    alive: NDArray[np.bool_]

    def near(
        self, vector: Vectors, allowed: list[int] | None, floor: float
    ) -> tuple[NDArray[np.int64], Vectors]:
        """The documents whose best passage reaches the floor, and its cosine."""
        cosines = np.full(len(self.docs), -np.inf, np.float32)
        np.maximum.at(cosines, self.owners, self.rows @ vector.astype(np.float32, copy=False))
        eligible = self.alive & (cosines >= floor)
        if allowed is not None:
            eligible &= np.isin(self.docs, allowed)
        return self.docs[eligible], cosines[eligible]


class PassageVectors:
    _loaded: int  # the newest `doc` read so far
    _current: Snapshot

    def __init__(self, generation: int, dimension: int) -> None:
        self._g, self._dimension = generation, dimension
        self._lock = threading.Lock()
        self._clear()

    def snapshot(self, db: Connection) -> Snapshot:
        with self._lock:
            (newest,) = db.execute(f"SELECT coalesce(max(doc), 0) FROM entries_{self._g}").fetchone()
            if newest > self._loaded:
                if len(self._current.docs) > 2 * len(self._places) + _LOAD_BATCH:  # mostly replaced documents
                    self._clear()
                try:
                    self._load(db)
                except BaseException:
                    self._clear()
                    raise
                self._loaded = newest
            return self._current

    def _clear(self) -> None:
        self._loaded = 0
        self._places: dict[str, int] = {}
        self._buffer = np.empty((0, self._dimension), np.float32)
        self._current = Snapshot(self._buffer, np.empty(0, np.intp), np.empty(0, np.int64), np.empty(0, bool))

    def _load(self, db: Connection) -> None:
        """Append only, so that the snapshots that other threads hold stay as they are."""
        old, row_bytes = self._current, 4 * self._dimension
        (size,) = db.execute(
            f"SELECT total(length(vectors)) FROM passages_{self._g} WHERE doc > ?", [self._loaded]
        ).fetchone()
        used, needed = len(old.rows), len(old.rows) + int(size) // row_bytes
        if needed > len(self._buffer):
            self._buffer = np.empty((needed + needed // 4, self._dimension), np.float32)
            self._buffer[:used] = old.rows
        changes = db.execute(
            f"SELECT id, doc, vectors FROM entries_{self._g} LEFT JOIN passages_{self._g} USING (doc) "
            "WHERE doc > ? ORDER BY doc",
            [self._loaded],
        )
        docs: list[int] = []
        alive, counts = old.alive.copy(), []
        while batch := changes.fetchmany(_LOAD_BATCH):
            for id_, doc, blob in batch:
                if id_ in self._places:
                    alive[self._places.pop(id_)] = False
                if blob:
                    self._places[id_] = len(old.docs) + len(docs)
                    docs.append(doc)
                    counts.append(len(blob) // row_bytes)
            rows = np.frombuffer(b"".join(blob for *_, blob in batch if blob), "<f4").reshape(
                -1, self._dimension
            )
            self._buffer[used : used + len(rows)] = rows
            used += len(rows)
        owners = np.repeat(len(old.docs) + np.arange(len(docs)), np.array(counts, np.intp))
        self._current = Snapshot(
            self._buffer[:used],
            np.concatenate([old.owners, owners]),
            np.concatenate([old.docs, np.array(docs, np.int64)]),
            np.concatenate([alive, np.ones(len(docs), bool)]),
        )

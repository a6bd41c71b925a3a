"""All that ranking needs of a document, packed in one binary field: its card.

The server reads that from doc values as it is, where `_source` would have to be decompressed, parsed and
filtered for each hit. A card is:

    4 bytes    n, the number of vectors, little-endian
    n vectors  the document's, then its passages', left out if the only one equals it; each value times 32,767
               as a little-endian int16, which moves a cosine by about 0.00001
    the rest   JSON in UTF-8: [title, text, url, published, tags, tokens, lang, prints, aside, passage ends]
"""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
from pybase64 import b64decode, b64encode_as_string
from pydantic_core import from_json

from gistrank.records import Enrichment, Entry, Vectors
from gistrank.stores.details import prints_of
from gistrank.stores.opensearch.client import encode
from gistrank.stores.protocol import Candidate

MOST_KEPT = 64_000_000  # bytes of cards that an open index remembers: those of 2,000 long posts
_OBJECTS = 3000  # bytes that a card's lists, dicts and strings take besides their content
_SHORT, _SHORT_SCALE = np.dtype("<i2"), 32767


class Card(NamedTuple):
    vector: "Vectors | None"
    passages: Vectors
    fields: list[Any]
    size: int


def pack(entry: Entry, enrichment: Enrichment) -> str:
    rows = [] if enrichment.vector is None else [enrichment.vector]
    if not np.array_equal(rows, enrichment.passages):
        rows.extend(enrichment.passages)
    fields: list[Any] = [enrichment.title, enrichment.text, entry.url, entry.published]
    fields += [dict(entry.tags), dict(enrichment.tokens), enrichment.lang, prints_of(entry)]
    fields += [enrichment.aside, enrichment.passage_ends]
    shorts = np.rint(np.clip(rows, -1, 1) * _SHORT_SCALE).astype(_SHORT)
    card = len(rows).to_bytes(4, "little") + shorts.tobytes() + encode(fields)
    return b64encode_as_string(card)


def unpack(card: str, dimension: int) -> Card:
    packed = b64decode(card + "=" * (-len(card) % 4), validate=True)  # doc values come unpadded
    end = 4 + int.from_bytes(packed[:4], "little") * _SHORT.itemsize * dimension
    rows = np.frombuffer(packed[4:end], _SHORT).reshape(-1, dimension) * np.float32(1 / _SHORT_SCALE)
    size = _OBJECTS + rows.nbytes + len(packed) - end
    return Card(rows[0] if len(rows) else None, rows[len(rows) > 1 :], from_json(packed[end:]), size)


def to_candidates(cards: Mapping[str, Card], vector: "Vectors | None") -> dict[str, Candidate]:
    cosines = []
    if cards and vector is not None:
        # Row by row: a matrix product may round equal rows differently, and copies must tie.
        cosines = np.vecdot(np.concatenate([card.passages for card in cards.values()]), vector).tolist()
    found, end = {}, 0
    for id_, (own, passages, (title, text, url, published, tags, tokens, *rest), _) in cards.items():
        start, end = end, end + len(passages)
        found[id_] = Candidate(id_, title, text, url, published, tags, tokens, own, cosines[start:end], *rest)
    return found


class RecentCards:
    """Sending and unpacking a pool's cards takes a third of a search, so the last used ones are kept.

    A key names one write of one document. So nothing here goes out of date, and the server alone says which
    documents a search may see.
    """

    def __init__(self) -> None:
        self._cards: OrderedDict[Hashable, Card] = OrderedDict()
        self._size, self._lock = 0, threading.Lock()

    def find(self, keys: Mapping[str, Hashable]) -> dict[str, Card]:
        """By id, as the keys are given."""
        with self._lock:
            found = {id_: card for id_, key in keys.items() if (card := self._cards.get(key))}
            for id_ in found:
                self._cards.move_to_end(keys[id_])
        return found

    def keep(self, key: Hashable, card: Card) -> Card:
        with self._lock:
            if self._cards.setdefault(key, card) is card:
                self._size += card.size
            while self._size > MOST_KEPT:
                self._size -= self._cards.popitem(last=False)[1].size
        return card

"""Telling copies from follow-up stories, by word shingles and their MinHash (Broder, 1997).

The model's cosine cannot: it rates a follow-up closer than a copy under a new headline.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, reduce
from hashlib import blake2b
from itertools import chain

import numpy as np

from gistrank.records import Field

SHINGLE = 3
RESEMBLANCE = 0.8  # shared shingles / all shingles; a byline or a mended word stays above it
# A shorter text may be a stock phrase ("No description"), so its title is compared too, and strictly.
SHORT_TEXT, SHORT_RESEMBLANCE = 20, 0.9
# Texts of resemblance r share a band with probability 1 - (1 - r^6)^12: 97% at 0.8, and 1% at 0.3.
BANDS, HASHES_A_BAND = 12, 6
MOST_SUSPECTS = 4  # the likeliest originals of one hit, so that reports on one template cost little
MOST_HOLDERS = 100  # of one band, that are looked at
MOST_VERDICTS = 20_000
_MIXERS = np.frombuffer(
    b"".join(blake2b(bytes([n]), digest_size=8).digest() for n in range(SHINGLE + BANDS * HASHES_A_BAND)),
    "<u8",
) | np.uint64(1)

_BLOCK = 10_000  # shingles hashed at once
_FIGURE = re.compile(r" \d\S*")

Tokens = Mapping[Field, str]

_verdicts: dict[tuple[str, str], bool] = {}  # by two texts' keys; the same pairs meet in many searches


def prints_of(tokens: Tokens) -> list[str]:
    """A key that identical texts share, then the bands, of which copies share one. None for no text."""
    terms = _compared(tokens).encode()
    codes = np.fromiter(map(zlib.crc32, terms.split()), np.uint64)
    if not codes.size:
        return []
    width = min(SHINGLE, len(codes))
    shingles = np.correlate(codes, _MIXERS[:width])
    shingles ^= shingles >> 32
    blocks = (_MIXERS[SHINGLE:, None] * shingles[at : at + _BLOCK] for at in range(0, len(shingles), _BLOCK))
    bands = reduce(np.minimum, (block.min(axis=1) for block in blocks)).astype("<u8").reshape(BANDS, -1)
    parts = [
        terms + b"\n" + tokens.get("aside", "").encode(),
        *(band.tobytes() for band in bands),
    ]
    return [blake2b(part, digest_size=8).hexdigest() for part in parts]


class Copies:
    """Among some documents, each given by its tokens and its prints."""

    def __init__(self, tokens: Sequence[Tokens], prints: Sequence[Sequence[str]]) -> None:
        every = Counter(chain.from_iterable(prints))
        shared = {print_ for print_, holders in every.items() if holders > 1}
        self._prints = {row: own for row, own in enumerate(prints) if not shared.isdisjoint(own)}
        self._text = cache(lambda row: _Text(tokens[row]))

    def groups(self, rows: Iterable[int]) -> list[list[int]]:
        """Each document joins the group of an earlier one that it is a copy of, or starts its own.

        Only these rows and their order decide, so a facet can tell how its documents will fold.
        """
        groups: dict[int, list[int]] = {}
        identical: dict[str, int] = {}
        holders: dict[str, list[int]] = {}
        for row in rows:
            if row not in self._prints:
                groups[row] = [row]
                continue
            key, *bands = self._prints[row]
            first = identical.get(key)
            if first is None:
                first = next(self._originals(row, bands, holders), row)
            for band in bands if first == row else ():
                holders.setdefault(band, []).append(row)
            identical[key] = first
            groups.setdefault(first, []).append(row)
        return list(groups.values())

    def linked(self) -> list[int]:
        """The rows that are a copy of any other. The rest are a group of their own in any selection."""
        found: set[int] = set()
        holders: dict[str, list[int]] = {}
        for row, (_, *bands) in self._prints.items():
            found.update(each for other in self._originals(row, bands, holders) for each in (row, other))
            for band in bands:
                holders.setdefault(band, []).append(row)
        return sorted(found)

    def _originals(self, row: int, bands: Sequence[str], holders: Mapping[str, list[int]]) -> Iterator[int]:
        if not holders.keys().isdisjoint(bands):
            shared = Counter(other for band in bands for other in holders.get(band, [])[-MOST_HOLDERS:])
            for other, _ in shared.most_common(MOST_SUSPECTS):
                if self._is_copy(row, other):
                    yield other

    def _is_copy(self, row: int, other: int) -> bool:
        keys = self._prints[row][0], self._prints[other][0]
        if (verdict := _verdicts.get(keys)) is None:
            if len(_verdicts) >= MOST_VERDICTS:
                _verdicts.clear()
            verdict = _verdicts[keys] = keys[0] == keys[1] or self._text(row).is_copy_of(self._text(other))
        return verdict


class _Text:
    def __init__(self, tokens: Tokens) -> None:
        self.terms = _compared(tokens).split()
        self.resemblance = SHORT_RESEMBLANCE if _is_short(tokens) else RESEMBLANCE
        self.figures = Counter(_FIGURE.findall(f" {_compared(tokens)}"))

    def is_copy_of(self, other: "_Text") -> bool:
        # A daily report or a correction keeps the words, and changes the figures.
        if not (self.figures <= other.figures or other.figures <= self.figures):
            return False
        shared = len(self.shingles & other.shingles)
        needed = max(self.resemblance, other.resemblance)
        return shared >= needed * (len(self.shingles) + len(other.shingles) - shared)

    @cached_property
    def shingles(self) -> set[tuple[str, ...]]:
        starts = range(min(SHINGLE, len(self.terms)))
        return set(zip(*(self.terms[start:] for start in starts), strict=False))


def _is_short(tokens: Tokens) -> bool:
    return tokens["text"].count(" ") + 1 < SHORT_TEXT


def _compared(tokens: Tokens) -> str:
    if _is_short(tokens):
        return f"{tokens['title']} {tokens['text']} {tokens.get('aside', '')}"
    return tokens["text"]

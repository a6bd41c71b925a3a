"""Telling copies from follow-up stories, by word shingles (Broder, 1997).

The model's cosine cannot: it rates a follow-up closer than a copy under a new headline.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from gistrank.ranking.column import Column
from gistrank.ranking.coverage import unit_rows
from gistrank.records import Vectors

SHINGLE = 3
RESEMBLANCE = 0.8  # shared shingles / all shingles; a byline or a mended word stays above it
# A shorter text may be a stock phrase ("No description"), so its title is compared too, and strictly.
SHORT_TEXT, SHORT_RESEMBLANCE = 20, 0.9
# Only hits whose sketches are this alike are compared. Copies' sketches reach 0.89, give or take 0.02.
SUSPECT_COSINE = 0.75
_SKETCH_BITS = 7
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)  # any large odd numbers


class _Print:
    def __init__(self, tokens: str, resemblance: float) -> None:
        self.terms, self.resemblance = tokens.split(), resemblance
        starts = range(min(SHINGLE, len(self.terms)))
        self.shingles = set(zip(*(self.terms[start:] for start in starts), strict=False))

    def is_copy_of(self, other: "_Print") -> bool:
        shared = len(self.shingles & other.shingles)
        if shared < max(self.resemblance, other.resemblance) * (
            len(self.shingles) + len(other.shingles) - shared
        ):
            return False
        # A daily report or a correction keeps the words, and changes the figures.
        return not (self._has_figure_beyond(other) and other._has_figure_beyond(self))

    def _has_figure_beyond(self, other: "_Print") -> bool:
        return any(term[0].isdigit() for term in set(self.terms).difference(other.terms))


def fold_copies(rows: list[int], titles: Sequence[str], texts: Sequence[str]) -> dict[int, list[int]]:
    """Each of the rows that is no copy of an earlier one -> its copies. Hits are given as joined terms."""
    short = [texts[row].count(" ", 0, 50 * SHORT_TEXT) < SHORT_TEXT - 1 for row in rows]
    compared = [
        f"{titles[row]} {texts[row]}".strip() if brief else texts[row]
        for row, brief in zip(rows, short, strict=True)
    ]
    print_of = cache(lambda at: _Print(compared[at], SHORT_RESEMBLANCE if short[at] else RESEMBLANCE))
    sketches = _sketches(compared)
    later, earlier = np.divmod(np.flatnonzero(sketches @ sketches.T >= SUSPECT_COSINE), len(rows))
    originals: dict[int, int] = {}
    for place, other in zip(later[earlier < later].tolist(), earlier[earlier < later].tolist(), strict=True):
        if place in originals or other in originals:
            continue
        if compared[place] == compared[other] or print_of(place).is_copy_of(print_of(other)):
            originals[place] = other
    folded: dict[int, list[int]] = {row: [] for place, row in enumerate(rows) if place not in originals}
    for place, other in originals.items():
        folded[rows[other]].append(rows[place])
    return folded


def _sketches(tokens: Sequence[str]) -> Vectors:
    """Each hit's pairs of words, hashed into a short vector with signs (Weinberger and others, 2009)."""
    column = Column(tokens, (), ())
    heads = column.heads * _MIXERS[0]
    codes = ((heads ^ (heads >> 32)) + np.roll(column.heads, -1)) * _MIXERS[1]
    # A hit's own two runs of counters, to add and to subtract. The gaps between hits count for nothing.
    owners = np.repeat(np.arange(len(tokens)) << (_SKETCH_BITS + 1), np.diff(column.ends, prepend=0))
    cells = owners + (codes >> (63 - _SKETCH_BITS)).astype(np.intp)
    counts = np.bincount(cells[heads != 0], minlength=len(tokens) << (_SKETCH_BITS + 1))
    signed = counts.astype(np.float32).reshape(len(tokens), 2, -1)
    return unit_rows(signed[:, 0] - signed[:, 1])

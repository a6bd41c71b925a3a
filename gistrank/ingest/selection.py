"""Choose among scored candidates: the likeliest first, but no near-repeats, and nothing weak."""

from collections.abc import Iterator

import numpy as np

from gistrank.encoders.protocol import unit
from gistrank.ingest.candidates import Candidates
from gistrank.ingest.embedrank import Pick, nearest
from gistrank.ingest.pieces import Pieces
from gistrank.mmr import Scores, mmr
from gistrank.records import Vectors

# All were chosen on the sets that the weights are fitted to, for F1 at a redundancy under 0.1.
_SHORTLIST = 30  # MMR over all candidates would pick junk, which is what is least like the rest
_CENTRALITY = 2.0  # the log odds that a cosine of 1 to the other candidates adds
_WEAK = 0.15  # of the best candidate's likelihood
_UNRELATED, _REDUNDANT = 0.55, 0.8  # cosines between which two tags turn into near-repeats


def select(
    found: Candidates, odds: Scores, pieces: Pieces | None, diversity: float, threshold: float
) -> Iterator[Pick]:
    """Picks in order, for as long as they are asked for. With no `pieces`, phrases compare by their words."""
    order = np.argsort(-odds, kind="stable")
    short, rest = order[:_SHORTLIST], order[_SHORTLIST:]
    spans = [found.spans(index)[0] for index in short.tolist()]
    if pieces:
        vectors = pieces.vectors([found.words.plain[first:last] for first, last in spans])
    else:
        vectors = _bags([found.words.keys[first:last] for first, last in spans])
    cosines = vectors @ vectors.T
    likely = _logistic(odds[short])
    centrality = (cosines @ likely - likely) / likely.sum()
    likely = _logistic(odds[short] + _CENTRALITY * (centrality - centrality.max()))
    best = likely.max()
    relevance = likely / best
    redundancy = ((cosines - _UNRELATED) / (_REDUNDANT - _UNRELATED)).clip(0, 1)
    taken = bytearray(len(found.words.kinds))

    def is_new(index: int) -> bool:
        """Whether it occurs anywhere outside the earlier picks. If so, it takes its words."""
        places = found.spans(index)
        if all(any(taken[first:last]) for first, last in places):
            return False
        for first, last in places:
            taken[first:last] = b"\1" * (last - first)
        return True

    for at in mmr(relevance, redundancy.__getitem__, diversity):
        if relevance[at] >= _WEAK and is_new(index := int(short[at])):
            yield Pick(index, float(relevance[at]), short[nearest(cosines[at], at, threshold)].tolist())
        else:
            redundancy[at] = 0  # nothing repeats a tag that is not shown
    for index, share in zip(
        rest.tolist(), np.minimum(_logistic(odds[rest]) / best, relevance.min()).tolist(), strict=True
    ):
        if share >= _WEAK and is_new(index):
            yield Pick(index, share, [])


def _logistic(odds: Scores) -> Scores:
    likely: Scores = 1 / (1 + np.exp(np.minimum(-odds, 50)))
    return likely


def _bags(phrases: list[list[str]]) -> Vectors:
    columns = {
        key: column for column, key in enumerate(dict.fromkeys(key for keys in phrases for key in keys))
    }
    bags = np.zeros((len(phrases), len(columns)), np.float32)
    for row, keys in enumerate(phrases):
        bags[row, [columns[key] for key in keys]] = 1
    return unit(bags)

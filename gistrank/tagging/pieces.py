"""What the model's vocabulary and token table say of a word, with no encoder pass."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np

from gistrank.encoders.protocol import Encoder
from gistrank.records import Vectors
from gistrank.text.memo import Memo

_COMMON = 300  # chosen so that these vectors best foretell the cosine of two phrases that are encoded


class Pieces:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self.ids: Memo[tuple[int, ...]] = Memo(encoder.tokenizer.word_ids)
        self.rarity: Memo[float] = Memo(self._rarity)

    def _rarity(self, word: str) -> float:
        """A vocabulary lists its tokens by frequency, so by Zipf's law the log of an id measures rarity.
        A word that it must spell in pieces is rarer than all that it holds."""
        ids = self.ids[word]
        return math.log(2 + ids[0] if len(ids) == 1 else self._encoder.tokenizer.size)

    def vectors(self, phrases: Sequence[Sequence[str]]) -> Vectors:
        """For each phrase, the sum of its tokens' rows, in which rare tokens weigh more."""
        each = [[token for word in phrase for token in self.ids[word]] for phrase in phrases]
        ids = np.fromiter(chain.from_iterable(each), np.int64)
        weights = np.zeros((len(each), len(ids)), np.float32)
        weights[np.arange(len(each)).repeat(list(map(len, each))), np.arange(len(ids))] = np.log(
            2 + ids / _COMMON
        )
        return weights @ self._encoder.token_vectors(ids)


_by_model: dict[str, Pieces] = {}


def pieces_of(encoder: Encoder) -> Pieces:
    return _by_model.get(encoder.name) or _by_model.setdefault(encoder.name, Pieces(encoder))

"""The role of each English word, and the capitals that it should have, by a small network.

A word's vector is the sum of the rows that its features hash to, as in spaCy's Bloom embeddings. Dilated
convolutions add its neighbours. `training/` makes the weights, in `english.npz`.
"""

import re
import zlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from gistrank.records import Vectors
from gistrank.tagging.grammar import roles
from gistrank.text.memo import Memo

ROLES = (
    *(roles.OTHER, roles.NOUN, roles.LAST_NOUN, roles.NAME, roles.PERSON, roles.MODIFIER, roles.LOOSE),
    *(roles.LINK, roles.OF, roles.PREPOSITION, roles.NUMBER),
)
CASINGS = (str.lower, str.capitalize, str.upper)
DOUBT = " "  # before a word, it says that the word's capitals may come from its place
ROWS = 32768
LAYERS = ((-2, -1, 0, 1, 2), (-2, 0, 2), (-4, 0, 4))  # the neighbours that each layer reads
_REACH = sum(max(offsets) for offsets in LAYERS)
_AT_ONCE = 4096  # words, which bounds the memory
_LETTERS = np.frombuffer("".join(ROLES).encode(), np.uint8)
_REPEAT = re.compile(r"(.)\1\1+")


def feature_rows(word: str) -> list[int]:
    """The rows of a word's form, its lower case (twice, against collisions), its ends and its shape."""
    doubtful, word = word.startswith(DOUBT), word.removeprefix(DOUBT).replace("’", "'")
    lower = word.lower()
    shape = "".join("X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word)
    shape = DOUBT * doubtful + _REPEAT.sub(r"\1\1", shape)[:10]
    last = lower.rpartition("-")[2]
    features = (
        DOUBT if doubtful else word,
        lower,
        last,
        last.removesuffix("s"),
        lower[-3:],
        lower[-2:],
        shape,
    )
    return [
        zlib.crc32(f"{number}{feature}{number}".encode(errors="replace")) * 40503 % 1_000_003 % ROWS
        for number, feature in enumerate(features)
    ]


def read_english(words: Sequence[str]) -> tuple[str, list[int]]:
    """Each word's role, and the number of its casing."""
    scores = np.concatenate(
        [
            _scores(words[max(at - _REACH, 0) : at + _AT_ONCE + _REACH])[min(at, _REACH) :][:_AT_ONCE]
            for at in range(0, len(words), _AT_ONCE)
        ]
    )
    letters = _LETTERS[scores[:, : len(ROLES)].argmax(axis=1)]
    return letters.tobytes().decode(), scores[:, len(ROLES) :].argmax(axis=1).tolist()


def _scores(words: Sequence[str]) -> Vectors:
    weights, count = _weights(), len(words)
    sums = np.frombuffer(b"".join(map(_vectors.__getitem__, words)), np.int16)
    state = sums.reshape(count, -1).astype(np.float32)
    for number, offsets in enumerate(LAYERS):
        reach = max(offsets)
        padded = np.zeros((count + 2 * reach, state.shape[1]), np.float32)
        padded[reach:-reach] = state
        windows = np.concatenate([padded[reach + offset :][:count] for offset in offsets], axis=1)
        layer = np.maximum(windows @ weights[f"weight{number}"] + weights[f"bias{number}"], 0)
        state = state + layer if number else layer
    scores: Vectors = state @ weights["weight"] + weights["bias"]
    return scores


@cache
def _weights() -> dict[str, Vectors]:
    with files(__package__).joinpath("english.npz").open("rb") as stored:
        return dict(np.load(stored))


_vectors = Memo(lambda word: _weights()["rows"][feature_rows(word)].sum(axis=0, dtype=np.int16).tobytes())

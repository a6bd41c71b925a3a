"""The role of each English word, and the capitals that it should have, by a small network.

A word's vector is the sum of the rows that its features hash to, as in spaCy's Bloom embeddings. Dilated
convolutions add its neighbours. `training/` makes the weights, in `english.npz`.
"""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from string import ascii_lowercase, ascii_uppercase, digits
from zlib import crc32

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
_SHAPES = bytes.maketrans(
    f"{ascii_uppercase}{ascii_lowercase}?{digits}".encode(), b"X" * 26 + b"x" * 27 + b"d" * 10
)
_THIRD_REPEAT = re.compile(rb"(.)(?=\1\1)")


def feature_rows(word: str) -> list[int]:
    """The rows of a word's form, lower case, last part, last part less an s, two endings and shape."""
    bare = word.removeprefix(DOUBT).replace("’", "'")
    lower = bare.lower().encode(errors="replace")
    last = lower.rpartition(b"-")[2]
    shape = _THIRD_REPEAT.sub(b"", bare.encode("ascii", "replace").translate(_SHAPES))[:10]
    form = bare.encode(errors="replace")
    if word.startswith(DOUBT):
        form, shape = b"", b" " + shape
    features = (form, lower, last, last.removesuffix(b"s"), lower[-3:], lower[-2:], shape)
    # CRC is linear, so words that share one row would share the others too, but for the prime.
    return [crc32(feature, seed) % 1_000_003 % ROWS for seed, feature in enumerate(features)]


def read_english(words: Sequence[str]) -> tuple[str, list[int]]:
    """Each word's role, and the number of its casing."""
    padded = [*_REACH * ["\n"], *words, *_REACH * ["\n"]]
    parts = range(0, len(words), _AT_ONCE)
    scores = np.concatenate([_scores(padded[at : at + _AT_ONCE + 2 * _REACH]) for at in parts])
    letters = _LETTERS[scores[:, : len(ROLES)].argmax(axis=1)]
    return letters.tobytes().decode(), scores[:, len(ROLES) :].argmax(axis=1).tolist()


def _scores(words: Sequence[str]) -> Vectors:
    """Of all but the `_REACH` words at either end."""
    weights = _weights()
    sums = np.frombuffer(b"".join(map(_vectors.__getitem__, words)), np.int16)
    state = sums.reshape(len(words), -1).astype(np.float32)
    for number, offsets in enumerate(LAYERS):
        reach, count = max(offsets), len(state) - 2 * max(offsets)
        windows = np.concatenate(
            [state[reach + offset : reach + offset + count] for offset in offsets], axis=1
        )
        layer = windows @ weights[f"weight{number}"] + weights[f"bias{number}"]
        np.maximum(layer, 0, out=layer)
        state = state[reach:-reach] + layer if number else layer
    scores: Vectors = state @ weights["weight"] + weights["bias"]
    return scores


@cache
def _weights() -> dict[str, Vectors]:
    with files(__package__).joinpath("english.npz").open("rb") as stored:
        return dict(np.load(stored))


_vectors = Memo(lambda word: _weights()["rows"].take(feature_rows(word), 0).sum(0, np.int16).tobytes())

"""The part `packed`: four bytes that stand for the model, then the vector at 16 bits a value, in base64."""

import hashlib
from collections.abc import Sequence

import numpy as np
import pybase64

from gistrank.records import Vectors

_MARK_BYTES = 4


def mark_of(model: str) -> bytes:
    return hashlib.blake2b(model.encode(errors="replace"), digest_size=_MARK_BYTES).digest()


def pack(vector: Vectors, model: str) -> str:
    return pybase64.b64encode_as_string(mark_of(model) + vector.astype("<f2").tobytes())


def unpack(packed: Sequence[str]) -> tuple[bytes, Vectors] | None:
    """Their model's mark, and a row each. None unless they are all of one model."""
    values = [pybase64.b64decode(text + "=" * (-len(text) % 4)) for text in packed]  # OpenSearch does not pad
    kinds = {(value[:_MARK_BYTES], len(value)) for value in values}
    if len(kinds) != 1 or len(values[0]) % 2 or len(values[0]) <= _MARK_BYTES:
        return None
    halves = np.frombuffer(b"".join(values), "<f2").reshape(len(values), -1)[:, _MARK_BYTES // 2 :]
    vectors = halves.astype(np.float32)
    vectors[~np.isfinite(vectors)] = 0
    return values[0][:_MARK_BYTES], vectors

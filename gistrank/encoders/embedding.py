"""One vector for each whole text."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from gistrank.encoders.protocol import Encoder, Role, Window, unit
from gistrank.encoders.windows import window_bounds
from gistrank.records import Vectors

_WINDOWS_AT_ONCE = 2048  # enough to fill a GPU, and a bound on memory


def embed_queries(encoder: Encoder, texts: Sequence[str]) -> Vectors:
    """As `embed_texts`, under the model's prompt for queries."""
    return _embed(encoder, texts, "query")


def embed_texts(encoder: Encoder, texts: Sequence[str]) -> Vectors:
    """Unit rows: the mean of each text's windows, weighted by length. Zeros if the model can read none."""
    return _embed(encoder, texts, "document")


def _embed(encoder: Encoder, texts: Sequence[str], role: Role) -> Vectors:
    sums = np.zeros((len(texts), encoder.dimension), np.float32)
    pending = _readable_windows(encoder, texts)
    while batch := list(islice(pending, _WINDOWS_AT_ONCE)):
        results = encoder.encode([window for _, window in batch], role=role)
        for (row, window), encoded in zip(batch, results, strict=True):
            sums[row] += len(window.ids) * encoded.vector
    return unit(sums)


def _readable_windows(encoder: Encoder, texts: Sequence[str]) -> Iterator[tuple[int, Window]]:
    for row, text in enumerate(texts):
        tokens = encoder.tokenizer.tokenize(text)
        for first, last in window_bounds(text, tokens, encoder.window_size):
            if encoder.tokenizer.readable(ids := tokens.ids[first:last]):
                yield row, Window(ids)

"""What an encoder takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from gistrank.encoders.tokenizer import Indices, Tokenizer
from gistrank.records import Vectors

# Some models put one prompt before a query and another before a document.
Role = Literal["query", "document"]


@dataclass(frozen=True, slots=True)
class Window:
    """From 1 to `Encoder.window_size` tokens. The encoder adds its special tokens and its prompt."""

    ids: Indices
    spans: Indices | None = None  # rows of (first, past the last) token, counted from the window's start


@dataclass(frozen=True, slots=True)
class Encoded:
    """What one window gave. A part that was not asked for is None."""

    vector: Vectors  # the model's own pooling, of unit length
    # Each span's mean token vector, not scaled. A model may project its pooled vector into another
    # space, so compare a span with other spans, such as one that covers the window.
    spans: "Vectors | None" = None
    # What each token receives: the mean over heads of the sum over all tokens. An even share is 1.
    # It is of the last layer but one, which finds keyphrases about as well as the last and is reached sooner.
    attention: NDArray[np.float32] | None = None


class Encoder(Protocol):
    name: str
    dimension: int
    window_size: int
    gives_attention: bool
    on_gpu: bool
    tokenizer: Tokenizer

    @property
    def chance_similarity(self) -> float:
        """The cosine of a query to a text that has nothing to do with it. Some models give 0.7."""

    def encode(
        self, windows: Sequence[Window], *, role: Role = "document", attention: bool = False
    ) -> list[Encoded]:
        """One result a window, in order."""

    def attend(self, windows: Sequence[Window]) -> list[NDArray[np.float32]]:
        """The attention that `encode` gives, with no vectors, which can spare part of the pass."""

    def token_vectors(self, ids: Indices) -> Vectors:
        """Rows of the model's token table, which know no context and cost no pass."""


def unit(vectors: Vectors) -> Vectors:
    """A vector, or each row, scaled to length 1. Zero stays zero."""
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    scaled: Vectors = vectors / np.maximum(lengths, np.float32(1e-12))
    return scaled


def span_means(vectors: Vectors, spans: Indices) -> Vectors:
    """The mean of the rows in each (first, past the last) span. An empty span gives zeros."""
    first, last, rows = spans[:, :1], spans[:, 1:], np.arange(len(vectors))
    shares = ((first <= rows) & (rows < last)) / np.maximum(last - first, 1).astype(np.float32)
    means: Vectors = shares @ vectors
    return means

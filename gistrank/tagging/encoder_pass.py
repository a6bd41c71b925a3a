"""The one encoder pass over a document, and all that is taken from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from gistrank.encoders.protocol import Encoder, Window, unit
from gistrank.encoders.tokenizer import Tokens
from gistrank.encoders.windows import window_bounds
from gistrank.records import Vectors
from gistrank.tagging.prose import Prose

_WINDOWS_AT_ONCE = 2048  # enough to fill a GPU, and a bound on memory


@dataclass(frozen=True, slots=True)
class Attention:
    tokens: Tokens
    received: Vectors  # by each token: an even share is 1, which is also what unread tokens have


@dataclass(slots=True)
class Reading:
    """What the model made of a document. A window that it cannot read leaves no passage."""

    attention: Attention
    sentences: Vectors  # the mean of each sentence's token vectors; zeros where it was not read
    passages: list[Vectors] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)  # of the passages, in tokens
    ends: list[int] = field(default_factory=list)  # of the passages, in the prose's text

    @property
    def vector(self) -> "Vectors | None":
        return unit(np.array(self.lengths, np.float32) @ np.array(self.passages)) if self.passages else None


def attend(encoder: Encoder, documents: Sequence[Prose]) -> list[Attention]:
    """Only the attention of `read`, which is all that keyphrases need."""
    found = [_unread(encoder, prose) for prose in documents]
    for batch in _batches(encoder, documents, found):
        windows = [Window(found[number].tokens.ids[first:last]) for number, first, last in batch]
        for (number, first, last), received in zip(batch, encoder.attend(windows), strict=True):
            found[number].received[first:last] = received
    return found


def read(encoder: Encoder, documents: Sequence[Prose]) -> list[Reading]:
    """Encode every window of every document, once."""
    found = [_unread(encoder, prose) for prose in documents]
    readings, sentences = [], []
    for prose, attention in zip(documents, found, strict=True):
        readings.append(Reading(attention, np.zeros((len(prose.sentences), encoder.dimension), np.float32)))
        sentences.append(
            attention.tokens.covering(np.array(prose.sentences, np.int64).reshape(-1, 2)).T.copy()
        )
    for batch in _batches(encoder, documents, found):
        windows, places = [], []
        for number, first, last in batch:
            places.append(slice(*np.searchsorted(sentences[number][0], (first, last))))
            spans = np.minimum(sentences[number][:, places[-1]].T, last) - first
            windows.append(Window(found[number].tokens.ids[first:last], spans))
        results = encoder.encode(windows, attention=encoder.gives_attention)
        for (number, first, last), place, encoded in zip(batch, places, results, strict=True):
            reading = readings[number]
            reading.passages.append(encoded.vector)
            reading.lengths.append(last - first)
            reading.ends.append(int(reading.attention.tokens.ends[last - 1]))
            reading.sentences[place] = encoded.spans
            if encoded.attention is not None:
                reading.attention.received[first:last] = encoded.attention
    return readings


def _unread(encoder: Encoder, prose: Prose) -> Attention:
    tokens = encoder.tokenizer.tokenize(prose.text)
    return Attention(tokens, np.ones(len(tokens), np.float32))


def _batches(
    encoder: Encoder, documents: Sequence[Prose], found: list[Attention]
) -> Iterator[list[tuple[int, int, int]]]:
    """(document, first token, past the last) of the readable windows. A batch spans many documents."""
    pending = (
        (number, first, last)
        for number, (prose, attention) in enumerate(zip(documents, found, strict=True))
        for first, last in window_bounds(prose.text, attention.tokens, encoder.window_size)
        if encoder.tokenizer.readable(attention.tokens.ids[first:last])
    )
    while batch := list(islice(pending, _WINDOWS_AT_ONCE)):
        yield batch

"""A document's key sentences."""

import numpy as np

from gistrank.ingest.embedrank import embedrank
from gistrank.ingest.prose import Prose
from gistrank.ingest.reading import Reading

_SHORTEST, _LONGEST = 25, 700  # characters: less is a heading or a cell, and more is a table


def key_sentences(prose: Prose, reading: Reading, top: int, diversity: float) -> list[str]:
    """EmbedRank over the sentences' vectors, in the order picked; the first few where the model reads none."""
    numbers: dict[str, int] = {}
    for number, (start, end) in enumerate(prose.sentences):
        if number >= prose.title_sentences:
            numbers.setdefault(" ".join(prose.text[start:end].split()), number)
    texts = [text for text in numbers if _is_sentence(text)] or [
        text[:_LONGEST] for text in numbers if text in numbers and len(text) <= _LONGEST
    ]
    vectors = reading.sentences[[numbers[text] for text in texts]]
    readable = np.flatnonzero(vectors.any(axis=1))
    if 2 * len(readable) <= len(texts):
        return texts[:top]
    lengths = np.diff(np.array(prose.sentences, np.float32))[:, 0]
    picks = embedrank(vectors[readable], lengths @ reading.sentences, top, diversity)
    return [texts[readable[pick.index]] for pick in picks]


def _is_sentence(text: str) -> bool:
    return len(text) <= _LONGEST and len(text.encode(errors="replace")) >= _SHORTEST

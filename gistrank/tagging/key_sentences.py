"""A document's key sentences."""

import re

import numpy as np

from gistrank.tagging.embedrank import embedrank
from gistrank.tagging.encoder_pass import Reading
from gistrank.tagging.prose import Prose

_SHORTEST, _LONGEST = 25, 700  # bytes and characters: less is a heading or a cell, and more is a table
# In standard deviations of the cosine; chosen for how many labelled keyphrases three sentences of news hold.
_LEAD = 6.0  # for the first sentence; the second gets half, the third a third
_SUBSTANCE = 2.0  # for each factor e in length, up to:
_FULL_LENGTH = 200  # bytes
_DEPENDENT = 1.0  # against a sentence that makes no sense without the one before
_LEANS_BACK = re.compile(
    r"""["“`]|(?:He|She|It|They|His|Her|Its|Their|But|And|However|Also|That|These|Those|Such|Then)\b"""
)


def key_sentences(prose: Prose, reading: Reading, top: int, diversity: float) -> list[str]:
    """EmbedRank over the sentences' vectors, in the order picked; the first few if the model reads none."""
    numbers: dict[str, int] = {}
    for number, (start, end) in enumerate(prose.sentences):
        if number >= prose.title_sentences and end - start <= _LONGEST:
            numbers.setdefault(" ".join(prose.text[start:end].split()), number)
    texts = [text for text in numbers if _bytes(text) >= _SHORTEST] or list(numbers)
    readable = set(np.flatnonzero(reading.sentences.any(axis=1)).tolist())
    known = [text for text in texts if numbers[text] in readable]
    if 2 * len(known) <= len(texts):
        return texts[:top]
    prior = (
        _LEAD / np.arange(1, len(known) + 1)
        + _SUBSTANCE * np.log([min(_bytes(text), _FULL_LENGTH) for text in known])
        - _DEPENDENT * np.array([bool(_LEANS_BACK.match(text)) for text in known])
    )
    document = np.diff(np.array(prose.sentences, np.float32))[:, 0] @ reading.sentences
    vectors = reading.sentences[[numbers[text] for text in known]]
    return [known[pick.number] for pick in embedrank(vectors, document, top, diversity, prior=prior)]


def _bytes(text: str) -> int:
    """A length that is fairer between scripts than characters are."""
    return len(text.encode(errors="replace"))

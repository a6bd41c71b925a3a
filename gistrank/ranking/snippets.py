"""The stretch of a document that shows best why it matched."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from gistrank.ranking.results import Span
from gistrank.stores.protocol import Phrase
from gistrank.text.analysis import analyze, tokens

LENGTH = 240  # characters
LEAD_IN = 80  # at most so many come before the first match, so as to start where its sentence does
MOST_MATCHES = 300  # of one document that are weighed
_BLOCK = re.compile(r".{1,500}\S{0,100}", re.DOTALL)
_SENTENCE_START = re.compile(r"[.!?][\"'”’)]*\s+(?![a-z\d])|[。！？]|\n\s*\n|\s\.\s+")
_SPACE = re.compile(r"\s+")


class Snippets:
    """For one query. `weights` says what each of its words and phrases is worth."""

    def __init__(self, weights: Mapping[Phrase, float]) -> None:
        self._weights = weights
        self._starting_with: dict[str, list[Phrase]] = {}
        for phrase in weights:
            self._starting_with.setdefault(phrase[0], []).append(phrase)

    def of(self, text: str, stored: str, lang: str) -> tuple[str, tuple[Span, ...]]:
        """The snippet and its highlights. `stored` holds the text's terms, so little is analysed again."""
        terms = stored.split(" ") if self._weights else []
        matches = list(islice(self._matches(terms), MOST_MATCHES))
        start = 0
        if matches and len(text) > LENGTH:
            position = self._best_position(matches, len(terms) / len(text))
            start = _start_before(text, _offset(text, position, lang)) if position else 0
        shown = _stretch(text, start)
        return shown, self._highlights(shown, lang) if matches else ()

    def _matches(self, terms: list[str]) -> Iterator[tuple[int, Phrase]]:
        known = self._starting_with
        for position in [position for position, term in enumerate(terms) if term in known]:
            for phrase in known[terms[position]]:
                if len(phrase) == 1 or tuple(terms[position : position + len(phrase)]) == phrase:
                    yield position, phrase

    def _best_position(self, matches: list[tuple[int, Phrase]], terms_a_character: float) -> int:
        """Where the window starts whose different matches are worth most. The opening wins a tie."""

        def worth(first: int, end: float) -> float:
            held = set()
            for position, phrase in islice(matches, first, None):
                if position + len(phrase) > end:
                    break
                held.add(phrase)
            return round(sum(self._weights[phrase] for phrase in held), 9)

        width = (LENGTH - LEAD_IN) * terms_a_character
        best, most = 0, worth(0, 0.85 * LENGTH * terms_a_character)  # the mean length of a word is rough
        for first, (position, _) in enumerate(matches):
            if (value := worth(first, position + width)) > most:
                best, most = position, value
        return best

    def _highlights(self, shown: str, lang: str) -> tuple[Span, ...]:
        found = tokens(shown, lang)
        spans: list[Span] = []
        for position, phrase in self._matches([token.term for token in found]):
            start, end = found[position].start, found[position + len(phrase) - 1].end
            if spans and start <= spans[-1][1]:
                spans[-1] = (spans[-1][0], max(spans[-1][1], end))
            else:
                spans.append((start, end))
        return tuple(spans)


def _offset(text: str, position: int, lang: str) -> int:
    """The character at which the term at `position` starts."""
    for block in _BLOCK.finditer(text):
        count = len(analyze(block[0], lang))
        if position < count:
            return block.start() + tokens(block[0], lang)[position].start
        position -= count
    return 0


def _start_before(text: str, offset: int) -> int:
    earliest = max(offset - LEAD_IN, 0)
    if sentences := [found.end() for found in _SENTENCE_START.finditer(text, earliest, offset + 1)]:
        return min(sentences[-1], offset)
    space = _SPACE.search(text, earliest, offset)
    return space.end() if space and earliest else earliest


def _stretch(text: str, start: int) -> str:
    words = " ".join(text[start : start + 4 * LENGTH].split())
    shown = words[:LENGTH]
    if len(words) > LENGTH and (cut := words.rfind(" ", LENGTH - 40, LENGTH + 1)) > 0:
        shown = words[:cut]
    more = len(shown) < len(words) or len(text) > start + 4 * LENGTH
    return ("… " if start else "") + shown + (" …" if more else "")

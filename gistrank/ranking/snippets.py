"""The stretch of a document that shows best why it matched."""

import re
from collections.abc import Iterator, Mapping
from itertools import accumulate, islice

from gistrank.ranking.results import Span
from gistrank.stores.protocol import Phrase
from gistrank.text.analysis import Token, tokens
from gistrank.text.memo import Memo

LENGTH = 240  # characters
LEAD_IN = 80  # at most so many come before the first match, so as to start where its sentence does
MOST_MATCHES = 300  # of one document that are weighed
_SENTENCE_START = re.compile(r"[.!?][\"'”’)]* (?![a-z\d])|[。！？]| \. ")
_LONGEST_WORD = 60  # a longer run without a space is Chinese or the like, whose terms stand in it as they are

Match = tuple[int, int, Phrase]  # its start and end in the text

# Language -> a run of text between spaces -> its tokens. Looking runs up is far quicker than analysing.
_TOKENS = Memo(lambda lang: Memo(lambda word: tokens(word, lang)))


class Snippets:
    """For one query. `weights` says what each of its words and phrases is worth."""

    def __init__(self, weights: Mapping[Phrase, float]) -> None:
        self._weights = weights
        self._terms = {term for phrase in weights for term in phrase}
        self._starting_with: dict[str, list[Phrase]] = {}
        for phrase in weights:
            self._starting_with.setdefault(phrase[0], []).append(phrase)

    def of(self, text: str, lang: str) -> tuple[str, tuple[Span, ...]]:
        """The snippet and its highlights."""
        words = (text if self._weights else text[: 20 * LENGTH]).split()
        text = " ".join(words)
        matches = list(islice(self._matches(words, lang), MOST_MATCHES)) if self._weights else []
        start = self._best_start(text, matches)
        end = min(start + LENGTH, len(text))
        if end < len(text) and (space := text.rfind(" ", end - 40, end + 1)) > 0:
            end = space
        opening = "… " if start else ""
        shift = len(opening) - start
        spans: list[Span] = []
        for first, last, _ in matches:
            if start <= first and last <= end:
                if spans and first + shift <= spans[-1][1]:
                    spans[-1] = (spans[-1][0], max(spans[-1][1], last + shift))
                else:
                    spans.append((first + shift, last + shift))
        return opening + text[start:end] + (" …" if end < len(text) else ""), tuple(spans)

    def _matches(self, words: list[str], lang: str) -> Iterator[Match]:
        known, terms = _TOKENS[lang], self._terms
        found = [known[word] if len(word) <= _LONGEST_WORD else self._long(word, lang) for word in words]
        positions, offsets = [0, *accumulate(map(len, found))], [0, *accumulate(map(len, words))]
        held = {
            position: (term, offsets[at] + at + start, offsets[at] + at + end)
            for at in sorted({at for at, own in enumerate(found) for token in own if token[0] in terms})
            for position, (term, start, end) in enumerate(found[at], positions[at])
        }
        for position, (term, start, end) in held.items():
            for phrase in self._starting_with.get(term, ()):
                if len(phrase) == 1:
                    yield start, end, phrase
                elif all(held.get(at, " ")[0] == wanted for at, wanted in enumerate(phrase, position)):
                    yield start, held[position + len(phrase) - 1][2], phrase

    def _long(self, run: str, lang: str) -> list[Token]:
        folded = run.lower()
        return tokens(run, lang) if any(term in folded for term in self._terms) else [Token("", 0, 0)]

    def _best_start(self, text: str, matches: list[Match]) -> int:
        """Of the window whose different matches are worth most. The opening wins a tie."""

        def worth(first: int, limit: int) -> float:
            held = set()
            for _, end, phrase in islice(matches, first, None):
                if end > limit:
                    break
                held.add(phrase)
            return round(sum(self._weights[phrase] for phrase in held), 9)

        best, most = 0, worth(0, LENGTH - 40)
        if len(text) <= LENGTH or most == worth(0, len(text)):
            return 0
        for first, (start, _, _) in enumerate(matches):
            if (value := worth(first, start + LENGTH - LEAD_IN - 40)) > most:
                best, most = start, value
        if best <= LEAD_IN:
            return 0
        if sentences := [found.end() for found in _SENTENCE_START.finditer(text, best - LEAD_IN, best + 1)]:
            return min(sentences[-1], best)
        return text.find(" ", best - LEAD_IN, best) + 1 or best - LEAD_IN

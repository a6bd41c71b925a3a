"""The stretch of a document that shows best why it matched."""

import re
from collections.abc import Iterator, Mapping
from itertools import accumulate, compress, count, islice, takewhile
from operator import not_

from gistrank.records import Span
from gistrank.stores.protocol import Phrase
from gistrank.text.analysis import analyze, tokens
from gistrank.text.memo import Memo

LENGTH = 240  # characters
LEAD_IN = 80  # at most so many come before the first match, so as to start where its sentence does
MOST_MATCHES = 300  # of one document that are weighed
_CUT = 30  # characters that a snippet may lose so as to end at a space
_SENTENCE_START = re.compile(r"[.!?][\"'”’)]* (?![a-z\d])|[。！？]| \. ")
_CLAUSE = re.compile(r"[^ 。，、]+[ 。，、]*|[ 。，、]+")
_OPENING, _EARLY = 300, 2000  # characters: most snippets lie within the one or the other

Match = tuple[int, int, Phrase]  # its start and end in the text

# Language -> a run of text -> its analysis. Looking runs up is far quicker than analysing.
_TERMS = Memo(lambda lang: Memo(lambda word: tuple(analyze(word, lang))))
_TOKENS = Memo(lambda lang: Memo(lambda word: tokens(word, lang)))


class Snippets:
    """For one query. `weights` says what each of its words and phrases is worth."""

    def __init__(self, weights: Mapping[Phrase, float]) -> None:
        self._weights = weights
        self._terms = {term for phrase in weights for term in phrase}
        self._starting_with: dict[str, list[Phrase]] = {}
        for phrase in weights:
            self._starting_with.setdefault(phrase[0], []).append(phrase)

    def of(self, text: str, stored: str, lang: str) -> tuple[str, tuple[Span, ...]]:
        """The snippet and its highlights. `stored` holds the text's terms, and tells when to stop reading."""
        padded = f" {stored} "
        held = [phrase for phrase in self._weights if f" {' '.join(phrase)} " in padded]
        for size in (_OPENING, _EARLY, len(text)):
            runs, joint = _runs(text[:size], lang)
            read = joint.join(runs)
            matches = list(islice(self._matches(runs, len(joint), lang), MOST_MATCHES)) if held else []
            start, shown = self._best_window(read, matches)
            if len(text) <= size or (shown >= len(held) and start + LENGTH < len(read)):
                break
        text = read
        end = min(start + LENGTH, len(text))
        if end < len(text) and (space := text.rfind(" ", end - _CUT, end + 1)) > 0:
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

    def _matches(self, runs: list[str], joint: int, lang: str) -> Iterator[Match]:
        analysed = list(map(_TERMS[lang].__getitem__, runs))
        positions, offsets = [0, *accumulate(map(len, analysed))], [0, *accumulate(map(len, runs))]
        held = {
            position: (term, offsets[at] + at * joint + start, offsets[at] + at * joint + end)
            for at in compress(count(), map(not_, map(self._terms.isdisjoint, analysed)))
            for position, (term, start, end) in enumerate(_TOKENS[lang][runs[at]], positions[at])
        }
        for position, (term, start, end) in held.items():
            for phrase in self._starting_with.get(term, ()):
                if len(phrase) == 1:
                    yield start, end, phrase
                elif all(held.get(at, " ")[0] == wanted for at, wanted in enumerate(phrase, position)):
                    yield start, held[position + len(phrase) - 1][2], phrase

    def _best_window(self, text: str, matches: list[Match]) -> tuple[int, int]:
        """The start of the window whose different matches are worth most, and their number. The opening
        wins a tie."""

        def worth(first: int, limit: int) -> tuple[float, int]:
            inside = takewhile(lambda match: match[1] <= limit, islice(matches, first, None))
            held = {phrase for _, _, phrase in inside}
            return round(sum(self._weights[phrase] for phrase in held), 9), len(held)

        best, most, possible = 0, worth(0, LENGTH - _CUT), worth(0, len(text))
        for first, (start, _, _) in enumerate(matches if len(text) > LENGTH else ()):
            if most == possible:
                break
            if (value := worth(first, start + LENGTH - LEAD_IN - _CUT)) > most:
                best, most = start, value
        return _start_before(text, best), most[1]


def _runs(text: str, lang: str) -> tuple[list[str], str]:
    """Pieces that can be analysed alone, and what joins them."""
    if lang in ("zh", "ja"):
        return _CLAUSE.findall(" ".join(text.split())), ""
    return text.split(), " "


def _start_before(text: str, match: int) -> int:
    earliest = match - LEAD_IN
    if earliest <= 0:
        return 0
    if sentences := [found.end() for found in _SENTENCE_START.finditer(text, earliest, match + 1)]:
        return min(sentences[-1], match)
    return text.find(" ", earliest, match) + 1 or earliest

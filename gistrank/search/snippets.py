"""The stretch of a document that shows best why it matched, and the passage that answers best."""

import re
from collections import deque
from collections.abc import Iterator, Mapping
from heapq import merge
from itertools import islice, pairwise
from typing import NamedTuple

from gistrank.records import Span
from gistrank.stores.protocol import Candidate, Phrase
from gistrank.text.identifiers import identifier_tokens
from gistrank.text.places import Locator, Place

LENGTH = 240  # characters
LEAD_IN = 80  # at most so many come before the first match, so as to start where its sentence does
PASSAGE = 1200  # characters: about what the model reads at once
WORDS_WORTH = 0.1  # what the passage with the snippet gains on its cosine, if that shows all of the query
MOST_MATCHES = 300  # of one document that are weighed
_CUT = 30  # characters that a snippet may lose so as to end at a space
_SENTENCE_START = re.compile(r"[.!?][\"'”’)]*\s+(?![a-z\d\s])|[。！？]| \. |\n\s*\n\s*")
_LONGEST_SENTENCE = 400


class Excerpt(NamedTuple):
    snippet: str = ""
    highlights: tuple[Span, ...] = ()
    passage: str = ""


class Snippets:
    """For one query. `weights` says what each of its words and phrases is worth."""

    def __init__(self, weights: Mapping[Phrase, float]) -> None:
        self._weights, self._locator = weights, Locator(weights)

    def of(self, document: Candidate) -> Excerpt:
        """From the text, unless what stands beside it shows more of the query."""
        text, lang = document.text, document.lang
        in_text, in_aside = (self._held(document.tokens.get(name, "")) for name in ("text", "aside"))
        # The terms of `aside` include the text's identifiers.
        in_code = not in_aside <= in_text
        start, worth = self._best_window(text, lang, in_text | in_aside, in_code)
        if in_code and (beside := self._best_window(document.aside, lang, in_aside, True))[1] > worth:
            text, start = document.aside, beside[0]
            first, last = _around(start)
        elif len(document.cosines) > 1:
            first, last = _best_passage(document, start, worth / (sum(self._weights.values()) or 1))
            start = start if worth else _sentence_start(text, first)
        else:
            first, last = _around(start)
        if len(text) > PASSAGE:
            first, last = _sentence_start(text, first), _sentence_end(text, last)
        return Excerpt(
            *self._snippet(text, start, lang, bool(in_aside)),
            (text[first:last] if len(text) > PASSAGE else text).strip(),
        )

    def _held(self, terms: str) -> set[Phrase]:
        padded = f" {terms} "
        return {phrase for phrase in self._weights if f" {' '.join(phrase)} " in padded}

    def _places(self, text: str, lang: str, in_code: bool) -> Iterator[Place]:
        words = self._locator.find(text, lang)
        return merge(words, self._locator.find(text, lang, identifier_tokens)) if in_code else words

    def _best_window(self, text: str, lang: str, held: set[Phrase], in_code: bool) -> tuple[int, float]:
        """The start of the first window whose different matches are worth most, and that worth. Reading stops
        at one that shows all that is `held`."""
        best, most = 0, 0.0
        window: deque[Place] = deque()
        for place in islice(self._places(text, lang, in_code), MOST_MATCHES if held else 0):
            window.append(place)
            in_opening = place.end <= LENGTH - _CUT
            while (
                not in_opening and len(window) > 1 and place.end - window[0].start > LENGTH - LEAD_IN - _CUT
            ):
                window.popleft()
            shown = {phrase for _, _, phrase in window}
            if (worth := round(sum(self._weights[phrase] for phrase in shown), 9)) > most:
                best, most = 0 if in_opening else window[0].start, worth
            if shown >= held:
                break
        return _sentence_start(text, best, LEAD_IN), most

    def _snippet(self, text: str, start: int, lang: str, in_code: bool) -> tuple[str, tuple[Span, ...]]:
        shown = " ".join(text[start : start + 2 * LENGTH].split())
        if more := len(shown) > LENGTH or start + 2 * LENGTH < len(text):
            space = shown.rfind(" ", LENGTH - _CUT, LENGTH + 1)
            shown = shown[: space if space > 0 else LENGTH]
        shown = f"… {shown.lstrip('… ')}" if start else shown
        shown = f"{shown.rstrip('… ')} …" if more else shown
        spans: list[Span] = []
        for first, last, _ in self._places(shown, lang, in_code):
            if spans and first <= spans[-1][1]:
                spans[-1] = (spans[-1][0], max(spans[-1][1], last))
            else:
                spans.append((first, last))
        return shown, tuple(spans)


def _around(start: int) -> Span:
    first = max(start - PASSAGE // 4, 0)
    return first, first + PASSAGE


def _best_passage(document: Candidate, start: int, shown: float) -> Span:
    """Of those that the model read. `shown` is the share of the query in the snippet at `start`."""
    size, count = len(document.text), len(document.cosines)
    spans = list(pairwise([0, *(document.passage_ends or (size * (n + 1) // count for n in range(count)))]))
    gains = [WORDS_WORTH * shown * (first <= start < last) for first, last in spans]
    best = max(range(count), key=lambda at: document.cosines[at] + gains[at])
    first, last = spans[best]
    return first, max(last, start + LENGTH) if gains[best] else last


def _sentence_start(text: str, at: int, within: int = _LONGEST_SENTENCE) -> int:
    """Or else a word's, so many characters before."""
    earliest = at - within
    if earliest <= 0 and within == LEAD_IN:
        return 0
    if starts := [found.end() for found in _SENTENCE_START.finditer(text, max(earliest, 0), at + 3)]:
        return starts[-1] if within > LEAD_IN else min(starts[-1], at)
    return 0 if earliest <= 0 else text.find(" ", earliest, at) + 1 or earliest


def _sentence_end(text: str, at: int) -> int:
    latest = at + _LONGEST_SENTENCE
    if found := _SENTENCE_START.search(text, max(at - 2, 0), latest):
        return found.end()
    return latest if latest >= len(text) else max(text.rfind(" ", at, latest), at)

"""The stretch of a document that shows best why it matched."""

import re
from collections.abc import Mapping
from itertools import islice, takewhile

from gistrank.records import Span
from gistrank.stores.protocol import Phrase
from gistrank.text.places import Locator, Place

LENGTH = 240  # characters
LEAD_IN = 80  # at most so many come before the first match, so as to start where its sentence does
MOST_MATCHES = 300  # of one document that are weighed
_CUT = 30  # characters that a snippet may lose so as to end at a space
_EARLY = 800  # characters: most snippets lie within them
_SENTENCE_START = re.compile(r"[.!?][\"'”’)]* (?![a-z\d])|[。！？]| \. ")


class Snippets:
    """For one query. `weights` says what each of its words and phrases is worth."""

    def __init__(self, weights: Mapping[Phrase, float]) -> None:
        self._weights, self._locator = weights, Locator(weights)

    def of(self, text: str, stored: str, lang: str) -> tuple[str, tuple[Span, ...]]:
        """The snippet and its highlights. `stored` holds the text's terms, and tells when to stop reading."""
        held = sum(f" {' '.join(phrase)} " in f" {stored} " for phrase in self._weights)
        whole = text
        for size in (_EARLY, len(whole)):
            text = " ".join(whole[:size].split())
            matches = sorted(islice(self._locator.find(text, lang), MOST_MATCHES)) if held else []
            start, shown = self._best_window(text, matches)
            if len(whole) <= size or (shown >= held and start + LENGTH < len(text)):
                break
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

    def _best_window(self, text: str, matches: list[Place]) -> tuple[int, int]:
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


def _start_before(text: str, match: int) -> int:
    earliest = match - LEAD_IN
    if earliest <= 0:
        return 0
    if sentences := [found.end() for found in _SENTENCE_START.finditer(text, earliest, match + 1)]:
        return min(sentences[-1], match)
    return text.find(" ", earliest, match) + 1 or earliest

"""Near spellings of a query's unknown words."""

import math
from collections.abc import Iterable, Mapping

from gistrank.ranking.column import PROSE
from gistrank.ranking.query import Query
from gistrank.search.snippets import Snippets
from gistrank.stores.protocol import NO_FILTERS, Generation, Phrase, TermQuery
from gistrank.text.analysis import tokens

SHORTEST = 3  # letters of a term; nearly every shorter one is within an edit of another
TWO_EDITS_FROM = 8  # letters; in a shorter word, one slip is forgiven
MOST_WORDS = 8  # each costs a look through the index's terms
SPELLINGS_A_WORD = 8
EDITS_A_TENFOLD = 0.6  # a word that is fifty times as common is worth one more edit


def _correctable(terms: Iterable[str]) -> list[str]:
    return [term for term in dict.fromkeys(terms) if len(term) >= SHORTEST and term.isalpha()]


def near_spellings(generation: Generation, query: Query) -> list[Phrase]:
    """Terms of the index that the query's words may stand for."""
    words = _correctable(phrase[0] for phrase in query.words_only().phrases)[:MOST_WORDS]
    return [(near,) for word in words for near in generation.near_terms(word, SPELLINGS_A_WORD)]


def did_you_mean(generation: Generation, text: str, languages: Mapping[str, int]) -> str | None:
    """The query with each word that no document has replaced by the nearest that one has."""
    readings: dict[tuple[int, int], list[str]] = {}
    for lang in languages:
        for term, start, end in tokens(text, lang):
            readings.setdefault((start, end), []).append(term)
    terms = sorted({term for found in readings.values() for term in found})
    statistics = generation.statistics(terms, PROSE).values()
    known = {term for field in statistics for term, count in field.frequencies.items() if count}
    unknown = [span for span, found in readings.items() if known.isdisjoint(found) and _correctable(found)]
    suggestion, edge = text, len(text)
    for start, end in sorted(unknown[:MOST_WORDS], reverse=True):
        if end <= edge and (word := _respelt(generation, text[start:end], readings[start, end])):
            suggestion, edge = suggestion[:start] + word + suggestion[end:], start
    return suggestion if suggestion != text else None


def _respelt(generation: Generation, word: str, readings: list[str]) -> str | None:
    """Nearness counts, and so does commonness: an index holds misspellings of its own."""
    from rapidfuzz.distance import DamerauLevenshtein

    distance, word = DamerauLevenshtein.distance, word.lower()
    allowed = 1 if len(word) < TWO_EDITS_FROM else 2
    near: dict[str, int] = {}
    # A slip in an ending keeps the stemmer from cutting it off.
    for typed in dict.fromkeys([*readings[:2], *([word[:-3]] if allowed > 1 else [])]):
        near |= generation.near_terms(typed, SPELLINGS_A_WORD)
    edits = {term: min(distance(typed, term) for typed in readings) for term in near}
    options = []
    for term in sorted(near, key=lambda term: min(edits[term], 2) - math.log10(near[term] or 1))[:4]:
        # A stem is the word's start, but for its last letter. One that is far from it is not worth a look.
        start = term[:-1]
        slack = range(max(len(start) - allowed, 0), len(start) + allowed + 1)
        if edits[term] > allowed and min(distance(word[:end], start) for end in slack) > allowed:
            continue
        for written in _as_written(generation, term):
            if min(slips := distance(word, written), edits[term]) <= allowed:
                cost = min(slips, edits[term] + 1) - EDITS_A_TENFOLD * math.log10(near[term] or 1)
                options.append((cost, slips, written))
    return min(options)[2] if options else None


def _as_written(generation: Generation, term: str) -> set[str]:
    """The index knows stems; users are offered words."""
    holders = generation.pool(TermQuery(((term,),), dict.fromkeys(PROSE, 1.0)), None, NO_FILTERS, 8, floor=0)
    finder, words = Snippets({(term,): 1}), set()
    for document in holders.candidates.values():
        for name in PROSE:
            shown, spans = finder.of(getattr(document, name), document.tokens.get(name, ""), document.lang)
            words |= {shown[start:end].lower() for start, end in spans}
    return words

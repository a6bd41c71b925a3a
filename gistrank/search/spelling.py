"""What a word that no document has may stand for: near spellings, completions, or other spacing.

That is decided on the whole index, so that a query means the same under any filter and a facet's count
holds. What is shown of it comes from the hits alone, so that nothing shows from outside a filter.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from gistrank.ranking.column import ORDERED
from gistrank.ranking.lexical import Statistics, documents_with
from gistrank.ranking.query import Query, Word, phrases_of
from gistrank.stores.protocol import Candidate, Generation, Phrase
from gistrank.text.analysis import analyze, written_words
from gistrank.text.identifiers import identifiers
from gistrank.text.places import Locator

MOST_WORDS = 8  # a longer query has enough others to go by
# Letters. In a shorter word than the first, a wrong letter mostly makes another word, so it is
# mended only beside a known word.
ONE_EDIT_FROM, ANY_START_FROM, TWO_EDITS_FROM = 5, 6, 8
MOST_SPELLINGS, MOST_COMPLETIONS = 6, 10  # different terms for one word
LONGEST_JOINED = 12  # letters of a word that is typed as two
EDITS_A_TENFOLD = 0.6  # a word that is fifty times as common is worth one more edit

# A word -> its spellings, the likeliest first, each with a count of its documents; 0 where that is not known.
Spellings = Mapping[Word, Mapping[str, int]]


def spellings_of(
    generation: Generation, query: Query, statistics: Statistics, lang: str, is_word: Callable[[str], bool]
) -> Spellings:
    """`is_word` tells a real word that this index lacks. It is completed, but "bread" is not "broad"."""
    unknown = _unknown(query, statistics, lang) if query.words <= MOST_WORDS else []
    if not unknown:
        return {}
    found = _respaced(generation, [pair for pair in pairwise(query.typed) if set(pair) & set(unknown)], lang)
    words = [word for word in unknown if word not in found]
    last = words[-1].written if words and words[-1].span[1] == len(query.text.rstrip()) else ""
    slips = [word.written for word in words if len(word.written) > 3 and not is_word(word.written)]
    counts = generation.words(slips, last) if slips or last else {}
    for word in words:
        typed, near = word.written, []
        longer = [other for other in counts if other.startswith(typed)] if typed == last else []
        if typed in slips and (len(typed) >= ONE_EDIT_FROM or not longer):
            near = near_spellings(typed, counts, lang, in_context=len(unknown) < query.words)
        if longer:
            longer = _by_term(
                sorted(longer, key=lambda other: (-counts[other], other)), MOST_COMPLETIONS, lang
            )
            near = sorted(longer + near, key=lambda other: -counts[other])
        if not near and typed in slips and len(typed) >= ANY_START_FROM:
            near = _split(generation, typed, lang)
            near = near or near_spellings(
                typed, generation.words([typed], any_start=True), lang, most_edits=1
            )
        if near:
            found[word] = {other: counts.get(other, 0) for other in near}
    return found


def near_spellings(
    word: str, counts: Mapping[str, int], lang: str, most_edits: int = 2, in_context: bool = False
) -> list[str]:
    """The nearest words, and any far commoner: an index holds misspellings of its own."""
    from rapidfuzz.distance import OSA

    allowed = most_edits if len(word) >= TWO_EDITS_FROM else 1
    edits = {
        other: distance
        for other in counts
        if 0 < (distance := OSA.distance(word, other)) <= allowed
        and (max(len(word), len(other)) >= ONE_EDIT_FROM or in_context or set(word) == set(other))
    }
    costs = {other: edits[other] - EDITS_A_TENFOLD * math.log10(counts[other]) for other in edits}
    nearest = min(edits, key=lambda other: (edits[other], costs[other]), default="")
    kept = (other for other in edits if edits[other] == edits[nearest] or costs[other] < costs[nearest])
    return _by_term(sorted(kept, key=lambda other: (costs[other], other)), MOST_SPELLINGS, lang)


def respelt(query: Query, spellings: Spellings, languages: Mapping[str, int]) -> Query:
    """The query with the terms of the spellings in place of the unknown ones."""
    forms = {
        word: tuple(dict.fromkeys(form for other in others.items() for form in _forms(*other, languages)))
        for word, others in spellings.items()
    }
    gone = {form for word in forms for form in word.forms}
    new = dict.fromkeys(
        form for found in forms.values() for form in found if form not in query.phrases or form in gone
    )
    typed = (w._replace(forms=forms[w], idle=False, respelt=True) if w in forms else w for w in query.typed)
    return replace(query, phrases=(*(p for p in query.phrases if p not in gone), *new), typed=tuple(typed))


def counted(statistics: Statistics, spellings: Spellings, languages: Mapping[str, int]) -> Statistics:
    """With the spellings' documents as their terms', which spares the store a question."""
    counts: Counter[str] = Counter()
    for word, documents in {word: n for found in spellings.values() for word, n in found.items()}.items():
        counts.update({" ".join(form): documents for form in _forms(word, documents, languages)})
    return {
        name: replace(of, frequencies={**counts, **of.frequencies}) if name in ORDERED else of
        for name, of in statistics.items()
    }


def rewritten(text: str, choices: Mapping[Word, str]) -> str:
    """Two words that were given the same one, as it joins them, become that one."""
    for word, earlier in pairwise([*sorted(choices, key=lambda word: word.span, reverse=True), None]):
        assert word
        joined = earlier and choices[earlier] == choices[word] == earlier.written + word.written
        start = earlier.span[1] if earlier and joined else word.span[0]
        text = text[:start] + ("" if joined else choices[word]) + text[word.span[1] :]
    return text


def as_found(spellings: Spellings, hits: Sequence[Candidate]) -> dict[Word, str]:
    """For each word, the spelling that the best hits have: one in the first title, else the likeliest."""
    choices = {}
    for word, others in spellings.items() if hits else ():
        titled = [other for other in others if other in written_words(hits[0].title)]
        forms = (
            _as_written(other, hit, exactly)
            for exactly in (True, False)
            for other in titled or others
            for hit in hits
        )
        if choice := next(filter(None, forms), None):
            choices[word] = choice
    return choices


def _forms(word: str, documents: int, languages: Mapping[str, int]) -> tuple[Phrase, ...]:
    """Not in a lesser language that has too few documents to account for the word."""
    main, *lesser = languages
    return phrases_of(word, [main, *(lang for lang in lesser if documents <= 2 * languages[lang])])


def _as_written(word: str, document: Candidate, exactly: bool) -> str | None:
    """The word if the document has it; or, unless `exactly`, the document's own form of it."""
    phrase = tuple(analyze(word, document.lang))
    for name in (name for name in ORDERED if f" {' '.join(phrase)} " in f" {document.tokens[name]} "):
        text: str = getattr(document, name)
        if word in text.lower():
            return word
        if not exactly and (place := next(Locator([phrase]).find(text, document.lang), None)):
            return text[place.start : place.end].lower()
    return None


def _unknown(query: Query, statistics: Statistics, lang: str) -> list[Word]:
    """Not those in quotes, nor the parts of an identifier that the index has."""
    quoted = {term for group in query.required for phrase in group for term in phrase}
    named = [
        range(reading[0].start, reading[-1].end)
        for reading in identifiers(query.text, lang)
        if reading and documents_with(" ".join(token.term for token in reading), statistics)
    ]
    return [
        word
        for word in query.typed
        if not any(documents_with(term, statistics) or term in quoted for (term,) in word.forms)
        and not word.idle
        and word.written in written_words(word.written)
        and not any(word.span[0] in span for span in named)
    ]


def _respaced(
    generation: Generation, pairs: Sequence[tuple[Word, Word]], lang: str
) -> dict[Word, dict[str, int]]:
    """Neighbours that the index has as one word: "turbo fan"."""
    joined = {one.written + other.written: (one, other) for one, other in pairs if not one.idle}
    known = _known(generation, [both for both in joined if len(both) <= LONGEST_JOINED], lang)
    return {word: {both: 0} for both in sorted(known) for word in joined[both]}


def _split(generation: Generation, word: str, lang: str) -> list[str]:
    """A word that the index has as two: "heatpump"."""
    halves = [(word[:at], word[at:]) for at in range(3, len(word) - 2)]
    known = _known(generation, [half for pair in halves for half in pair], lang)
    return [" ".join(pair) for pair in halves if known.issuperset(pair)][:2]


def _known(generation: Generation, words: Sequence[str], lang: str) -> set[str]:
    terms = {word: " ".join(analyze(word, lang)) for word in words}
    statistics = generation.statistics(sorted(set(terms.values())), ORDERED) if words else {}
    return {word for word, term in terms.items() if documents_with(term, statistics)}


def _by_term(words: Sequence[str], most: int, lang: str) -> list[str]:
    """The words that have one of the first so many different terms."""
    terms = [tuple(analyze(word, lang)) for word in words]
    kept = list(dict.fromkeys(terms))[:most]
    return [word for word, term in zip(words, terms, strict=True) if term in kept]

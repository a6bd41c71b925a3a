"""From a query's text to terms. Its syntax is "a phrase" and -unwanted."""

import re
from collections import Counter
from collections.abc import Mapping

from gistrank.errors import LimitError
from gistrank.ranking.query import Query, Word, phrases_of
from gistrank.records import Span
from gistrank.stores.protocol import Phrase
from gistrank.text.analysis import Token, analyze, is_stop_term, tokens
from gistrank.text.identifiers import identifiers

PROSE_WORDS = 30  # a longer query is pasted text, whose quotes and dashes are punctuation
MOST_IDENTIFIERS = 8  # of several terms each, which cost the store a count
_QUOTED = re.compile(r'["“„«]([^"“”„«»]*)["”“»]')
# -5, -v, -rf and --force are words. A quoted phrase is matched too, so as to pass over what it holds.
_UNWANTED = re.compile(
    rf"(?<!\S)-(?!(?:[a-z]{{1,2}}|[A-Z])(?!\w))({_QUOTED.pattern}|[^\W\d]\S*)|{_QUOTED.pattern}"
)
_CHARACTERS_A_TERM = 64  # generous; it lets a huge query be refused before it is analysed


def check_length(text: str, limit: int) -> None:
    if len(text) > limit * _CHARACTERS_A_TERM or len(analyze(text, "en")) > limit:
        raise LimitError(f"the query has over {limit} terms (GISTRANK_MAX_QUERY_TERMS); shorten it")


def parse(text: str, languages: Mapping[str, int], *, quotes: bool = True) -> Query:
    """A short query's language cannot be told, so it is analysed for each of the index's `languages`,
    which come with their counts of documents."""
    is_prose = len(text.split()) > PROSE_WORDS
    text, unwanted = (text, []) if is_prose else _without_unwanted(text)
    readings = {lang: tokens(text, lang) for lang in languages}
    idle = _idle_words(text, readings, languages)
    # A query of nothing but stop words is a name or a quotation: "The Who".
    all_idle = all(token[1:] in idle for found in readings.values() for token in found)
    idle = set() if all_idle else idle
    words: Counter[str] = Counter()
    forms: dict[Span, dict[Phrase, None]] = {}
    counts = []
    for found in readings.values():
        words |= Counter(kept := [token.term for token in found if token[1:] not in idle])
        counts.append(len(kept))
        for term, start, end in found:
            forms.setdefault((start, end), {})[term,] = None
    quoted = (phrases_of(found, languages) for found in _QUOTED.findall(text) if quotes and not is_prose)
    required = tuple(dict.fromkeys(group for group in quoted if group))
    wholes, parts = _identifiers(text, next(iter(languages), "en"))
    phrases: list[Phrase] = [(word,) for word in words.elements()]
    for group in (*required, phrases_of(text, languages) if all_idle else (), wholes, parts):
        phrases += [phrase for phrase in group if phrase not in phrases]
    return Query(
        text,
        tuple(phrases),
        required,
        min(counts, default=0),
        other_names=frozenset(parts) - {(word,) for word in words},
        typed=tuple(Word(text[slice(*at)].lower(), at, tuple(of), at in idle) for at, of in forms.items()),
        identifiers=wholes,
        unwanted=tuple(dict.fromkeys(phrase for name in unwanted for phrase in phrases_of(name, languages))),
    )


def _without_unwanted(text: str) -> tuple[str, list[str]]:
    """With nothing else in the query, `-name` is a flag that is looked for."""
    rest = _UNWANTED.sub(lambda found: "" if found[1] else found[0], text)
    if rest == text or not any(map(str.isalnum, rest)):
        return text, []
    return " ".join(rest.split()), [found[1] for found in _UNWANTED.finditer(text) if found[1]]


def _identifiers(text: str, lang: str) -> tuple[tuple[Phrase, ...], tuple[Phrase, ...]]:
    """`--dry-run` whole, and `InvoiceHeader` as the phrase of its parts. `3.11.2` does not ask for `3.11`."""
    found = dict.fromkeys(tuple(token.term for token in reading) for reading in identifiers(text, lang))
    wholes = [phrase for phrase in found if len(phrase) == 1 and not phrase[0].replace(".", "").isdigit()]
    return tuple(wholes), tuple(phrase for phrase in found if len(phrase) > 1)[:MOST_IDENTIFIERS]


def _idle_words(text: str, readings: Mapping[str, list[Token]], languages: Mapping[str, int]) -> set[Span]:
    """The words that are stop words for most documents. "war" is one in German only, so a few German
    documents must not silence it."""
    votes: Counter[Span] = Counter()
    for lang, found in readings.items():
        for term, start, end in found:
            if is_stop_term(term, lang) and not _is_named(text, start, end):
                votes[start, end] += languages[lang]
    return {span for span, documents in votes.items() if 2 * documents > sum(languages.values())}


def _is_named(text: str, start: int, end: int) -> bool:
    """A lone capital ("vitamin A") or a lone Chinese character is meant."""
    letter = text[start:end]
    if len(letter) > 1 or letter.islower():
        return False
    if letter.isupper():
        return start > 0 and letter != "I"
    return not text[start - 1 : start].isalpha() and not text[end : end + 1].isalpha()

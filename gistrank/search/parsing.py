"""From a query's text to terms. Double quotes are its only syntax."""

import re
from collections import Counter
from collections.abc import Mapping

from gistrank.errors import LimitError
from gistrank.ranking.query import Query, phrases_of
from gistrank.records import Span
from gistrank.stores.protocol import Phrase
from gistrank.text.analysis import Token, analyze, is_stop_term, tokens

_QUOTED = re.compile(r'["“„«]([^"“”„«»]*)["”“»]')
_CHARACTERS_A_TERM = 64  # generous; it lets a huge query be refused before it is analysed


def check_length(text: str, limit: int) -> None:
    if len(text) > limit * _CHARACTERS_A_TERM or len(analyze(text, "en")) > limit:
        raise LimitError(f"the query has over {limit} terms (GISTRANK_MAX_QUERY_TERMS); shorten it")


def parse(text: str, languages: Mapping[str, int]) -> Query:
    """A short query's language cannot be told, so it is analysed for each of the index's `languages`,
    which come with their counts of documents."""
    readings = {lang: tokens(text, lang) for lang in languages}
    idle = _idle_words(text, readings, languages)
    # A query of nothing but stop words is a name or a quotation: "The Who".
    all_idle = all(token[1:] in idle for found in readings.values() for token in found)
    words: Counter[str] = Counter()
    counts = []
    for found in readings.values():
        kept = [token.term for token in found if all_idle or token[1:] not in idle]
        words |= Counter(kept)
        counts.append(len(kept))
    quoted = (phrases_of(found, languages) for found in _QUOTED.findall(text))
    required = tuple(dict.fromkeys(group for group in quoted if group))
    phrases: list[Phrase] = [(word,) for word in words.elements()]
    for group in (*required, phrases_of(text, languages) if all_idle else ()):
        phrases += [phrase for phrase in group if phrase not in phrases]
    return Query(text, tuple(phrases), required, min(counts, default=0))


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

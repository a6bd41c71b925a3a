"""A query as scorers see it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from gistrank.records import Span
from gistrank.stores.protocol import Phrase
from gistrank.text.analysis import analyze


class Word(NamedTuple):
    """One word of the query's text."""

    written: str  # in lower case
    span: Span
    forms: tuple[Phrase, ...]  # its term in each language; or, if no document has it, its near spellings
    idle: bool  # a stop word
    respelt: bool = False


@dataclass(frozen=True, slots=True)
class Query:
    text: str  # as typed, less the words that it leaves out
    phrases: tuple[Phrase, ...]  # words and phrases to score; a repeated one counts each time
    required: tuple[tuple[Phrase, ...], ...] = ()  # a match holds one phrase of each group
    words: int = 1  # that say something; the more, the less in doubt its meaning is
    other_names: frozenset[Phrase] = frozenset()  # those of `phrases` that were not typed
    typed: tuple[Word, ...] = ()
    identifiers: tuple[Phrase, ...] = ()  # those of `phrases` that are a flag or a name in code, whole
    unwanted: tuple[Phrase, ...] = ()  # no match holds one
    forgiving: bool = False  # a word may be mistyped, and the last one half typed

    def words_only(self) -> "Query":
        return replace(self, phrases=tuple(phrase for phrase in self.phrases if len(phrase) == 1))


def phrases_of(text: str, languages: Iterable[str]) -> tuple[Phrase, ...]:
    """The text as one phrase, in each way that the languages analyse it."""
    return tuple(dict.fromkeys(terms for lang in languages if (terms := tuple(analyze(text, lang)))))


def widen(query: Query, others: Iterable[Phrase]) -> Query:
    """The query with other names for its words. A phrase of words that it has already adds nothing."""
    known = {term for phrase in query.phrases for term in phrase}
    new = dict.fromkeys(phrase for phrase in others if not known.issuperset(phrase))
    return replace(query, phrases=(*query.phrases, *new), other_names=query.other_names.union(new))

"""A query as scorers see it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from gistrank.stores.protocol import Phrase
from gistrank.text.analysis import analyze


@dataclass(frozen=True, slots=True)
class Query:
    text: str  # as typed
    phrases: tuple[Phrase, ...]  # words and phrases to score; a repeated one counts each time
    required: tuple[tuple[Phrase, ...], ...] = ()  # a match holds one phrase of each group
    words: int = 1  # that say something; the more, the less in doubt its meaning is
    other_names: frozenset[Phrase] = frozenset()  # those of `phrases` that were not typed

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

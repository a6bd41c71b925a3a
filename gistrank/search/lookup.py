"""What an index knows of a query's words: their other names, their statistics, and which to leave out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gistrank.ranking.column import ORDERED
from gistrank.ranking.lexical import Statistics, documents_with
from gistrank.ranking.query import Query, phrases_of, widen
from gistrank.records import Field
from gistrank.stores.protocol import NO_FILTERS, Generation, TermQuery
from gistrank.text.analysis import analyze, is_stop_term

MOST_NAMES = 16  # each costs the store a clause, and a phrase a count


def look_up(
    generation: Generation,
    query: Query,
    typed: str,
    names: Sequence[str],
    languages: Mapping[str, int],
    fields: Sequence[Field],
) -> tuple[Query, Statistics]:
    """The query widened by the vocabulary's other `names`. `languages` has the commonest first."""
    main = next(iter(languages))
    others = (phrase for name in names for phrase in phrases_of(name, languages))
    # A stop word is no name, though it be spelt like one.
    meant = [phrase for phrase in others if not all(is_stop_term(term, main) for term in phrase)]
    query = widen(query, meant[:MOST_NAMES])
    statistics = whole_index_statistics(generation, query, fields)
    if len(languages) > 1:
        query = _without(query, _stray_stems(" \n".join([typed, *names]), languages, statistics))
    return query, statistics


def whole_index_statistics(generation: Generation, query: Query, fields: Sequence[Field]) -> Statistics:
    words = {phrase[0] for phrase in (*query.phrases, *query.unwanted) if len(phrase) == 1}
    statistics = generation.statistics(sorted(words), fields)
    prose = {name: 1.0 for name in ORDERED if name in fields}
    held = {
        " ".join(phrase): generation.match(TermQuery((phrase,), prose), NO_FILTERS, 0).total
        for phrase in set(query.phrases)
        if len(phrase) > 1
    }
    return {
        name: replace(of, frequencies={**of.frequencies, **held}) if name in prose else of
        for name, of in statistics.items()
    }


def _stray_stems(text: str, languages: Mapping[str, int], statistics: Statistics) -> set[str]:
    """Stems that only the lesser languages make, and that are mostly other words or no document's.

    German cuts "note" to "not". One German document must not make it find every English "not".
    """
    main, *lesser = languages
    room: Counter[str] = Counter()
    for lang in lesser:
        room.update(dict.fromkeys(analyze(text, lang), languages[lang]))
    strays = {term for term, count in room.items() if not 0 < documents_with(term, statistics) <= 2 * count}
    return strays.difference(analyze(text, main))


def _without(query: Query, words: set[str]) -> Query:
    def kept(phrases: tuple[tuple[str, ...], ...]) -> tuple[tuple[str, ...], ...]:
        return tuple(phrase for phrase in phrases if len(phrase) > 1 or phrase[0] not in words) or phrases

    return replace(
        query,
        phrases=kept(query.phrases),
        required=tuple(map(kept, query.required)),
        typed=tuple(word._replace(forms=kept(word.forms)) for word in query.typed),
        unwanted=kept(query.unwanted),
    )

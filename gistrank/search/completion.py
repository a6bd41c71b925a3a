"""Titles for what has been typed so far."""

from collections.abc import Mapping
from dataclasses import replace

from gistrank.ranking.query import phrases_of
from gistrank.search.metadata import starting, text_code
from gistrank.search.parsing import parse
from gistrank.search.results import Title
from gistrank.stores.protocol import Filters, Generation, Sort, TermQuery
from gistrank.text.analysis import written_words


def titles(
    generation: Generation, typed: str, languages: Mapping[str, int], filters: Filters, top: int
) -> list[Title]:
    """Those that start so; then those that hold all the words, of which the last may be half typed."""
    typed = " ".join(typed.split())
    if not typed or not top:
        return []
    begun = replace(filters, ranges=(*filters.ranges, (starting(text_code("title", typed)),)))
    ids = list(generation.match(None, begun, top, sort=Sort("title", descending=False)).ids)
    if len(ids) < top and (words := parse(typed, languages).typed):
        *whole, last = words
        longer = generation.words(prefix=last.written) if last.written in written_words(last.written) else {}
        endings = dict.fromkeys(
            [*last.forms, *(form for word in longer for form in phrases_of(word, languages))]
        )
        groups = (*(word.forms for word in whole if not word.idle), tuple(endings))
        ids += generation.match(TermQuery(tuple(endings), {"title": 1}, groups), filters, 2 * top).ids
    ids = list(dict.fromkeys(ids))[:top]
    found = generation.candidates(ids) if ids else {}
    return [Title(id, found[id].title, found[id].url) for id in ids if id in found]

"""Titles for what has been typed so far."""

from collections.abc import Mapping, Sequence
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
    words = parse(typed, languages).typed if len(ids) < top else ()
    others: Sequence[str] = ()
    if words:
        *whole, last = words
        longer = generation.words(prefix=last.written) if last.written in written_words(last.written) else {}
        endings = dict.fromkeys(
            [*last.forms, *(form for word in longer for form in phrases_of(word, languages))]
        )
        groups = (*(word.forms for word in whole if not word.idle), tuple(endings))
        others = generation.match(TermQuery(last.forms, {"title": 1}, groups), filters, 2 * top).ids
    found = generation.candidates(list({*ids, *others})) if ids or others else {}
    # The earlier that a title comes to the word, the likelier it is meant.
    before = {id: found[id].title.lower().partition(words[-1].written)[0] for id in others if id in found}
    ids += sorted(before, key=lambda id: (len(before[id]), id))
    return [Title(id, found[id].title, found[id].url) for id in dict.fromkeys(ids) if id in found][:top]

"""Where keyphrases stand in a text, so that the page can mark them."""

from collections import defaultdict
from collections.abc import Sequence

from gistrank.records import Keyphrase, Span
from gistrank.text.analysis import analyze, tokens


def occurrences(text: str, lang: str, keyphrases: Sequence[Keyphrase]) -> list[list[Span]]:
    """For each keyphrase, the spans with its terms or those of an alias that names the same thing."""
    found = tokens(text, lang)
    terms = [token.term for token in found]
    places = defaultdict(list)
    for place, term in enumerate(terms):
        places[term].append(place)

    def spans(name: str) -> set[Span]:
        phrase = analyze(name, lang)
        starts = (at for at in places[phrase[0]] if terms[at : at + len(phrase)] == phrase) if phrase else ()
        return {(found[at].start, found[at + len(phrase) - 1].end) for at in starts}

    return [
        sorted(spans(phrase.text).union(*(spans(a.text) for a in phrase.aliases if a.kind != "similar")))
        for phrase in keyphrases
    ]

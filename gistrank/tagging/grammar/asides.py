"""English nouns that are no part of what a text is about: the labels of figures, and who was quoted."""

import re

from gistrank.tagging.grammar.lexicon import is_clipped, is_common

# Figures with nothing but labels between them: "Shr 12 cts vs 10 cts Net 900,000".
_TABLE = re.compile(r"#(?:[jnaszvikdmwPxbIu]{0,6}#)+")
_LABEL = re.compile(r"[jnaszvikdmwP]{1,4}(?=b?#)")
_BEFORE_DATE = re.compile(
    r"P(?:(?<!P.)|(?<=bP.))(?=b[#P])|P(?<=b.)(?=Pb|\.)"
)  # "Pay April One Record May 15"
_LONGEST_LABEL = 5
_BESIDE_NUMBER = re.compile(r"[nszP](?:(?<=[#u].)|(?=#u))")
_COMPOUND_UNIT = re.compile(r"(?<=#)[jknavs][szu]")  # "50 basis points", "300 square kilometres"
_MEASURES = frozenset({"points", "feet", "yards", "meters", "degrees"})
_AUDIENCE = re.compile(r"q(T?[jnasz]+)")  # "told a news conference"
_SPEAKER = re.compile(r"[nsze](?=q)|[nsaze](?=P{1,4}(?![nsazP]))|e(?=P)|P(?<=q.)(?![PLnsaz'])")
_OFFICE_OF = re.compile(r"eoP(?=PP)")  # "Secretary of State George Shultz"
_PHRASE_BEFORE = re.compile(r"[jnaszPe]*$")


def without_figures(words: list[str], kinds: str) -> str:
    if "#" not in kinds:
        return kinds
    blank: set[int] = set()
    everywhere: set[str] = set()  # a table capitalises and clips its labels, and a headline repeats them
    for found in _BESIDE_NUMBER.finditer(kinds):
        if is_clipped(word := words[found.start()]) and not _has_vowel(word):
            blank.add(found.start())
            everywhere |= set() if word.isupper() else {word.lower()}
    for found in _COMPOUND_UNIT.finditer(kinds):
        if found[0][1] == "u" or words[found.end() - 1] in _MEASURES:
            blank.update(range(*found.span()))
    for table in _TABLE.finditer(kinds):
        if (
            "u" in table[0]
            or table[0].count("#") > 3
            or any("," in word for word in words[slice(*table.span())])
        ):
            for label in _LABEL.finditer(kinds, max(0, table.start() - _LONGEST_LABEL), table.end()):
                blank.update(range(*label.span()))
                for word in words[slice(*label.span())]:
                    if not word.isupper() and (
                        is_clipped(word) or (word.istitle() and is_common(word.lower()))
                    ):
                        everywhere.add(word.lower())
    blank.update(
        found.start() for found in _BEFORE_DATE.finditer(kinds) if is_common(words[found.start()].lower())
    )
    if everywhere:
        blank.update(at for at, word in enumerate(words) if not word.islower() and word.lower() in everywhere)
        clipped = set(filter(is_clipped, everywhere))
        blank.update(at for at, word in enumerate(words) if word in clipped)
    return _blanked(kinds, blank)


def without_sources(words: list[str], kinds: str) -> str:
    """Who spoke or was spoken to, unless by name, and what introduces a name: "trade sources said",
    "told Reuters", "Finance Minister Kiichi Miyazawa", "the tanker Exxon Valdez"."""
    blank: set[int] = set()
    for found in _OFFICE_OF.finditer(kinds):
        if is_common(words[found.end() - 1].lower()):
            blank.update(range(*found.span()))
    for found in _AUDIENCE.finditer(kinds):
        if words[found.start()] == "told":
            blank.update(range(*found.span(1)))
    for found in _SPEAKER.finditer(kinds):
        at = found.start()
        if kinds[at] == "P":
            blank |= {at} if words[at - 1] == "told" else set()
        elif kinds[at + 1] == "q" or (words[at + 1].istitle() and len(words[at + 1]) > 1):
            before = _PHRASE_BEFORE.search(kinds, max(0, at - _LONGEST_LABEL), at)
            start = before.start() if before else at
            # An employer stays: "Exxon spokesman Tom Cirigliano". A title goes whole: "Prime Minister".
            keeps_names = words[at].islower()
            blank.update(place for place in range(start, at + 1) if not (keeps_names and kinds[place] == "P"))
    return _blanked(kinds, blank)


def _has_vowel(word: str) -> bool:
    return not set("aeiou").isdisjoint(word.lower())


def _blanked(kinds: str, places: set[int]) -> str:
    if not places:
        return kinds
    changed = list(kinds)
    for at in places:
        changed[at] = "x"
    return "".join(changed)

"""Acronyms that a text defines, after Schwartz and Hearst (2003), "A simple algorithm for identifying
abbreviation definitions in biomedical text"."""

from collections.abc import Iterator

from gistrank.tagging.grammar.roles import BOUNDARY, LINK, OF, OTHER, PREPOSITION, PUNCTUATION
from gistrank.tagging.grammar.words import Words

_LONGEST_ACRONYM = 10
_LONGEST_EXPANSION = 8  # words
_SMALL_WORDS = OF + PREPOSITION + LINK + OTHER  # these need give no letter: Organization "of the" Petroleum


def definitions(words: Words) -> Iterator[tuple[int, int, int]]:
    """(the acronym's place, its expansion's start and end) for "long form (LF)" and "LF (long form)"."""
    plain = words.plain
    if "(" not in plain:
        return
    for at in [place for place, word in enumerate(plain) if word == "("]:
        inside = plain[at + 1 : at + _LONGEST_EXPANSION + 2]
        if ")" not in inside:
            continue
        close = at + 1 + inside.index(")")
        if close == at + 2 and _is_acronym(plain[at + 1]):
            places = range(at - 1, max(0, at - _LONGEST_EXPANSION - 1), -1)
            if firsts := [first for first in places if _expands(plain[at + 1], words, first, at)]:
                # TTS is in "Transformation Services" too, but its letters are better read as initials.
                spelt = (first for first in firsts if _initials(words, first, at) == plain[at + 1].lower())
                yield at + 1, next(spelt, firsts[0]), at
        elif close > at + 2 and _is_acronym(plain[at - 1]) and _expands(plain[at - 1], words, at + 1, close):
            yield at - 1, at + 1, close


def _initials(words: Words, first: int, last: int) -> str:
    places = (at for at in range(first, last) if words.roles[at] not in _SMALL_WORDS)
    return "".join(words.plain[at][0] for at in places).lower()


def _is_acronym(word: str) -> bool:
    capitals = sum(map(str.isupper, word))
    return capitals >= 2 and len(word) <= _LONGEST_ACRONYM and 2 * capitals >= len(word)


def _expands(acronym: str, words: Words, first: int, last: int) -> bool:
    """Whether the letters occur in order in these words, and each word that matters gives its first."""
    span, roles = words.plain[first:last], words.roles[first:last]
    if BOUNDARY in roles or PUNCTUATION in roles or {roles[0], roles[-1]} & {OF, PREPOSITION, LINK}:
        return False
    letters = [letter for letter in acronym.removesuffix("s").lower() if letter.isalnum()]
    if span[0][0].lower() != letters[0] or sum(map(len, span)) < 2 * len(letters):
        return False
    reached = {0}  # how many letters the words so far can have given
    for word, role in zip(map(str.lower, span), roles, strict=True):
        starts = {count + 1 for count in reached if letters[count : count + 1] == [word[0]]}
        for letter in word[1:]:
            starts |= {count + 1 for count in starts if letters[count : count + 1] == [letter]}
        reached = starts | reached if role in _SMALL_WORDS else starts
    return len(letters) in reached

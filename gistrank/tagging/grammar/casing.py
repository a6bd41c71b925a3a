"""Undo the capitals that say nothing about a word: at a sentence's start, in a headline, in shouted text."""

import re
from itertools import pairwise

from gistrank.tagging.grammar.russian import is_common_russian
from gistrank.text.memo import Memo
from gistrank.text.stems import stem
from gistrank.text.stopwords import stop_words

_OPENERS = frozenset('"“`‘:•*—–')
_LONGEST_ACRONYM = 6

# Shapes: l lower case, s the same in a small word, C Capital, U UPPER, W a long word in UPPER, M miXed,
# . between sentences, q a mark that a sentence may follow, p other punctuation and numbers.
_FIRST = re.compile(r"C(?:(?<=[.q].)|(?<=\.p.))|W")
_SHOUTED = re.compile(r"[UW](?:[pqM]*[UW]){2,}|(?<=\.)[UW][pqM]*[UW](?=[pqM]*\.)|WU|UW")
_HEADLINE = re.compile(r"\.(?:[spqUM]*+C){2}[CspqUM]*+(?=\.)")
_IN_NAME = re.compile(r"[CMU](?=[CMU])")


def doubtful_places(words: list[str], lang: str) -> set[int]:
    """The words whose capitals may come from where they stand."""
    shapes = "".join(map(_shapes.__getitem__, words))
    places = {found.start() for found in _FIRST.finditer(shapes)}
    for found in _SHOUTED.finditer(shapes) if "U" in shapes or "W" in shapes else ():
        if any(len(word) > 4 for word in words[found.start() : found.end()]) or len(found[0]) > 4:
            places.update(at for at in range(*found.span()) if shapes[at] in "UW")
    if "W" in shapes and shapes.count("U") > 2 * shapes.count("l"):  # all of the text is shouted
        places.update(at for at, shape in enumerate(shapes) if shape == "U")
    for found in _HEADLINE.finditer(shapes) if lang == "en" else ():
        places.update(at for at in range(*found.span()) if shapes[at] == "C")
    return places


def witnessed(words: list[str], doubtful: set[int], lang: str) -> dict[int, str]:
    """The doubtful words that the rest of the text shows in the middle of a sentence, as it shows them."""
    sure = list(words)
    for at in doubtful:
        sure[at] = "\n"
    seen, stops, found = dict(pairwise(sure)), stop_words(lang), {}  # each word, and one that follows it
    if lang == "ru":  # any case form of a name is a witness
        names = {stem(word.lower(), lang) for word in seen if word.istitle()}
        found = {at: words[at].title() for at in doubtful if stem(words[at].lower(), lang) in names}
    for at in doubtful:
        word = words[at]
        forms = [form for form in (word.lower(), word.title()) if form in seen]
        if word.isupper() and word in seen:
            found[at] = word
        elif word.lower() in stops or (lang == "en" and sure[at + 1].istitle()):
            found.pop(at, None)  # "The Who" and "Federal Reserve" say nothing of "the" and "federal"
        elif forms and (lang != "en" or forms[0].islower() or not seen[forms[0]].istitle()):
            found[at] = forms[0]
    # Two words of a headline that stand together in a name elsewhere are that name.
    if pairs := [at for at in doubtful if at + 1 in doubtful]:
        starts = (name.start() for name in _IN_NAME.finditer("".join(map(_shapes.__getitem__, words))))
        joined = {(words[at].lower(), sure[at + 1].lower()): words[at : at + 2] for at in starts}
        for at in pairs:
            found.update(enumerate(joined.get((words[at].lower(), words[at + 1].lower()), ()), at))
    return found


def guessed(word: str, lang: str) -> str:
    """A doubtful word with no witness, in any language but English, where the network decides."""
    lower = word.lower()
    is_acronym = word.isupper() and len(word) < 5
    if lower.rstrip("'’") in stop_words(lang) or (
        lang == "ru" and not is_acronym and is_common_russian(lower)
    ):
        return lower
    return word.title() if word.isupper() and not is_acronym else word


def _shape(word: str) -> str:
    if word.isspace():
        return "."
    if word.islower():
        return "s" if (word in stop_words("en") or word in ("'s", "’s", "vs")) else "l"
    if not word[0].isalpha():
        return "q" if word in _OPENERS else "p"
    if word.isupper() and len(word.rstrip("'’")) > 1:
        return "W" if len(word) > _LONGEST_ACRONYM and word.isalpha() else "U"
    if word.istitle() or (word[0].isupper() and word[1:].islower()):
        return "C" if len(word) > 1 or word in "AIВСКОУЯАИ" else "M"
    return "M" if word != word.lower() else "l"


_shapes = Memo(_shape)

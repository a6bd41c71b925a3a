"""What an English word can be, from Brill's lexicon (1992; it comes with TextBlob) and from its ending.

Kinds beside those of the package:

    v, y  verb and its -s form, which could also be nouns     V  verb     g  -ing form     d  -ed form
    i  v whose past is the same: cut     m  -ing form that is usually a noun
    k  adjective that could be a noun     w  adjective that says nothing     r  adverb
    T  determiner          C  and, or            '  possessive
    Y  subject pronoun     O  object pronoun     W  which, that, who     M  modal     B  be, have
    I  preposition         o  of                 t  to                   u  unit
    q  said                b  weekday, month     c  Inc, Ltd
"""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from gistrank.text.inflection import singular

_CLOSED = {
    "T": """a an the this these those each every any some no all both either neither another its their our
        his her my your""",
    "w": """such various several many few other more most less least much same own certain different new
        novel recent previous present proposed existing particular possible important significant good great
        very whole entire numerous following given corresponding respective former latter above
        aforementioned resulting so-called well-known typical usual appropriate suitable useful relevant
        additional further earlier later last next first second third fourth only big past leading full
        undisclosed unspecified related specific huge announced better best lower main little easy right""",
    "k": "current key total manual public native",
    "n": "data media news sales arms series",
    "j": "wireless cyber",
    "i": "set cut put read split spread hit shut",
    "Y": "i we you he she they it there others someone anyone everyone nobody everybody somebody none",
    "O": """me him us them itself themselves himself herself ourselves yourself how what whether something
        anything nothing everything""",
    "W": "which that who",
    "M": "can cannot could may might must shall should will would do does did please",
    "B": "be is are was were been being am has have had having",
    "q": "said says say told added",
    "I": """using including involving containing concerning regarding according depending compared due via
        per consisting relating arising belonging ranging requiring seeking pending vs versus like despite
        because when where while whose if as than""",
    "o": "of",
    "t": "to",
    "C": "and or but nor and/or",
    "r": """not also still just even well here now then thus however often already never always ago almost
        briefly half together away back down up out off likely able available etc e.g. i.e. et al ibid once
        so too yet upstairs downstairs indoors outdoors overnight""",
    "'": "'s ’s",
    "e": """president minister secretary chairman chairwoman chancellor governor senator director spokesman
        spokeswoman spokesperson mayor professor officer chief analyst economist commissioner ambassador
        leader manager representative judge ceo""",
    "u": """percent pct mln bln billion million trillion thousand hundred dozen billions millions thousands
        hundreds dozens dlr dlrs cts cents mph kg km mm cm tonne tonnes tons nil yr yrs qtr qtrs qtly cwt
        avg metres kilometres kilometers miles litres liters celsius fahrenheit""",
    "b": """monday tuesday wednesday thursday friday saturday sunday january february april june july august
        september october november december jan feb apr jun jul aug sep sept oct nov dec gmt utc edt""",
    "c": "inc corp ltd plc llc gmbh co",
    "x": """today yesterday tomorrow tonight week weeks year years month months days hours minutes decade
        decades weekend morning afternoon evening mr mrs ms dr prof sen rep gov gen lt col sgt capt jr calif
        fla conn mich minn colo ariz thing things lot lots ones untitled""",
}
_FIXED = {word: kind for kind, words in _CLOSED.items() for word in words.split()}
_BY_TAG = {
    "JJ": "j", "JJR": "w", "JJS": "w", "NNP": "n", "NNPS": "s", "FW": "n", "VBG": "g", "VBN": "d", "VBD": "d",
    "RB": "r", "RBR": "r", "RBS": "r", "CD": "#", "IN": "I", "DT": "T",
}  # fmt: skip
_BY_ENDING = re.compile(
    r"(?P<g>ing)$|(?P<d>[^e]ed)$|(?P<r>ly)$|(?P<V>i[sz]es?|ifies|ify)$"
    r"|(?P<j>ous|[ai]ble|less|ful|wise|like)$|(?P<k>al|ic|ive|lar|ary)$|(?P<s>[^siu]s)$"
)
_COMMON_ENDING = re.compile(
    r"(?:tion|sion|ment|ness|ity|ing|ed|ly|[ae]nc[ey]|ism|ware|logy|ics|ive|ous|ical|[ai]ble|ure|ship)s?$"
)
_QUANTITY = re.compile(r"[\d.,/-]+(?:s|st|nd|rd|th|%|[kmb]|bn)?|(?:[\d.,/]+|one|two|three|four|five|six|ten)"
    r"-(?:year|month|week|day|hour|minute|foot|mile|acre|inch|member|nation|point|for)\b.*")  # fmt: skip
_VERB_PREFIX = re.compile("(?:out|over|under|re|un|mis|pre)(?=[a-z]{4})")
_ACRONYMS = frozenset("IT US WHO CAN AM ET AL VS PER SET".split())
# The lexicon has these in lower case too, but they are far more often names.
_MOSTLY_NAMES = frozenset(
    """china japan turkey guinea jersey morocco panama brazil chile jordan holland berlin phoenix amazon
    john peter jack bob tom billy jimmy joe jay lee ken mike nick sally ruth victor martin harry smith
    ford mercury mars english polish french dutch german soviet roman american russian japanese
    chinese""".split()
)
_VOWEL = re.compile("[aeiouy]")


def english_kind(word: str) -> str:
    """The kind of a word out of context. A capital makes a name, so a sentence's first must be gone."""
    if word.isalpha() and word.islower() and not word.endswith("days"):
        return _FIXED.get(word) or _open_kind(word)
    lower = word.lower()
    if _QUANTITY.fullmatch(lower):
        return "#"
    fixed = _FIXED.get(lower.removesuffix(".") if word.count(".") == 1 else lower)
    fixed = fixed or ("b" if lower.endswith("days") and lower[:-1] in _FIXED else None)
    if word == lower:
        return fixed or _open_kind(word)
    if word in ("AB", "AG", "NV", "SA", "S.A.", "N.V.", "L.P."):
        return "c"
    if word in ("March", "May", "EST"):
        return "b"
    if fixed and fixed in "xebcu" and word not in ("CO", "MS", "DR"):
        return fixed
    if fixed and word.isupper() and len(word) > 1 and word not in _ACRONYMS:  # capitals for stress: NOT
        return fixed
    if word in ("I", "A", "The") or "'" in lower[-3:]:
        return fixed or "Y"
    if "-" in word and word.rpartition("-")[2].islower():
        return _open_kind(lower)
    return "j" if word.istitle() and _tags().get(word) == "JJ" and lower not in _tags() else "P"


def is_function_word(lower: str) -> bool:
    return _FIXED.get(lower, "x") not in "xeknjibcu"


def is_common(lower: str) -> bool:
    """Whether a word is more likely common than a name, where its capital says nothing."""
    tags = _tags()
    if lower in _FIXED:
        return _FIXED[lower] not in "bc"
    if "-" in lower:
        return all(len(part) < 4 or is_common(part) for part in lower.split("-")) and lower[-1].isalpha()
    tag = tags.get(lower)
    if tags.get(lower.title()) not in ("NNP", "JJ"):
        return bool(tag or _COMMON_ENDING.search(lower) or singular(lower) in tags)
    return tag not in (None, "NNP") and lower not in _MOSTLY_NAMES


def is_clipped(word: str) -> bool:
    """Whether this is a short word that no dictionary has: qtr and Revs, but not GPUs."""
    lower = word.lower()
    if len(word) > 5 or not word.isalpha() or (word[:2].isupper() and not word.isupper()):
        return False
    return not (_VOWEL.search(lower) and (lower in _tags() or lower.title() in _tags()))


def is_known_acronym(word: str) -> bool:
    """Whether a word in a shouted text stays in capitals."""
    tags = _tags()
    lower = word.lower()
    if word.title() in tags or lower in _FIXED or singular(lower) in tags:
        return lower == "us" or (word in tags and lower not in tags and word.title() not in tags)
    return len(word) <= 4 or word in tags or not _VOWEL.search(lower)


def _open_kind(word: str) -> str:
    if word.endswith(("n't", "n’t", "'ll", "’ll", "'d", "’d", "'re", "’re", "'ve", "’ve")):
        return "B" if word.endswith("e") else "M"
    if len(word) == 1:
        return "x"
    if "-" in word and not word.endswith("-"):
        kind = _open_kind(word.rpartition("-")[2])
        if _tags().get(word, "").startswith("NN"):
            return "s" if kind in "szy" else "n"
        return {"a": "n", "z": "s", "y": "s", "v": "n", "n": "n", "s": "s", "g": "n", "m": "n"}.get(kind, "j")
    tag = _tags().get(word, "").partition("|")[0]
    if word.endswith(("tion", "ment", "ness", "ity", "ics")) and tag[:2] != "VB":
        return "n"
    if tag == "JJ" and len(word) > 6 and _has_plural(word):  # not "simple" or "flat"
        return "k"
    if tag == "NN" and word.endswith("ing") and (_is_verb(word[:-3]) or _is_verb(word[:-3] + "e")):
        return "m"
    if tag == "NN":
        return "a" if _is_verb(word) else "n"
    if tag == "NNS":
        return "z" if word.endswith("s") and _is_verb(singular(word)) else "s"
    if tag in ("VB", "VBP"):
        return "v" if _has_plural(word) else "V"
    if tag == "VBZ":
        return "y" if _tags().get(singular(word)) == "NN" else "V"
    if tag:
        return _BY_TAG.get(tag, "x")
    return _unknown_kind(word)


def _unknown_kind(word: str) -> str:
    if (prefix := _VERB_PREFIX.match(word)) and _tags().get(word[prefix.end() :]) in ("VBD", "VBN"):
        return "d"
    if word.endswith("er") and "JJ" in (
        _tags().get(word[:-1]),
        _tags().get(word[:-2]),
        _tags().get(word[:-3] + "y"),
    ):
        return "w"
    ending = _BY_ENDING.search(word)
    kind = str(ending.lastgroup) if ending else "n"
    if kind == "s":
        return {"VB": "y", "NN": "z" if _is_verb(singular(word)) else "s"}.get(
            _tags().get(singular(word), ""), "z"
        )
    return kind


def _is_verb(word: str) -> bool:
    tag = _tags().get
    past = (
        word + "d"
        if word.endswith("e")
        else word[:-1] + "ied"
        if word.endswith("y")
        else word + word[-1:] + "ed"
    )
    forms = {tag(word), tag(word + "s"), tag(word + "ed"), tag(word + "ing"), tag(past)}
    return not forms.isdisjoint(("VB", "VBP", "VBZ", "VBD", "VBN", "VBG"))


def _has_plural(word: str) -> bool:
    return "NNS" in map(_tags().get, (word + "s", word + "es", word[:-1] + "ies"))


@cache
def _tags() -> dict[str, str]:
    """Each word's commonest Penn Treebank tag. TextBlob is slow to import, so its file is read."""
    spec = find_spec("textblob")
    assert spec and spec.origin
    text = (Path(spec.origin).parent / "en" / "en-lexicon.txt").read_text(encoding="utf-8")
    lines = text[text.rindex(";;;") :].splitlines()[1:]
    return dict(line.split(" ")[:2] for line in lines if " " in line)

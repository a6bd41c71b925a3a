"""Turn the teacher's parse of a sentence into our words, each with its role and its natural capitals.

The teacher errs on single sentences, so some questions are put to the whole corpus: whether a word is
usually in lower case, a date or a unit, and whether a small word usually links the same two names.
"""

import re
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass

from gistrank.tagging.grammar import roles
from gistrank.tagging.grammar.casing import doubtful_places
from gistrank.tagging.grammar.words import split_words

# These say nothing of a subject.
EMPTY_ADJECTIVES = frozenset(
    """such various several many few other more most less least much same own certain different new novel
    recent previous present proposed existing particular possible important significant good great very whole
    entire numerous following given corresponding respective former latter above aforementioned resulting
    so-called well-known typical usual appropriate suitable useful relevant additional further earlier later
    last next first second third fourth only past leading full undisclosed unspecified related specific huge
    announced main little easy right upcoming interesting helpful exciting amazing awesome""".split()
)
EMPTY_NOUNS = frozenset(
    """thing things lot lots one ones others someone anyone everyone nobody everybody somebody none something
    anything nothing everything untitled inc corp ltd plc llc gmbh co mr mrs ms dr
    et al etc e.g. i.e.""".split()
)
EPONYMS = frozenset("disease syndrome law theorem rule equation principle day".split())
OWNERS = frozenset("men women children people".split())
SAYING = frozenset("said says say told added".split())
NAMED = frozenset("PERSON ORG GPE LOC FAC LAW EVENT PRODUCT WORK_OF_ART".split())
TIMES = frozenset({"DATE", "TIME"})
AMOUNTS = frozenset("MONEY QUANTITY PERCENT".split())
MODIFYING = frozenset("amod compound nmod".split())
ARGUMENTS = frozenset("nsubj nsubjpass dobj pobj attr".split())
FINITE = frozenset("VBD VBZ VBP MD".split())
NOMINAL = roles.NOUN + roles.NAME + roles.PERSON
VERSION = re.compile(r"(?!19\d\d|20\d\d)\d{1,4}(?:\.\d+){0,2}|[IVX]{1,4}")
LINKS = frozenset("of and for on the in with & 's ’s to de da del van von der bin al la du".split())


@dataclass(slots=True)
class Word:
    text: str
    tag: str = ""
    dep: str = ""
    head: int = 0
    entity: str = ""
    continues: bool = False  # the entity of the word before
    role: str = roles.OTHER

    @property
    def capital(self):
        return self.text != self.text.lower()


def aligned(text, tokens):
    """Our words, between two breaks. One that spans several tokens takes the parse of their head."""
    texts, starts = split_words(text, [(0, len(text))], "en")
    token_starts = [token[0] for token in tokens]
    words = [Word(word) for word in texts]
    for at in range(1, len(texts) - 1):
        low, high = (bisect_left(token_starts, starts[at] + shift) for shift in (0, len(texts[at])))
        own = range(low, high) or [low - 1]
        main = next((n for n in reversed(own) if tokens[n][3] not in own or tokens[n][3] == n), own[-1])
        _, tag, dep, head, entity = tokens[main]
        head = bisect_left(starts, token_starts[head] + 1, 1) - 1
        words[at] = Word(texts[at], tag, dep, head, entity[2:], tokens[own[0]][4][0] == "I")
    return words


def is_headline(words):
    """The teacher takes most words of a headline for names, so it cannot label one."""
    return len(doubtful_places([word.text for word in words], "en")) > max(1, len(words) // 4)


class Usage:
    """How the corpus as a whole uses each word."""

    def __init__(self, sentences):
        self.counts = Counter()
        for words in sentences:
            for at in range(2, len(words) - 1):
                before, word, after = words[at - 1 : at + 2]
                facts = {
                    "seen": True,
                    "time": word.entity in TIMES,
                    "unit": before.tag == "CD",
                    "owner": after.tag == "POS",
                    "title": after.entity == "PERSON" and not after.continues and word.dep == "compound",
                }
                self.counts.update((word.text, fact) for fact, holds in facts.items() if holds)
                if word.text in LINKS:
                    joint = before.text, word.text, after.text
                    self.counts.update([(joint, "seen"), (joint, word.continues and after.continues)])

    def share(self, word, fact):
        return self.counts[word, fact] / (self.counts[word, "seen"] + 1)

    def capital_share(self, word):
        capital, lower = self.counts[word, "seen"], self.counts[word.lower(), "seen"]
        return (capital + 0.25) / (capital + lower + 0.5)


def label(words, usage):
    """Set each word's role, and give the first its natural capitals."""
    for at in doubtful_places([word.text for word in words], "en"):
        if words[at].text.istitle() and not _keeps_capital(words[at], words[at + 1], usage):
            words[at].text = words[at].text.lower()
        elif words[at].text.isupper() and usage.counts[words[at].text.lower(), "seen"] > 20:
            words[at] = Word(words[at].text.lower())  # a heading that runs into its text: "RESULTS We found"
    inner = range(1, len(words) - 1)
    for at in inner:
        words[at].role = _role(words, at, usage)
    for at in inner:
        words[at].role = _in_name(words, at, usage) or words[at].role
    for at in inner:
        _mark_aside(words, at, usage)
    has_verb = any(word.tag in FINITE and usage.share(word.text, "unit") < 0.2 for word in words)
    if (
        sum(word.tag == "CD" for word in words) > max(2, len(words) / 6) and not has_verb
    ):  # a table of figures
        for word in words:
            word.role = roles.OTHER if word.role in roles.IN_PHRASE else word.role
    return words


def _keeps_capital(word, after, usage):
    share = usage.capital_share(word.text)
    if word.tag.startswith("NNP"):
        return (
            share >= 0.5
            or after.text.istitle()
            or (word.entity in NAMED and (after.continues or share > 0.15))
        )
    return share > 0.8 or (after.text.istitle() and after.continues and word.tag == "JJ")


def _role(words, at, usage):
    before, word, after = words[at - 1 : at + 2]
    lower = word.text.lower()
    if word.tag == "CD" or not any(map(str.isalpha, lower)):
        named = word.text[0].isupper() and not word.text.isalpha()
        return roles.NAME if named else roles.NUMBER if lower[0].isalnum() else roles.OTHER
    if lower.rstrip(".") in EMPTY_NOUNS or word.tag in ("PRP", "POS") or lower.endswith(("n't", "n’t")):
        return roles.OTHER
    is_time = max(
        usage.share(form, "time") for form in (word.text, word.text.removesuffix("s"))
    ) > 0.6 and word.tag.startswith("NN")
    if word.capital and word.text not in ("I", "A"):
        if is_time:  # "Black Friday" and "Theresa May" are names, and "Friday" is none
            beside = [w for w in (before, after) if w.text.istitle() and usage.share(w.text, "time") < 0.6]
            named = word.entity in NAMED or (
                before in beside and before.entity in TIMES and after.tag != "CD"
            )
            return (
                roles.NAME
                if named and beside and before.text.lower() not in EMPTY_ADJECTIVES
                else roles.OTHER
            )
        if word.tag == "JJ" and word.entity not in NAMED and not after.capital:
            return roles.MODIFIER
        if word.text == "The" and after.tag[:2] in ("NN", "JJ"):
            return roles.OTHER
        between = before.text.istitle() and before.text.isalpha() and after.text.istitle()
        if word.tag[:2] in ("NN", "JJ", "FW") or word.entity in NAMED or word.text.isupper() or between:
            return roles.PERSON if word.entity == "PERSON" and word.text.istitle() else roles.NAME
    if word.tag in ("IN", "TO") and word.dep != "aux":
        return roles.OF if lower == "of" else roles.PREPOSITION
    counted = before.tag == "CD" or before.role == roles.NUMBER
    if usage.share(word.text, "unit") > 0.6 or (word.entity in AMOUNTS and word.continues):
        return roles.NUMBER if word.tag[:2] in ("NN", "JJ") else roles.OTHER
    modifies = word.dep in MODIFYING and word.head > at
    if len(lower) == 1 or (is_time and not (word.dep == "compound" and not word.entity)):
        return roles.OTHER
    if word.entity in TIMES and (counted or word.text[0].isdigit()):
        return roles.OTHER
    if lower in EMPTY_ADJECTIVES and not word.tag.startswith("NN"):
        return roles.LOOSE
    if word.tag.startswith("NN") or (word.tag == "FW" and word.dep in MODIFYING | ARGUMENTS):
        return roles.NOUN
    if word.tag in ("JJR", "JJS"):
        return roles.LOOSE
    has_object = any(other.head == at and other.dep == "dobj" for other in words)
    if word.tag in ("JJ", "VBG") and word.dep in ARGUMENTS - {"attr"} and not has_object:
        return roles.NOUN
    if word.tag == "JJ":
        return (
            roles.MODIFIER
            if modifies or (word.dep == "conj" and after.tag[:2] in ("NN", "JJ"))
            else roles.OTHER
        )
    if word.tag in ("VBG", "VBN", "VBD") and modifies:
        return roles.MODIFIER
    if word.tag.startswith("VB") and word.dep == "compound":
        return roles.NOUN
    return roles.LOOSE if word.tag in ("VBG", "VBN") else roles.OTHER


def _in_name(words, at, usage):
    """The role of a small word, letter or number that belongs to a name."""
    before, word, after = words[at - 1 : at + 2]
    named = before.role in roles.NAMES
    if word.tag == "POS" and len(word.text) == 2:
        if after.role in NOMINAL and (
            before.text.lower() in OWNERS or (named and after.text.lower() in EPONYMS)
        ):
            return roles.LINK
        if named and usage.share(before.text, "owner") > 0.6:  # Moody's
            return roles.NAME
    if word.text in LINKS and (named or before.role == roles.LINK):
        ahead = words[at + 2] if after.text == "the" and after.continues else after
        joint = before.text, word.text, after.text
        linked = usage.counts[joint, True] > usage.counts[joint, False] or word.text == "&"
        linked &= word.tag != "POS" and not (before.role == roles.PERSON and word.text in ("of", "and", "in"))
        if ahead.role in roles.NAMES and linked:
            return roles.LINK
    if VERSION.fullmatch(word.text) and before.role in NOMINAL and word.entity not in AMOUNTS:
        counts = word.head > at and words[word.head].tag == "NNS" and word.dep == "nummod"
        if named and not counts and after.role != roles.NUMBER and after.text not in ("%", "-", ":"):
            return roles.NAME
        if before.tag == "NN" and before.head > at and after.role == roles.NOUN:  # type 2 diabetes
            return roles.LINK
    if word.text == "A" and before.role in NOMINAL and word.tag != "DT":
        return roles.NAME
    return None


def _mark_aside(words, at, usage):
    """Take out titles, unnamed sources and what is merely counted, and part two phrases that touch."""
    before, word, after = words[at - 1 : at + 2]
    if word.role not in NOMINAL:
        return
    starts_person = after.role == roles.PERSON and word.role != roles.PERSON and not after.continues
    is_title = starts_person and (word.role == roles.NOUN or usage.share(word.text, "title") > 0.05)
    is_source = word.role == roles.NOUN and word.dep == "nsubj" and words[word.head].text in SAYING
    if is_title or is_source:
        kept = roles.NAMES if word.role == roles.NOUN else roles.PERSON  # "Exxon spokesman Tom Roe"
        while words[at].role in roles.IN_PHRASE and words[at].role not in kept:
            words[at].role = roles.OTHER
            at -= 1
    elif before.text == "told" or (before.role == roles.NUMBER and after.role not in roles.IN_PHRASE):
        word.role = roles.OTHER if word.role == roles.NOUN or before.text == "told" else word.role
    elif word.role == roles.NOUN and after.role in NOMINAL + roles.MODIFIER and len(after.text) > 1:
        introduces = (
            after.text.istitle() and after.role != roles.MODIFIER and words[at + 2].role != roles.NOUN
        )
        if introduces or word.dep in ARGUMENTS | {"dative"}:
            word.role = roles.LAST_NOUN

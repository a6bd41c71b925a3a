"""English names, with their small words and numbers: Bank of America, The Who, Windows 11, vitamin A."""

import re

from gistrank.tagging.grammar.lexicon import is_common, is_function_word

_JOINT = re.compile(r"[oC,nxI](?<=P.)(?=P)|[#Y](?<=P.)|['T](?<=[Pnsa].)|T(?=P)")
_NAME_GOES_ON = re.compile("P(?<=P.)")
_PARTICLES = frozenset("& de da del van von der bin al la du".split())
_EPONYMS = frozenset("disease syndrome law theorem rule equation method principle algorithm day".split())
_OWNERS = frozenset("men women children people".split())
_BODIES = frozenset(
    """Administration Agency Association Authority Board Bureau Commission Committee Council Department
    Institute Ministry Organisation Organization Subcommittee Act Agreement Treaty""".split()
)
_VERSION = re.compile(r"\d{1,4}(?:\.\d+){0,2}")
_POSSESSIVE_IN_NAME = re.compile(r"'(?<=P.)(?=[qc]|P{1,3}c)")
_POSSESSIVE_IF_ALWAYS = re.compile(r"'(?<=P.)(?=[.,CIBM]|PP)")


def join_names(words: list[str], kinds: str) -> str:
    """Kinds with P or L for what belongs to a name."""
    # A possessive that owns nothing is part of the name: "Moody's said".
    # So is a common word's, in a firm: "Moody's Investors Service Inc", but not "Japan's Sony Corp".
    # Before "and" or a full stop it may be elliptic ("less than Japan's."), so the name must never lack it.
    places = [found.start() for found in _POSSESSIVE_IN_NAME.finditer(kinds)]
    if unsure := [found.start() for found in _POSSESSIVE_IF_ALWAYS.finditer(kinds)]:
        bare = {word for word, kind in zip(words, kinds[1:], strict=False) if kind != "'"}
        places += [at for at in unsure if words[at - 1] not in bare and is_common(words[at - 1].lower())]
    shops = {words[at - 1] for at in places if kinds[at + 1] != "P" or is_common(words[at - 1].lower())}
    joined = list(kinds)
    for found in _NAME_GOES_ON.finditer(kinds):  # "in the U.S. And so": a sentence ended with the name
        at = found.start()
        if words[at - 1][-1] == "." and words[at].istitle() and is_function_word(words[at].lower()):
            joined[at] = ","
    for found in _JOINT.finditer(kinds):
        at = found.start()
        if kinds[at] == "'" and words[at - 1] in shops:
            joined[at] = "P"
        elif kinds[at] in "#YT":
            if _is_part(words, kinds, at):
                joined[at] = "P"
        elif _is_link(words, kinds, at):
            joined[at] = "L"
    return "".join(joined)


def _is_link(words: list[str], kinds: str, at: int) -> bool:
    before, word, after = words[at - 1 : at + 2]
    if word == "of":
        return is_common(before.lower())
    if word == "and":  # Food and Drug Administration
        alone = kinds[at - 2] != "P" or "." in words[at - 2]
        body = alone and not _BODIES.isdisjoint(words[at + 2 : at + 4]) and is_common(before.lower())
        firm = words[at + 2] in ("Co", "Association") or (alone and kinds[at + 2] in "c'")
        return body or (
            firm and (kinds[at + 2] != "'" or (is_common(before.lower()) and is_common(after.lower())))
        )
    if kinds[at] == "'":
        owns = before.lower() in _OWNERS or (kinds[at - 1] == "P" and after in _EPONYMS)
        return owns and kinds[at + 1] in "nasP"
    return word in _PARTICLES


def _is_part(words: list[str], kinds: str, at: int) -> bool:
    word, after = words[at : at + 2]
    if word == "The":
        return after.istitle() and is_function_word(after.lower()) and kinds[at + 2] not in "Pnas"
    if word == "A":
        return kinds[at - 1] in "Pna"
    if word == "I":
        return kinds[at + 1] not in "MVvdqB"
    counts_something = kinds[at + 1] in "u#szj" or after in ("%", "-")
    return not counts_something and bool(_VERSION.fullmatch(word))

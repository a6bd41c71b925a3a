"""Whether an English word in -s is a plural or its clause's verb: "camera traps", but "the cat stalks"."""

import re

from gistrank.tagging.grammar.casing import FULL_STOP

_ONE = frozenset("a an another each every one this".split())
_COUNTED = re.compile(r"[T#]w?[jnaP]*[naPe][zs](?![naoBM])")
_CONJUNCTIONS = frozenset("after although as because before if once since unless until when while".split())
_SUBJECT = re.compile(r"(?<![IotTwjnaPe'#])[Tw]{0,2}[jnaP]*[naPe](?:z(?![oC])|s(?=[TO]))")
_AFTER_CONJUNCTION = re.compile(r"I[Tw]{0,2}[jnaP]*[naPe]z(?![oC])")
_NO_VERB_BEFORE = re.compile(r"\.(?:I[^.,BMVdyq]*,?|[rC],?)?$")
_NO_VERB_AFTER = re.compile(r"(?:tr?[VB]|[^.,BMVdyqW]){0,30}[.,]")
_PHRASE_END = re.compile(r"[naP](?<=[jnaP].)(?![nsazP])")
_REACH = 16  # words looked back over


def find_verbs(words: list[str], kinds: str) -> str:
    # "A jaguar hunts" cannot be a plural.
    verbs = [
        found.end() - 1
        for found in _COUNTED.finditer(kinds)
        if words[found.start()] in _ONE and words[found.start() + 1] not in ("few", "great", "good")
    ]
    # A clause needs a verb.
    clauses = [
        found
        for found in _SUBJECT.finditer(kinds)
        if _NO_VERB_BEFORE.search(kinds, max(0, found.start() - _REACH), found.start())
    ]
    clauses += [
        found for found in _AFTER_CONJUNCTION.finditer(kinds) if words[found.start()] in _CONJUNCTIONS
    ]
    unsure = []
    for clause in clauses:
        at = clause.end() - 1
        if words[at + 1] in _CONJUNCTIONS or _NO_VERB_AFTER.match(kinds, at + 1):
            if _is_a_clause(words, kinds, clause.start(), at):
                verbs.append(at)
            elif kinds[at + 1] != ",":
                unsure.append(at)
    # So is a headline, if its subject is a phrase elsewhere in the text: "Port strike ends".
    if unsure:
        endings = {(words[end.start() - 1], words[end.start()]) for end in _PHRASE_END.finditer(kinds)}
        verbs += [at for at in unsure if (words[at - 2], words[at - 1]) in endings]
    resolved = list(kinds)
    for at in verbs:
        resolved[at] = "V"
    return "".join(resolved)


def _is_a_clause(words: list[str], kinds: str, start: int, verb: int) -> bool:
    """Headings and list items need no verb, and "after price cuts" may be a preposition and its object."""
    if kinds[start] == "I":
        return words[start] not in ("after", "as", "before", "since", "until")
    end = kinds.find(".", verb, verb + 4 * _REACH)
    return words[end] == FULL_STOP and kinds[verb + 1] != ","

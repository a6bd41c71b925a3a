"""English parts of speech in context: rules over the string of kinds that `lexicon` gives."""

import re

from gistrank.ingest.grammar.lexicon import is_common, is_function_word

# Each rule starts with the word that it changes, then looks back and ahead. They apply in order.
_RULES = [
    (re.compile(pattern), kind)
    for pattern, kind in [
        # Verbs: "can control", "we also report", "which controls", "to control the".
        (r"[avk](?:(?<=[MY].)|(?<=[MY]r.)|(?<=[sz]W.)|(?<=Mrr.))", "V"),
        (r"[zy](?:(?<=[YW].)|(?<=[YW]r.))(?![BMVvo])", "V"),
        (r"v(?:(?<=t.)|(?<=tr.))(?!o)|a(?:(?<=t.)|(?<=tr.))(?![o.,CBM])", "V"),
        (r"[avzy](?<![TwjIo'].)(?=[TO])|[vy](?<=r.)(?!o)|[az](?<=[nsazP]r.)(?!o)", "V"),
        (r"[av](?<=\..)(?=r)|[av](?<=[MtY]VC.)", "V"),
        # An adjective that ends a phrase is its noun: "a variable", "the time constant of".
        (r"k(?<=[Twjk].)(?![nsazjkPvyg]|[C,][jk])|k(?<=[naP].)(?=[.,CW])|[jk](?<=[TjknaP].)(?=[oBM])", "n"),
        (r"k", "j"),
        # Nouns: "the rise", "use of", "energy use".
        (r"v(?:(?<=[TwjIo'naP].)|(?=[oBM])|(?<=[Tj]d.))", "a"),
        (r"y(?:(?<=[TwjIo'].)|(?=[oBMVv.,C]))", "s"),
        (r"V(?<=[jo'].)(?=[nsazo.,BMI])|V(?<=T.)(?=[nsazo])", "n"),
        # A plural seldom modifies a noun, so one of the two is a verb: "prices rise", "strike halts work".
        (r"a(?<=[sz].)(?![oBMV])", "V"),
        (r"z(?<=[naPeg].)(?<![Io]g.)(?=[nsazjwP#])", "V"),
        # An -ing form is a noun or a modifier, unless it takes an object: "data mining", "by mining data".
        (r"g(?<=[Twjo'naPd].)(?=[BMVyoC.,])|g(?<=[Twj'na].)(?=[IWtdz])|g(?<=[.IC,].)(?=[oBM])", "n"),
        (r"g(?<=[Twj'].)(?=[nsazjP])|g(?<=[naP].)(?=[nsa](?![nsaz]))", "n"),
        (r"g(?<=[o#V].)(?=[nsaz])|g(?<=[.C,].)(?=[nsaz][BMV,])", "j"),
        # A participle before a noun modifies it: "a distributed system".
        (r"d(?:(?<=[TwjIo'.#Vg].)|(?<=[TIo]r.)|(?<=j[C,].))(?=[nsazjP])", "j"),
        (r"d(?:(?<=T[na].)|(?<=T[jna][na].))(?=[nsazj]+[BMV])", "j"),
        (r"j(?<=[sz].)|e(?=P)(?<![jnaP].)", "x"),
    ]
]
_SUBJECT_AND_VERB = re.compile(r"[.I]T?[jnaP]{2,4}z(?=[.It])")
_VERBLESS = re.compile(r"[^.BMVdy]{0,12}\.")
_PHRASE_END = re.compile(r"[naP](?<=[jnaP].)(?![nsazP])")
_CONJUNCTIONS = frozenset("as after before because if until when while".split())
_NAME_JOINT = re.compile(r"[ToY#,'nxI](?:(?<=[Pnsa].)|(?=P))")
_PARTICLES = frozenset({"&", "de", "da", "del", "van", "von", "der", "bin", "al", "la", "du"})
_EPONYMS = frozenset("disease syndrome law theorem rule equation method principle algorithm day".split())
_OWNERS = frozenset("men women children people".split())
_VERSION = re.compile(r"\d{1,4}(?:\.\d+){0,2}")


def resolve(words: list[str], kinds: str) -> str:
    kinds = _join_names(words, kinds)
    for pattern, kind in _RULES:
        kinds = pattern.sub(kind, kinds)
    return _find_bare_verbs(words, kinds)


def _find_bare_verbs(words: list[str], kinds: str) -> str:
    """ "Port strike ends" needs a verb, and has one if "port strike" is a phrase elsewhere in the text."""
    doubtful = [
        clause.end() - 1
        for clause in _SUBJECT_AND_VERB.finditer(kinds)
        if (kinds[clause.start()] == "." or words[clause.start()] in _CONJUNCTIONS)
        and (words[clause.end()] in _CONJUNCTIONS or _VERBLESS.match(kinds, clause.end()))
    ]
    if not doubtful:
        return kinds
    endings = {(words[end.start() - 1], words[end.start()]) for end in _PHRASE_END.finditer(kinds)}
    resolved = list(kinds)
    for at in doubtful:
        if (words[at - 2], words[at - 1]) in endings:
            resolved[at] = "V"
    return "".join(resolved)


def _join_names(words: list[str], kinds: str) -> str:
    """Take into a name its small words and numbers: Bank of America, The Who, Windows 11, vitamin A."""
    joined = list(kinds)
    for found in _NAME_JOINT.finditer(kinds):
        at = found.start()
        word, before, after = words[at], words[at - 1], words[at + 1]
        around = kinds[at - 1] + kinds[at + 1]
        if word == "of":
            if around == "PP" and is_common(before.lower()):
                joined[at] = "L"
        elif word in _PARTICLES:
            if around == "PP":
                joined[at] = "L"
        elif kinds[at] == "#":
            counts = around[1] in "u#szj" or after in ("%", "-")
            if around[0] == "P" and not counts and _VERSION.fullmatch(word):
                joined[at] = "P"
        elif kinds[at] == "'":
            if around[1] in "nasP" and (
                before.lower() in _OWNERS or (around[0] == "P" and after in _EPONYMS)
            ):
                joined[at] = "L"
        elif word == "The":
            if after.istitle() and is_function_word(after.lower()) and kinds[at + 2] not in "Pnas":
                joined[at] = "P"
        elif (word == "A" and around[0] in "Pna") or (
            word == "I" and around[0] == "P" and around[1] not in "MVvd"
        ):
            joined[at] = "P"
    return "".join(joined)

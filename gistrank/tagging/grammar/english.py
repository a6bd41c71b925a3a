"""English parts of speech in context: rules over the string of kinds that `lexicon` gives."""

import re

from gistrank.tagging.grammar.asides import without_figures, without_sources
from gistrank.tagging.grammar.clauses import find_verbs
from gistrank.tagging.grammar.names import join_names

# Each rule starts with the word that it changes, then looks back and ahead. They apply in order.
_RULES = [
    (re.compile(pattern), kind)
    for pattern, kind in [
        (r"i(?:(?<=P.)(?![o.,BM])|(?<=[na].)(?=t))|v(?<=[na].)(?=P)", "V"),
        (r"i", "v"),
        # Verbs: "can control", "we also report", "which controls", "to control the".
        (r"[avk](?:(?<=[MY].)|(?<=[MY]r.)|(?<=[sz]W.)|(?<=Mrr.))", "V"),
        (r"[zy](?:(?<=[YW].)|(?<=[YW]r.))(?![BMVvo])", "V"),
        (r"v(?:(?<=t.)|(?<=tr.))(?!o)|a(?:(?<=t.)|(?<=tr.))(?![o.,CBM])", "V"),
        (
            r"[vzy](?<![TwjIo'].)(?=[TO])|a(?<![TwjIo'na].)(?=[TO])|[vy](?<=r.)(?!o)|[az](?<=[nsazP]r.)(?!o)",
            "V",
        ),
        (r"[av](?<=\..)(?=r)|[av](?<=[MtY]VC.)", "V"),
        (r"m(?:(?<=[Bsz].)(?![o.,])|(?=[TOw])|(?<=r.))", "g"),
        (r"m", "n"),
        (r"[jkn](?<=[tMW].)(?=[TO])|a(?<=[C,].)(?=[wWO])", "V"),
        # An adjective that ends a phrase is its noun: "a variable", "the time constant of".
        (r"k(?<=[Tjk].)(?![nsazjkPvg]|[C,][jk])|k(?<=[naP].)(?=[.,CW])|[jk](?<=[TjknaP].)(?=[oBM])", "n"),
        (r"k", "j"),
        # Nouns: "the rise", "use of", "energy use".
        (r"v(?:(?<=[TwjIo'naP].)|(?=[oBM])|(?<=[Tj]d.))", "a"),
        (r"y(?:(?<=[TwjIo'].)|(?=[oBMVv.,C]))", "s"),
        (r"V(?<=[jo'].)(?=[o.,BMI])|V(?:(?<=[To'].)|(?<=Tj.))(?=[nsazo])", "n"),
        # A plural seldom modifies a noun, so one of the two is a verb: "prices rise", "strike halts work".
        (r"a(?<=[sz].)(?![oBMV])", "V"),
        (r"z(?<=[naPegc].)(?<![Io]g.)(?=[nsazjwP#])", "V"),
        (r"z(?:(?<=\.T[naP].)|(?<=\.T[jnaP][naP].)|(?<=[.,C]P.))(?=W[TYP])|n(?<=[sz].)(?=[rjwT])", "V"),
        # An -ing form is a noun or a modifier, unless it takes an object: "data mining", "by mining data".
        (
            r"g(?<=[Twjo'naPd].)(?=[BMVyoC.,])|g(?<=[Twj'na].)(?<!T[na].)(?=[IWtdz])|g(?<=[.IC,].)(?=[oBM])",
            "n",
        ),
        (r"g(?<=[Twj'].)(?=[nsazjP])|g(?<=[naP].)(?=[nsa](?![nsaz]))", "n"),
        (r"g(?<=#.)(?=[nsaz])|g(?<=[.C,].)(?=[sz][BMV,])", "j"),
        # A participle before a noun modifies it: "a distributed system".
        (r"d(?:(?<=[TjIo'.#Vg].)|(?<=[TIo.V][rw].)|(?<=j[C,].))(?=[nsazj])|d(?<=[TIo].)(?=P)", "j"),
        (r"d(?:(?<=T[na].)|(?<=T[jna][na].))(?=[nsazj]+[BMV])", "j"),
        # What is merely counted: "40 yen", "10 cents a share". And an adjective after its noun.
        (r"[nsaz](?:(?<=[#u].)|(?<=uT.))(?![nsazjP])|j(?<=[sz].)", "x"),
    ]
]
_CHANGES = frozenset(
    "rise fall drop gain jump surge slump slip climb increase decline close end open rally strike".split()
)


def resolve(words: list[str], kinds: str) -> str:
    kinds = join_names(words, without_figures(words, kinds))
    if "Pza" in kinds:  # a name's verb and its object, unless the last word tells of a change
        kinds = re.sub("(?<=P)z(?=a)", lambda found: "z" if words[found.end()] in _CHANGES else "V", kinds)
    for pattern, kind in _RULES:
        kinds = pattern.sub(kind, kinds)
    return without_sources(words, find_verbs(words, kinds))

"""English plurals and spellings, by rule. A stemmer goes too far: it joins university and universe."""

import re

_IRREGULAR = dict(
    pair.split(":")
    for pair in """
    men:man women:woman children:child mice:mouse geese:goose feet:foot teeth:tooth indices:index
    matrices:matrix vertices:vertex appendices:appendix criteria:criterion phenomena:phenomenon
    automata:automaton bacteria:bacterium corpora:corpus curricula:curriculum spectra:spectrum strata:stratum
    fungi:fungus nuclei:nucleus stimuli:stimulus radii:radius cacti:cactus formulae:formula larvae:larva
    antennae:antenna crises:crisis diagnoses:diagnosis oases:oasis axes:axis quizzes:quiz gases:gas
    lenses:lens biases:bias aliases:alias atlases:atlas canvases:canvas lives:life buses:bus ads:ad
    gpus:gpu cpus:cpu apis:api menus:menu gurus:guru taxis:taxi wikis:wiki skis:ski emojis:emoji
    bureaus:bureau ideas:idea areas:area uses:use
    """.split()
)
# These end in s and are no plurals, or mean something else than their singular.
_UNCHANGED = frozenset(
    """
    news series species means goods arms customs earnings savings futures securities headquarters premises
    lens bias alias atlas canvas chaos cosmos ethos asbestos diabetes herpes measles rabies pancreas overseas
    christmas texas kansas arkansas dallas honduras laos athens wales mars sars mers cors saas paas iaas macos
    kubernetes postgres jenkins reuters siemens philips mercedes adidas hamas always perhaps besides
    """.split()
)
# With a capital, these are names.
_NAMES = frozenset("windows aids teams rails gates sheets pandas williams roberts adams".split())
_PLURAL_ICS = re.compile(
    r"(?:top|clin|crit|metr|fabr|lyr|com|epidem|pandem|heurist|characterist|antibiot|plast|republ|relic|cler"
    r"|tact|narcot|cosmet|ceram|mosa|picn|academ|sceptic|skeptic)(?:ic)?s$"
)
_ENDINGS = [
    (re.compile(f"(?:{plural})$"), singular)
    for plural, singular in [
        (r"(mov|cook|calor|zomb|rook|self|prair|brown|smooth|hood|goal|gen|^[dlpt])ies", r"\1ie"),
        (r"ies", "y"),
        (r"(ly|the|gno)ses", r"\1sis"),
        (r"(vir|stat|camp|bon|cens|surpl|foc|consens|apparat|fet|sin|syllab|prospect)uses", r"\1us"),
        (r"(^ache|headache|cache|niche|avalanche|tranche|moustache|quiche)s", r"\1"),
        (r"(ss|sh|ch|x|zz|tz)es", r"\1"),
        (r"(potat|tomat|her|ech|embarg|carg|vet|torped|volcan|tornad|mosquit|mang|domin)oes", r"\1o"),
        (r"(kni|wi)ves", r"\1fe"),
        (r"(lea|loa|thie|hal|cal|shel|wol|scar)ves", r"\1f"),
        (r"(business|chair|fisher|spokes|police|fire|gun|sales|congress|states|sea|air)(wo)?men", r"\1\2man"),
        (r"es", "e"),
    ]
]
_ACRONYM_PLURAL = re.compile(r"[A-Z][A-Z\d]+s")
_VOWEL = re.compile("[aeiouy]")
_BRITISH = [
    (re.compile(british), american)
    for british, american in [
        (r"(?<=\w{3})([iy])s(e|ed|er|ing|ation|ational)$", r"\1z\2"),
        (r"(col|lab|fav|flav|hon|hum|tum|rum|vap|arm|harb|neighb|behavi|od|vig|endeav)our", r"\1or"),
        (r"(cent|met|lit|theat|fib|calib)re$", r"\1er"),
        (r"(catal|dial|anal)ogue$", r"\1og"),
        (r"(defen|offen|licen)ce$", r"\1se"),
        (r"(mode|labe|trave|cance|signa|fue|tunne|channe|counse|jewe)ll(?=ing|ed|er|or)", r"\1l"),
        (r"(h|p|an|leuk|gyn|arch|orthop|isch)ae(?=m|d|sth|col|olog)", r"\1e"),
        (r"^(f?)oe(?=stro|dema|soph|tus|tal)", r"\1e"),
        (r"gramme$", "gram"),
        (r"sulph", "sulf"),
    ]
]
# Quick to find, and found in every word that a rule above can change.
_MAYBE_BRITISH = re.compile(r"[iy]s[eia]|our|[tb]re$|gue$|ence$|ll[ieo]|[ao]e|mme$|lph")
_BRITISH_WORDS = {
    "grey": "gray", "tyre": "tire", "aluminium": "aluminum", "ageing": "aging", "mould": "mold",
    "judgement": "judgment", "aeroplane": "airplane", "artefact": "artifact", "manoeuvre": "maneuver",
}  # fmt: skip


def singular(word: str) -> str:
    """The singular of a word, in lower case. Its capitals matter only in such as Windows and LLMs."""
    lower = word.lower()
    if not lower.endswith(("s", "men")):
        return _IRREGULAR.get(lower, lower)
    if lower in _NAMES and not word.islower():
        return lower
    if word != lower and _ACRONYM_PLURAL.fullmatch(word):
        lower = lower[:-1]
    while (shorter := _singular(lower)) != lower:  # mens, men, man
        lower = shorter
    return lower


def american(word: str) -> str:
    """One spelling for both sides of the Atlantic. For comparing only: "enterprize" is nobody's."""
    for british, spelling in _BRITISH if _MAYBE_BRITISH.search(word) else ():
        word = british.sub(spelling, word)
    return _BRITISH_WORDS.get(word, word)


def _singular(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) < 4 or not word.endswith(("s", "men")) or word in _UNCHANGED or not _VOWEL.search(word):
        return word
    if word.endswith("ics") and not _PLURAL_ICS.search(word):  # economics is not economic
        return word
    if not word.endswith(("es", "men")):
        return word if word[-2] in "suij" else word[:-1]
    for plural, ending in _ENDINGS:
        if plural.search(word):
            return plural.sub(ending, word)
    return word

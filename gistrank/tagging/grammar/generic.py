"""Roles in a language with no model or dictionary here: stop words, capitals, and a few telling words."""

import re

from gistrank.tagging.grammar.roles import BARE, CONTENT, LINK, MODIFIER, NAME, NOUN, NUMBER, OF, OTHER
from gistrank.text.stopwords import stop_words

# Roles of this module alone. An article introduces a noun, and an inner one may also stand inside a term:
# liberté de "la" presse. A verb follows the pronouns and auxiliaries.
_ARTICLE, _INNER_ARTICLE, _BEFORE_VERB, _MAYBE_VERB, _VERB = "TDMvV"
_TELLING = {
    "fr": {
        OF: "de d' du des",
        _INNER_ARTICLE: "la l'",
        _ARTICLE: """le les un une au aux ce cet cette ces son sa ses leur leurs notre nos votre vos
            en sur par sans contre entre plusieurs quelques chaque deux trois""",
        _BEFORE_VERB: """a ont avait avaient aurait auraient est sont était étaient été être sera seront
            serait il elle ils elles on nous vous je j' se s' ne n' qui y peut peuvent doit doivent va vont
            pourrait""",
    },
    "es": {
        OF: "de del",
        _INNER_ARTICLE: "la las los",
        _ARTICLE: "el un una unos unas al este esta estos estas ese esa su sus en con por sin sobre"
        " entre cada",
        _BEFORE_VERB: "ha han había habían fue fueron sido se él ella ellos no puede pueden debe deben",
    },
    "pt": {
        OF: "de do da dos das",
        _ARTICLE: "o a os as um uma ao aos à às no na nos nas pelo pela este esta seu sua seus suas em com",
        _BEFORE_VERB: "foi foram sido tem têm se ele ela eles não pode podem deve devem",
    },
    "it": {
        OF: "di d' del dell' della dello dei degli delle",
        _ARTICLE: """il lo la l' i gli le un un' uno una al all' alla ai alle nel nell' nella nei nelle
            sul sull' sulla dal dall' dalla questo questa suo sua loro in con""",
        _BEFORE_VERB: "ha hanno aveva è sono stato stata si non può possono deve devono",
    },
}
_ROLES = {
    lang: {word: role for role, words in lists.items() for word in words.split()}
    for lang, lists in _TELLING.items()
}
_VERB_ENDINGS = {
    "fr": r"(?:aient|[^rfl]ait|[èi]rent|[eit]ront|er?ra|(?:is|ifi|qu)ant|[^t]ivement|[ae]mment)$",
    "es": r"(?:[aáei]ron|aban?|ando|iendo|mente|ó|[aei]rán?)$",
    "pt": r"(?:aram|eram|avam|ando|endo|mente|ou)$",
    "it": r"(?:avano|ando|endo|mente|ò|ranno)$",
}
# The few adjectives that stand before their noun introduce it, as an article does.
_BEFORE_NOUN = re.compile(
    r"(?:grand|petit|fort|important|bon|bonn|jeun|haut|gros|long|longu|ancien|ancienn|nouvel|nouvell|premier"
    r"|premièr|prochain|nombreus|principal|mauvais|vieill|nuev|nov|nuov|buen|primer|prim|pequeñ)[aeoi]?s?"
    r"|nouveaux?|nombreux|vieux|principaux|gran"
)
_LONGEST_THAI = 12  # letters; more is a clause, since Thai has no spaces between its words
_INFINITIVE = re.compile(r"\w{3}(?:[^i]er|ir|ar|[aei]re(?<![ao]ire)(?<!ière))$")
_TIMES_AND_AMOUNTS = frozenset(
    """lundi mardi mercredi jeudi vendredi samedi dimanche janvier février avril mai juin juillet août
    septembre octobre novembre décembre hier an ans année années mois jour jours heures semaine millions
    milliards montag dienstag mittwoch donnerstag freitag samstag sonntag januar februar märz juni juli
    oktober dezember prozent millionen milliarden lunes martes miércoles jueves viernes sábado domingo año
    años millones lunedì martedì mercoledì giovedì venerdì sabato domenica anno anni milioni ano anos
    milhões""".split()
)
_ROMANCE_RULES = [
    (re.compile(pattern), role)
    for pattern, role in [
        (f"[{CONTENT}{_MAYBE_VERB}](?<={_BEFORE_VERB}.)", _VERB),
        (f"[{CONTENT}{_MAYBE_VERB}](?<={_BEFORE_VERB}{OTHER}.)(?![{CONTENT}{OF}])|{_VERB}", OTHER),
        (f"{_MAYBE_VERB}(?<![{_ARTICLE}{_INNER_ARTICLE}].)", OTHER),  # with no article, it is an infinitive
        (f"{CONTENT}(?<![{_ARTICLE}{_INNER_ARTICLE}{OF}{NUMBER}].)", BARE),
        (_MAYBE_VERB, CONTENT),
        (f"{OF}(?<=[{CONTENT}{BARE}{NAME}].)(?={_INNER_ARTICLE}?[{CONTENT}{NAME}])", LINK),
        (f"{_INNER_ARTICLE}(?<={LINK}.)", LINK),
        (f"[{_ARTICLE}{_INNER_ARTICLE}{_BEFORE_VERB}]", OTHER),
    ]
]


def generic_role(word: str, lang: str) -> str:
    lower = word.lower().replace("’", "'")
    if lower in _TIMES_AND_AMOUNTS:
        return OTHER
    if not any(map(str.isalpha, word)):
        return NUMBER
    if len(word) > 1 and word.isupper():
        return NAME
    if telling := _ROLES.get(lang, {}).get(lower):
        return NAME if word.istitle() and telling == _BEFORE_VERB and len(word) > 2 else telling
    is_stop = lower.rstrip("'") in stop_words(lang)
    if word[0].isupper() and not (is_stop and len(word) < 4):
        return NOUN if lang == "de" else NAME
    if lang in _ROLES and _BEFORE_NOUN.fullmatch(lower):
        return _ARTICLE
    if is_stop or (len(word) < 3 and len(word.encode()) < 5) or (lang == "th" and len(word) > _LONGEST_THAI):
        return OTHER
    if lang == "de":  # nouns have capitals, and an adjective before one has an ending
        return MODIFIER if re.search("(?:(?<!t)e|e[nrsm])$", lower) else OTHER
    if lang in _VERB_ENDINGS:
        if re.search(_VERB_ENDINGS[lang], lower):
            return OTHER
        return _MAYBE_VERB if _INFINITIVE.search(lower) else CONTENT
    return CONTENT


def resolve(found: str, lang: str) -> str:
    if lang == "de":  # what looks like an adjective is a verb if it follows a noun
        return found.replace(NOUN + MODIFIER, NOUN + OTHER)
    for pattern, role in _ROMANCE_RULES if lang in _ROLES else ():
        found = pattern.sub(role, found)
    return found

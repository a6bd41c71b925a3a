"""Parts of speech for a language with no lexicon here: stop words, capitals, and a few telling words."""

import re

from gistrank.text.stopwords import stop_words

# Kinds of this module alone. "o" joins two nouns into one term, D and T introduce a noun, and after the
# pronouns and auxiliaries M comes a verb. D may stand inside a term: liberté de "la" presse.
_TELLING = {
    "fr": {
        "o": "de d' du des",
        "D": "la l'",
        "T": """le les un une au aux ce cet cette ces son sa ses leur leurs notre nos votre vos en sur par
            sans contre entre plusieurs quelques chaque deux trois""",
        "M": """a ont avait avaient aurait auraient est sont était étaient été être sera seront serait il elle
            ils elles on nous vous je j' se s' ne n' qui y peut peuvent doit doivent va vont pourrait""",
    },
    "es": {
        "o": "de del",
        "D": "la las los",
        "T": "el un una unos unas al este esta estos estas ese esa su sus en con por sin sobre entre cada",
        "M": "ha han había habían fue fueron sido se él ella ellos no puede pueden debe deben",
    },
    "pt": {
        "o": "de do da dos das",
        "T": "o a os as um uma ao aos à às no na nos nas pelo pela este esta seu sua seus suas em com",
        "M": "foi foram sido tem têm se ele ela eles não pode podem deve devem",
    },
    "it": {
        "o": "di d' del dell' della dello dei degli delle",
        "T": """il lo la l' i gli le un un' uno una al all' alla ai alle nel nell' nella nei nelle sul sull'
            sulla dal dall' dalla questo questa suo sua loro in con""",
        "M": "ha hanno aveva è sono stato stata si non può possono deve devono",
    },
}
_KINDS = {
    lang: {word: kind for kind, words in lists.items() for word in words.split()}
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
    (re.compile(pattern), kind)
    for pattern, kind in [
        (r"[Fv](?:(?<=M.)|(?<=Mx.)(?![Fo]))", "x"),
        (r"v(?<![DT].)", "x"),  # what ends like an infinitive is one, unless it has an article
        (r"F(?<![DTo#].)", "f"),
        (r"v", "F"),
        (r"o(?<=[FfP].)(?=D?[FP])|D(?<=[FfP]o.)(?=[FP])", "L"),
    ]
]


def generic_kind(word: str, lang: str) -> str:
    lower = word.lower().replace("’", "'")
    if lower in _TIMES_AND_AMOUNTS:
        return "x"
    if not any(map(str.isalpha, word)):
        return "#"
    if len(word) > 1 and word.isupper():
        return "P"
    if telling := _KINDS.get(lang, {}).get(lower):
        return "P" if word.istitle() and telling == "M" and len(word) > 2 else telling
    is_stop = lower.rstrip("'") in stop_words(lang)
    if word[0].isupper() and not (is_stop and len(word) < 4):
        return "N" if lang == "de" else "P"
    if lang in _KINDS and _BEFORE_NOUN.fullmatch(lower):
        return "T"
    if is_stop or (len(word) < 3 and len(word.encode()) < 5) or (lang == "th" and len(word) > _LONGEST_THAI):
        return "x"
    if lang == "de":  # nouns have capitals, and an adjective before one has an ending
        return "j" if lower.endswith(("e", "en", "er", "es", "em")) and not lower.endswith("te") else "x"
    if lang in _VERB_ENDINGS:
        return "x" if re.search(_VERB_ENDINGS[lang], lower) else "v" if _INFINITIVE.search(lower) else "F"
    return "F"


def resolve(kinds: str, lang: str) -> str:
    if lang == "de":  # what looks like an adjective is a verb if it follows a noun
        return re.sub("j(?<=N.)", "x", kinds).replace("N", "n")
    for pattern, kind in _ROMANCE_RULES if lang in _KINDS else ():
        kinds = pattern.sub(kind, kinds)
    return kinds

"""Parts of speech for a language with no lexicon here: stop words, capitals, and a few telling words."""

import re

from gistrank.text.stopwords import stop_words

# "de" joins two nouns into one term.
_LINKS = {"fr": "de d' du des", "es": "de del", "pt": "de do da", "it": "di d' del della", "ca": "de d'"}
_ARTICLES = {"fr": "la l' le", "es": "la las los"}
# After these pronouns and auxiliaries comes a verb.
_BEFORE_VERBS = {
    "fr": """a ont avait avaient aurait auraient est sont était étaient été être sera seront serait il elle ils
        elles on nous vous je j' se s' ne n' qui y pas peut peuvent doit doivent va vont devrait pourrait""",
    "es": "ha han había habían fue fueron sido se él ella ellos no puede pueden debe deben",
    "pt": "foi foram sido tem têm se ele ela eles não pode podem deve devem",
    "it": "ha hanno aveva è sono stato stata si non può possono deve devono",
}
_VERB_ENDINGS = {
    "fr": r"(?:aient|[^rfl]ait|[èi]rent|eront|er?ra|(?:is|ifi|qu|t)ant|ement(?<=[^t]ivement)|[ae]mment)$",
    "es": r"(?:[aáei]ron|aban?|ando|iendo|mente|ó|rán?)$",
    "pt": r"(?:aram|eram|avam|ando|endo|mente|ou)$",
    "it": r"(?:avano|ando|endo|mente|ò|ranno)$",
}
_DATES = frozenset(
    """lundi mardi mercredi jeudi vendredi samedi dimanche janvier février avril mai juin juillet août septembre
    octobre novembre décembre hier an ans année années mois jour jours heures semaine millions milliards
    montag dienstag mittwoch donnerstag freitag samstag sonntag januar februar märz juni juli oktober dezember
    prozent millionen milliarden lunes martes miércoles jueves viernes sábado domingo año años millones
    lunedì martedì mercoledì giovedì venerdì sabato domenica anno anni milioni ano anos milhões""".split()
)
_RULES = [
    (re.compile(r"F(?:(?<=M.)|(?<=Mx.)(?![Fo]))"), "x"),
    (re.compile(r"o(?<=[FP].)(?=D?[FP])|D(?<=[FP]o.)(?=[FP])"), "L"),
]


def generic_kind(word: str, lang: str) -> str:
    lower = word.lower().replace("’", "'")
    if lower in _DATES or not any(map(str.isalpha, word)):
        return "x" if lower in _DATES else "#"
    if len(word) > 1 and word.isupper():
        return "P"
    if lower in _LINKS.get(lang, "").split():
        return "o"
    if lower in _ARTICLES.get(lang, "").split():
        return "D"
    if lower in _BEFORE_VERBS.get(lang, "").split():
        return "M" if word.islower() else "P" if len(word) > 2 else "x"
    is_stop = lower.rstrip("'") in stop_words(lang)
    if word[0].isupper() and not (is_stop and len(word) < 4):
        return "N" if lang == "de" else "P"
    if is_stop or len(word) < 2 or re.search(_VERB_ENDINGS.get(lang, "$^"), lower):
        return "x"
    if lang == "de":  # nouns have capitals, and an adjective before one has an ending
        return "j" if lower.endswith(("e", "en", "er", "es", "em")) and not lower.endswith("te") else "x"
    return "F"


def resolve(kinds: str) -> str:
    for pattern, kind in _RULES:
        kinds = pattern.sub(kind, kinds)
    return re.sub("j(?<=N.)", "x", kinds).replace("N", "n") if "N" in kinds else kinds

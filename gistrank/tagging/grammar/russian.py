"""Russian parts of speech and dictionary forms, by pymorphy3."""

from typing import Any

from gistrank.tagging.grammar.roles import OTHER, RU_ADJECTIVE, RU_GENITIVE, RU_NAME, RU_NOUN
from gistrank.text.memo import Memo
from gistrank.text.stems import russian_morphology
from gistrank.text.stopwords import stop_words

_NAME = frozenset({"Name", "Surn", "Patr", "Geox", "Orgn", "Trad"})
# Times, amounts and the nouns of set phrases ("в течение", "таким образом") are no topics.
_EMPTY = frozenset(
    """год месяц неделя день час минута время раз течение образ случай ход рамка счёт
    число слово мнение млн млрд тыс тысяча миллион миллиард процент руб январь февраль март апрель май
    июнь июль август сентябрь октябрь ноябрь декабрь понедельник вторник четверг пятница суббота воскресенье
    новый нынешний данный прошлый следующий последний различный должный""".split()
)

_parses: Memo[list[Any]] = Memo(lambda word: russian_morphology().parse(word)[:6])


def russian_role(word: str) -> str:
    parses = _parses[word]
    tag = parses[0].tag
    if word.isupper() and len(word) > 1:
        return RU_NAME
    if len(word) < 3 or word.lower() in stop_words("ru") or parses[0].normal_form in _EMPTY:
        return OTHER
    if word[0].isupper() and (tag.POS == "NOUN" or any(_NAME & parse.tag.grammemes for parse in parses)):
        return RU_NAME
    if tag.POS == "ADJF":
        return OTHER if tag.grammemes & {"Apro", "Anum", "Supr"} else RU_ADJECTIVE
    if tag.POS != "NOUN":
        return OTHER
    return RU_GENITIVE if any(parse.tag.case == "gent" for parse in parses) else RU_NOUN


def is_common_russian(lower: str) -> bool:
    best = _parses[lower][0]
    return not _NAME & best.tag.grammemes and (best.is_known or best.tag.POS != "NOUN")


def is_russian_first_name(word: str) -> bool:
    return "Name" in _parses[word][0].tag


def nominative(words: list[str], roles: str, before: str) -> list[str]:
    """The phrase as a dictionary has it: its head and what agrees with the head go into the nominative."""
    at = len(roles) - len(roles.lstrip(RU_ADJECTIVE))
    if at == len(words) or roles[at] not in (RU_NOUN, RU_GENITIVE, RU_NAME):
        return words
    if roles.startswith(2 * RU_NAME) and _is_womans_name(words[0], words[1], before):
        return words
    partner = words[at - 1] if at else words[1] if roles.startswith(2 * RU_NAME) else None
    head = _head(words[at], partner, roles[at] == RU_NAME)
    # The dictionary guesses at foreign names, and takes Илон for a plural.
    if head is None or (roles[at] == RU_NAME and not at and head.tag.number == "plur"):
        return words
    number = head.tag.number or "sing"
    gender = {head.tag.gender} if number == "sing" and head.tag.gender else set()
    changed = list(words)
    changed[at] = _inflected(words[at], head, {"nomn"})
    for place in range(at):
        changed[place] = _inflected(words[place], _parses[words[place]][0], {"nomn", number} | gender)
    if "Name" in head.tag:  # a surname follows its first name's case
        for place in range(at + 1, len(words)):
            nouns = [parse for parse in _parses[words[place]] if parse.tag.gender == head.tag.gender]
            nouns = [parse for parse in nouns if parse.tag.case == head.tag.case]
            nouns.sort(key=lambda parse: "Surn" not in parse.tag)
            if roles[place] == RU_NAME and nouns:
                changed[place] = _inflected(words[place], nouns[0], {"nomn", "sing"})
    return changed


def _is_womans_name(first: str, surname: str, before: str) -> bool:
    """Валерия Нарбикова is one, unless the word before makes it the genitive or accusative of a man's."""
    if not all(any({"femn", "nomn"} in parse.tag for parse in _parses[word]) for word in (first, surname)):
        return False
    tag = _parses[before][0].tag
    if tag.POS == "NOUN":
        return {"anim", "nomn"} in tag
    return tag.POS not in ("PREP", "INFN") and not ("VERB" in tag and ("masc" in tag or "plur" in tag))


def _head(word: str, partner: str | None, is_name: bool) -> Any:
    """The noun's likeliest reading that agrees with its adjective or surname."""
    nouns = [parse for parse in _parses[word] if parse.tag.POS == "NOUN"]
    if is_name:
        nouns.sort(key=lambda parse: not _NAME & parse.tag.grammemes)
    forms = set(map(_agreement, _parses[partner])) if partner else set()
    return next((parse for parse in nouns if _agreement(parse) in forms), nouns[0] if nouns else None)


def _agreement(parse: Any) -> tuple[Any, ...]:
    return parse.tag.case, parse.tag.number, parse.tag.number == "sing" and parse.tag.gender == "femn"


def _inflected(word: str, parse: Any, grammemes: set[str]) -> str:
    form = None if word.isupper() else parse.inflect(grammemes)
    if form is None:
        return word
    text = form.word if "ё" in word else form.word.replace("ё", "е")
    # Endings change and capitals do not, so the letters that stay keep their case.
    kept = "".join(old if old.lower() == new else new for old, new in zip(word, text, strict=False))
    return str(kept + text[len(kept) :])

"""Undo the capitals that say nothing about a word: at a sentence's start, in a headline, in shouted text."""

import re

from gistrank.tagging.grammar import lexicon
from gistrank.tagging.grammar.russian import is_common_russian
from gistrank.text.languages import word_language
from gistrank.text.memo import Memo
from gistrank.text.stems import stem
from gistrank.text.stopwords import stop_words

BREAK, FULL_STOP = "\n", "\r"  # the words after a heading or list item, and after a sentence
_OPENERS = frozenset('"“`‘:•*—–')
_LONGEST_ACRONYM = 6
_FIRMS = frozenset("inc corp ltd plc co".split())
_INSTITUTIONS = frozenset(
    "Bank Board Church Council Court Department Gulf House Institute Ministry Museum University".split()
)
_AFTER_A_NAME = frozenset("said says announced told reported 's ’s".split())

# Shapes: l lower case, f short and in lower case, C Capital, U UPPER, W a long word in UPPER, M miXed,
# q what a sentence may follow, p other punctuation and numbers.
_FIRST = re.compile(r"C(?:(?<=[.q].)|(?<=\.p.))|W")
_SHOUTED = re.compile(r"[UW](?:[pqM]*[UW]){2,}|(?<=\.)[UW][pqM]*[UW](?=[pqM]*\.)|WU|UW")
_NAME = re.compile(r"[CM](?=[CM])|U(?=C)")
_HEADLINE = re.compile(r"\.(?:[fpqUM]*C){5}[CfpqUM]*(?=\.)")
_TITLE = re.compile(r"\.(?:[fpqUM]*C){2}[CfpqUM]*(?=\.)")


def natural_case(words: list[str], lang: str, titled: bool) -> list[str]:
    """The words as they would stand in the middle of a sentence. The rest of the text is the witness."""
    shapes = "".join(map(_shapes.__getitem__, words))
    doubtful = {found.start() for found in _FIRST.finditer(shapes)}
    for found in _SHOUTED.finditer(shapes) if "U" in shapes or "W" in shapes else ():
        if any(len(word) > 4 for word in words[found.start() : found.end()]) or len(found[0]) > 4:
            doubtful.update(at for at in range(*found.span()) if shapes[at] in "UW")
    if "W" in shapes and shapes.count("U") > 2 * shapes.count("l"):  # all of the text is shouted
        doubtful.update(at for at, shape in enumerate(shapes) if shape == "U")
    if lang == "en":
        for headline in (titled and _TITLE.match(shapes), *_HEADLINE.finditer(shapes)):
            if headline:
                doubtful.update(at for at in range(*headline.span()) if shapes[at] == "C")
    plain = list(words)
    for at in doubtful:
        plain[at] = BREAK
    seen = set(plain)
    firms: set[int] = set()
    # Two words of a headline that stand together in a name elsewhere are that name.
    pairs = [at for at in doubtful if at + 1 in doubtful]
    names = {
        (words[at].lower(), words[at + 1].lower()): words[at : at + 2]
        for at in ([name.start() for name in _NAME.finditer(shapes)] if pairs else ())
        if at + 1 not in doubtful
    }
    named = [(at, name) for at in pairs if (name := names.get((words[at].lower(), words[at + 1].lower())))]
    if lang == "ru":  # any case form is a witness
        seen |= {stem(word.lower(), lang).title() + "-" for word in seen if word.istitle()}
    for at in doubtful:
        follower = at + 1 + (words[at + 1] == "of" and words[at] in _INSTITUTIONS)
        follower += words[at + 1] == "and" and words[at + 3 : at + 4] in (["'s"], ["Co"], ["Inc"], ["Corp"])
        in_name = shapes[at] == shapes[follower] == "C" and follower not in doubtful
        plain[at] = _recased(words[at], words[at + 1], in_name, seen, word_language(words[at], lang))
    for at in sorted(doubtful, reverse=True):  # what stands before "Inc" is a name
        if (at + 1 in firms or words[at + 1].lower() in _FIRMS) and not lexicon.is_function_word(plain[at]):
            firms.add(at)
            plain[at] = plain[at][0].upper() + plain[at][1:]
    for at, name in named:
        plain[at : at + 2] = name
    return plain


def _recased(word: str, following: str, in_name: bool, seen: set[str], lang: str) -> str:
    lower = word.lower()
    capital = word if not word.isupper() else word.title()
    if word in seen and word.isupper() and word.isalpha():
        return word
    if lang == "en" and lexicon.is_function_word(lower) and word != "US":
        names = in_name and (word in seen or word in ("New", "First", "Great", "The"))
        return word if names else lower
    if lower.rstrip("'’") in stop_words(lang) and word != "US":
        return lower
    if in_name and lang == "en" and (lexicon.english_kind(lower) not in "IrVgdq#" or word == "United"):
        return word
    if (
        capital in seen
        and lang == "en"
        and following.islower()
        and following.isalpha()
        and _is_adjective(lower)
    ):
        return lower  # "Virtual threads", even beside a "Java Virtual Machine"
    if lower in seen or capital in seen:
        return lower if lower in seen and not in_name else capital
    if lang == "ru":
        named = stem(lower, lang).title() + "-" in seen or (word.isupper() and len(word) < 5)
        common = is_common_russian(lower) and not named
        return lower if common else word if len(word) < 5 else capital
    if lang != "en":
        return capital if len(word) > 4 else word
    if word.isupper() and (lexicon.is_known_acronym(word) or not word.replace("-", "").isalpha()):
        return word
    # A common noun in the singular would have an article here.
    is_subject = following in _AFTER_A_NAME and not lower.endswith(("s", "men", "day", "children", "people"))
    return lower if lexicon.is_common(lower) and not is_subject else capital


def _is_adjective(lower: str) -> bool:
    return lexicon.english_kind(lower) in "jk" and lexicon.is_common(lower)


def _shape(word: str) -> str:
    if word.isspace():
        return "."
    if word.islower():
        return "l" if len(word) > 4 or not lexicon.is_function_word(word) else "f"
    if not word[0].isalpha():
        return "q" if word in _OPENERS else "p"
    if word.isupper() and len(word.rstrip("'’")) > 1:
        return "W" if len(word) > _LONGEST_ACRONYM and word.isalpha() else "U"
    if word.istitle() or (word[0].isupper() and word[1:].islower()):
        return "C" if len(word) > 1 or word in "AIВСКОУЯАИ" else "M"
    return "M" if word != word.lower() else "l"


_shapes = Memo(_shape)

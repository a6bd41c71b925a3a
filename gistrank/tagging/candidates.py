"""Candidate phrases: runs of modifiers and nouns, and the parts of them that could stand alone."""

import re
from collections.abc import Iterator
from itertools import compress

import numpy as np

from gistrank.encoders.tokenizer import Indices
from gistrank.tagging.acronyms import definitions
from gistrank.tagging.grammar import roles
from gistrank.tagging.grammar.roles import BARE, CONTENT, HAN_VERB, HEADS, LINK, LOOSE, NAME, NAMES, PERSON
from gistrank.tagging.grammar.russian import is_russian_first_name
from gistrank.tagging.grammar.words import Words
from gistrank.text.memo import Memo

MAX_WORDS = 5  # as in EmbedRank
_LONGEST_NAME = 9  # words

_INNER = roles.NOUN + NAME + PERSON + roles.MODIFIER + roles.HAN_NOUN + HAN_VERB + CONTENT + BARE
_LAST = _INNER.replace(roles.MODIFIER, roles.LAST_NOUN)
_RUN = re.compile(
    f"{LOOSE}?(?:[{_INNER}][{_INNER}{LINK}]{{0,30}})?[{_LAST}]"
    f"|{roles.RU_ADJECTIVE}*[{roles.RU_NOUN}{roles.RU_GENITIVE}](?:{roles.RU_ADJECTIVE}*{roles.RU_GENITIVE})*"
    f"|{roles.RU_ADJECTIVE}*{roles.RU_NAME}+"
)
_NAME = re.compile(f"[{NAMES}][{NAMES}{LINK}]*")
# Alone, these could tag any text. With a modifier they can name a subject: "finite element method".
_LIGHT_NOUNS = frozenset(
    """paper article study result approach method way kind type number part fact case example problem issue
    time use term level amount total purpose effect reason point need order addition basis range set form area
    end place detail aspect feature author work role people company official source spokesman statement report
    plan note quarter period rest intent benefit cause name step figure principle transaction proceed
    gain loss increase decrease rise decline sale purchase share stake record agreement pact deal denomination
    деятельность участие место член действие проведение человек вопрос проблема ситуация результат часть дело
    сторона уровень возможность представитель глава
    性能 技术 方法 方式 特点 发展 作用 影响 应用 过程 重点 意义 内容 条件 水平 效果 专家""".split()
)
# With no lexicon, any of these words may be a verb, so the phrase must prove itself by coming twice.
_UNSURE = re.compile(f"{CONTENT}{{2}}|{BARE}{{2}}|[{CONTENT}{BARE}]{NAME}|{NAME}[{CONTENT}{BARE}]")
# What an occurrence does for its phrase: it only adds to the count, makes it a candidate if there is a second
# such, or makes it one outright, as part of a run or as a whole run.
_PART, _IF_REPEATED, _FREE, _WHOLE = range(4)


class Candidates:
    """Phrases, each known by its key, and their occurrences: by candidate, then in the text's order."""

    def __init__(self, words: Words, keys: list[str], occurrences: Indices, acronyms: dict[str, str]) -> None:
        self.words, self.keys = words, keys
        self.acronyms = acronyms  # an expansion's key -> its acronym, whose occurrences count as its own
        # For each occurrence: its candidate, its first word, and the word after its last.
        self.owner, self.first, self.last, standing = occurrences.T.copy()
        self.whole = standing == _WHOLE  # it is a whole run, and no part of a longer one
        self.counts = np.bincount(self.owner)
        self.stands_alone = np.bincount(self.owner, self.whole) > 0
        self.earliest = self.counts.cumsum() - self.counts  # each candidate's first occurrence
        self._bounds = [*self.earliest.tolist(), len(self.owner)]
        self._spans = list(zip(self.first.tolist(), self.last.tolist(), strict=True))

    def __len__(self) -> int:
        return len(self.keys)

    def spans(self, index: int) -> list[tuple[int, int]]:
        return self._spans[self._bounds[index] : self._bounds[index + 1]]


def find_candidates(words: Words) -> Candidates:
    keys = words.keys
    meaning: dict[str, str] = {}
    acronyms: dict[str, str] = {}
    defined = {}
    for short, first, last in definitions(words):
        key = meaning.setdefault(keys[short], "".join(keys[first:last]))
        acronyms[key] = words.plain[short]
        defined[first, last] = key

    for surname, full in _surnames(words):
        meaning.setdefault(surname, full)

    numbers: dict[str, int] = {}
    found: list[int] = []
    for (first, last), key in defined.items():
        found += numbers.setdefault(key, len(numbers)), first, last, _WHOLE
    for run in _RUN.finditer(words.roles):
        at = run.start()
        for start, end, standing in _parts[run[0]]:
            first, last = at + start, at + end
            key = keys[first] if end - start == 1 else "".join(keys[first:last])
            if meaning:
                if (first, last) in defined:
                    continue
                if key in meaning and standing != _PART:
                    key = meaning[key]
            found += numbers.setdefault(key, len(numbers)), first, last, standing

    rows = np.fromiter(found, np.int64, len(found)).reshape(-1, 4)
    owner, standings = rows[:, 0], rows[:, 3]
    admitted = np.bincount(owner[standings == _IF_REPEATED], minlength=len(numbers)) > 1
    admitted[owner[standings >= _FREE]] = True
    for key in _LIGHT_NOUNS.intersection(numbers):
        admitted[numbers[key]] = False
    rows = rows[admitted[owner]]
    rows[:, 0] = (admitted.cumsum() - 1)[rows[:, 0]]
    kept = list(compress(numbers, admitted.tolist()))
    return Candidates(words, kept, rows[np.lexsort((rows[:, 1], rows[:, 0]))], acronyms)


def _surnames(words: Words) -> Iterator[tuple[str, str]]:
    """The keys of "Reagan" and of "Ronald Reagan", where the full name comes first."""
    bare = set()
    for name in _NAME.finditer(words.roles):
        surname = words.keys[name.end() - 1]
        if len(name[0]) == 1:
            bare.add(surname)
        elif surname not in bare and (
            set(name[0]) == {PERSON}
            or (name[0] == 2 * roles.RU_NAME and is_russian_first_name(words.plain[name.start()]))
        ):
            yield surname, "".join(words.keys[name.start() : name.end()])


def _parts_of(run: str) -> list[tuple[int, int, int]]:
    """(start, end, standing) for each part of a run that could be a phrase."""
    places = [(start, start + size) for start in range(len(run)) for size in range(1, MAX_WORDS + 1)]
    places += [name.span() for name in _NAME.finditer(run) if MAX_WORDS < len(name[0]) <= _LONGEST_NAME]
    return [
        (start, end, _standing(run, start, end))
        for start, end in places
        if end <= len(run) and run[start] != LINK and run[end - 1] in HEADS
    ]


def _standing(run: str, start: int, end: int) -> int:
    part, before, after = run[start:end], run[:start][-1:], run[end : end + 1]
    if part[0] == BARE and start:  # an adjective or a verb after its noun
        return _PART
    if part[0] in (LOOSE, BARE, HAN_VERB) or _UNSURE.search(part):
        return _IF_REPEATED
    if before in ("", LOOSE, HAN_VERB) and after in ("", HAN_VERB) and HAN_VERB not in part:
        return _WHOLE
    for neighbour, edge in ((before, part[0]), (after, part[-1])):
        if neighbour and neighbour in NAMES + LINK and edge in NAMES:
            return _PART  # of a name
    if len(part) > 3 and part[-1] == HAN_VERB:
        return _IF_REPEATED
    return _PART if part in (roles.NOUN, roles.LAST_NOUN) else _FREE


_parts = Memo(_parts_of)

"""Candidate phrases: runs of modifiers and nouns, and the parts of them that could stand alone."""

import re
from collections.abc import Iterator
from itertools import compress

import numpy as np

from gistrank.encoders.tokenizer import Indices
from gistrank.tagging.acronyms import definitions
from gistrank.tagging.grammar.words import Words, is_full_name
from gistrank.text.memo import Memo

MAX_WORDS = 5  # as in EmbedRank

# An office ends its run before its holder's name. The second line is for Russian.
_RUN = re.compile(
    r"[gdw]?[jnaszPeFfHJK](?:(?:(?<!e)|(?!P))[jnaszPeFfHJKL])*(?<=[naszPeFfHK])"
    r"|A*[RG](?:A*G)*|A*Q+"
)
_NAME = re.compile(r"P(?<![PL].)P{0,2}(?![PL])|Q(?<!Q.)Q?(?!Q)")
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
_UNSURE = re.compile("FF|FP|PF|Pf|ff|fP")
_HEADS = "naszPeFfHKRGQ"
PHRASE_KINDS = _HEADS + "gdwjJAL"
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
        self._first, self._last = self.first.tolist(), self.last.tolist()

    def __len__(self) -> int:
        return len(self.keys)

    def spans(self, index: int) -> list[tuple[int, int]]:
        low, high = self._bounds[index], self._bounds[index + 1]
        if high - low == 1:
            return [(self._first[low], self._last[low])]
        return list(zip(self._first[low:high], self._last[low:high], strict=True))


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
    for run in _RUN.finditer(words.kinds):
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
    for name in _NAME.finditer(words.kinds):
        surname = words.keys[name.end() - 1]
        if len(name[0]) == 1:
            bare.add(surname)
        elif surname not in bare and is_full_name(words.plain[name.start() : name.end()], words.lang):
            yield surname, "".join(words.keys[name.start() : name.end()])


def _parts_of(run: str) -> list[tuple[int, int, int]]:
    """(start, end, standing) for each part of a run that could be a phrase."""
    return [
        (start, end, _standing(run, start, end))
        for start in range(len(run))
        for end in range(start + 1, min(start + MAX_WORDS, len(run)) + 1)
        if run[start] != "L" and run[end - 1] in _HEADS
    ]


def _standing(run: str, start: int, end: int) -> int:
    part, before, after = run[start:end], run[:start][-1:], run[end : end + 1]
    if part[0] == "f" and start:  # an adjective or a verb after its noun
        return _PART
    if part[0] in "gdwfK" or _UNSURE.search(part):
        return _IF_REPEATED
    if before in "gdwK" and after in "K" and "K" not in part:  # also where the run ends: "" is in any string
        return _WHOLE
    if (before and before in "PQL" and part[0] in "PQ") or (after and after in "PQL" and part[-1] in "PQ"):
        return _PART  # of a name
    if len(part) > 3 and part[-1] == "K":
        return _IF_REPEATED
    return _PART if len(part) == 1 and part in "nsaze" else _FREE


_parts = Memo(_parts_of)

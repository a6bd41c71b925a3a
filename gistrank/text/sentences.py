"""Where sentences, list items and table cells begin and end."""

import re
from collections.abc import Iterator
from itertools import pairwise

_END = re.compile(r"""[.!?…](?<![.!?…].)[.!?…]*+["'”’»)\]]*+(?=\s++(\S))|[。！？；।؟]+["”’」』）]*|[|\t]""")
_LAST_WORD = re.compile(r"[^\s(\[\"“«']*$")
_INITIALS = re.compile(r"(?:[^\W\d]\.-?)*[^\W\d]")
_BULLET = re.compile(r"(?:[-*+•·▪–—>#]+|\d{1,3}[.)])\s+")
_BLOCK = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")
_PROSE = re.compile(r"[.!?,;。，][\"'”’»)]*(?:\s|$)|[。，]")
# These stand before a name or a number, so a capital after them starts no sentence.
_ABBREVIATIONS = frozenset(
    """mr mrs ms dr prof sen rep gov gen lt col sgt capt maj adm cmdr rev hon st mt ft no nos vs fig figs eq
    vol pp cf al approx ca jan feb aug sept sep oct nov dec mme mlle sr sra hr nr bzw им ул гг проф""".split()
)
_OPENERS = re.compile(
    r"""["“`']|(?:The|This|That|These|It|He|She|They|We|But|In|An?|However|Its|There|If|When|Some)\b"""
)
_AFTER_INITIAL = re.compile(r"(?<=[a-z] [A-Z]\. )[A-Z][a-z]+")
_WITNESS_WITHIN = 2000  # characters
_NARROWEST_WRAP = 30  # characters; shorter lines are a list
_FULL_LINE = 0.75  # of the widest line: a line that its next word would take past this was wrapped


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The (start, end) of each sentence, without the white space around it.

    A line break ends one too, unless the paragraph is hard-wrapped there. So do a tab and a `|`.
    """
    spans = []
    for first, last in _paragraphs(text):
        start = bullet.end() if (bullet := _BULLET.match(text, first, last)) else first
        for end in _END.finditer(text, start, last):
            if end[0] in "|\t":
                spans.append((start, end.start()))
            elif end[1] is None or _ends_sentence(text, end):
                spans.append((start, end.end()))
            else:
                continue
            start = end.end()
        spans.append((start, last))
    stripped = []
    for start, end_at in spans:
        piece = text[start:end_at]
        if length := len(piece.strip()):
            start += len(piece) - len(piece.lstrip())
            stripped.append((start, start + length))
    return stripped


def _ends_sentence(text: str, end: re.Match[str]) -> bool:
    if end[0] != ".":
        return not end[1].islower()
    if (
        (tail := text[max(0, end.start() - 7) : end.start()]).isalpha()
        and tail[-2:].islower()
        and len(tail) == 7
    ):
        return True  # too long for an abbreviation
    last = _LAST_WORD.search(text[max(0, end.start() - 12) : end.start()].rpartition(" ")[2])
    word = last[0] if last else ""
    if len(word) == 1 and word.isupper() and (after := _AFTER_INITIAL.match(text, end.start(1))):
        near = text[max(0, end.start() - _WITNESS_WITHIN) : end.end() + _WITNESS_WITHIN]
        if f" {after[0].lower()} " in near:  # a common word, and no surname: "remains in C. Memory is"
            return True
    if _INITIALS.fullmatch(word) or word.lower() in _ABBREVIATIONS:
        return bool(_OPENERS.match(text, end.start(1))) and word.lower() not in ("e.g", "i.e", "vs")
    return not (end[1].islower() and word[:1].isupper() and len(word) <= 5)  # "Acme Corp. said"


def _paragraphs(text: str) -> Iterator[tuple[int, int]]:
    """Runs of lines that flow into each other."""
    for block in _BLOCK.finditer(text):
        start = at = block.start()
        lines = block[0].split("\n")
        width = max(map(len, lines))
        wrapped = len(lines) > 1 and width >= _NARROWEST_WRAP and bool(_PROSE.search(block[0]))
        for line, following in pairwise(lines):
            at += len(line) + 1
            if not (wrapped and _flows(line.rstrip(), following.lstrip(), width)):
                yield start, at - 1
                start = at + len(following) - len(following.lstrip())
        yield start, block.end()


def _flows(line: str, following: str, width: int) -> bool:
    if _BULLET.match(following) or "|" in line or "\t" in line.lstrip():
        return False
    if following[0].islower():
        return len(line) >= _NARROWEST_WRAP or len(line) >= _FULL_LINE * width
    return 2 * _NARROWEST_WRAP <= width <= 120 and len(line) + len(following.split()[0]) >= _FULL_LINE * width

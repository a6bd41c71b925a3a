"""The part of a document that speaks of its subject: its sentences, less bylines and back matter."""

import re
from dataclasses import dataclass

from gistrank.text.sentences import sentence_spans

_NAME = r"[A-ZÀ-Þ][\w.'’-]*"
_WORDS_OF_PROSE = 4  # in lower case, which a credit such as "Source: Office of Energy" does not have
_CREDIT = re.compile(
    rf"""\(?(?:
        (?:By|BY|Par|Von|Por)\ {_NAME}(?:,?\ (?:and\ |AND\ )?{_NAME}){{1,7}}(?:,.{{0,40}}|\.)?$
      | (?i:(?:additional\ )?(?:reporting|editing|writing|written|edited|posted|photos?|photograph)\ by\ )
        (?:[A-ZÀ-Þ]|the\b|our\b|staff\b)
      | (?i:(?:photo|image|credit|source|author)s?:\ )(?!(?>.*?\ [a-z]+\b){{{_WORDS_OF_PROSE}}})
      | (?i:click\ here|read\ more|subscribe\ to\ our|follow\ us\ on
          |sign\ up\ for\ our|all\ rights\ reserved|copyright\ (?:©|\(c\)|\d{{4}})|©|advertisement$|reuter$)
    )""",
    re.VERBOSE,
)
# "NORHAVEN, May 3 (Example Wire) - ", or "LONDON - ".
_DATELINE = re.compile(
    r"(?:[A-Z][\w .,/'-]{0,50})?\([A-Z][\w .-]{1,30}\) ?[-–—_]{1,2} ?|[A-Z][A-Z .,]{3,30} [-–—]{1,2} "
)
_BACK_MATTER = re.compile(
    r"(?:\d+\.? )?(?:Appendi(?:x|ces)|APPENDI(?:X|CES)|Annex|Bibliography|BIBLIOGRAPHY|REFERENCES)"
    r"(?: [A-Z\d]{1,3})?(?:[.:]|: .{0,60})?"
)
_OWN_NUMBER = re.compile(r"\n *[\w.]{1,5} +$")  # of a heading: "7. ", "IV. "
_DIGITS = re.compile(r"\d+")
_LEAST_BODY = 80  # characters; with fewer before its heading, an appendix is the document
_REPEATS_FROM = 20  # sentences; a text that is shorter has no running heads
_DATELINE_WITHIN = 3  # sentences from the start of the text
_LONGEST_CREDIT = 200


@dataclass(frozen=True, slots=True)
class Prose:
    text: str  # the title, a blank line, then the text: what the model reads
    sentences: list[tuple[int, int]]
    title_sentences: int  # so many of the first sentences are the title's
    shift: int  # how much further on a place of the document's text is in `text`


def read_prose(title: str, text: str) -> Prose:
    title = " ".join(title.split())
    length = len(text)
    if title and text.startswith(title) and text[len(title) : len(title) + 1] in ("", "\n"):
        text = text[len(title) :]  # a page's first heading repeats its title
    whole = f"{title}\n\n{text}" if title else text
    sentences = sentence_spans(title)
    in_title, shift = len(sentences), len(whole) - len(text)
    seen = set()
    for number, (start, end) in enumerate(sentence_spans(text)):
        if end - start < _LONGEST_CREDIT and _CREDIT.match(text, start, end):
            continue
        # In a table of contents, the heading follows another entry and not the end of a sentence.
        if start >= _LEAST_BODY and _BACK_MATTER.fullmatch(text, start, end) and _ends_sentence(text, start):
            break
        if number < _DATELINE_WITHIN and (dateline := _DATELINE.match(text, start, end - 1)):
            start = dateline.end()
        # A running head, or a log's line with other figures, counts once however often it stands.
        if number >= _REPEATS_FROM:
            if (pattern := _DIGITS.sub("", text[start:end])) in seen:
                continue
            seen.add(pattern)
        sentences.append((start + shift, end + shift))
    return Prose(whole, sentences, in_title, len(whole) - length)


def _ends_sentence(text: str, before: int) -> bool:
    earlier = _OWN_NUMBER.sub("", text[max(before - _LEAST_BODY, 0) : before])
    return earlier.rstrip().rstrip('"”’)]').endswith((".", "!", "?"))

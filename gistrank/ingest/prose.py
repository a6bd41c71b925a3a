"""The part of a document that speaks of its subject: its sentences, less bylines and other page furniture."""

import re
from dataclasses import dataclass

from gistrank.text.sentences import sentence_spans

_NAME = r"[A-ZÀ-Þ][\w.'’-]*"
_CREDIT = re.compile(
    rf"""\(?(?:
        (?:By|BY|Par|Von|Por)\ {_NAME}(?:,?\ (?:and\ |AND\ )?{_NAME}){{1,7}}(?:,.{{0,40}}|\.)?$
      | (?i:(?:additional\ )?(?:reporting|editing|writing|written|edited|posted|photos?|photograph)\ by\b)
      | (?i:(?:photo|image|credit|source|author)s?:\ |click\ here|read\ more|subscribe\ to\ our|follow\ us\ on
          |sign\ up\ for\ our|all\ rights\ reserved|copyright\ (?:©|\(c\)|\d{{4}})|©|advertisement$|reuter$)
    )""",
    re.VERBOSE,
)
# "NORHAVEN, May 3 (Example Wire) - ", or "LONDON - ".
_DATELINE = re.compile(
    r"(?:[A-Z][\w .,/'-]{0,50})?\([A-Z][\w .-]{1,30}\) ?[-–—_]{1,2} ?|[A-Z][A-Z .,]{3,30} [-–—]{1,2} "
)
_DATELINE_WITHIN = 3  # sentences from the start of the text
_LONGEST_CREDIT = 200


@dataclass(frozen=True, slots=True)
class Prose:
    text: str  # the title, a blank line, then the text: what the model reads
    sentences: list[tuple[int, int]]
    title_sentences: int  # so many of the first sentences are the title's


def read_prose(title: str, text: str) -> Prose:
    title = " ".join(title.split())
    if title and text.startswith(title) and text[len(title) : len(title) + 1] in ("", "\n"):
        text = text[len(title) :]  # a page's first heading repeats its title
    whole = f"{title}\n\n{text}" if title else text
    sentences = sentence_spans(title)
    in_title, shift = len(sentences), len(whole) - len(text)
    for number, (start, end) in enumerate(sentence_spans(text)):
        if end - start < _LONGEST_CREDIT and _CREDIT.match(text, start, end):
            continue
        if number < _DATELINE_WITHIN and (dateline := _DATELINE.match(text, start, end - 1)):
            start = dateline.end()
        sentences.append((start + shift, end + shift))
    return Prose(whole, sentences, in_title)

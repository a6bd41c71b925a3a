"""Names in code, flags and versions: found whole, and by their parts."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from gistrank.text.analysis import MAX_TERM_LENGTH, Token, analyze
from gistrank.text.memo import Memo

_NAME = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*(?<!-)|\w+(?:(?:\.|::)\w+)*", re.ASCII)
_JOINED = re.compile(r"^--|^-\w$|[_:]|\w\w\.[A-Za-z]\w", re.ASCII)
_LINK = re.compile(r"[^.:]+")
_SEAM = re.compile(r"[a-z][A-Z\d]|[A-Z]\d|\d[A-Za-z]{3}|[A-Z]{2}[a-z]{2}")
_PART = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|\d+(?:\.\d+)*")
_VERSION = re.compile(r"(?<!\d)\d+(?:\.\d+){2,}")
# Any of the three. Most words of prose have none, and are not read further.
_SUSPECT = re.compile(
    rf"(?<![\w-])--?[A-Za-z]|_|::|\w\w\.[A-Za-z]\w|{_SEAM.pattern}|{_VERSION.pattern}", re.ASCII
)
_TERMS = Memo(lambda lang: Memo(lambda run: tuple(token.term for token in identifier_tokens(run, lang))))


def identifiers(text: str, lang: str) -> Iterator[list[Token]]:
    """Further readings of the text's words, each a phrase.

    `--dry-run` stays whole, as does `os.path.is_dir`, with its links `os.path`, `path.is_dir` and `is_dir`.
    `parseHeader` is also `parse header`, and `3.11.2` is also `3.11`.
    """
    for name in _NAME.finditer(text):
        if len(name[0]) > MAX_TERM_LENGTH:
            continue
        links = [link.span() for link in _LINK.finditer(text, *name.span())]
        for start, end in dict.fromkeys([name.span(), *links, *((a[0], b[1]) for a, b in pairwise(links))]):
            if _JOINED.search(text[start:end]):
                yield [Token(text[start:end].lower(), start, end)]
        if _SEAM.search(name[0]):
            parts = _PART.finditer(text, *name.span())
            yield [Token(term, *part.span()) for part in parts for term in analyze(part[0], lang)]
        for version in _VERSION.finditer(text, *name.span()):
            release = ".".join(version[0].split(".")[:2])
            yield [Token(release, version.start(), version.start() + len(release))]


def identifier_tokens(text: str, lang: str) -> list[Token]:
    return (
        [token for reading in identifiers(text, lang) for token in reading] if _SUSPECT.search(text) else []
    )


def identifier_terms(text: str, lang: str) -> list[str]:
    """Of each different word once."""
    return list(chain.from_iterable(map(_TERMS[lang].__getitem__, dict.fromkeys(text.split()))))

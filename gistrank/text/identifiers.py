"""Names in code, flags and versions: found whole, and by their parts."""

from collections.abc import Iterator
from itertools import pairwise

import regex

from gistrank.text.analysis import MAX_TERM_LENGTH, Token, analyze

_NAME = regex.compile(r"(?<![\w-])--?[A-Za-z][\w-]*(?<!-)|\w+(?:(?:\.|::)\w+)*", regex.ASCII)
_JOINED = regex.compile(r"^--|^-\w$|[_:]|\w\w\.[A-Za-z]\w", regex.ASCII)
_LINK = regex.compile(r"[^.:]+")
_SEAM = regex.compile(r"[a-z][A-Z\d]|[A-Z]\d|\d[A-Za-z]{3}|[A-Z]{2}[a-z]{2}")
_PART = regex.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|\d+(?:\.\d+)*")
_VERSION = regex.compile(r"\d+(?:\.\d+){2,}")
# Whatever may hold one of the above. Most words of prose do not.
_SUSPECT = regex.compile(r"[_:.\d-]\w|\w[A-Z_\d]", regex.ASCII)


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
    suspects = filter(_SUSPECT.search, dict.fromkeys(text.split()))
    return [token.term for token in identifier_tokens(" ".join(suspects), lang)]

"""The stretch of a document that shows best why it matched."""

from collections.abc import Mapping

from gistrank.ranking.results import Span
from gistrank.text.analysis import tokens

LENGTH = 240  # characters


def snippet(text: str, stored: str, lang: str, weights: Mapping[str, float]) -> tuple[str, tuple[Span, ...]]:
    shown = " ".join(text[:LENGTH].split())
    return shown, tuple((start, end) for term, start, end in tokens(shown, lang) if term in weights)

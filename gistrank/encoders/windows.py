"""Cut a text's tokens into windows that a model can take."""

import math
import re

import numpy as np

from gistrank.encoders.tokenizer import Indices, Tokens

# A cut after an abbreviation costs only a little context, so a rough rule will do.
_SENTENCE_END = re.compile(r"""[.!?…]["'”’»)]?(?=\s)|[。！？]|\n(?=[ \t\r]*\n)""")


def window_bounds(text: str, tokens: Tokens, size: int) -> list[tuple[int, int]]:
    """(first, past the last) token of windows that hold every token once, at most `size` in each.

    They are of about equal length, and end with a sentence if they can, else with a word.
    """
    total = len(tokens)
    if total <= size:
        return [(0, total)] if total else []
    marks = np.fromiter((found.end() for found in _SENTENCE_END.finditer(text)), np.int64)
    sentence_starts = np.searchsorted(tokens.ends, marks, side="right")
    spaces = np.fromiter((found.start() for found in re.finditer(r"\s+", text)), np.int64)
    word_starts = np.searchsorted(tokens.ends, spaces, side="right")
    bounds, start = [], 0
    while (left := total - start) > size:
        even = left // math.ceil(left / size)
        aim, low, high = start + even, start + (even + 1) // 2, min(start + size, total - size // 4)
        cut = _nearest(sentence_starts, aim, low, high) or _nearest(word_starts, aim, low, high) or aim
        bounds.append((start, cut))
        start = cut
    return [*bounds, (start, total)]


def _nearest(places: Indices, aim: int, low: int, high: int) -> int | None:
    allowed = places[np.searchsorted(places, low) : np.searchsorted(places, high, side="right")]
    return int(allowed[np.abs(allowed - aim).argmin()]) if len(allowed) else None

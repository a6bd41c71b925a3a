"""How likely each candidate is to be a keyphrase: a logistic regression on plain signals.

The weights are in `weights.json`, which `training/keyphrase_weights.py` writes.
"""

import json
import math
from collections import Counter
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gistrank.mmr import Scores
from gistrank.tagging.candidates import Candidates
from gistrank.tagging.encoder_pass import Attention
from gistrank.tagging.grammar import roles
from gistrank.tagging.pieces import Pieces

Features = dict[str, NDArray[Any]]

_GROUPS = {"en": "english", "zh": "chinese", "ja": "chinese"}
_SHORT, _LONG = 150, 8000  # words: an abstract and a paper, between which the weights were fitted
_FADING = 2000  # words, after which an occurrence counts half: a long tail must not bury the opening
# The fit does not know that a picked word shuts out every phrase that holds it. Chosen on news and portal posts.
_LONE_WORD, _ARTICLE_SIZE = 0.6, 1.5
_SUBJECT = 3  # occurrences, one in the title and two whole, that make a phrase what the text is about
_OPENING = 80  # words
_LONGER_TEXT = 250  # words, from which a text has room for asides


@cache
def _among(wanted: str) -> NDArray[np.bool_]:
    table = np.zeros(128, bool)
    table[list(wanted.encode())] = True
    return table


def features(found: Candidates, pieces: Pieces | None, attention: Attention | None) -> Features:
    """One value for each candidate under each name. `pieces` and `attention` each add their own."""
    words = found.words
    first, last = found.first[found.earliest], found.last[found.earliest]
    length = last - first
    single = length == 1
    played = np.frombuffer(words.roles.encode(), np.uint8)
    before, after = played[found.first - 1], played[found.last]

    used = _among(roles.IN_PHRASE)[played].nonzero()[0]
    places = used.tolist()

    def mean(of_word: Callable[[str], float], column: list[str]) -> Scores:
        """The mean over each candidate's words. Only theirs are looked up."""
        values = np.zeros(len(played))
        values[used] = list(map(of_word, map(column.__getitem__, places)))
        sums = values.cumsum()
        means: Scores = (sums[last - 1] - sums[first - 1]) / length
        return means

    def share(of_occurrences: NDArray[Any]) -> Scores:
        return np.bincount(found.owner, of_occurrences) / found.counts

    names = _among(roles.NAMES)[played].cumsum()
    named = names[last - 1] > names[first - 1]
    whole = share(found.whole)
    letters = np.log(np.fromiter(map(len, found.keys), np.float64) + 1)
    worth = 1 / (1 + found.first / _FADING)
    uses = mean(Counter(words.keys).__getitem__, words.keys)
    made: Features = {
        "occurrences": np.log1p(np.bincount(found.owner, worth)),
        "whole occurrences": np.log1p(np.bincount(found.owner, worth * found.whole)),
        "position": np.log(first + 10.0),
        "name": named,
        "use of its words": np.log1p(uses * min(1, _LONG / len(played))) * ~single,
    }
    # In a short text these say less than in a long one, or more.
    size = math.log(min(max(len(played), _SHORT), _LONG) / _SHORT)
    if _GROUPS.get(words.lang) == "chinese":  # fitted to abstracts alone, which say nothing of size
        size = 0
    made |= {f"{name} by size": values * size for name, values in made.items()}
    made |= {
        "size": np.full(len(found), size),
        "whole": whole,
        "one word by size": single * size,
        "once": found.counts == 1,
        "passing mention": (uses <= 1) & ~named & (first > _OPENING) & (len(played) > _LONGER_TEXT),
        "subject": (first < words.title_end) & (found.counts >= _SUBJECT) & (whole * found.counts > 1.5),
        "letters": letters,
        "letters squared": letters * letters,
        "one word": single,
        "one-word name": single & named,
        "four words": length > 3,
        "person": _among(roles.PERSON)[played[last - 1]],
        "after a preposition": share(_among(roles.OF + roles.PREPOSITION + roles.LINK)[before]),
        "after a modifier": share(_among(roles.MODIFIER + roles.RU_ADJECTIVE)[before]),
        "after a number": share(_among(roles.NUMBER)[before]),
        "before of": share(_among(roles.OF + roles.LINK + roles.RU_GENITIVE)[after]),
    }
    if pieces:
        # Less the document's mean, so that these carry over from one vocabulary to another.
        rarity = mean(pieces.rarity.__getitem__, words.plain)
        rarity -= rarity.sum() / len(found)
        made |= {"rarity": rarity, "one-word rarity": rarity * single}
    if attention:
        starts = np.array(words.starts)
        ends = starts + np.fromiter(map(len, words.written), np.int64)
        low, high = attention.tokens.covering(np.stack([starts, ends], axis=1)).T
        sums = np.concatenate([[0], attention.received.cumsum(dtype=np.float64)])
        start, end = low[found.first], high[found.last - 1]
        made["attention"] = np.log(share((sums[end] - sums[start]) / np.maximum(end - start, 1)) + 0.05)
        made["attention by size"] = made["attention"] * size
        made["first word's attention"] = np.log(sums[high[first]] - sums[low[first]] + 0.05)
    return made


def log_odds(made: Features, lang: str) -> Scores:
    weights = _weights()[_GROUPS.get(lang, "other")][signals(made)]
    odds: Scores = (
        np.array([weights[name] for name in made]) @ np.array(list(made.values())) + weights["bias"]
    )
    lone = made["one word"] * np.minimum(made["size"], _ARTICLE_SIZE) * (lang == "en")
    odds -= _LONE_WORD * lone
    return odds


def signals(made: Features) -> str:
    """Which of a language's weights these features take."""
    return "attention" if "attention" in made else "fast" if "rarity" in made else "plain"


@cache
def _weights() -> dict[str, dict[str, dict[str, float]]]:
    return dict(json.loads(files(__package__).joinpath("weights.json").read_bytes()))

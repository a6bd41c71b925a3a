"""How likely each candidate is to be a keyphrase: a logistic regression on plain signals.

The weights are in `weights.json`, which `training/keyphrase_weights.py` writes.
"""

import json
import math
from functools import cache
from importlib.resources import files
from itertools import compress, count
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
# The fit does not know that a picked word shuts out every phrase that holds it, so in an article a lone
# word loses this much for each unit of size, up to a limit. Chosen on news, DUC among it, and portal posts.
_LONE_WORD, _ARTICLE_SIZE = 0.6, 1.5
# Log odds beyond the fitted ones. Labels count every wrong or missing tag alike, but in print an aside looks
# worse than others, and a portal's navigation needs a text's plain subject.
_BY_RULE = 1.5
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

    def mean(values: NDArray[Any]) -> Scores:
        """Over each candidate's words."""
        sums = values.cumsum()
        means: Scores = (sums[last - 1] - sums[first - 1]) / length
        return means

    def share(of_occurrences: NDArray[Any]) -> Scores:
        return np.bincount(found.owner, of_occurrences) / found.counts

    named = mean(_among(roles.NAMES)[played]) > 0
    whole = share(found.whole)
    letters = np.log(np.fromiter(map(len, found.keys), np.float64) + 1)
    worth = 1 / (1 + found.first / _FADING)
    numbers = np.fromiter(map(dict[str, int]().setdefault, words.keys, count()), np.int64, len(played))
    uses = mean(np.bincount(numbers)[numbers])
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
        used, of_words = _among(roles.IN_PHRASE)[played], np.zeros(len(played))
        of_words[used] = list(map(pieces.rarity.__getitem__, compress(words.plain, used.tolist())))
        rarity = mean(of_words)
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
    odds -= _BY_RULE * made["passing mention"]
    if lang == "en":
        odds -= _LONE_WORD * made["one word"] * np.minimum(made["size"], _ARTICLE_SIZE)
    else:  # no portal's posts were in their fit
        odds += _BY_RULE * made["subject"]
    return odds


def signals(made: Features) -> str:
    """Which of a language's weights these features take."""
    return "attention" if "attention" in made else "fast" if "rarity" in made else "plain"


@cache
def _weights() -> dict[str, dict[str, dict[str, float]]]:
    return dict(json.loads(files(__package__).joinpath("weights.json").read_bytes()))

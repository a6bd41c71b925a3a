"""Which of a portal's phrases are fit to head a page of documents."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gistrank.encoders.protocol import unit
from gistrank.records import Vectors
from gistrank.text.stopwords import stop_words
from gistrank.vocabulary.keywords import Name
from gistrank.vocabulary.model.articles import batches
from gistrank.vocabulary.model.mentions import Words
from gistrank.vocabulary.model.usage import Usage, function_words

# A logistic regression on model-labelled phrases of four sites: `python -m benchmarks.fit_fitness`.
WEIGHTS = {
    "bias": -1.58,
    "keyphrase": 0.28,
    "documents": 0.64,
    "everywhere": -7.53,
    "repeats": 1.45,
    "variety": 2.66,
    "bare": 3.07,
    "pointed": -2.79,
    "head": -1.71,
    "capitals": 0.54,
    "abstract": 0.91,
    "plain word": -1.52,
    "rare word": 0.91,
    "vague": -0.44,
}
LEAST_FITNESS = 0.4  # this and the rest were chosen on the same sites
PER_ROOT, LEAST_PER_ROOT = 18, 4  # tags, times the square root of the number of documents
LOWEST_FITNESS = -1.5  # a small portal shows little of any phrase, so it takes its least number from here
INCUMBENT = 0.7  # what a newcomer must beat a published tag by
DISMISSAL = 0.5  # what each one costs
EVERYWHERE = 0.6  # a phrase in more of the documents is the portal's own name, or its footer
SAME, SAME_IF_NESTED = 0.8, 0.6  # cosines between names that make them near-repeats
BREADTH = 3.0  # in logits, for each e-fold of documents

_ABSTRACT = ("ing", "ion", "ity", "ics", "ment", "cy", "ce", "gy")  # how fields and activities end
_VAGUE = """thing item part way example case kind number time people work process approach system information
issue result feature effort type object value user team use new""".split()


class Lexicon(NamedTuple):
    """What the encoder knows of words."""

    embed: Callable[[Sequence[str]], Vectors]
    pieces: Callable[[Sequence[Sequence[str]]], Vectors]  # rough vectors of phrases, with no encoder pass
    rarity: Callable[[str], float]  # the log of a word's rank by frequency


def signals(usage: Usage, documents: int, lexicon: Lexicon, vagueness: float) -> dict[str, float]:
    seen, label = usage.seen, usage.name.label
    single = " " not in label

    def share(trait: str) -> float:
        return math.sqrt((seen[trait] + 0.1) / (seen["all"] + 2))

    return {
        "bias": 1,
        "keyphrase": math.log(usage.relevance + 0.1),
        "documents": math.log(usage.documents),
        "everywhere": usage.documents / documents,
        "repeats": math.log((usage.mentions + 1) / (usage.documents + 1)),
        "variety": math.log(len(set(usage.contexts)) / len(usage.contexts)),  # low in a stock paragraph
        "bare": share("bare"),
        "pointed": share("pointed"),
        "head": seen["head"] / (seen["all"] + 2),  # a subject also modifies other nouns
        "capitals": (seen["upper"] + 0.2) / (seen["upper"] + seen["lower"] + 1),
        "abstract": label.endswith(_ABSTRACT),
        "plain word": single and label.islower(),
        "rare word": single and min(lexicon.rarity(label.lower()), 10.3) - 9,
        "vague": vagueness,
    }


def vagueness(labels: Sequence[str], lexicon: Lexicon) -> list[float]:
    """How near each last word is to words that name no subject; standardised, as encoders' scales differ."""
    heads = unit(
        np.concatenate([lexicon.pieces([label.lower().split()[-1:] for label in b]) for b in batches(labels)])
    )
    vague = unit(lexicon.pieces([[word] for word in _VAGUE]))
    near = np.sort(heads @ vague.T)[:, -3:].mean(axis=1)
    return list(((near - near.mean()) / (near.std() + 1e-6)).tolist())


def is_candidate(usage: Usage, documents: int) -> bool:
    """Not a number, a function word or the portal's name; nor a fragment, which seldom stands alone
    ("federal") or nearly always beside one word ("Transformation Service")."""
    seen, (key, _, label) = usage.seen, usage.name
    return (
        len(label) > 1
        and any(map(str.isalpha, label))
        and label.split()[0] not in stop_words("en")
        and (label.isupper() or key not in function_words("en"))
        and usage.documents <= EVERYWHERE * documents
        and seen["in a name"] <= 0.6 * (seen["upper"] + seen["lower"])
        and seen["whole"] >= (0.04 if usage.relevance >= 1 else 0.2) * seen["all"]
        and max(usage.neighbours.values(), default=0) <= 0.75 * seen["all"]
    )


def discover(
    usages: Mapping[str, Usage],
    documents: int,
    house: Sequence[Name],
    published: Collection[str],
    lexicon: Lexicon,
) -> dict[Name, float]:
    """Each tag with its fitness, a logit. None is a near-repeat of a house tag or of another."""
    fitness = {
        key: sum(WEIGHTS[name] * value for name, value in signals(usage, documents, lexicon, 0).items())
        - DISMISSAL * usage.dismissed
        for key, usage in usages.items()
        if is_candidate(usage, documents)
    }

    def standing(key: str) -> float:
        return fitness[key] + INCUMBENT * (key in published)

    def worth(key: str, breadth: float = 1) -> tuple[float, str]:
        """For sorting. Among the fit, a tag that serves more documents is worth more."""
        return -standing(key) - breadth * math.log(usages[key].documents), key

    most, least = (int(factor * math.sqrt(documents)) for factor in (PER_ROOT, LEAST_PER_ROOT))
    taken = {name.key for name in house}
    keys = [key for key in fitness if key not in taken and standing(key) >= LOWEST_FITNESS]
    if not (keys := sorted(keys, key=worth)[: most * 3 // 2]):
        return {}
    for key, vague in zip(keys, vagueness([usages[key].name.label for key in keys], lexicon), strict=True):
        fitness[key] += WEIGHTS["vague"] * vague
    bar = min(LEAST_FITNESS, max(LOWEST_FITNESS, sorted(map(standing, keys))[-least:][0]))
    keys = sorted((key for key in keys if standing(key) >= bar), key=worth)[:most]
    # Of near-repeats, the broader one stays: "open source" takes in "open source software".
    keys.sort(key=lambda key: worth(key, BREADTH))
    return {name: fitness[name.key] for name in _distinct(house, [usages[key].name for key in keys], lexicon)}


def _distinct(house: Sequence[Name], found: Sequence[Name], lexicon: Lexicon) -> list[Name]:
    """Those of `found` that repeat neither a house tag nor an earlier one."""
    names = [*house, *found]
    vectors = lexicon.embed([name.label for name in names])
    vectors = unit(vectors - vectors.sum(axis=0) / (len(vectors) + 10))
    words = [set(Words.of("", name.label, "en").keys) - {""} for name in names]
    proper = [name.label.split()[-1][0].isupper() for name in names]  # two departments are two subjects
    kept = np.arange(len(names)) < len(house)
    for at in range(len(house), len(names)):
        cosines = vectors @ vectors[at] * kept
        kept[at] = not any(
            (cosines[other] >= SAME and not (proper[at] and proper[other]))
            or words[at] <= words[other]
            or words[other] <= words[at]
            for other in np.flatnonzero(cosines >= SAME_IF_NESTED)
        ) and not any(
            _abbreviates(names[at].label, names[other].label) for other in np.flatnonzero(cosines > 0.3)
        )
    return [name for name, is_kept in zip(found, kept[len(house) :], strict=True) if is_kept]


def _abbreviates(*labels: str) -> bool:
    """For acronyms that no document defines: UX and user experience."""
    short, long = sorted(labels, key=len)
    words = (word for word in long.lower().replace("-", " ").split() if word not in stop_words("en"))
    initials = "".join("x" if word.startswith("ex") and "X" in short else word[0] for word in words)
    return short.isupper() and short.lower() == initials

"""Which of a portal's phrases are fit to head a page of documents."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from gistrank.encoders.protocol import unit
from gistrank.records import Vectors
from gistrank.vocabulary.keywords import Name
from gistrank.vocabulary.model.mentions import Words
from gistrank.vocabulary.model.usage import Usage

Embed = Callable[[Sequence[str]], Vectors]

# A logistic regression on model-labelled phrases of 18F, Digital.gov and Django's manual.
WEIGHTS = {
    "bias": -0.01,
    "keyphrase": 0.64,
    "repeats": 1.31,
    "everywhere": -3.08,
    "titles": 0.06,
    "variety": 2.83,
    "bare": 3.09,
    "pointed": -2.81,
    "of": -5.78,
    "head": -1.45,
    "whole": -0.34,
    "vague": -0.38,
}
LEAST_FITNESS = -0.5
PER_ROOT = 18  # tags, times the square root of the number of documents
INCUMBENT = 0.7  # what a newcomer must beat a published tag by
DISMISSAL = 0.5
SAME, SAME_IF_NESTED = 0.8, 0.65  # cosines between names that make them near-repeats

# A phrase that means little more than these is no subject. The encoder says how near it is.
_VAGUE = """thing item part way example case kind number time people work process approach system information
issue result feature effort type object value user team use new""".split()


def signals(usage: Usage, documents: int, vagueness: float) -> dict[str, float]:
    seen = usage.seen

    def share(trait: str) -> float:
        return math.sqrt((seen[trait] + 0.1) / (seen["all"] + 2))

    return {
        "bias": 1,
        "keyphrase": math.log(usage.relevance + 0.1),
        "repeats": math.log((usage.mentions + 1) / (usage.documents + 1)),
        "everywhere": usage.documents / documents,
        "titles": math.log1p(usage.titles),
        "variety": math.log(len(set(usage.contexts)) / len(usage.contexts)),
        "bare": share("bare"),
        "pointed": share("pointed"),
        "of": share("of"),
        "head": share("head"),
        "whole": math.log(share("whole")),
        "vague": vagueness,
    }


def vagueness(vectors: Vectors, embed: Embed) -> Vectors:
    """The mean cosine to the three nearest vague words, in standard deviations: encoders' scales differ."""
    near = np.sort(vectors @ embed(_VAGUE).T)[:, -3:].mean(axis=1)
    return np.asarray((near - near.mean()) / (near.std() + 1e-6))


def discover(
    usages: Mapping[str, Usage],
    documents: int,
    house: Sequence[Name],
    published: Collection[str],
    embed: Embed,
) -> dict[Name, float]:
    """Each tag with its fitness, a logit. None is a near-repeat of a house tag or of a fitter one."""

    def fitness(key: str, vague: float) -> float:
        found = signals(usages[key], documents, vague)
        return sum(WEIGHTS[name] * value for name, value in found.items()) - DISMISSAL * usages[key].dismissed

    most = int(PER_ROOT * math.sqrt(documents))
    taken = {name.key for name in house}
    keys = [key for key, usage in usages.items() if key not in taken and not _is_fragment(usage)]
    keys = sorted(keys, key=lambda key: (-fitness(key, 0) - INCUMBENT * (key in published), key))[: 2 * most]
    if not keys:
        return {}
    names = [*house, *(usages[key].name for key in keys)]
    vectors = embed([name.label for name in names])
    fit = dict(zip(keys, map(fitness, keys, vagueness(vectors[len(house) :], embed).tolist()), strict=True))
    ranks = {at: fit[key] + INCUMBENT * (key in published) for at, key in enumerate(keys, len(house))}
    vectors = unit(vectors - vectors.sum(axis=0) / (len(vectors) + 10))
    words = [set(Words.of("", name.label, "en").keys) - {""} for name in names]
    kept = np.arange(len(names)) < len(house)
    for at in sorted(ranks, key=lambda at: -ranks[at]):
        if ranks[at] < LEAST_FITNESS or kept.sum() >= len(house) + most:
            break
        cosines = vectors @ vectors[at] * kept
        kept[at] = not any(
            cosines[other] >= SAME or words[at] <= words[other] or words[other] <= words[at]
            for other in np.flatnonzero(cosines >= SAME_IF_NESTED)
        )
    return {names[at]: fit[names[at].key] for at in ranks if kept[at]}


def _is_fragment(usage: Usage) -> bool:
    """It seldom stands alone, or mostly beside one word: "federal", "Transformation Service"."""
    seen = usage.seen
    return (
        seen["whole"] < 0.04 * seen["all"] or max(usage.neighbours.values(), default=0) > 0.75 * seen["all"]
    )

"""EmbedRank++ as published: Bennani-Smires et al., "Simple unsupervised keyphrase extraction using sentence
embeddings", CoNLL 2018."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from gistrank.encoders.protocol import unit
from gistrank.mmr import Scores, mmr
from gistrank.records import Vectors


class Pick(NamedTuple):
    number: int  # of the candidate
    relevance: float
    similar: list[int]  # the candidates that reach the threshold, nearest first


def embedrank(
    candidates: Vectors,
    document: Vectors,
    top: int,
    diversity: float,
    threshold: float = np.inf,
    prior: Scores | float = 0,
) -> list[Pick]:
    """Pick by MMR, with beta = 1 - diversity, on cosines that are each scaled to 0.5 + (x - mean) / std.

    `prior`, which the paper does not have, is added to each candidate's scaled cosine to the document.
    """
    if not len(candidates):
        return []
    candidates = unit(candidates)
    to_document = candidates @ unit(document)

    def column(picked: int) -> Scores:
        others = np.arange(len(candidates)) != picked
        return _standardized(candidates @ candidates[picked], others)

    picks = list(islice(mmr(_standardized(to_document, slice(None)) + prior, column, diversity), top))
    best = float(to_document.max())
    # Divided by a best cosine below zero, the worse would come out above 1.
    relevance = to_document / best if best > 0 else np.zeros(len(candidates))
    return [
        Pick(pick, float(relevance[pick]), _nearest(candidates @ candidates[pick], pick, threshold))
        for pick in picks
    ]


def _nearest(cosines: Scores, own: int, threshold: float) -> list[int]:
    near = np.flatnonzero(cosines >= threshold)
    return [index for index in near[np.argsort(-cosines[near], kind="stable")].tolist() if index != own]


def _standardized(cosines: Scores, among: "slice | np.typing.NDArray[np.bool_]") -> Scores:
    """The paper first divides by the maximum, which changes nothing, or reverses the order if negative."""
    sample = cosines[among]
    deviation = float(sample.std()) if len(sample) else 0.0
    if deviation < 1e-6:
        return np.full_like(cosines, 0.5)
    scaled: Scores = 0.5 + (cosines - sample.mean()) / deviation
    return scaled

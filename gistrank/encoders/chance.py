"""How alike a model finds texts that have nothing to do with each other."""

import numpy as np

from gistrank.encoders.embedding import embed_queries, embed_texts
from gistrank.encoders.protocol import Encoder

# No query is about any of the texts.
_QUERIES = ("baroque opera", "knee surgery", "how to file a tax return", "volcanic islands", "chess openings")
_TEXTS = (
    "The bakery opens at six, and sells rye bread, cakes and coffee until the early afternoon.",
    "The new release of the library parses dates faster, and drops support for old compilers.",
    "The home side scored twice in the second half, and stays at the top of the league.",
    "Wheat prices fell on Tuesday, after rain eased fears of a poor harvest in the south.",
    "The council will close the bridge for repairs next month, and buses will take another route.",
    "Swallows return in April, and build their nests of mud under the roofs of barns.",
)


def chance_similarity(encoder: Encoder) -> float:
    """The mean cosine between unrelated queries and texts, and at least 0."""
    cosines = embed_queries(encoder, _QUERIES) @ embed_texts(encoder, _TEXTS).T
    return round(max(float(np.mean(cosines)), 0.0), 2)

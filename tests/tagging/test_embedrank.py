"""The worked values are those of the original program."""

import tracemalloc

import numpy as np
import pytest

from gistrank.tagging.embedrank import embedrank

CANDIDATES = [(1, 0, 0), (0.96, 0.28, 0), (0.6, 0, 0.8), (0, 1, 0), (0.5, 0.5, 0.7)]


def picks(candidates, document, top=10, beta=1.0, threshold=0.9):
    return embedrank(
        np.array(candidates, np.float32), np.array(document, np.float32), top, 1 - beta, threshold
    )


def names(found):
    return "".join("abcde"[pick.number] for pick in found)


@pytest.mark.parametrize(
    ("beta", "order", "relevance"),
    [(1, "abc", [1, 0.988, 0.76]), (0.55, "aeb", [1, 0.693476, 0.988]), (0.3, "adc", [1, 0.1, 0.76])],
)
def test_worked_values(beta, order, relevance):
    found = picks(CANDIDATES, (1, 0.1, 0.2), 3, beta)
    assert names(found) == order
    assert [pick.relevance for pick in found] == pytest.approx(relevance, abs=1e-5)


def test_near_candidates_are_each_others_aliases():
    assert [pick.similar for pick in picks(CANDIDATES, (1, 0.1, 0.2), 3)] == [[1], [0], []]


@pytest.mark.parametrize("beta", [1, 0.65])
def test_equal_cosines_between_candidates(beta):
    assert names(picks(np.eye(3), (3, 1, 2), beta=beta)) == "acb"


def test_negative_cosines_keep_their_order():
    assert names(picks([(-0.1, 1, 0), (-0.5, 1, 0.3), (-1, 0.2, 1), (-1, 0.1, 0)], (1, 0, 0))) == "abcd"


@pytest.mark.parametrize("count", [1, 2, 5])
@pytest.mark.parametrize("document", [(1, 0, 0), (0, 0, 0)])
def test_scores_are_finite(count, document):
    found = picks(CANDIDATES[:count], document, beta=0.65)
    assert len(found) == count
    assert np.isfinite([pick.relevance for pick in found]).all()


def test_nothing_asked_or_offered_gives_nothing():
    assert picks(CANDIDATES, (1, 0, 0), top=0) == picks(np.zeros((0, 3)), (1, 0, 0)) == []


def test_ties_go_to_the_earlier_candidate():
    assert names(picks([(1, 0)] * 4, (1, 1), beta=0.65)) == "abcd"


def test_memory_is_linear_in_the_candidates():
    candidates = np.random.default_rng(0).normal(size=(20_000, 32)).astype(np.float32)
    tracemalloc.start()
    assert len(embedrank(candidates, candidates[0], 10, 0.35, 0.8)) == 10
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * candidates.nbytes

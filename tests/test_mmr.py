from itertools import islice

import numpy as np
import pytest

from gistrank.mmr import mmr

VECTORS = np.array([[0.8, 0.6], [0.8, 0.6], [0.6, -0.8]])


@pytest.mark.parametrize(("diversity", "order"), [(0, [0, 1, 2]), (1e-300, [0, 1, 2]), (0.5, [0, 2, 1])])
def test_worked_orders(diversity, order):
    assert list(mmr(VECTORS[:, 0], lambda pick: VECTORS @ VECTORS[pick], diversity)) == order


def test_a_pick_costs_one_column_and_ties_go_to_the_lower_index():
    asked = []

    def column(pick):
        asked.append(pick)
        return np.zeros(20_000)

    assert list(islice(mmr(np.ones(20_000), column, 0.5), 3)) == [0, 1, 2]
    assert asked == [0, 1]
    assert list(mmr(np.empty(0), column, 0.5)) == []

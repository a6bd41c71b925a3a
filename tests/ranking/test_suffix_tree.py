import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistrank.ranking.suffix_tree import SuffixTree, strings_of

FOX = ["THEQUICKBROWN", "FOXJUMPSOVER", "DOGS"]


@pytest.mark.parametrize(
    ("strings", "query", "normalised", "plain"),
    [
        (["XABXAC", "HI"], "ABCI", 3 / 16, 9 / 32),
        (["XABXAC", "HI"], "NOPE", 0, 0),
        (["XABXAC", "HI"], "XABXAC", 109 / 192, 19 / 8),
        (["XABXAC", "HI"], "XA", 7 / 16, 3 / 4),
        (["XABXAC", "HI"], "HI", 11 / 32, 5 / 8),
        (["AAAA"], "AA", 15 / 16, 11 / 8),
        (["AAAA"], "AAAAA", 149 / 180, 11 / 5),
        (["MINING"], "DINING", 961 / 2160, 19 / 12),
        (FOX, "QUICK BROWN", 0.6788409962, 4.3767241379),
        (FOX, "BROWN FOX", 0.4212643678, 1.4396551724),
        (FOX, "QUIKC", 0.2132183908, 0.5413793103),
    ],
)
def test_worked_values(strings, query, normalised, plain):
    tree = SuffixTree([strings])
    assert tree.score(query)[0] == pytest.approx(normalised)
    assert tree.score(query, normalised=False)[0] == pytest.approx(plain)


def test_a_text_becomes_groups_of_three_words():
    assert strings_of("The quick brown fox jumps over 12 of 2024 dogs.") == FOX


def by_the_formula(strings, query):
    def f(part):
        return sum(string.startswith(part, at) for string in strings for at in range(len(string)))

    total = 0
    for suffix in (query[start:] for start in range(len(query))):
        steps = [f(suffix[:j]) / f(suffix[: j - 1]) for j in range(1, len(suffix) + 1) if f(suffix[:j])]
        total += sum(steps) / len(steps) if steps else 0
    return total / len(query)


@given(
    st.lists(st.lists(st.text("ABЯ猫", min_size=1, max_size=9), max_size=3), max_size=4),
    st.lists(st.text("ABЯ猫Z", min_size=1, max_size=7), min_size=1, max_size=3),
)
def test_many_texts_and_queries_in_one_tree_follow_the_formula(texts, queries):
    tree = SuffixTree(texts)
    for query in queries:
        assert tree.score(query).tolist() == pytest.approx([by_the_formula(text, query) for text in texts])


def test_a_query_of_other_letters_or_none_scores_nothing():
    assert SuffixTree([["ABC"]]).score("猫").tolist() == SuffixTree([["ABC"]]).score("\0 ?").tolist() == [0]

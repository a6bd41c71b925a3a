from hypothesis import given
from hypothesis import strategies as st

from gistrank.ranking.column import Column
from gistrank.text.analysis import analyze

TERMS = ["a", "ab", "interna", "internal", "internat", "internation", "internatiom", "кошка"]
TITLE = (
    "Development of an effective cluster validity measure with outlier detection and cluster merging "
    "algorithms for support vector clustering"
)


def test_a_phrase_occurs_where_its_stems_are_consecutive():
    column = Column([" ".join(analyze(TITLE, "en"))], [TITLE], ["en"])
    assert column.positions("cluster").tolist() == [4, 11, 17]
    for phrase in ("cluster validity", "clustering validity", "clustering validation"):
        assert column.occurrences(tuple(analyze(phrase, "en"))).tolist() == [4]
    assert not column.occurrences(tuple(analyze("validity cluster", "en"))).size


@given(
    st.lists(st.lists(st.sampled_from(TERMS), max_size=12), max_size=5),
    st.lists(st.sampled_from(TERMS), min_size=1, max_size=3),
)
def test_frequencies_equal_a_scan_of_each_document(documents, phrase):
    tokens = [" ".join(terms) for terms in documents]
    column = Column(tokens, tokens, ["en"] * len(tokens))
    expected = [
        sum(terms[at : at + len(phrase)] == phrase for at in range(len(terms))) for terms in documents
    ]
    assert column.frequencies(tuple(phrase)).tolist() == expected
    assert column.lengths.tolist() == [len(terms) for terms in documents]

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from gistrank.errors import InputError
from gistrank.ranking.column import Column
from gistrank.ranking.lexical import LexicalScores, own_statistics
from gistrank.ranking.query import Query, widen
from gistrank.ranking.scorers.bm25 import stored_lengths
from gistrank.ranking.scorers.protocol import Part
from gistrank.ranking.scorers.registry import BUILT_IN, load_scorer
from gistrank.ranking.settings import RankingSettings

WORDS = ["red", "fox", "hen", "blue", "the", "of", "кот", "c++"]
texts = st.lists(st.sampled_from(WORDS), max_size=60).map(" ".join)
collections = st.lists(texts, min_size=1, max_size=8)
queries = st.lists(st.sampled_from(WORDS), min_size=1, max_size=4).map(" ".join)
every_scorer = pytest.mark.parametrize("name", BUILT_IN)
term_scorers = pytest.mark.parametrize("name", ["bm25f", "bm25", "tfidf", "count", "frequency"])


def column_of(documents):
    return Column(documents, documents, ["en"] * len(documents))


def scored(scorer, text, documents, collection=None, phrases=None, **settings):
    query = Query(text, phrases or tuple((word,) for word in text.split()))
    statistics = own_statistics([column_of(collection or documents)], query.phrases)
    scorer = load_scorer(scorer, RankingSettings(**settings)) if isinstance(scorer, str) else scorer
    return LexicalScores(scorer, query, {"text": column_of(documents)}, {"text": statistics}, {"text": 1.0})


def scores(*arguments, **options):
    return scored(*arguments, **options).total.tolist()


def test_bm25_gives_the_worked_values():
    four = ["red fox", "red hen", "blue jay", "blue cod"]
    assert scores("bm25", "red", four) == pytest.approx([0.315067, 0.315067, 0, 0], abs=1e-6)
    assert scores("bm25", "red", four[:2]) == pytest.approx([0.082873, 0.082873], abs=1e-6)


def test_lengths_are_rounded_as_lucene_stores_them():
    lengths = np.array([0, 23, 40, 41, 57, 100, 500, 1000, 10000])
    assert stored_lengths(lengths).tolist() == [0, 23, 40, 40, 56, 96, 472, 984, 9240]


def test_k1_and_b_are_settings():
    documents = ["red red fox hen", "red", "blue"]
    idf = math.log(1 + 1.5 / 2.5)
    assert scores("bm25", "red", documents, bm25_k1=0) == pytest.approx([idf, idf, 0])
    assert scores("bm25", "red", documents, bm25_k1=1, bm25_b=0) == pytest.approx([idf * 2 / 3, idf / 2, 0])


def test_the_counting_scorers_follow_their_formulas():
    documents = ["the red fox of red hen", "blue hen", "the of"]
    assert scores("count", "red", documents) == [2, 0, 0]
    assert scores("frequency", "red", documents) == [2 / 4, 0, 0]
    assert scores("tfidf", "red", documents) == pytest.approx([2 * math.log(3), 0, 0])


def test_bm25f_saturates_a_word_once_over_all_fields():
    query = Query("red", (("red",),))
    columns = {
        "title": column_of(["red", "jay", "cod"]),
        "text": column_of(["red fox", "red hen", "blue cod"]),
    }
    statistics = {name: own_statistics([column], query.phrases) for name, column in columns.items()}
    found = LexicalScores(
        load_scorer("bm25f", RankingSettings()), query, columns, statistics, {"title": 0.5, "text": 1}
    )
    idf = math.log(1 + 1.5 / 2.5)
    assert found.total.tolist() == pytest.approx([idf * 4 / 5.2, idf / 2.2, 0])
    assert [term.field for term in found.explain(0)] == ["title", "text"]


def test_a_rare_other_name_does_not_outweigh_the_typed_word():
    column = column_of(["oil", "oil", "oil", "petroleum"])
    query = widen(Query("oil", (("oil",),)), [("petroleum",)])
    statistics = {"text": own_statistics([column], query.phrases)}
    found = LexicalScores(
        load_scorer("bm25f", RankingSettings()), query, {"text": column}, statistics, {"text": 1}
    )
    assert found.total[3] == found.total[0] > 0


def test_a_phrase_has_its_own_frequencies():
    documents = ["red fox red fox", "fox red", "red", "fox"]
    assert scores("tfidf", "", documents, phrases=(("red", "fox"),)) == pytest.approx(
        [2 * math.log(4), 0, 0, 0]
    )


@given(st.lists(texts.filter(bool), min_size=1, max_size=8))
def test_tfidf_agrees_with_scikit_learn(documents):
    oracle = TfidfVectorizer(analyzer=str.split, norm=None, smooth_idf=False)
    weights = oracle.fit_transform(documents).toarray()
    for word, column in oracle.vocabulary_.items():  # its idf is ours plus 1
        ours = np.add(scores("tfidf", word, documents), scores("count", word, documents))
        assert ours == pytest.approx(weights[:, column])


@every_scorer
@given(queries, collections)
def test_a_score_is_finite_not_negative_and_the_sum_of_its_explanation(name, query, documents):
    found = scored(name, query, documents)
    for row, score in enumerate(found.total):
        assert 0 <= score < math.inf
        assert sum(term.score for term in found.explain(row)) == pytest.approx(score)


@every_scorer
@given(queries, collections)
def test_a_score_does_not_depend_on_the_rest_of_the_pool(name, query, documents):
    alone = [scores(name, query, [document], documents)[0] for document in documents]
    assert alone == pytest.approx(scores(name, query, documents))


@every_scorer
@given(queries, collections)
def test_an_empty_document_scores_nothing_and_changes_nothing(name, query, documents):
    assert scores(name, query, ["", *documents]) == pytest.approx([0, *scores(name, query, documents)])
    assert scores(name, query, []) == []


@term_scorers
@given(texts, collections)
def test_more_occurrences_or_a_shorter_document_never_score_less(name, text, collection):
    documents = [f"red red {text}", f"red jay {text}", f"red jay jay {text}"]
    more, fewer, longer = scores(name, "red", documents, collection + documents)
    assert more >= fewer >= longer


@term_scorers
@given(collections)
def test_a_rarer_term_never_scores_less(name, collection):
    collection = [*collection, "rare red"]
    assert scores(name, "rare", ["rare red"], collection) >= scores(name, "red", ["rare red"], collection)


def test_an_unknown_scorer_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r"bm25, tfidf.*not 'bm26'"):
        load_scorer("bm26", RankingSettings())


@pytest.mark.parametrize("values", [[1, math.nan], [1, 2, 3], ["a", "b"]])
def test_a_scorer_that_gives_no_finite_number_a_document_is_refused(values):
    class Broken:
        def score(self, query, column, statistics):
            yield Part("all", values)

    with pytest.raises(InputError, match="one finite number"):
        scores(Broken(), "red", ["red", "hen"])

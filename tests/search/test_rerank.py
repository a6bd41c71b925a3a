from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistrank.errors import InputError, LimitError
from gistrank.ranking.scorers.registry import BUILT_IN
from gistrank.search.rerank import rerank

WORKED = [
    {"id": "A", "score": 0.8, "vector": [0.8, 0.6]},
    {"id": "B", "score": 0.8, "vector": [0.8, 0.6]},
    {"id": "C", "score": 0.6, "vector": [0.6, -0.8]},
]
TEXTS = {
    "code1": "Python is a programming language with dynamic typing.",
    "code2": "Learn to program in Python: functions, classes and modules.",
    "code3": "The Python interpreter runs scripts and programs.",
    "snake1": "The python is a large snake that squeezes its prey.",
    "snake2": "Pythons are snakes that live in Africa and Asia.",
}
HITS = [{"id": id, "text": text} for id, text in TEXTS.items()]
REPORT = (
    "The central bank said that it gave the money market {} million pounds of help in the morning session, "
)
REPORT += "which compares with the shortage that it had forecast earlier in the day for the system as a whole"


def ids(hits):
    return [hit["id"] for hit in hits]


def test_the_textbook_form_gives_the_worked_orders():
    assert ids(rerank("q", WORKED, 0.5, diversifier="textbook")) == ["A", "C", "B"]
    assert ids(rerank("q", WORKED, 0, diversifier="textbook")) == ["A", "B", "C"]
    assert ids(rerank("q", WORKED, 0.5)) == ["A", "C", "B"]


@given(st.integers(0, 10**6), st.sampled_from([5, 60, 500]), st.sampled_from([0.1, 0.3, 0.5, 0.9, 1]))
def test_the_textbook_form_follows_its_formula_at_any_size(seed, size, diversity):
    rng = np.random.default_rng(seed)
    vectors, relevance = rng.normal(0.3, 1, (size, 12)), rng.random(size)
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    relevance /= relevance.max()
    picks = [int(relevance.argmax())]
    while len(picks) < min(10, size):
        marginal = (1 - diversity) * relevance - diversity * (units @ units[picks].T).max(axis=1)
        marginal[picks] = -np.inf
        picks.append(int(marginal.argmax()))
    hits = [{"id": row, "score": relevance[row], "vector": vectors[row]} for row in range(size)]
    assert ids(rerank("q", hits, diversity, diversifier="textbook")) == picks


def test_hits_with_no_scores_or_vectors_are_diversified_from_their_order():
    assert ids(rerank("python", HITS, diversity=0)) == list(TEXTS)
    assert ids(rerank("python", HITS, top=3))[0] == "code1"
    assert "snake1" in ids(rerank("python", HITS, top=3))


@given(
    st.lists(
        st.tuples(st.floats(-1e300, 1e300), st.lists(st.integers(-2, 2), min_size=3, max_size=3)), max_size=14
    ),
    st.floats(0, 1),
    st.sampled_from(["coverage", "textbook"]),
)
def test_every_hit_comes_once_the_best_first_and_a_shorter_list_is_a_prefix(given, diversity, diversifier):
    hits = [{"id": n, "score": score, "vector": vector} for n, (score, vector) in enumerate(given)]
    whole = rerank("q", hits, diversity, top=99, diversifier=diversifier, explain=True)
    assert sorted(ids(whole)) == list(range(len(hits)))
    assert ids(rerank("q", hits, diversity, top=3, diversifier=diversifier)) == ids(whole)[:3]
    if hits:
        best = max(hit["score"] for hit in hits)
        assert whole[0]["score"] == pytest.approx(best, abs=1e-12 * max(abs(hit["score"]) for hit in hits))


def test_the_scale_of_an_engine_s_scores_does_not_matter():
    orders = [
        ids(rerank("python", [hit | {"score": factor * (20 - n)} for n, hit in enumerate(HITS)]))
        for factor in (1e-4, 1, 900)
    ]
    assert orders[0] == orders[1] == orders[2] != list(TEXTS)


@pytest.mark.parametrize("scorer", BUILT_IN)
def test_a_scorer_scores_anew_and_no_hits_or_empty_ones_are_no_error(scorer):
    assert ids(rerank("snakes of Asia", HITS, 0, top=2, scorer=scorer)) == ["snake2", "snake1"]
    assert rerank("python", [], scorer=scorer) == []
    assert [hit["score"] for hit in rerank("python", [{"text": ""}, {"text": ""}], scorer=scorer)] == [0, 0]


def test_copies_fold_but_not_a_report_with_other_figures_nor_a_stock_text():
    hits = [
        {"id": "a", "title": "Bank gives help", "text": REPORT.format(75)},
        {"id": "copy", "title": "Money market assisted", "text": "By our staff. " + REPORT.format(75)},
        {"id": "next day", "title": "Bank gives help", "text": REPORT.format(120)},
        {"id": "x", "title": "Annual report", "text": "No description is available for this page."},
        {"id": "y", "title": "Annual meeting", "text": "No description is available for this page."},
    ]
    found = {hit["id"]: hit.get("copies") for hit in rerank("bank", hits)}
    assert found == {"a": ["copy"], "next day": None, "x": None, "y": None}


def test_a_copy_is_found_among_many_reports_on_one_template():
    hits = [{"id": number, "text": REPORT.format(number), "vector": [1, number]} for number in range(300)]
    found = rerank("bank", [*hits, hits[207] | {"id": "copy"}], top=400)
    assert len(found) == 300
    assert {hit["id"]: hit["copies"] for hit in found if "copies" in hit} == {207: ["copy"]}


def test_hits_that_the_model_cannot_read_are_told_apart_by_their_words():
    texts = ["ключ от двери и замок", "ключ от двери потерян", "ключ бьёт из земли в лесу"]
    assert [hit["text"] for hit in rerank("ключ", [{"text": text} for text in texts], top=2)] == texts[::2]


def test_opensearch_s_hits_are_read_as_they_are_and_keep_their_keys():
    hits = [{"_id": id, "_score": 1.0, "_source": {"Body": text}} for id, text in TEXTS.items()]
    (best,) = rerank("squeezes", hits, top=1, scorer="bm25")
    assert best.items() >= hits[3].items()
    assert "rank" not in hits[3]


@pytest.mark.parametrize(
    ("hits", "message"),
    [
        ("text", "list of objects"),
        ([3], "hit 1 must be a string or an object"),
        ([{"story": "Pythons eat deer."}], r"\(story\).*--field text="),
        ([{"score": 1}, {}], "hit 2 has no score"),
        ([{"score": float("nan")}], "finite number"),
        ([{"score": 10**400}], "finite number"),
        ([{"text": ["a"]}], "text must be a string"),
        ([{"vector": [1, 0]}, {}], "hit 2 has no vector"),
        ([{"vector": [1, 0]}, {"vector": [1]}], "one length"),
        ([{"vector": [1, 0]}, {"vector": [1, None]}], "finite numbers"),
    ],
)
def test_bad_hits_are_refused_with_the_cause(hits, message):
    with pytest.raises(InputError, match=message):
        rerank("q", hits)


def test_strings_langchain_s_documents_and_named_fields_are_read():
    texts = list(TEXTS.values())
    for hits, fields in [
        (texts, None),
        ([SimpleNamespace(page_content=text, metadata={"n": 1}) for text in texts], None),
        ([{"page": {"Story": text}} for text in texts], {"text": "page.story"}),
    ]:
        (best,) = rerank("squeezes", hits, top=1, scorer="bm25", fields=fields)
        assert TEXTS["snake1"] in str(best)


@pytest.mark.parametrize("scorer", ["semantic", "hybrid"])
def test_hits_can_be_scored_by_meaning(scorer):
    hits = ["Whisk the eggs and bake the cake.", "Emscripten turns C code into WASM modules for browsers."]
    assert ids(rerank("webassembly compiler", hits, scorer=scorer)) == [2, 1]


def test_without_encoding_hits_are_compared_by_their_vectors_or_words_and_need_not_fold():
    hits = [
        {"text": "red fox runs"},
        {"text": "red fox runs"},
        {"text": "blue jay"},
        {"vector": [1, 0, 0, 0] * 64},
    ]
    order = [hit.get("text") for hit in rerank("", hits, model="no/such-model", encode=False, fold=False)]
    assert order.index("blue jay") < order.index("red fox runs", 1)
    assert len(order) == 4


def test_a_clear_query_is_diversified_less_than_an_ambiguous_one_and_the_knob_still_works():
    def applied(shared, diversity):
        rng = np.random.default_rng(0)
        query, common, *meanings = np.eye(64)[:5]
        vectors = [query + shared * common + meanings[n % 3] / 2 + rng.normal(0, 0.08, 64) for n in range(60)]
        hits = rerank("q", [{"vector": v} for v in vectors], diversity, query_vector=query, explain=True)
        return hits[0]["explanation"]["ambiguity"], hits[0]["explanation"]["diversity"]

    assert applied(0, 0.4) == (1, 0.4)
    (ambiguity, little), (_, more), (_, most) = (applied(1, diversity) for diversity in (0.4, 0.8, 1))
    assert ambiguity == 0 < little < 0.01 < more < most == 1


def test_too_many_hits_are_refused():
    with pytest.raises(LimitError, match="GISTRANK_MAX_RERANK_HITS"):
        rerank("q", [{}] * 10_001)

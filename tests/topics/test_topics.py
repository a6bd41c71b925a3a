import csv
import io
import math
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import sparse

from gistrank.errors import InputError
from gistrank.ranking.scorers.registry import BUILT_IN, load_scorer
from gistrank.ranking.settings import RankingSettings
from gistrank.records import Enrichment, Entry, Write
from gistrank.text.analysis import analyze
from gistrank.topics import matrix as matrices
from gistrank.topics.graph import Edge, phrase_graph
from gistrank.topics.matrix import scored_matrix, tag_matrix
from gistrank.topics.topics import find_topics

PHRASES = ["quartz", "solar panel", "battery", "wind turbine"]
TEXTS = ["solar panel battery", "solar panel", "battery", "wind turbine battery"]


def entry(id, text, title="", tags=(), lang="en"):
    tokens = {"title": " ".join(analyze(title, lang)), "text": " ".join(analyze(text, lang))}
    source = {"id": id, "text": text, "tags": list(tags)}
    return Entry(
        Write(id, 1, False, source), Enrichment(title, text, lang, (), (), tokens, None, np.empty(0))
    )


def matrix_of(scorer, phrases=PHRASES, texts=TEXTS):
    entries = [entry(f"d{number}", text) for number, text in enumerate(texts)]
    tombstone = Entry(Write("gone", 1, False, None))
    return scored_matrix([tombstone, *entries], phrases, load_scorer(scorer, RankingSettings()))


def test_the_ast_matrix_and_its_graph_give_the_worked_values():
    matrix = matrix_of("ast")
    expected = [
        [0.081699, 0.075000, 0.095238, 0.064815],
        [0.673720, 0.725679, 0.057143, 0.063889],
        [0.557426, 0.057143, 0.659548, 0.552475],
        [0.090909, 0.077273, 0.064935, 0.678172],
    ]
    assert matrix.scores.toarray() == pytest.approx(np.array(expected), abs=1e-6)
    graph = phrase_graph(matrix, 0.25)
    assert graph.nodes == {"solar panel": 2, "battery": 3, "wind turbine": 1}
    assert graph.edges == [Edge("wind turbine", "battery", 1, 1)]


def test_a_confidence_of_exactly_the_least_makes_an_edge():
    matrix = matrix_of("count", ["red", "fox"], ["red fox"] * 3 + ["red"] * 2 + ["fox"] * 3)
    assert phrase_graph(matrix, 0).edges == [Edge("red", "fox", 0.6, 3)]


def test_a_phrase_is_scored_whole_and_not_from_a_title_into_the_text():
    entries = [
        entry("a", "Solar panels, solar panel"),
        entry("b", "panel solar"),
        entry("c", "panel", "Solar"),
    ]
    matrix = scored_matrix(entries, ["solar panel", "?"], load_scorer("tfidf", RankingSettings()))
    assert matrix.scores.toarray() == pytest.approx(np.array([[2 * math.log(3), 0, 0], [0, 0, 0]]))


def test_a_phrase_is_stemmed_in_each_document_s_own_language():
    entries = [entry("en", "It did not stop."), entry("de", "Eine Note fehlt.", lang="de")]
    matrix = scored_matrix(entries, ["note"], load_scorer("count", RankingSettings()))
    assert [matrix.ids[column] for column in matrix.row(0)[0]] == ["de"]


@pytest.mark.parametrize("scorer", BUILT_IN)
def test_scoring_in_chunks_changes_nothing(scorer, monkeypatch):
    whole = matrix_of(scorer).scores.toarray()
    monkeypatch.setattr(matrices, "CHUNK", 1)
    assert whole.any()
    assert matrix_of(scorer).scores.toarray() == pytest.approx(whole)
    assert matrix_of(scorer, texts=[]).scores.shape == (4, 0)


def test_the_binary_matrix_holds_editors_tags_whatever_their_form():
    entries = [entry("a", "wind", tags=["Batteries"]), entry("b", "battery", tags=["wind", "battery"])]
    assert tag_matrix(entries, ["battery", "Wind", "sun"], 9).scores.toarray().tolist() == [
        [1, 1],
        [0, 1],
        [0, 0],
    ]
    assert tag_matrix(entries, None, 1).phrases == ["Batteries"]


def test_files_read_back_and_hold_users_text_as_text(tmp_path):
    phrases = ["=battery", "<wind> & \x01turbine"]
    matrix = matrix_of("count", phrases)
    matrix.write_csv(stream := io.StringIO())
    header, first, _ = csv.reader(io.StringIO(stream.getvalue()))
    assert (header[1], first[0], list(map(float, first[1:]))) == ("d0", "'=battery", [1, 0, 1, 1])
    matrix.write_npz(tmp_path / "m.npz")
    assert (sparse.load_npz(tmp_path / "m.npz") != matrix.scores).nnz == 0
    assert np.load(tmp_path / "m.npz")["phrases"].tolist() == phrases
    phrase_graph(matrix, 0).write_graphml(tmp_path / "g.graphml")
    root = ElementTree.parse(tmp_path / "g.graphml")
    assert [data.text for data in root.findall(".//{*}data[@key='label']")] == [
        "=battery",
        "<wind> & \ufffdturbine",
    ]
    assert [edge.attrib for edge in root.findall(".//{*}edge")] == [{"source": "n1", "target": "n0"}]


def test_topics_pair_phrases_with_their_documents():
    texts = [
        "wheat corn",
        "corn barley",
        "wheat barley",
        "oil gas",
        "gas coal wheat oil",
        "coal oil",
        "music",
    ]
    matrix = matrix_of("count", ["wheat", "oil", "corn", "gas", "barley", "coal", "opera"], texts)
    found = [topic.to_json(matrix) for topic in find_topics(matrix, 0, 2)]
    assert sorted((sorted(topic["phrases"]), sorted(topic["documents"])) for topic in found) == [
        (["barley", "corn", "wheat"], ["d0", "d1", "d2"]),
        (["coal", "gas", "oil"], ["d3", "d4", "d5"]),
    ]
    for count in range(2, 12):
        assert 1 <= len(find_topics(matrix, 0, count)) <= count
    with pytest.raises(InputError, match="at least two phrases"):
        find_topics(matrix_of("count", ["opera", "battery"]), 0, 2)

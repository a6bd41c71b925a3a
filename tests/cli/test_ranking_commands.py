import json

import ir_measures
import pytest

from gistrank.index import Index

DOCUMENTS = [
    {
        "id": "car",
        "title": "Jaguar [bold]saloon",
        "text": "The Jaguar car has a V8 engine.",
        "tags": ["Motoring"],
    },
    {
        "id": "car 2",
        "title": "Jaguar $coupe$",
        "text": "A sports car with a quick engine.",
        "tags": ["Motoring"],
    },
    {
        "id": "cat",
        "title": "Big cats",
        "text": "The jaguar hunts in the rainforest.",
        "published": "2024-05-01",
    },
    {"id": "ape", "title": "Apes", "text": "Gorillas rest in the rainforest.", "desk": "nature"},
]
PNG = b"\x89PNG"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    path = tmp_path_factory.mktemp("ranking") / "portal.db"
    with Index(path) as index:
        index.ingest(DOCUMENTS)
    return ["--store", path]


@pytest.fixture
def judged(tmp_path):
    (tmp_path / "q.jsonl").write_text('{"id": "1", "text": "jaguar"}\n{"id": "2", "text": "rainforest"}\n')
    (tmp_path / "qrels").write_text("1 1 car 1\n1 2 cat 1\n2 1 ape 1\n2 2 lost 1\n")
    return ["--queries", "q.jsonl", "--qrels", "qrels"]


def test_search_prints_a_line_a_hit_and_takes_filters(cli, store):
    (hit,) = cli("search", "rainforest", "--filter", "desk=nature", "--json", *store).records
    assert hit.keys() >= {"rank", "id", "title", "score", "snippet", "tags", "url"}
    assert hit["id"] == "ape"
    found = cli("search", "jaguar", "--mode", "lexical", "--since", "2024", "--json", *store).records
    assert [hit["id"] for hit in found] == ["cat"]


def test_search_explains_itself_to_people(cli, store):
    shown = cli("search", "jaguar", "--tag", "motoring", "--explain", "--facets", 3, *store).stdout
    for part in ("Jaguar [bold]saloon", "jaguar in title", "redundancy", "Hits 1 to 2 of 2.", "Motoring (2)"):
        assert part in shown
    missed = cli("search", "gorilas", "--mode", "lexical", *store)
    assert "1. Apes" in missed.stdout and "Searched for “gorillas”" in missed.stderr
    assert cli("search", "gorilas", "--mode", "lexical", "--as-typed", *store).stdout == "No hits.\n"
    assert "mode must be one of" in cli("search", "jaguar", "--mode", "best", *store, status=2).stderr


def test_search_counts_shows_and_sorts_by_metadata_and_suggest_completes(cli, store):
    asked = ["rainforest", "--facet-by", "desk", "--show", "desk", "--sort", "-desk", *store]
    first, _, counts = cli("search", *asked, "--json").records
    assert first["metadata"] == {"desk": "nature"}
    assert counts["facet_by"] == {"desk": [{"value": "nature", "count": 1, "exact": True}]}
    assert "desk: nature (1)" in cli("search", *asked).stdout
    assert "Big cats" in cli("suggest", "big c", *store).stdout


def test_rerank_reads_a_named_field(cli):
    stdin = json.dumps({"query": "apes", "hits": [{"story": "Cats purr."}, {"story": "Apes climb."}]})
    assert "--field" in cli("rerank", "-", stdin=stdin, status=2).stderr
    assert (
        " 1. Apes climb."
        in cli("rerank", "-", "--field", "text=story", "--scorer", "bm25", stdin=stdin).stdout
    )


def test_rerank_goes_on_past_a_bad_line(cli):
    lines = [{"id": 7, "query": "gorillas", "hits": DOCUMENTS}, {"query": "x"}, {"query": "x", "hits": [3]}]
    stdin = "".join(json.dumps(line) + "\n" for line in lines)
    done = cli("rerank", "-", "--scorer", "bm25", "--top", 1, "--json", stdin=stdin, status=1)
    assert [(line["id"], line["hits"][0]["id"]) for line in done.records] == [(7, "ape")]
    assert "<stdin>:2: a line must be" in done.stderr
    assert "<stdin>:3: hit 1 must be a string or an object" in done.stderr
    assert " 1. Jaguar [bold]saloon" in cli("rerank", "-", "--diversity", 0, stdin=stdin, status=1).stdout


def test_compare_shows_movements_and_overlap(cli, store, tmp_path):
    rankers = ["--ranker", "native", "--ranker", "semantic:0", "--top", 2]
    (record,) = cli("compare", "jaguar rainforest", *rankers, "--json", "--plot", "p.png", *store).records
    native, semantic = record["rankers"]
    ranks = {hit["id"]: hit["rank"] for hit in native["hits"]}
    assert [hit["baseline_rank"] for hit in semantic["hits"]] == [
        ranks.get(hit["id"]) for hit in semantic["hits"]
    ]
    assert semantic["overlap"] == sum(hit["id"] in ranks for hit in semantic["hits"]) / 2
    assert (tmp_path / "p.png").read_bytes().startswith(PNG)
    assert "overlap 100%" in cli("compare", "jaguar", *store).stdout
    assert "'best' is neither" in cli("compare", "jaguar", "--ranker", "hybrid:best", *store, status=2).stderr


def test_compare_measures_what_its_run_files_show(cli, store, judged, tmp_path):
    done = cli("compare", *judged, "--runs", "runs", "--plot", "p.png", "--json", *store)
    assert "1 of 4 relevant documents, such as 'lost'" in done.stderr
    qrels = list(ir_measures.read_trec_qrels(str(tmp_path / "qrels")))
    for record in done.records:
        run = ir_measures.read_trec_run(str(tmp_path / "runs" / f"{record['ranker'].replace(':', '_')}.run"))
        expected = (ir_measures.nDCG @ 10).calc_aggregate(qrels, run)
        assert record["measures"]["nDCG@10"] == pytest.approx(expected)
    assert done.records[-1]["versus_baseline"]["alpha-nDCG@10"].keys() == {"won", "lost", "p"}
    assert (tmp_path / "p.png").read_bytes().startswith(PNG)
    assert "won/lost" in cli("compare", *judged, "--ranker", "bm25", "--ranker", "ast", *store).stdout


def test_compare_refuses_judgments_of_another_collection(cli, store, judged, tmp_path):
    for qrels, cause in (
        ("1 0 other 1", "none of the judged documents"),
        ("9 0 car 1", "no query has judgments"),
    ):
        (tmp_path / "qrels").write_text(qrels)
        assert cause in cli("compare", *judged, *store, status=2).stderr


def test_matrix_graph_and_topics(cli, store, tmp_path):
    (tmp_path / "phrases.txt").write_text("engine\n\ncar\nrainforest\ngorilla\n")
    given = ["--phrases", "phrases.txt", *store]
    rows = cli("matrix", *given, "--scorer", "count", "--json", "--output", "m.csv").records
    assert rows[2] == {"phrase": "rainforest", "scores": {"cat": 1, "ape": 1}}
    assert len((tmp_path / "m.csv").read_text().splitlines()) == 5
    assert "Motoring" in cli("matrix", "--scorer", "tags", *store).stdout
    (graph,) = cli("graph", *given, "--json", "--output", "g.graphml").records
    edges = {(edge["source"], edge["target"]) for edge in graph["edges"]}
    assert edges == {("engine", "car"), ("car", "engine"), ("gorilla", "rainforest")}
    topics = cli("topics", *given, "--topics", 2, "--json", "--plot", "t.png").records
    assert sorted(sorted(topic["documents"]) for topic in topics) == [["ape", "cat"], ["car", "car 2"]]
    assert (tmp_path / "t.png").read_bytes().startswith(PNG)
    assert "must end in .csv or .npz" in cli("matrix", "--output", "m.xls", *store, status=2).stderr

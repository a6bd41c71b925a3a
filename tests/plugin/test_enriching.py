"""Enrichment in place."""

import json
import re
import time
from pathlib import Path

import pytest

import gistrank
from gistrank.errors import InputError, MismatchError, NotFoundError, StoreError
from gistrank.plugin import rewriting
from gistrank.plugin.recipe import Recipe
from tests.plugin.conftest import JAGUARS, eventually, on_one_server, running

MANUAL = Path(__file__).parents[2] / "docs/own-index.md"
HEAT = "A heat pump warms a house cheaply. Heat pumps move heat instead of making it."
BREAD = "Sourdough bread rises slowly, as wild yeast ferments the dough."
JSON = {"content-type": "application/json"}


def test_only_our_field_is_added_and_a_second_run_writes_nothing(cluster, index):
    strict = {"dynamic": "strict", "_routing": {"required": True}, "_meta": {"theirs": 1}}
    kinds = {"body": "text", "code": "keyword", "count": "keyword"}
    strict["properties"] = {name: {"type": kind} for name, kind in kinds.items()}
    cluster.create(index, mappings=strict, number_of_shards=3)
    written = f'{{\n "code": 1.10, "body" : "{HEAT}", "count": 123456789012345678901234567890}}'
    versioned = {"routing": "north", "version": 70, "version_type": "external"}
    assert cluster.http.put(
        f"/{index}/_doc/a%2Fb", content=written, headers=JSON, params=versioned
    ).is_success
    before = cluster.call("GET", f"/{index}/_mapping")[index]["mappings"]

    assert cluster.enrich(index).indexed == 1
    answer = cluster.http.get(f"/{index}/_doc/a%2Fb?routing=north")
    stored = answer.json()
    assert written.replace("\n", " ")[:-1] + ',"gistrank":' in answer.text
    assert (stored["_version"], stored["_routing"]) == (70, "north")
    (expected,) = gistrank.enrich([HEAT])
    field = stored["_source"]["gistrank"]
    assert field["keyphrases"] == [phrase.text for phrase in expected.keyphrases]
    assert field["key_sentences"] == list(expected.key_sentences)
    assert field["vector"] == pytest.approx(expected.vector.tolist(), abs=1e-4)
    after = cluster.call("GET", f"/{index}/_mapping")[index]["mappings"]
    del after["properties"]["gistrank"]
    assert after == before

    again = cluster.enrich(index)
    assert (again.indexed, again.unchanged) == (0, 1)
    assert cluster.call("GET", f"/{index}/_doc/a%2Fb", routing="north")["_seq_no"] == stored["_seq_no"]
    cluster.call("PUT", f"/{index}/_doc/a%2Fb", {"body": BREAD}, **versioned | {"version": 71})


def test_changed_text_is_enriched_again_and_removed_text_takes_our_field_along(cluster, index):
    cluster.create(index, {id_: {"text": HEAT, "views": 1} for id_ in ("edited", "viewed", "emptied")})
    cluster.enrich(index)
    for id_, change in {"edited": {"text": BREAD}, "viewed": {"views": 2}, "emptied": {"text": ""}}.items():
        cluster.call("POST", f"/{index}/_update/{id_}", {"doc": change})
    report, sources = cluster.enrich(index), cluster.sources(index)
    assert (report.indexed, report.unchanged, [one.id for one in report.rejected]) == (1, 1, ["emptied"])
    assert "yeast" in str(sources["edited"]["gistrank"]["key_sentences"])
    assert sources["emptied"] == {"text": "", "views": 1}


def test_the_manuals_query_finds_by_meaning(cluster, index):
    """On OpenSearch, with `index.knn` and without."""
    queries = dict(
        re.findall(
            r"^\| (OpenSearch with.*?|Elasticsearch) \| `(\{.*\})` \|$", MANUAL.read_text(), re.MULTILINE
        )
    )
    vector = json.dumps(gistrank.query_vector("baking a loaf").tolist())
    own = [name for name in queries if (name == "Elasticsearch") == (cluster.kind == "elasticsearch")]
    assert own
    for number, name in enumerate(own):
        settings = {"knn": True} if name.startswith("OpenSearch with `") else {}
        cluster.create(f"{index}{number}", {"heat": {"text": HEAT}, "bread": {"text": BREAD}}, **settings)
        cluster.enrich(f"{index}{number}")
        cluster.bulk(f"{index}{number}", {"bare": {"views": 1}})
        query = json.loads(queries[name].replace("VECTOR", vector))
        hits = cluster.call("POST", f"/{index}{number}/_search", {"query": query})["hits"]["hits"]
        assert [hit["_id"] for hit in hits] == ["bread", "heat"]


@on_one_server
def test_an_index_with_graphs_keeps_its_digits_and_outlives_a_scroll(cluster, index):
    cluster.create(index, JAGUARS, knn=True)
    cluster.http.put(f"/{index}/_doc/a", content=f'{{"text": "{HEAT}", "price": 1.10}}', headers=JSON)
    cluster.enrich(index)
    cluster.call("POST", f"/{index}/_forcemerge", max_num_segments=1)
    cluster.call("POST", f"/{index}/_refresh")
    scroll = cluster.call("POST", f"/{index}/_search", {"size": 100, "sort": ["_doc"]}, scroll="1m")
    cluster.call("DELETE", "/_search/scroll", {"scroll_id": scroll["_scroll_id"]})
    assert '"price": 1.10,' in cluster.http.get(f"/{index}/_source/a").text
    assert len(cluster.sources(index)) == len(JAGUARS) + 1


@pytest.mark.parametrize(
    ("mappings", "settings", "reason"),
    [
        ({"_source": {"excludes": ["secret"]}}, {}, "leaves fields out"),
        ({"_source": {"enabled": False}}, {}, "leaves fields out"),
        ({}, {"final_pipeline": "stamp"}, "final pipeline"),
        ({}, {"gc_deletes": "500ms"}, "gc_deletes"),
        ({}, {"blocks.write": True}, "blocked"),
        ({"properties": {"gistrank": {"type": "long"}}}, {}, "of its own"),
    ],
)
def test_an_index_that_would_be_harmed_is_refused_before_any_write(
    cluster, index, mappings, settings, reason
):
    cluster.create(index, {"a": {"text": HEAT}}, mappings)
    cluster.call("PUT", f"/{index}/_settings", settings or {"refresh_interval": "1s"})
    before = cluster.call("GET", f"/{index}")
    with pytest.raises(StoreError, match=reason):
        cluster.enrich(index)
    assert cluster.call("GET", f"/{index}") == before


@on_one_server
def test_a_default_pipeline_is_not_run_twice(cluster, index):
    cluster.call(
        "PUT", f"/_ingest/pipeline/{index}", {"processors": [{"append": {"field": "runs", "value": 1}}]}
    )
    cluster.create(index, {"a": {"text": HEAT}}, default_pipeline=index)
    cluster.enrich(index)
    stored = cluster.sources(index)["a"]
    cluster.call("PUT", f"/{index}/_settings", {"default_pipeline": None})
    cluster.call("DELETE", f"/_ingest/pipeline/{index}")
    assert (stored["runs"], "gistrank" in stored) == ([1], True)


@on_one_server
def test_an_alias_has_each_of_its_indexes_enriched_within_its_filter(cluster, index):
    for name in "ab":
        cluster.create(
            f"{index}-{name}", {"shown": {"text": HEAT, "n": 1}, "hidden": {"text": BREAD, "n": 2}}
        )
    cluster.call("PUT", f"/{index}-*/_alias/{index}", {"filter": {"term": {"n": 1}}})
    assert cluster.enrich(index).indexed == 2
    for name in "ab":
        assert [id_ for id_, one in cluster.sources(f"{index}-{name}").items() if "gistrank" in one] == [
            "shown"
        ]


@on_one_server
def test_fields_and_settings_that_are_not_given_follow_the_mapping(cluster, index):
    cluster.create(index, {"a": {"story": {"parts": [{"words": HEAT}, {"words": BREAD}]}, "text": "Other."}})
    cluster.enrich(index, {"text": "story.parts.words"}, into="ai", keyphrase_count=2)
    field = cluster.sources(index)["a"]["ai"]
    assert len(field["keyphrases"]) == 2 and BREAD in field["key_sentences"]
    assert cluster.enrich(index, into="ai").unchanged == 1
    assert cluster.enrich(index, into="ai", keyphrase_count=1).indexed == 1
    assert len(cluster.sources(index)["a"]["ai"]["keyphrases"]) == 1
    with pytest.raises(InputError, match="no such field, only ai, story, text"):
        cluster.enrich(index, {"text": "story.parts.wrods"}, into="ai")
    with pytest.raises(MismatchError, match="all-MiniLM-L6-v2"):
        cluster.enrich(index, into="ai", model="intfloat/e5-small-v2")


@on_one_server
def test_wrong_input_is_named(cluster, index):
    with pytest.raises(NotFoundError):
        cluster.enrich(index)
    with gistrank.Index(f"{cluster.url}/{index}-own") as own:
        own.create()
    with pytest.raises(StoreError, match="gistrank's own"):
        cluster.enrich(f"{index}-own")
    odd = {
        "theirs": {"text": HEAT, "gistrank": 3},
        "half": {"text": "Owls hunt \ud83d mice."},
        "bare": {"n": 1},
    }
    cluster.create(index, odd, {"dynamic": False})
    for options in ({"fields": {"url": "link"}}, {"fields": {"text": "gistrank.aliases"}}, {"into": "a.b"}):
        with pytest.raises(InputError):
            cluster.enrich(index, **options)
    cluster.call("DELETE", f"/{index}/_doc/theirs")
    report = cluster.enrich(index)
    assert (report.indexed, [one.id for one in report.rejected]) == (1, ["bare"])
    assert cluster.sources(index)["half"]["text"] == odd["half"]["text"]


@pytest.mark.parametrize("moment", [(Recipe, "values"), (rewriting._Rewrite, "_bulk")], ids=["early", "late"])
def test_what_the_owner_does_meanwhile_stands(cluster, index, monkeypatch, moment):
    """Early is during enrichment; late is between the last reading and the write."""
    cluster.create(index, {id_: {"text": HEAT} for id_ in ("rewritten", "updated", "deleted", "remade")})
    real = getattr(*moment)

    def interrupted(*arguments):
        monkeypatch.undo()
        cluster.call("PUT", f"/{index}/_doc/rewritten", {"text": BREAD})
        cluster.call("POST", f"/{index}/_update/updated", {"doc": {"views": 2}})
        for id_ in ("deleted", "remade"):
            cluster.call("DELETE", f"/{index}/_doc/{id_}")
        cluster.call("PUT", f"/{index}/_create/remade", {"text": BREAD})
        return real(*arguments)

    monkeypatch.setattr(*moment, interrupted)
    cluster.enrich(index)
    sources = cluster.sources(index)
    assert all(
        source["text"].startswith(min(source.pop("gistrank")["key_sentences"])) for source in sources.values()
    )
    assert sources == {
        "rewritten": {"text": BREAD},
        "updated": {"text": HEAT, "views": 2},
        "remade": {"text": BREAD},
    }


def test_a_document_stays_deleted_when_the_server_has_forgotten_the_delete(cluster, index, monkeypatch):
    cluster.create(index, {"a": {"text": HEAT}})
    real = rewriting._Rewrite._bulk

    def held_up(*arguments):
        monkeypatch.undo()
        cluster.call("PUT", f"/{index}/_settings", {"gc_deletes": "0s"})  # as if a minute had passed
        cluster.call("DELETE", f"/{index}/_doc/a")
        time.sleep(0.5)
        items = real(*arguments)
        assert items[0]["index"]["result"] == "created"
        cluster.call("PUT", f"/{index}/_settings", {"gc_deletes": None})
        return items

    monkeypatch.setattr(rewriting._Rewrite, "_bulk", held_up)
    assert cluster.enrich(index).deleted == 1
    assert cluster.sources(index) == {}


@on_one_server
def test_the_command_rehearses_runs_and_follows(cluster, index, cli, tmp_path):
    url = f"{cluster.url}/{index}"
    cluster.create(index, JAGUARS | {"bare": {"n": 1}})
    before = cluster.call("GET", f"/{index}")
    (rehearsal,) = cli("enrich", url, "--dry-run", "--json", status=1).records
    assert (rehearsal["to_enrich"], cluster.call("GET", f"/{index}")) == (15, before)
    cluster.create(f"{index}-next", mappings=rehearsal["mapping"])

    done = cli("enrich", url, status=1)
    assert done.stdout == "15 enriched, 1 left without the field\n"
    assert all(words in done.stderr for words in ("if_seq_no", "external_gte", "by-query", "bare: no text"))
    assert cluster.call("GET", f"/{index}-next")[f"{index}-next"]["mappings"]["properties"] == {
        "gistrank": cluster.call("GET", f"/{index}")[index]["mappings"]["properties"]["gistrank"]
    }

    with running(tmp_path / "log", "enrich", url, "--follow"):
        cluster.call("PUT", f"/{index}/_doc/bare", {"text": HEAT})
        eventually(lambda: "gistrank" in cluster.sources(index)["bare"])
        cluster.call("DELETE", f"/{index}")
        cluster.create(index, {"new": {"text": BREAD}})
        eventually(lambda: "gistrank" in cluster.sources(index)["new"])

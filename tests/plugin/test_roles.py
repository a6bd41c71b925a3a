"""The manual's least roles, under OpenSearch's security plugin."""

import json
import re
from contextlib import ExitStack

import pytest

import gistrank
from gistrank.errors import StoreError
from tests.plugin.conftest import JAGUARS, Cluster
from tests.plugin.test_enriching import HEAT, MANUAL

pytestmark = pytest.mark.parametrize("cluster", ["secured_opensearch"], indirect=True)

API = "/_plugins/_security/api"
PASSWORD = "Correct-horse-9-battery"
ROWS = re.findall(
    r"^\| `(\w+)` \|[^|]*\|([^|]*)\|([^|]*)\|$", (MANUAL.parent / "opensearch.md").read_text(), re.M
)
ROLES = {name: [re.findall(r"`(\S+)`", cell) for cell in cells] for name, *cells in ROWS}


@pytest.fixture
def user_with(cluster, index):
    """Makes a user who has one of the manual's roles on the index, and gives the cluster as they see it."""
    with ExitStack() as stack:

        def make(role, way=cluster, **limits):
            name, (on_cluster, on_index) = f"{index}-{role}", ROLES[role]
            rights = {"index_patterns": [index, f"{index}.gistrank-*"], "allowed_actions": on_index} | limits
            for path, body in [
                (f"roles/{name}", {"cluster_permissions": on_cluster, "index_permissions": [rights]}),
                (f"internalusers/{name}", {"password": PASSWORD, "opendistro_security_roles": [name]}),
            ]:
                cluster.call("PUT", f"{API}/{path}", body)
                stack.callback(cluster.call, "DELETE", f"{API}/{path}")
            user = Cluster(way.bare_url.replace("//", f"//{name}:{PASSWORD}@"), cluster.ca_file)
            stack.enter_context(user.http)
            return user

        yield make


def test_an_enricher_enriches(cluster, index, user_with):
    cluster.create(index, JAGUARS, number_of_shards=2)
    assert user_with("enricher").enrich(index).indexed == len(JAGUARS)


@pytest.mark.parametrize("hidden", [{"fls": ["~kind"]}, {"masked_fields": ["kind"]}], ids=["fls", "masked"])
def test_a_user_who_cannot_see_every_field_rewrites_nothing(cluster, index, user_with, hidden):
    cluster.create(index, JAGUARS)
    with pytest.raises(StoreError, match="field-level"):
        user_with("enricher", **hidden).enrich(index)
    assert cluster.sources(index) == JAGUARS


def test_the_proxy_has_only_its_callers_rights(cluster, proxy, index, user_with):
    cluster.create(index, JAGUARS, {"properties": {"kind": {"type": "keyword"}}})
    cluster.enrich(index)
    shipper = user_with("shipper", proxy)
    shipper.bulk(index, {"new": {"text": HEAT}})
    assert "gistrank" in cluster.sources(index)["new"]
    search = {"method": "GET", "url": f"/{index}/_search?q=text:jaguar&diversity=0.5"}
    assert shipper.http.request(**search).status_code == 403
    assert proxy.http.request(**search, auth=("nobody", "wrong")).status_code == 401
    assert (
        proxy.http.put(f"/{index}/_doc/x", json={"text": HEAT}, auth=("nobody", "wrong")).status_code == 401
    )
    fenced = user_with("searcher", proxy, dls=json.dumps({"term": {"kind": "cat"}}))
    assert [hit["_source"]["kind"] for hit in fenced.http.request(**search).json()["hits"]["hits"]] == [
        "cat"
    ] * 4


def test_gistranks_own_index_is_kept_by_a_writer_and_searched_by_a_reader(cluster, index, user_with):
    def opened(role):
        return gistrank.Index(
            f"{user_with(role).url}/{index}", ca_file=cluster.ca_file, shards=2, processes=1
        )

    with opened("writer") as writer, opened("reader") as reader:
        assert writer.ingest(
            [{"id": id_, "tags": [one["kind"]], **one} for id_, one in JAGUARS.items()]
        ).indexed == len(JAGUARS)
        writer.delete("car-0")
        writer.vocabulary.block("leather seats")
        writer.vocabulary.learn()
        writer.reindex()
        assert reader.search("jaguar", filters={"kind": "cat"}, facet_by=["kind"]).total == 4
        assert reader.search("rainforrest").hits and reader.related("cat-0")
        assert reader.get("cat-0")["n"] == 0
        assert len(list(reader.export())) == len(JAGUARS) - 1
        with pytest.raises(StoreError):
            reader.delete("cat-0")

from tests.web.serving import refused


def labels(response):
    return [tag["label"] for tag in response.json()["tags"]]


def test_tags_are_listed_and_completed(portal):
    assert "cars" in labels(portal.client.get("/tags?min_count=6"))
    assert "cats" not in labels(portal.client.get("/tags?min_count=6"))
    assert "heat pump" in labels(portal.client.get("/suggest?q=heat+p"))
    tag = portal.client.get("/tags/heat-pump").json()
    assert tag["count"] == 2 and "pumps" in [other["label"] for other in tag["related"]]
    refused(portal.client.get("/tags/unicorn"), 404, "unicorn")


def test_edits_act_at_once_and_old_slugs_redirect(scratch):
    client = scratch.client
    tags = ["TCP/IP", "TCP/IP", "Сеть", "Сеть"]
    client.post("/documents", json=[{"text": f"Packet {n}.", "tags": [tag]} for n, tag in enumerate(tags)])
    old = client.get("/tags/TCP/IP", follow_redirects=True).json()["slug"]
    merged = client.post("/tags/TCP/IP/merge", json={"into": "Сеть"}).json()
    assert (merged["count"], merged["aliases"]) == (4, ["TCP/IP"])
    moved = client.get(f"/tags/{old}?top=1")
    assert (moved.status_code, moved.headers["cache-control"]) == (301, "no-store")
    assert client.get(moved.headers["location"]).json()["label"] == "Сеть"

    assert client.post(f"/tags/{merged['slug']}/rename", json={"label": "Networks"}).json()["count"] == 4
    assert client.post("/tags/networks/block").json()["blocked"]
    assert "Networks" not in labels(client.get("/tags"))
    assert "Networks" in labels(client.get("/tags?blocked=true"))
    assert not client.post("/tags/networks/unblock").json()["blocked"]
    assert client.post("/tags/TCP%2FIP/split").json()["count"] == 2

    newest = client.get("/vocabulary/rules").json()["rules"][-1]
    assert client.delete(f"/vocabulary/rules/{newest['id']}").json()["kind"] == "split"
    assert client.get("/tags/networks").json()["count"] == 4


def test_a_bad_edit_is_named(scratch):
    refused(scratch.client.post("/tags/cats/merge", json={}), 400, "into")
    refused(scratch.client.post("/tags/cats/merge", json={"into": "unicorn"}), 404, "unicorn")
    refused(scratch.client.post("/tags/cats/rename", json={"label": "cars"}), 400, "merge")


def test_an_edit_of_a_tag_that_has_changed_is_refused(scratch):
    client = scratch.client
    tags = ["velocipedes", "bicycles", "Bicycle", "crude oil", "C++", "C"]
    client.post("/documents", json=[{"text": f"Item {n}.", "tags": [tags[n // 2]]} for n in range(12)])
    assert labels(client.get("/tags?q=oil&origin=house")) == ["crude oil"]
    assert labels(client.get("/tags?q=c%2B%2B")) == ["C++"]
    seen = client.get("/tags/velocipede").json()
    merged = client.post(
        f"/tags/velocipede/merge?revision={seen['revision']}", json={"into": "bicycle"}
    ).json()
    refused(client.post(f"/tags/velocipede/block?revision={seen['revision']}"), 409, "has changed")
    assert client.get("/tags/bicycle").json()["splittable"] == ["velocipedes"]
    assert client.delete(f"/vocabulary/rules/{merged['rule']}").json()["kind"] == "merge"
    assert client.post(f"/tags/velocipede/block?revision={seen['revision']}").json()["blocked"]


def test_tags_are_learned_suggested_and_corrected(scratch):
    client = scratch.client
    owls = {
        "id": "owl",
        "acl": "staff",
        "text": "Owls hunt at night. An owl has soft wings.",
        "tags": ["Owls"],
    }
    client.post("/documents", json=[owls, {"id": "barn", "text": "Barn owls nest in barns. Owls eat mice."}])
    assert client.post("/vocabulary/learn").json()["model"] == client.get("/vocabulary/model").json()["model"]
    suggested = client.post("/classify", json={"text": "Owls are silent. The owl sees well."}).json()["tags"]
    assert (suggested[0]["label"], suggested[0]["origin"]) == ("Owls", "learned")
    doubts = client.get("/vocabulary/review?top=1000").json()["assignments"]
    assert ("barn", "Owls") in [(doubt["document"], doubt["label"]) for doubt in doubts]
    assert "Owls" not in labels(
        client.post("/vocabulary/dismiss", json={"document": "barn", "tags": ["owl"]})
    )
    assert "Farms" in labels(client.post("/vocabulary/assign", json={"document": "barn", "tags": ["Farms"]}))
    refused(client.post("/vocabulary/assign", json={"document": "none", "tags": ["Farms"]}), 404, "none")
    refused(client.get("/tags/farm?filter=acl=staff"), 404, "farm")

    client.post("/vocabulary/pin", json={"query": "Owls", "documents": ["barn"]})
    assert client.get("/vocabulary/pin?query=owls").json()["documents"] == ["barn"]
    assert client.post("/vocabulary/unpin", json={"query": "owls"}).json()["documents"] == ["barn"]

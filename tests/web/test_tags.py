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

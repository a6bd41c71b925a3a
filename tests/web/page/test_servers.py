"""The page on OpenSearch, and beside other processes."""

from playwright.sync_api import expect

from benchmarks.faults import until
from gistrank.index import Index
from tests.web.browsing import button, titles, toast
from tests.web.serving import Served

NOTES = [
    {
        "id": f"n{number}",
        "title": f"Badger sighting {number}",
        "text": f"A badger was seen at sett {number}.",
        "tags": ["night" if number % 5 else "day"],
        "desk": "north" if number % 2 else "south",
    }
    for number in range(30)
]


def test_facets_and_paging_on_opensearch_and_an_edit_reaches_another_process(page, opensearch_index):
    with Served(opensearch_index) as served, Index(opensearch_index) as other:
        served.client.post("/documents", json=NOTES).raise_for_status()
        page.goto(f"{served.url}/?q=badger&diversity=0")
        for name, count in (("night", 24), ("north", 12)):
            facet = page.locator(".facets").get_by_role("link", name=f"{name} {count}")
            facet.click()
            expect(page.locator(".summary")).to_contain_text(f"{count} results")
        asked = {"q": "badger", "diversity": 0, "tag": "night", "filter": "desk=north"}
        page.get_by_role("link", name="Next").click()
        expect(page.locator(".hit h2")).to_have_text(titles(served, **asked, page=2))
        expect(page.locator(".rank")).to_have_text(["11", "12"])

        assert not other.vocabulary.get("day").blocked
        page.goto(f"{served.url}/?view=tags&slug=day")
        button(page, "Block").click()
        expect(toast(page)).to_contain_text("Blocked")
        until(lambda: other.vocabulary.get("day").blocked)  # on a cluster, rules are cached for a moment
        other.vocabulary.rename("night", "After dark")
        until(lambda: "After dark" in served.client.get("/tags").text)
        page.get_by_role("link", name="Search").click()
        expect(page.locator(".facets")).to_contain_text("After dark")


def test_the_queue_opens_in_an_outage_of_opensearch_and_search_recovers(page, own_opensearch, own_redis):
    store = f"{own_opensearch.url}/portal"
    with Index(store) as index:
        index.ingest(NOTES)
    with Served(store, "--queue", "--broker", own_redis.url) as served:
        own_opensearch.kill()
        served.client.post("/documents", json={"text": "It waits."}).raise_for_status()
        page.goto(f"{served.url}/?view=queue")
        expect(page.get_by_text("The index cannot be read")).to_be_visible()
        expect(page.locator(".large dd").first).to_have_text("1")

        page.get_by_role("link", name="Search").click()
        page.get_by_label("Query").fill("badger")
        expect(page.get_by_role("alert")).to_contain_text("cannot reach")
        own_opensearch.start()
        expect(page.locator(".hit mark").first).to_have_text("badger", timeout=120_000)
        expect(page.locator(".about")).to_contain_text("30 documents")
        expect(page.get_by_role("alert")).to_have_count(0)

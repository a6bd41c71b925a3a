"""The page, in a real browser."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.faults import Worker
from tests.web.serving import Served

SCRIPT = "<script>window.ran = 1</script>"


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("THE PAGE IS NOT TESTED, AS CHROMIUM IS NOT ON THE PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """It must have no script error, break no security policy, and ask no other site for anything."""
    faults = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note.text))
        page.on(
            "request", lambda sent: re.match("data:|http://127.0.0.1:", sent.url) or faults.append(sent.url)
        )
        yield page
    assert not faults


def titles(served, **asked):
    return [hit["title"] for hit in served.client.get("/search", params=asked).json()["hits"]]


def test_search_slider_and_facets_by_keyboard_and_in_the_address(page, portal):
    page.goto(f"{portal.url}/?diversity=0")
    shown, slider = page.locator(".hit h3"), page.get_by_role("slider", name="Diversity")
    expect(shown).to_have_count(10)
    page.keyboard.press("/")
    page.keyboard.type("jaguar car\n")
    plain, diverse = (titles(portal, q="jaguar car", diversity=diversity) for diversity in (0, 1))
    assert plain != diverse
    expect(shown).to_have_text(plain)
    expect(page.locator(".hit mark").first).to_have_text("Jaguar")

    slider.press("End")
    expect(shown).to_have_text(diverse)
    expect(slider).to_be_focused()

    page.locator(".facets a", has_text="cats").press("Enter")
    expect(shown).to_have_count(2)
    assert page.url == f"{portal.url}/?q=jaguar+car&diversity=1&tag=cats"
    page.reload()
    expect(shown).to_have_text(titles(portal, q="jaguar car", diversity=1, tag="cats"))
    expect(slider).to_have_value("1")
    page.go_back()
    expect(shown).to_have_text(diverse)


def test_two_tags_are_merged_and_the_merge_is_undone(page, scratch):
    tags = ["bicycle", "bicycle", "velocipede", "velocipede"]
    scratch.client.post(
        "/documents", json=[{"text": f"Ride {n}.", "tags": [tag]} for n, tag in enumerate(tags)]
    )
    page.goto(f"{scratch.url}/?view=tags")
    page.get_by_label("Find a tag").fill("veloc")
    expect(page.locator(".tags a")).to_have_count(1)
    page.locator(".tags a").click()
    page.get_by_label("Merge into").fill("bicycle")
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.get_by_label("Tag", exact=True)).to_contain_text("4 documents")
    assert scratch.client.get("/tags/bicycle").json()["aliases"] == ["velocipede"]

    page.get_by_role("link", name="Close").click()
    page.get_by_role("button", name="Undo").first.click()
    expect(page.locator("#toast")).to_contain_text("Undid the merge")
    assert scratch.client.get("/tags/bicycle").json()["count"] == 2


def test_users_text_shows_as_text(page, scratch):
    document = {
        "title": SCRIPT,
        "text": f"😀 {SCRIPT} <img src=x> axolotl",
        "format": "text",
        "tags": [SCRIPT],
    }
    urls = ["javascript:window.ran=1", "https://example.org/"]
    scratch.client.post("/documents", json=[document | {"id": f"<i>{url}", "url": url} for url in urls])
    page.goto(f"{scratch.url}/?q=axolotl&diversity=0&mode=lexical")
    expect(page.locator(".hit h3")).to_have_text([SCRIPT] * 2)
    expect(page.locator(".hit mark")).to_have_text(["axolotl"] * 2)
    expect(page.locator(".snippet").first).to_contain_text(SCRIPT)
    expect(page.locator(".facets")).to_contain_text(SCRIPT)
    expect(page.locator(".hit a[target]")).to_have_attribute("href", urls[1])
    page.locator(".hit h3 a").first.click()
    expect(page.locator("#document .prose")).to_have_text(document["text"])
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Tags").click()
    page.locator(".tags a", has_text=SCRIPT).click()
    expect(page.locator(".side h2")).to_have_text([SCRIPT])
    assert page.evaluate("window.ran") is None and not page.locator("body script").count()


def test_rankers_stand_side_by_side(page, portal):
    page.goto(f"{portal.url}/?view=compare&q=jaguar+car&diversity=1")
    left, right = (page.locator(".columns section").nth(side) for side in (0, 1))
    expect(left.locator("h3")).to_have_text(titles(portal, q="jaguar car", diversity=0))
    expect(right.locator("h3")).to_have_text(titles(portal, q="jaguar car", diversity=1))
    moved = right.locator(".hit", has=page.locator(".badge.up")).first
    moved.get_by_text("Why here?").click()
    expect(moved.get_by_text("By relevance alone it would be number")).to_be_visible()


def test_keyphrases_are_marked_in_a_pasted_text(page, portal):
    page.goto(f"{portal.url}/?view=text")
    page.get_by_label("Text").fill("😀 Heat pumps save money. A heat pump is quiet.")
    page.get_by_role("button", name="Find keyphrases").click()
    expect(page.locator(".prose mark.colour-0")).to_have_text(["Heat pumps", "heat pump"])
    page.reload()
    expect(page.locator(".prose mark.colour-0")).to_have_count(2)


def test_the_page_asks_for_each_key_when_it_needs_it(page, locked):
    def enter(key, asked):
        expect(page.get_by_text(asked)).to_be_visible()
        page.get_by_label("Key", exact=True).fill(key)
        page.keyboard.press("Enter")

    page.goto(f"{locked.url}/?view=tags&slug=pumps")
    enter("wrong", "This index needs a key.")
    enter("reader", "That key is not right.")
    page.get_by_role("button", name="Block").click()
    enter("wri:ter", "This needs the write key.")
    expect(page.get_by_role("button", name="Unblock")).to_be_visible()


def test_the_queue_shows_a_failure_and_retries_it(page, portal_file, redis_url, tmp_path):
    store = shutil.copy(portal_file, tmp_path)
    with Served(store, "--queue", "--broker", redis_url) as served:
        served.client.put("/documents/car-0", json={"text": "It had no version before.", "version": 2})
        page.goto(f"{served.url}/?view=queue")
        expect(page.get_by_text("No worker is running")).to_be_visible()
        with Worker(store, redis_url):
            expect(page.get_by_role("row", name="car-0")).to_contain_text("version", timeout=120_000)
        page.get_by_role("button", name="Retry all").click()
        expect(page.get_by_text("No document has failed.")).to_be_visible()
        assert served.client.get("/jobs").json()["backlog"] == 1


@pytest.mark.parametrize("view", ["q=jaguar", "view=compare&q=jaguar", "view=text", "view=tags&slug=cars"])
def test_nothing_overflows_a_phone(page, portal, view):
    page.set_viewport_size({"width": 360, "height": 720})
    page.goto(f"{portal.url}/?{view}")
    expect(page.locator("main [aria-busy=false]").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_api_docs_work_offline(page, portal):
    page.goto(f"{portal.url}/docs")
    page.locator(".opblock-summary-control", has_text="healthz").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"ok"')


def test_another_site_in_the_same_browser_cannot_write(page, portal, scratch):
    with page.context.browser.new_context(bypass_csp=True) as context:
        other_site = context.new_page()
        other_site.goto(f"{portal.url}/healthz")
        post = (
            """url => fetch(url, {method: "POST", mode: "no-cors", body: '{"id": "forged", "text": "a"}'})"""
        )
        other_site.evaluate(f"url => ({post})(url).catch(() => null)", f"{scratch.url}/documents")
    assert 'method="POST",route="other",status="403"' in scratch.client.get("/metrics").text
    assert scratch.client.get("/documents/forged").status_code == 404

"""Search and Compare."""

import re
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from tests.web.browsing import button, rules, settle, tab_to, titles, toast

SCRIPT = "<script>window.ran = 1</script>"


def test_search_slider_and_facets_by_keyboard_and_in_the_address(page, site):
    page.goto(f"{site.url}/?diversity=0")
    shown, slider = page.locator(".hit h2"), page.get_by_role("slider", name="Diversity")
    expect(shown).to_have_count(10)
    page.keyboard.press("/")
    page.keyboard.type("jaguar\n")
    plain, diverse = (titles(site, q="jaguar", diversity=diversity) for diversity in (0, 1))
    assert plain != diverse
    expect(shown).to_have_text(plain)

    tab_to(page, slider)
    page.keyboard.press("End")
    expect(shown).to_have_text(diverse)
    expect(slider).to_be_focused()

    tab_to(page, facet := page.locator(".facets a", has_text="Big cats"))
    count = facet.locator(".count").inner_text()
    page.keyboard.press("Enter")
    expect(page.locator(".summary")).to_contain_text(f"{count} results")
    expect(facet).to_be_focused()
    page.reload()
    expect(shown).to_have_text(titles(site, q="jaguar", diversity=1, tag="Big cats"))
    expect(slider).to_have_value("1")
    page.go_back()
    expect(shown).to_have_text(diverse)


def test_results_follow_the_typing_in_one_step_of_the_history(page, site):
    page.goto(site.url)
    for letters, query in (("merc", "merc"), ("ury planet", "mercury planet")):
        page.get_by_label("Query").press_sequentially(letters)
        expect(page.locator(".hit h2")).to_have_text(titles(site, q=query))
    page.go_back()
    expect(page.get_by_label("Query")).to_have_value("")


def test_a_corrected_spelling_is_told_and_can_be_declined(page, site):
    page.goto(f"{site.url}/?q=jagaur&mode=lexical")
    expect(page.locator(".notice")).to_contain_text("Searched for “jaguar”")
    page.get_by_role("link", name="Search as typed").click()
    expect(page.get_by_text("Nothing found")).to_be_visible()
    page.get_by_label("Remove the filter as typed").click()
    expect(page.locator(".hit mark").first).to_have_text(re.compile("jaguar", re.IGNORECASE))


def test_the_arrow_keys_choose_a_tag_or_a_title(page, site):
    page.goto(site.url)
    box, offers = page.get_by_label("Query"), page.get_by_role("listbox").get_by_role("option")
    box.press_sequentially("big c")
    expect(offers.first).to_contain_text("Big cats")
    box.press("Escape")
    expect(offers).to_have_count(0)
    box.press("ArrowDown")
    expect(offers.first).to_be_visible()
    box.press("ArrowDown")
    box.press("Enter")
    expect(page.locator(".chip.chosen")).to_have_text(["Big cats ×"])
    expect(box).to_have_value("")

    box.press_sequentially("minut")
    expect(offers.last).to_contain_text("Minutes")
    box.press("ArrowUp")
    expect(offers.last).to_have_attribute("aria-selected", "true")
    box.press("Enter")
    expect(page.get_by_role("dialog", name="Minutes")).to_be_visible()


def test_the_parts_of_each_score_add_up(page, site):
    query = "electric car battery range"
    hits = site.client.get("/search", params={"q": query}).json()["hits"]
    page.goto(f"{site.url}/?q={query}")
    expect(page.locator(".hit")).to_have_count(len(hits))
    for hit, why in zip(hits, page.locator(".why").all(), strict=True):
        *parts, total = map(Decimal, why.locator(".parts td:last-child").all_text_contents())
        assert sum(parts) == total and float(total) == pytest.approx(hit["score"], abs=0.0006)
        assert all(" " in name for name in why.locator(".parts td:first-child").all_text_contents()[:-1])
    page.get_by_text("Why here?").first.click()
    expect(page.get_by_text("It is like the best hits").first).to_be_visible()


def test_copies_are_listed_and_compare_calls_them_folded(page, site):
    [copy] = next(
        hit["copies"] for hit in site.client.get("/search?q=jaguar").json()["hits"] if hit["copies"]
    )
    page.goto(f"{site.url}/?q=jaguar")
    page.get_by_text("+1 copy").click()
    page.locator(".copies").get_by_role("link", name=copy).click()
    expect(page.locator("#doc code")).to_have_text(copy)

    page.goto(f"{site.url}/?view=compare&q=jaguar")
    folded = page.locator(".hit", has=page.locator(f"h2 a[href$='doc={copy}']"))
    expect(folded.locator(".badge")).to_contain_text("folded into no.")


def test_rankers_stand_side_by_side(page, site):
    page.goto(f"{site.url}/?view=compare&diversity=1")
    tab_to(page, page.get_by_label("Query"))
    page.keyboard.type("jaguar\n")
    left, right = (page.locator(".columns section").nth(side) for side in (0, 1))
    expect(left.locator("h2")).to_have_text(titles(site, q="jaguar", diversity=0))
    expect(right.locator("h2")).to_have_text(titles(site, q="jaguar", diversity=1))
    moved = right.locator(".hit", has=page.locator(".badge.up")).first
    tab_to(page, moved.get_by_text("Why here?"))
    page.keyboard.press("Enter")
    expect(moved.get_by_text("By relevance alone it would be number")).to_be_visible()


def test_a_tag_is_chosen_once_however_it_is_spelt(page, site):
    page.goto(f"{site.url}/?q=takeover&diversity=0")
    page.locator(".hit .chip", has_text="takeover bids").first.click()
    facet = page.locator(".facets a", has_text="takeover bid")
    expect(facet).to_have_attribute("aria-current", "true")
    facet.click()
    expect(page.locator(".chip.chosen")).to_have_count(0)

    page.goto(f"{site.url}/?tag=takeover+bids&tag=takeover-bid")
    expect(page.locator(".chip.chosen")).to_have_text(["takeover bid ×"])


def test_every_filter_has_a_chip_that_removes_it(page, site):
    page.goto(f"{site.url}/?q=jaguar&since=2025-01-01&until=2026&tag=Big+cats")
    page.locator(".facets a", has_text="nature").click()
    chips = page.locator(".chip.chosen")
    expect(chips).to_have_text(["Big cats ×", "section=nature ×", "since 2025-01-01 ×", "until 2026 ×"])
    for left in (3, 2, 1, 0):
        chips.first.click()
        expect(chips).to_have_count(left)
    assert page.url == f"{site.url}/?q=jaguar"


def test_a_bad_filter_says_why_and_can_be_taken_back(page, site):
    page.goto(f"{site.url}/?q=jaguar")
    page.get_by_label("Add a filter").fill("nonsense")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("KEY=VALUE")
    expect(page.locator(".hit")).to_have_count(0)
    page.get_by_label("Remove the filter nonsense").click()
    expect(page.locator(".hit h2")).to_have_text(titles(site, q="jaguar"))


def test_a_page_past_the_end_leads_to_the_last(page, site):
    page.goto(f"{site.url}/?page=99")
    expect(page.get_by_text("There is no page 99")).to_be_visible()
    expect(page.get_by_text("Nothing found")).to_have_count(0)
    page.get_by_role("link", name="Go to the last").click()
    expect(page.locator(".rank").last).to_have_text(str(site.client.get("/status").json()["documents"]))


def test_enter_on_next_takes_the_focus_to_the_new_hits(page, site):
    page.goto(site.url)
    page.get_by_role("link", name="Next").press("Enter")
    expect(page.locator(".rank").first).to_have_text("11")
    page.keyboard.press("Tab")
    expect(page.locator(".hit h2 a").first).to_be_focused()
    expect(page.locator(".hit").first).to_be_in_viewport()


def test_a_pin_puts_a_hit_first_and_keeps_those_that_a_filter_hides(page, site):
    *_, last = site.client.get("/search?q=jaguar&filter=section=nature").json()["hits"]
    site.client.post("/vocabulary/pin", json={"query": "jaguar", "documents": ["minutes"]})
    page.goto(f"{site.url}/?q=jaguar&filter=section=nature")
    button(page, f"Pin {last['title']}").click()
    expect(page.locator(".hit").first).to_contain_text(last["title"])
    assert rules(site)[-1]["documents"] == ["minutes", last["id"]]
    button(page, f"Unpin {last['title']}").click()
    expect(toast(page)).to_contain_text("Unpinned")
    expect(page.locator(".hit").last).to_contain_text(last["title"])
    assert rules(site)[-1]["documents"] == ["minutes"]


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
    expect(page.locator(".hit h2")).to_have_text([SCRIPT] * 2)
    expect(page.locator(".hit mark")).to_have_text(["axolotl"] * 2)
    expect(page.locator(".snippet").first).to_contain_text(SCRIPT)
    expect(page.locator(".facets")).to_contain_text(SCRIPT)
    expect(page.locator(".hit a[target]")).to_have_attribute("href", urls[1])
    page.locator(".hit h2 a").first.click()
    expect(page.locator("#doc .prose")).to_have_text(document["text"])
    page.keyboard.press("Escape")
    settle(page)
    page.get_by_role("link", name="Tags").click()
    page.locator(".tags a", has_text=SCRIPT).click()
    expect(page.locator(".sheet h2")).to_have_text([SCRIPT])
    assert page.evaluate("window.ran") is None and not page.locator("body script").count()

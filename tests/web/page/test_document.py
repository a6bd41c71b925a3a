"""The dialog of one document."""

import pytest
from playwright.sync_api import expect

from tests.web.browsing import PHONE, button, rules, tab_to, toast


@pytest.mark.parametrize("linked", [True, False])
def test_a_closed_document_stays_closed(page, site, linked):
    page.goto(f"{site.url}/?q=jaguar{'&doc=jaguar-cubs' * linked}")
    if not linked:
        page.locator(".hit h2 a").first.click()
    dialog = page.locator("#doc")
    dialog.locator(".points a").first.click()
    button(dialog, "Close").click()
    page.locator(".facets a", has_text="Big cats").click()
    expect(page.locator(".chip.chosen")).to_be_visible()
    expect(dialog).to_be_hidden()
    page.go_back()
    expect(page).to_have_url(f"{site.url}/?q=jaguar")
    expect(dialog).to_be_hidden()
    page.go_back()
    assert "doc=" not in page.url


def test_escape_gives_the_focus_back_and_back_closes(page, site):
    page.goto(f"{site.url}/?q=jaguar")
    title, text = page.locator(".hit h2 a").nth(2), page.locator("#doc .prose")
    for close in (page.go_back, lambda: page.keyboard.press("Escape")):
        title.press("Enter")
        expect(text).to_be_visible()
        close()
        expect(text).to_be_hidden()
        expect(title).to_be_focused()


def test_a_long_document_opens_at_its_match_and_can_be_closed_there_on_a_phone(page, site):
    page.set_viewport_size(PHONE)
    page.goto(f"{site.url}/?q=quokka")
    page.get_by_role("link", name="Minutes").first.click()
    expect(page.locator("#doc mark")).to_have_text("quokka")
    expect(page.locator("#doc mark")).to_be_in_viewport()
    text = site.client.get("/documents/minutes/enrichment").json()["text"]
    assert len(text) > 32_000 and page.locator("#doc .prose").text_content() == text
    expect(button(page, "Close")).to_be_in_viewport()


def test_the_document_shows_though_its_related_ones_fail(page, site):
    page.route("**/related?*", lambda route: route.abort())
    page.goto(f"{site.url}/?doc=jaguar-range")
    expect(page.locator("#doc .prose")).to_contain_text("The jaguar once ranged")
    expect(page.locator("#doc").get_by_role("alert")).to_contain_text("does not answer")
    page.unroute("**/related?*")
    expect(page.locator("#doc .points a")).to_have_count(5)


def test_tags_show_their_confidence_and_are_added_and_removed_by_keyboard(page, site):
    def stored():
        return site.client.get("/documents/jaguar-range/enrichment").json()["portal_tags"]

    found = next(tag for tag in stored() if tag["origin"] != "editor")
    page.goto(f"{site.url}/?doc=jaguar-range")
    chip = page.locator("#doc .chip", has=button(page, f"Remove {found['label']}"))
    expect(chip).to_contain_text(f"{found['origin']} {found['confidence']:.0%}")
    tab_to(page, chip.get_by_role("button"))
    page.keyboard.press("Enter")
    expect(toast(page)).to_contain_text("Dismissed")
    expect(chip).to_have_count(0)

    tab_to(page, page.get_by_label("Add a tag"))
    page.keyboard.type("Wild places\n")
    expect(page.locator("#doc .chip", has_text="Wild places")).to_contain_text("editor")
    expect(page.get_by_label("Add a tag")).to_have_value("")
    labels = [tag["label"] for tag in stored()]
    assert "Wild places" in labels and found["label"] not in labels

    button(toast(page), "Undo").click()
    expect(page.locator("#doc .chip", has_text="Wild places")).to_have_count(0)
    assert [rule["kind"] for rule in rules(site)] == ["dismiss"]


def test_a_refused_tag_says_why_and_stays_typed(page, site):
    page.goto(f"{site.url}/?doc=jaguar-range")
    page.get_by_label("Add a tag").fill("???")
    button(page, "Add").click()
    expect(toast(page)).to_contain_text("cannot be a tag")
    expect(page.get_by_label("Add a tag")).to_have_value("???")
    assert not rules(site)

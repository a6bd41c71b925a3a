"""Keys, other sites, and readers of every kind."""

import pytest
from playwright.sync_api import expect

from tests.web.browsing import assert_accessible, button, settle, toast


def enter(page, key, asked):
    expect(page.locator("#key")).to_contain_text(asked)
    page.get_by_label("Key", exact=True).fill(key)
    page.keyboard.press("Enter")


def test_the_page_asks_for_each_key_when_it_needs_it(page, locked):
    page.goto(f"{locked.url}/?view=tags&slug=pumps")
    enter(page, "wrong", "This index needs a key.")
    enter(page, "reader", "That key is not right.")
    button(page, "Block").click()
    enter(page, "wri:ter", "This needs the write key.")
    button(page, "Unblock").click()
    expect(toast(page)).to_contain_text("Unblocked")


def test_a_mistyped_write_key_leaves_the_page_reading(page, locked):
    page.goto(f"{locked.url}/?view=tags&slug=cars")
    enter(page, "reader", "This index needs a key.")
    button(page, "Block").click()
    enter(page, "wrong", "This needs the write key.")
    expect(page.locator("#key")).to_contain_text("That key is not right.")
    with page.expect_response("**/status?") as refreshed:
        button(page, "Cancel").click()
    assert refreshed.value.ok
    expect(toast(page)).to_contain_text("That key is not right.")
    page.get_by_role("link", name="Search").click()
    expect(page.locator(".hit")).to_have_count(10)
    expect(page.locator("#key")).to_be_hidden()


def test_a_declined_key_is_not_asked_for_again_until_the_user_tries(page, locked):
    page.goto(locked.url)
    button(page, "Cancel").click()
    expect(page.get_by_role("alert")).to_contain_text("This index needs a key.")
    page.wait_for_timeout(3500)
    expect(page.locator("#key")).to_be_hidden()
    button(page, "Try again").click()
    enter(page, "reader", "This index needs a key.")
    expect(page.locator(".hit")).to_have_count(10)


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


@pytest.mark.parametrize(
    "view",
    [
        "q=jagaur&tag=Big+cats",
        "q=jaguar&doc=jaguar-range",
        "view=compare&q=jaguar",
        "view=text#text=A+heat+pump+is+quiet+in+winter.",
        "view=tags",
        "view=tags&slug=dividend",
        "view=review",
    ],
)
def test_each_view_fits_a_phone_and_axe_finds_nothing_serious(page, site, view):
    site.client.post("/tags/payout/merge", json={"into": "dividend"})
    page.goto(f"{site.url}/?{view}")
    settle(page)
    page.evaluate("document.querySelector('.why')?.toggleAttribute('open')")
    assert_accessible(page)

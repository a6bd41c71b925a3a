"""A pasted draft."""

import pytest
from playwright.sync_api import expect

from tests.web.browsing import button, settle, tab_to

RUSSIAN = (
    "Верховный суд отменил приговор. Судья отказался говорить с прессой. "
    "В Верховном суде считают, что суду нужен новый приговор. Решение Верховного суда вступило в силу."
)


def paste(page, site, text):
    """The marked pieces, each with its keyphrase."""
    page.goto(f"{site.url}/?view=text")
    page.get_by_label("Text").fill(text)
    button(page, "Find keyphrases").click()
    expect(page.locator(".prose mark").first).to_be_visible()
    return {(mark.inner_text(), mark.get_attribute("title")) for mark in page.locator(".prose mark").all()}


def test_a_draft_gets_its_keyphrases_and_the_portals_tags_by_keyboard(page, site):
    text = "😀 Heat pumps save money. A heat pump is quiet, and a heat pump replaces a gas boiler."
    page.goto(f"{site.url}/?view=text")
    tab_to(page, page.get_by_label("Text"))
    page.keyboard.insert_text(text)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".prose mark.colour-0")).to_have_text(["Heat pumps", "heat pump", "heat pump"])
    page.reload()
    tags = [tag["label"] for tag in site.client.post("/classify", json={"text": text}).json()["tags"]]
    assert "Heat pumps" in tags
    expect(page.locator(".chip a")).to_have_text(tags)


def test_russian_forms_are_marked_and_a_judge_is_no_court(page, site):
    marks = paste(page, site, RUSSIAN)
    courts = {piece for piece, phrase in marks if phrase.lower() == "верховный суд"}
    assert courts >= {"Верховный суд", "Верховном суде", "Верховного суда"}
    assert all(phrase.lower() == "судья" for piece, phrase in marks if piece == "Судья")


def test_francs_are_not_france(page, site):
    marks = paste(page, site, "France will spend two billion francs. The francs go to farms in France.")
    assert {piece for piece, phrase in marks if phrase == "France"} == {"France"}


def test_html_is_marked_in_its_cleaned_text(page, site):
    html = (
        "<html><style>.pump { color: red } /* heat pump */</style><p>A <b>heat pump</b> is quiet.</p></html>"
    )
    assert ("heat pump", "heat pump") in paste(page, site, html)
    expect(page.locator(".prose")).to_have_text("A heat pump is quiet.")


@pytest.mark.parametrize("repeats", [1, 700])
def test_a_draft_outlives_a_failure_and_a_change_of_method(page, site, repeats):
    text = "A heat pump is quiet in winter. " * repeats
    page.goto(f"{site.url}/?view=text&top=5000")
    page.get_by_label("Text").fill(text)
    button(page, "Find keyphrases").click()
    expect(page.get_by_role("alert")).to_contain_text("top")
    page.get_by_label("Method").select_option("fast")
    page.get_by_label("At most").select_option("5")
    settle(page)
    expect(page.locator(".keyphrases")).to_contain_text("heat pump")
    expect(page.get_by_label("Text")).to_have_value(text)

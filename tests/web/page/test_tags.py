"""The tags, their edits, and the review list."""

import pytest
from playwright.sync_api import expect

from gistrank.index import Index
from tests.web.browsing import DESK, PHONE, button, rules, settle, tab_to, toast


def edit(site, name, kind, **body):
    return site.client.post(f"/tags/{name}/{kind}", json=body).raise_for_status()


def open_tag(page, site, slug):
    page.goto(f"{site.url}/?view=tags&slug={slug}")
    settle(page)
    return page.get_by_label("Tag", exact=True)


def test_two_tags_are_merged_and_the_merge_is_undone_by_keyboard(page, site):
    page.goto(f"{site.url}/?view=tags")
    settle(page)
    page.keyboard.press("/")
    page.keyboard.type("veloc")
    expect(page.locator(".tags a")).to_have_count(1)
    tab_to(page, page.locator(".tags a"))
    page.keyboard.press("Enter")
    tab_to(page, page.get_by_label("Merge into"))
    page.keyboard.type("bicy")
    expect(page.get_by_role("listbox")).to_contain_text("bicycle")
    for key in ("ArrowDown", "Enter", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".sheet")).to_contain_text("4 documents")
    assert site.client.get("/tags/bicycle").json()["aliases"] == ["velocipede"]

    tab_to(page, page.get_by_role("link", name="Close"))
    page.keyboard.press("Enter")
    tab_to(page, button(page.locator(".side"), "Undo"))
    page.keyboard.press("Enter")
    expect(toast(page)).to_contain_text("Undone: Merged “velocipede” into “bicycle”")
    assert site.client.get("/tags/bicycle").json()["count"] == 2


def test_a_merged_name_can_be_split_off_and_a_variant_cannot(page, site):
    for name in ("payout", "share-yield"):
        edit(site, name, "merge", into="dividend")
    panel = open_tag(page, site, "dividend")
    expect(panel.locator("span.chip")).to_have_text(["dividends", "payout×", "share yield×"])
    button(panel, "Split off payout").click()
    expect(panel.locator("span.chip")).to_have_text(["dividends", "share yield×"])


@pytest.mark.parametrize("kind", ["block", "merge"])
def test_an_edit_holds_when_an_earlier_rename_is_undone(page, site, kind):
    panel = open_tag(page, site, "tandem")
    panel.get_by_label("New label").fill("Twin cycle")
    button(panel, "Rename").click()
    expect(panel.locator("h2")).to_have_text("Twin cycle")
    panel.get_by_label("Merge into").fill("bicycle")
    button(panel, kind.title()).click()
    expect(toast(page)).to_contain_text(kind.title())
    page.get_by_role("link", name="Close").click()
    button(page.locator(".rows li", has_text="Renamed"), "Undo").click()
    expect(toast(page)).to_contain_text("Undone: Renamed")
    assert [rule["kind"] for rule in rules(site)] == [kind]
    tag = site.client.get("/tags/tandem", follow_redirects=True).json()
    assert tag["blocked"] if kind == "block" else (tag["label"], tag["count"]) == ("bicycle", 4)


def test_a_rename_leaves_no_dead_address(page, site):
    renamed = edit(site, "tandem", "rename", label="Twin cycle").json()
    panel = open_tag(page, site, "tandem")
    expect(panel).to_contain_text("“tandem” now leads to this tag")
    expect(panel.locator("span.chip")).to_have_text(["tandem"])
    site.client.delete(f"/vocabulary/rules/{renamed['rule']}")
    expect(open_tag(page, site, "twin-cycle")).to_contain_text("2 documents")


@pytest.mark.parametrize("kind", ["Block", "Merge", "Rename"])
def test_an_edit_of_a_tag_that_has_changed_meanwhile_is_refused(page, site, kind):
    panel = open_tag(page, site, "velocipede")
    edit(site, "velocipede", "merge", into="bicycle")
    panel.get_by_label("New label").fill("Old cycles")
    panel.get_by_label("Merge into").fill("tandem")
    with page.expect_response(lambda response: response.request.method == "POST") as answer:
        button(panel, kind).click()
    assert answer.value.status == 409 and len(rules(site)) == 1
    expect(toast(page)).to_contain_text("bicycle")
    expect(panel.locator("h2")).to_have_text("bicycle")
    expect(panel.get_by_label("Merge into")).to_have_value("tandem")
    expect(panel.get_by_label("New label")).to_have_value("Old cycles")


@pytest.mark.parametrize("pause", [0, 400], ids=["before the answer", "after it"])
@pytest.mark.parametrize("kind", ["Undo", "Block", "Merge"])
def test_a_double_click_is_one_action(page, site, kind, pause):
    for name in ("payout", "crude-oil"):
        edit(site, name, "block")
    page.goto(f"{site.url}/?view=tags{'&slug=velocipede' * (kind != 'Undo')}")
    if kind == "Merge":
        page.get_by_label("Merge into").fill("bicycle")
    button(page, kind).first.hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(pause)
    expect(toast(page)).to_contain_text(kind)
    settle(page)
    assert len(rules(site)) == (1 if kind == "Undo" else 3)


def test_a_tag_is_found_by_any_word_in_the_chosen_list(page, site):
    edit(site, "crude-oil", "block")
    page.goto(f"{site.url}/?view=tags")
    for typed, show, found in (
        ("C++", "published", ["C++"]),
        ("oil", "all", ["oil lamp"]),
        ("oil", "blocked", ["crude oil"]),
        ("oil", "published", []),
    ):
        page.get_by_label("Find a tag").fill(typed)
        page.get_by_label("Show").select_option(show)
        expect(page.locator(".tags a")).to_have_text(found)


def test_the_oldest_of_22_edits_can_be_undone(page, site):
    for number in range(22):
        edit(site, f"unused {number}", "block")
    page.goto(f"{site.url}/?view=tags")
    page.get_by_role("link", name="Show more of 22").click()
    button(page.locator(".rows li", has_text="“unused 0”"), "Undo").click()
    expect(toast(page)).to_contain_text("Undone")
    assert [rule["tags"] for rule in rules(site)] == [[f"unused {number}"] for number in range(1, 22)]
    page.get_by_label("Find an edit").fill("unused 17")
    expect(button(page.locator(".side"), "Undo")).to_have_count(1)


def test_every_suggested_merge_shows_and_can_be_taken_or_dismissed(page, site):
    with Index(site.store) as index:
        pairs = [pair.split("|") for pair in index.generation.facet("similar", limit=14)]
    site.client.put("/documents/pairs", json={"text": "A list.", "tags": [n for pair in pairs for n in pair]})
    count = len(site.client.get("/vocabulary/suggestions?top=1000").json()["suggestions"])
    assert count > 10
    page.goto(f"{site.url}/?view=tags")
    card = page.locator(".card", has_text="Suggested merges")
    card.get_by_role("link", name="Show more").click()
    expect(card.locator("li")).to_have_count(min(count, 20))
    for kind in ("Dismiss", "Merge"):
        pair = card.locator("li span").first.inner_text()
        button(card, kind).first.click()
        expect(card.get_by_text(pair, exact=True)).to_have_count(0)
    assert [rule["kind"] for rule in rules(site)] == ["distinct", "merge"]
    site.client.delete("/documents/pairs")


@pytest.mark.parametrize("size", [PHONE, DESK], ids=["phone", "desk"])
def test_the_46th_tag_opens_in_view(page, site, size):
    page.set_viewport_size(size)
    page.goto(f"{site.url}/?view=tags&show=all")
    link = page.locator(".tags a").nth(45)
    link.click()
    expect(page.locator(".sheet h2")).to_have_text(link.inner_text())
    expect(page.locator(".sheet h2")).to_be_in_viewport()
    page.get_by_role("link", name="Close").click()
    expect(link).to_be_in_viewport()
    expect(link).to_be_focused()


def test_tags_show_their_origin_and_house_tags_their_precision_and_recall(page, site):
    score = next(one for one in site.client.get("/vocabulary/model").json()["scores"] if one["right"])
    page.goto(f"{site.url}/?view=tags&q={score['label']}")
    row = page.locator(".tags tr", has=page.get_by_role("link", name=score["label"], exact=True))
    expect(row).to_contain_text("house")
    expect(row.locator("td:nth-child(n+4)")).to_have_text(
        [f"{score[n]:.0%}" for n in ("precision", "recall")]
    )
    page.goto(f"{site.url}/?view=tags&origin=discovered")
    expect(page.locator(".tags .badge").first).to_be_visible()
    assert set(page.locator(".tags .badge").all_inner_texts()) == {"discovered"}


def test_one_key_answers_a_doubt_and_learning_takes_it_in(page, site):
    first, second, third, *_ = site.client.get("/vocabulary/review").json()["assignments"]
    model = site.client.get("/vocabulary/model").json()["model"]
    page.goto(f"{site.url}/?view=review")
    focused = page.locator(".doubts > li:focus")
    for doubt, key, said in ((first, "a", "Assigned"), (second, "d", "Dismissed"), (third, "a", "Assigned")):
        expect(focused.locator("b")).to_have_text(doubt["label"])
        page.keyboard.press(key)
        expect(toast(page)).to_contain_text(f"{said} “{doubt['label']}”")
    page.keyboard.press("u")
    expect(toast(page)).to_contain_text("Undone")
    assert [(rule["kind"], rule["document"]) for rule in rules(site)] == [
        ("assign", first["document"]),
        ("dismiss", second["document"]),
    ]
    expect(page.get_by_text("It has yet to learn")).to_be_visible()
    tab_to(page, button(page, "Learn now"))
    page.keyboard.press("Enter")
    expect(toast(page)).to_contain_text(f"Learned model {model + 1}")
    expect(page.get_by_text("It has yet to learn")).to_have_count(0)


def test_an_edit_that_gets_no_answer_says_so_and_keeps_what_was_typed(page, site):
    panel = open_tag(page, site, "tandem")
    panel.get_by_label("New label").fill("Twin cycle")
    page.context.set_offline(True)
    button(panel, "Rename").click()
    expect(toast(page)).to_contain_text("does not answer")
    expect(panel.get_by_label("New label")).to_have_value("Twin cycle")
    assert not rules(site)

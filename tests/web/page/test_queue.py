"""The queue, on a Redis with a password and TLS."""

import shlex
import time
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from benchmarks.faults import Worker
from scripts.servers import Redis
from tests.web.browsing import PHONE, assert_accessible, button, tab_to, toast
from tests.web.serving import Served

LONG = "https://example.org/" + "a-long-path-" * 20
IDS = [*(f"d{number}" for number in range(299)), LONG]


@pytest.fixture(scope="module")
def queued(browser, tmp_path_factory):
    """A service with 300 documents, and the worker that its page advised."""
    store = tmp_path_factory.mktemp("queued") / "my portal.db"
    with ExitStack() as stack, browser.new_context() as context:
        redis = stack.enter_context(Redis(password="hunter2", tls=True))
        options = {"max_backlog_bytes": 100_000, "learning": "manual"}
        served = stack.enter_context(Served(store, "--queue", "--broker", redis.url, **options))
        page = context.new_page()
        page.goto(f"{served.url}/?view=queue")
        expect(page.locator(".about")).to_contain_text(" 0 documents")
        served.client.post(
            "/documents", json=[{"id": id, "text": "A note."} for id in IDS]
        ).raise_for_status()
        served.command = page.locator(".command").inner_text()
        _, _, _, store, _, broker = shlex.split(served.command.replace("USER:PASSWORD", ":hunter2"))
        stack.enter_context(Worker(store, broker, env={"GISTRANK_LEARNING": "manual"}))
        expect(page.locator(".about")).to_contain_text("300 documents", timeout=120_000)
        page.close()
        yield served


def finish(served, documents):
    job = served.client.post("/documents", json=documents).raise_for_status().json()["job"]
    while served.client.get(f"/jobs/{job}").json()["pending"]:
        time.sleep(0.05)
    return job


def fail(served, ids, text="It had no version before."):
    """These are then the only failures."""
    while served.client.get("/jobs").json()["backlog"]:
        time.sleep(0.05)
    served.client.post("/discard", json={}).raise_for_status()
    return finish(served, [{"id": id, "text": text, "version": 2} for id in ids])


def jobs(served):
    return [job["id"] for job in served.client.get("/jobs").json()["jobs"]]


def test_the_advised_command_serves_this_index_and_the_header_follows(queued):
    assert queued.command.startswith("gistrank worker --store ") and "--broker 'rediss://" in queued.command
    assert "hunter2" not in queued.client.get("/jobs").text + queued.log
    assert queued.client.get("/status").json()["documents"] >= 300


def test_a_job_tells_its_outcome_and_opens_with_its_causes(page, queued):
    done = finish(queued, [{"id": "versioned", "text": "One text.", "version": 5}])
    clashed = finish(queued, [{"id": "versioned", "text": "Another text.", "version": 5}])
    failed = fail(queued, ["d0", LONG])
    page.goto(f"{queued.url}/?view=queue")
    for job, outcome in ((done, "done"), (clashed, "1 version conflict"), (failed, "failed")):
        expect(page.locator("li", has_text=job).locator(".badge")).to_have_text([outcome])
    assert_accessible(page)
    for job in (clashed, failed):
        documents = queued.client.get(f"/jobs/{job}").json()["documents"]
        tab_to(page, page.get_by_role("link", name=job))
        page.keyboard.press("Enter")
        expect(page.locator("#job li")).to_have_text(
            [f"{d['id']}{d['cause']}{d['status']}" for d in documents]
        )
        if job == failed:
            assert_accessible(page)
        page.keyboard.press("Escape")
        expect(page).to_have_url(f"{queued.url}/?view=queue")


def test_a_refresh_keeps_the_focus_the_selection_and_the_scroll(page, queued):
    fail(queued, IDS[:30])
    page.goto(f"{queued.url}/?view=queue")
    row = page.locator(".failures li").nth(3)
    tab_to(page, button(row, "Retry"))
    id = row.locator("b").inner_text()
    row.locator("b").evaluate("name => getSelection().selectAllChildren(name)")
    page.mouse.wheel(0, 200)
    newer = finish(queued, [{"id": "later", "text": "A later note."}])
    expect(page.get_by_role("link", name=newer)).to_be_attached()
    assert page.evaluate("[String(getSelection()), scrollY]") == [id, 200]
    page.keyboard.press("Enter")
    expect(toast(page)).to_contain_text("Queued 1 document again")
    assert [one["id"] for one in queued.client.get(f"/jobs/{jobs(queued)[0]}").json()["documents"]] == [id]


def test_a_double_click_retries_one_document(page, queued):
    failed = fail(queued, IDS[:5])
    page.goto(f"{queued.url}/?view=queue")
    button(page, "Retry").first.dblclick(delay=150)
    expect(toast(page)).to_contain_text("Queued 1 document again")
    assert jobs(queued)[1] == failed


def test_126_failures_are_told_and_a_long_id_leaves_retry_on_a_phone(page, queued):
    fail(queued, IDS[:125])
    finish(queued, [{"id": LONG, "text": "It had no version before.", "version": 2}])
    page.set_viewport_size(PHONE)
    page.goto(f"{queued.url}/?view=queue")
    expect(page.get_by_text("The newest 100 of 126 failed documents")).to_be_visible()
    retry = button(page.locator(".failures li", has_text=LONG), "Retry").bounding_box()
    assert retry["x"] + retry["width"] <= PHONE["width"]


def test_a_full_queue_is_told_and_discarding_frees_it(page, queued):
    fail(queued, IDS[:2], "Words. " * 8000)
    assert queued.client.post("/documents", json={"text": "No room."}).status_code == 429
    page.goto(f"{queued.url}/?view=queue")
    expect(page.get_by_text("The queue is full")).to_be_visible()
    page.once("dialog", lambda question: question.dismiss())
    button(page, "Discard all").click()
    assert queued.client.get("/jobs").json()["failed"] == 2
    page.once("dialog", lambda question: question.accept())
    button(page, "Discard all").click()
    expect(toast(page)).to_contain_text("Discarded 2 documents")
    expect(page.get_by_text("The queue is full")).to_have_count(0)


@pytest.mark.parametrize("route", ["/retry", "/discard"])
def test_an_unknown_job_is_not_found(queued, route):
    assert queued.client.post(route, json={"job": "string"}).status_code == 404

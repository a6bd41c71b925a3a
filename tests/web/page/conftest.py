import re
import shutil
from importlib.resources import files

import pytest
from playwright.sync_api import expect, sync_playwright

from gistrank.index import Index
from gistrank.readers.paths import read
from tests.web.serving import Served

FILLER = "Paragraph {} of the minutes records that the committee adjourned for lunch.\n\n"
TAGGED = {
    "bicycle": 2,
    "velocipede": 2,
    "tandem": 2,
    "dividend": 3,
    "dividends": 1,
    "payout": 2,
    "share yield": 2,
    "takeover bid": 2,
    "takeover bids": 1,
    "crude oil": 2,
    "C++": 2,
    "oil lamp": 1,
}


@pytest.fixture(scope="package")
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
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note.text))
        page.on(
            "request", lambda sent: re.match("data:|http://127.0.0.1:", sent.url) or faults.append(sent.url)
        )
        yield page
    assert not faults


@pytest.fixture(scope="package")
def site_file(tmp_path_factory):
    """The demo, a long document, and tags to edit."""
    path = tmp_path_factory.mktemp("page") / "site.db"
    articles = [record.data for record in read([str(files("gistrank") / "sample" / "articles.jsonl")])]
    minutes = "".join(map(FILLER.format, range(430))) + "At last a quokka (sic) was elected.\n\nThe end."
    notes = [
        {"id": f"{tag}-{number}", "text": f"Note {number} on the {tag}.", "tags": [tag]}
        for tag, count in TAGGED.items()
        for number in range(count)
    ]
    with Index(path) as index:
        index.ingest([*articles, {"id": "minutes", "title": "Minutes", "text": minutes}, *notes])
    return path


@pytest.fixture(scope="package")
def site_service(site_file, tmp_path_factory):
    with Served(shutil.copy(site_file, tmp_path_factory.mktemp("site")), learning="manual") as served:
        yield served


@pytest.fixture
def site(site_service):
    """A service whose edits are undone after the test."""
    yield site_service
    for rule in reversed(site_service.client.get("/vocabulary/rules").json()["rules"]):
        site_service.client.delete(f"/vocabulary/rules/{rule['id']}").raise_for_status()

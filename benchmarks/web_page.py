"""The web page in Chromium, on a made-up portal with 50,000 tags and 1,000 edits in force:
the seconds from a user's action until the page has shown all of its outcome."""

import random
import shutil
import statistics
import time
from itertools import product

from playwright.sync_api import expect, sync_playwright

from benchmarks import indexes
from gistrank.index import Index
from tests.web.browsing import button
from tests.web.serving import Served

TAGS, EDITS, TAGS_A_DOCUMENT, ROUNDS = 50_000, 1000, 25, 3
WORDS = ["".join(parts) + "k" for parts in product("bdgmprt", "aiou", "lnvz", "aou")]
NAMES = [" ".join(pair) for pair in random.Random(0).sample(list(product(WORDS, WORDS)), TAGS)]


def documents():
    """Each tag has two."""
    for copy in range(2):
        names = random.Random(copy).sample(NAMES, TAGS)
        for start in range(0, TAGS, TAGS_A_DOCUMENT):
            tags = names[start : start + TAGS_A_DOCUMENT]
            text = f"The harbour council met to discuss {tags[0]} and {tags[1]}."
            yield {"id": f"{copy}-{start}", "title": tags[0], "text": text, "tags": tags, "desk": start % 7}


def build(path):
    with Index(path) as index:
        index.ingest(documents())
        vocabulary = index.vocabulary
        edits = (
            lambda number: vocabulary.merge(NAMES[number], into=NAMES[-number - 1]),
            lambda number: vocabulary.rename(NAMES[number], f"Subject {number}"),
            lambda number: vocabulary.block(NAMES[number]),
            lambda number: vocabulary.assign("0-0", NAMES[number]),
        )
        for number in range(EDITS):
            edits[number % len(edits)](number)


def steps(page, url, name):
    """Each gives its name once it has been started."""
    for view in ("", "q=harbour", "view=compare&q=harbour", "view=text#text=The+council+met.", "view=review"):
        page.goto(f"{url}/?{view}")
        yield f"open /?{view}"
    page.goto(f"{url}/?doc=1-0")
    yield "open a document"
    page.get_by_label("Add a tag").fill(name)
    button(page, "Add").click()
    yield "add a tag to it"
    page.goto(f"{url}/?view=tags")
    yield "open Tags"
    page.get_by_role("link", name="Next").click()
    yield "turn the page"
    page.get_by_label("Find a tag").fill(name)
    page.wait_for_url("**q=*")
    yield "find a tag"
    page.locator(".tags a").first.click()
    yield "open it"
    button(page, "Block").click()
    yield "block it"
    page.get_by_role("link", name="Close").click()
    yield "list the edits"
    button(page.locator(".side"), "Undo").first.click()
    yield "undo one"


def measure(page, served):
    seconds = {}
    for name in NAMES[EDITS : EDITS + ROUNDS]:
        started = time.perf_counter()
        for step in steps(page, served.url, name):
            busy = "[aria-busy=true], [aria-disabled=true]"
            page.wait_for_function(f"() => !document.querySelector('{busy}')", timeout=300_000)
            seconds.setdefault(step, []).append(time.perf_counter() - started)
            expect(page.locator("[role=alert], [data-failed]")).to_have_count(0)
            started = time.perf_counter()
    for step, times in seconds.items():
        print(f"  {step:<44}{statistics.median(times):6.2f} s ({min(times):.2f} to {max(times):.2f})")


def main():
    with indexes.work_folder(indexes.arguments(__doc__).parse_args().work) as work:
        if not (kept := work / "many-tags.db").exists():
            build(unfinished := work / "many-tags-unfinished.db")
            unfinished.rename(kept)
        with Served(shutil.copy(kept, work / "many-tags-edited.db")) as served, sync_playwright() as driver:
            tags, rules = served.client.get("/tags?top=1"), served.client.get("/vocabulary/rules")
            print(f"{tags.json()['total']:,} published tags, {len(rules.json()['rules']):,} edits")
            measure(driver.chromium.launch(executable_path=shutil.which("chromium")).new_page(), served)


if __name__ == "__main__":
    main()

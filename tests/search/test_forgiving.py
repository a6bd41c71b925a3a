"""Queries as people type them: mistyped, unfinished, pasted, or a name from code."""

import pytest

from gistrank.index import Index
from gistrank.ranking.boosts import TITLE

PAGES = {
    "gc": ("Garbage collection", "The collector frees memory that no object refers to."),
    "bins": ("Bin days", "Garbage is picked up on Mondays. Put your garbage out early."),
    "itertools": ("itertools", "Functions that create iterators."),
    "v8": ("Compilers", "TurboFan optimises hot code, and the heat pump hums."),
    "portigal": ("Ten questions for Steve Portigal", "An interview about interviewing."),
    "port": ("Harbour news", "Questions were asked about the port, and the port answered the questions."),
    "invoice": ("Billing", "Read the file first.\n\n```js\nconst head = parseInvoiceHeader(file);\n```"),
    "flag": ("Syncing", "Try it out first.\n\n```sh\nsync --dry-run --max_depth 2\n```"),
    "dry": ("A dry run", "We did a dry run of the launch, and then another dry run at max depth."),
    "release": ("Changes", "Fixed in v3.11.2."),
    "snake": ("The python", "A python is a snake."),
    "language": ("Python", "Python is a programming language."),
}


@pytest.fixture
def site(location):
    with Index(location) as index:
        index.ingest(
            {"id": id, "title": title, "text": text, "format": "markdown"}
            for id, (title, text) in PAGES.items()
        )
        yield index


def ids(page):
    return [hit.id for hit in page.hits]


def test_unknown_words_are_searched_by_what_they_stand_for_and_the_page_says_so(site):
    for typed, meant, id in [
        ("garbge colection", "garbage collection", "gc"),
        ("Garbage collectino", "Garbage collection", "gc"),
        ("iterto", "itertools", "itertools"),
        ("karbage collection", "garbage collection", "gc"),
        ("heet pump", "heat pump", "v8"),
        ("wereasked", "were asked", "port"),
        ("iter tools", "itertools", "itertools"),
    ]:
        for mode in ("hybrid", "lexical"):
            page = site.search(typed, mode=mode)
            assert (ids(page)[0], page.suggestion) == (id, meant), typed
            assert meant in page.notes[0]
    assert site.search("garbge colection", mode="lexical", as_typed=True).total == 0
    assert site.search("garbage collection").notes == site.search("stake").notes == ()
    for as_typed, least, most in ((False, 0.9, 1), (True, 0, 0.5)):  # "port" is a word of the index too
        hits = site.search("questions port", mode="lexical", as_typed=as_typed, explain=True).hits
        best, steps = hits[0].explanation.lexical, {h.id: h.explanation.steps for h in hits}["portigal"]
        assert least < next(step.score for step in steps if step.name == "title") / best / TITLE <= most


def test_code_is_found_whole_and_by_its_parts_and_highlighted(site):
    for query, id, marked in [
        ("parseInvoiceHeader", "invoice", "parseInvoiceHeader"),
        ("InvoiceHeader", "invoice", "InvoiceHeader"),
        ("invoice header", "invoice", "InvoiceHeader"),
        ("--dry-run", "flag", "--dry-run"),
        ("turbo fan", "v8", "TurboFan"),
        ("3.11", "release", "3.11"),
        ("3.11.2", "release", "3.11.2"),
    ]:
        hit = site.search(query).hits[0]
        assert (hit.id, [hit.snippet[start:end] for start, end in hit.highlights]) == (id, [marked]), query
    assert ids(site.search("dry run"))[0] == "dry"


def test_unwanted_words_quotes_that_match_nothing_and_pasted_text(site):
    for mode in ("hybrid", "lexical", "semantic"):
        found = ids(site.search("python -snakes", mode=mode))
        assert found[0] == "language" and "snake" not in found
    page = site.search('"memory collector"')
    assert ids(page)[0] == "gc" and "without them" in page.notes[0]
    assert site.search('"memory collector"', as_typed=True).total == 0
    abstract = 'We study how a collector frees "unreachable" memory -that of dead objects- in programs. ' * 25
    assert ids(site.search(abstract))[0] == "gc"
    longest = " ".join(f"w{number}" for number in range(1020)) + " collector"
    assert ids(site.search(longest, mode="lexical", filters="lang!=fr", facets=3)) == ["gc"]


def test_titles_are_completed_from_their_start_and_from_any_word(site):
    def titles(typed):
        return [title.id for title in site.searcher.suggest(typed).titles]

    assert titles("g") == titles("Garbage c") == titles("collect") == ["gc"]
    assert titles("steve por") == ["portigal"]
    assert titles("pyth") == ["language", "snake"]
    assert titles("memory") == titles(" ") == []

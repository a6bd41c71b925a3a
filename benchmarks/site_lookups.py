"""A documentation site as a portal, with look-ups made by program from its titles and listings."""

import random
import re
import string
from collections import Counter
from pathlib import Path

import lxml.html

LOOKUPS = 100  # of each kind
_WORD = re.compile(r"\b[a-z]{6,}\b")
_NAME = re.compile(r"\b(?:[a-z]{2,}(?:_[a-z]{2,})+|[a-z]{2,}(?:[A-Z][a-z]{2,})+)\b")
_LISTS_OF_PAGES = ("genindex", "py-modindex", "contents", "search")  # Sphinx's


def read_site(folder: Path) -> tuple[list[dict], list[dict]]:
    """Every page as it was saved, and look-ups: two words that no other title has together, as they are,
    each with a slip, and with the second cut to four letters; and a name that only one page has."""
    rng, documents, listings = random.Random(0), [], []
    for path in sorted(folder.rglob("*.html")):
        page = lxml.html.fromstring(markup := path.read_text("utf-8"))
        if not path.name.startswith(_LISTS_OF_PAGES) and (heading := page.find(".//h1")) is not None:
            title = " ".join(heading.text_content().replace("¶", "").split())
            documents.append(
                {"id": str(path.relative_to(folder)), "title": title, "text": markup, "format": "html"}
            )
            listings.append(" ".join(listing.text_content() for listing in page.iter("pre")))
    titles = [list(dict.fromkeys(_WORD.findall(document["title"].lower()))) for document in documents]
    pages = Counter(name for page in as_text(documents) for name in set(_NAME.findall(page["text"])))
    named, coded = [], []
    for document, words, listing in zip(documents, titles, listings, strict=True):
        if len(words) > 1:
            pair = sorted(rng.sample(words, 2), key=words.index)
            if sum(set(pair) <= set(other) for other in titles) == 1:
                named.append((document["id"], *pair))
        if names := sorted(name for name in set(_NAME.findall(listing)) if pages[name] == 1):
            coded.append({"kind": "code", "query": rng.choice(names), "id": document["id"]})
    lookups = rng.sample(coded, min(LOOKUPS, len(coded)))
    for id, one, other in rng.sample(named, min(LOOKUPS, len(named))):
        queries = {
            "clean": f"{one} {other}",
            "mistyped": f"{_mistyped(one, rng)} {_mistyped(other, rng)}",
            "half typed": f"{one} {other[:4]}",
        }
        lookups += [{"kind": kind, "query": query, "id": id} for kind, query in queries.items()]
    return documents, lookups


def as_text(documents: list[dict]) -> list[dict]:
    """For the peers, which read no HTML: the text of each page's main part."""
    pages = (lxml.html.fromstring(document["text"]) for document in documents)
    mains = (next(iter(page.xpath("//main | //*[@role='main']")), page) for page in pages)
    return [document | {"text": main.text_content()} for document, main in zip(documents, mains, strict=True)]


def _mistyped(word: str, rng: random.Random) -> str:
    """A letter after the first is dropped, doubled, changed, or swapped with the next."""
    at = rng.randrange(1, len(word) - 1)
    here, following = word[at], word[at + 1]
    slips = [
        following,
        here + here + following,
        rng.choice(string.ascii_lowercase) + following,
        following + here,
    ]
    return word[:at] + rng.choice([slip for slip in slips if slip != here + following]) + word[at + 2 :]

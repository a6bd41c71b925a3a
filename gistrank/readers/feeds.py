"""RSS and Atom feeds, a document an item."""

import io
import re
import time
from collections.abc import Iterator
from typing import Any

import feedparser

from gistrank.dates import is_date
from gistrank.errors import InputError
from gistrank.readers.source import Record, Source
from gistrank.records import Json

_END = re.compile(r"</(?:\w+:)?(?:rss|feed|RDF)\s*>")
_ITEM_END = re.compile(r".*</(?:\w+:)?(?:item|entry)\s*>", re.DOTALL)
_DECLARATION = re.compile(r"\A\s*(?:<\?xml[^>]*>)?")


def read_feed(source: Source) -> Iterator[Record]:
    """Feeds are often a little malformed, and feedparser reads them all the same."""
    text = _DECLARATION.sub("", source.whole_text(source.file_limit))
    if cut := not _END.search(text):
        text = whole[0] if (whole := _ITEM_END.match(text)) else ""
    # A stream, since feedparser would take a string for an address to fetch.
    feed = feedparser.parse(io.BytesIO(text.encode()), sanitize_html=False)
    for number, entry in enumerate(feed.entries, 1):
        yield Record(f"{source.name}:{number}", _document(entry), "feed item")
    if cut:
        raise InputError(f"ends before its feed does, so only {len(feed.entries)} whole items were read")


def _document(entry: Any) -> Json:
    contents = [part.value for part in entry.get("content", ())]
    text = max(contents, key=len, default="") or entry.get("summary", "")
    found = {
        "id": entry.get("id") or entry.get("link"),
        "url": entry.get("link"),
        "date": _date(entry),
        "tags": [label for tag in entry.get("tags", ()) if (label := tag.get("label") or tag.get("term"))],
        "author": entry.get("author"),
        "summary": entry.get("summary") != text and entry.get("summary"),
    }
    return {"title": entry.get("title", ""), "text": text} | {key: v for key, v in found.items() if v}


def _date(entry: Any) -> str | None:
    """As it is written, unless only feedparser can read it. One that nobody can read stays as metadata."""
    name = next((name for name in ("published", "updated") if name in entry), None)
    if name is None:
        return None
    parsed = entry.get(f"{name}_parsed")
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", parsed) if parsed and not is_date(entry[name]) else entry[name]

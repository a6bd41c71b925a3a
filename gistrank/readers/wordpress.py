"""A WordPress export (WXR), a document for each published post or page."""

import logging
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from gistrank.errors import InputError
from gistrank.readers.source import Record, Source
from gistrank.records import Json

_NO_CONTENT = re.compile(
    r"attachment|revision|nav_menu_item|custom_css|customize_\w+|oembed_cache|wp_\w+|acf-.*"
)
_NO_XML = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufeff\ufffe\uffff]"
)  # which WordPress exports all the same
_CHUNK = 1 << 16


def read_export(source: Source) -> Iterator[Record]:
    withheld = 0
    for number, item in enumerate(_items(source), 1):
        if _NO_CONTENT.fullmatch(_text(item, "post_type")):
            continue
        if _text(item, "status") not in ("publish", "") or _text(item, "post_password"):
            withheld += 1
        else:
            yield Record(f"{source.name}:{number}", _document(item))
    if withheld:
        logging.getLogger(__name__).warning(
            "%s: left out %d drafts, private or password-protected posts.", source.name, withheld
        )


def _items(source: Source) -> Iterator[Element]:
    """One at a time, so that an export may be of any size."""
    parser: XMLPullParser[Element] = XMLPullParser(["end"])
    text, started, held = source.text(), False, 0
    try:
        while chunk := text.read(_CHUNK):
            chunk = _NO_XML.sub(" ", source.mended(chunk))
            parser.feed(chunk if started else chunk.lstrip())
            started, held = True, held + len(chunk)
            if held > source.file_limit:
                raise source.too_large(source.file_limit)
            for *_, element in parser.read_events():
                if isinstance(element, Element) and element.tag == "item":
                    yield element
                    element.clear()
                    held = 0
        parser.close()
    except ParseError as error:
        raise InputError(f"is damaged or cut short, and was not read to its end: {error}") from None


def _document(item: Element) -> Json:
    def terms(domain: str) -> list[str]:
        return [term.text for term in item.findall(f"category[@domain='{domain}']") if term.text]

    encoded = {"excerpt" in part.tag: part.text or "" for part in item.findall("{*}encoded")}
    utc = _text(item, "post_date_gmt")
    found = {
        "id": _text(item, "guid") or _text(item, "link"),
        "url": _text(item, "link"),
        "date": utc if utc[:1] not in ("", "0") else _text(item, "post_date") or _text(item, "pubDate"),
        "tags": terms("post_tag"),
        "categories": terms("category"),
        "author": _text(item, "creator"),
        "excerpt": encoded.get(True),
        "post_type": _text(item, "post_type"),
    }
    page = {"title": _text(item, "title"), "text": encoded.get(False, ""), "format": "html"}
    return page | {key: value for key, value in found.items() if value}


def _text(item: Element, name: str) -> str:
    return item.findtext(f"{{*}}{name}", "").strip()

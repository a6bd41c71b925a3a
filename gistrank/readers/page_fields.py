"""What a web page declares about itself: its address, date, description and author."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

from gistrank.dates import is_date
from gistrank.readers import html

_FIELDS = {
    "url": ("link[rel=canonical]", "meta[property='og:url']"),
    "description": ("meta[name=description i]", "meta[property='og:description']"),
    "author": ("meta[name=author i]",),
}
_DATES = (
    "meta[property='article:published_time'], meta[name='article:published_time']",
    "[itemprop~=datePublished]",
    "meta[name=date i], meta[name=pubdate i], meta[name='dc.date' i], meta[name='dc.date.issued' i]",
    "time[pubdate], time.published, time.entry-date",
)
_REDIRECT = re.compile(r"""0\s*;\s*url\s*=\s*['"]?([^'"]+)""", re.IGNORECASE)
_JSON_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]+)"')
# The dates of comments, of other stories and of the site's footer are not the page's.
_OTHERS = "nav, aside, body > footer, #comments, .comments, .comment, .related, .sidebar"


def page_fields(markup: str) -> dict[str, str]:
    tree = html.parse(markup)
    found = {}
    for field, selectors in _FIELDS.items():
        if value := next(filter(None, _values(tree, selectors)), None):
            found[field] = value
    if found.get("url", "").startswith("file:"):
        del found["url"]
    refresh = next(_values(tree, ("head > meta[http-equiv=refresh i]",)), "")
    if target := _REDIRECT.match(refresh):
        found["redirect_to"] = target[1]  # the name that Jekyll gives it
    if date := next(filter(is_date, _dates(tree)), None):
        found["date"] = date
    return found


def _dates(tree: LexborHTMLParser) -> Iterator[str]:
    """The surest first. A date is never guessed from the prose, where it is more often an event's."""
    for script in tree.css("script[type='application/ld+json']"):
        yield from _JSON_DATE.findall(script.text())
    html.remove([node for node in tree.css(_OTHERS) if node.tag not in ("html", "body")])
    yield from _values(tree, (*_DATES, "article time[datetime]", "time[datetime]"))
    if not tree.css_first("meta[name*=date i], meta[property*=date i], meta[name*=time i]"):
        return
    import htmldate  # which knows some hundred names that publishers give to that `meta`

    head = f"<html>{tree.head.html if tree.head else ''}<body></body></html>"
    yield htmldate.find_date(head, original_date=True, extensive_search=False) or ""


def _values(tree: LexborHTMLParser, selectors: tuple[str, ...]) -> Iterator[str]:
    for selector in selectors:
        for node in tree.css(selector):
            given = node.attributes
            yield (
                given.get("content") or given.get("datetime") or given.get("href") or html.words(node)
            ).strip()

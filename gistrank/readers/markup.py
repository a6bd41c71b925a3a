"""A document's title and text as a reader sees them, without HTML or Markdown.

Markup is assumed only on evidence that prose does not give by chance: `<SRD>`, `List<T>`, `a < b` and
`2 * 3` are text. The parsers are imported when a document needs them.
"""

import html
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import replace
from html.entities import html5
from itertools import chain
from typing import Any

from gistrank.documents import Document, plain_name
from gistrank.errors import InputError
from gistrank.readers.front_matter import front_matter_values, split_front_matter
from gistrank.readers.hyphens import rejoin
from gistrank.readers.shortcodes import WORDPRESS_SIGN, without_wordpress_shortcodes

_ELEMENTS = """a abbr article aside b big blockquote body button caption center cite code dd del details div
dl dt em figcaption figure font footer form h[1-6] head header html i iframe img input ins kbd li link main
mark meta nav o:p ol p pre q s script section small source span strike strong style sub summary sup svg table
tbody td th thead time title tr tt u ul video"""
_NAMES = "|".join(_ELEMENTS.split())
_HTML = re.compile(
    rf"""<(?: /(?:{_NAMES})\s*> | (?:{_NAMES})\s+[\w:-]+=["'\w/#] | [bh]r\s*/> | !--[^<>]*--> | !doctype\ html
    | (?-i:(?:br|hr|p|li)>) (?<!\s<br>(?=\ [a-z])) (?<!\s<hr>(?=\ [a-z])) (?<!\s<p>(?=\ [a-z]))
    | (?<=\S<)br> | (?<=\A<)p> )""",  # "the <br> element" speaks of a tag, and "Acme <BR>" is a ticker
    re.IGNORECASE | re.VERBOSE,
)
_PAGE = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+"
    r"<(?:!doctype html|html|head|body|meta(?=\s\w+=)|title(?=>[^<]*</title>))\b",
    re.I | re.S,
)
_LAID_OUT = re.compile(r"<(?:p|div|br)\b", re.IGNORECASE)
_PARAGRAPH = re.compile(r"<p\b", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]\w{1,30});")

# Each pattern is under a string that it needs, whose absence is much faster to find.
_MARKDOWN_STRUCTURE = {
    "#": re.compile(r"^#{1,6} +(?!of )\S", re.MULTILINE),
    "```": re.compile(r"^[ \t]*```[^`\n]*$", re.MULTILINE),
    "~~~": re.compile(r"^~~~[a-z]+$", re.MULTILINE),
    "]": re.compile(
        r"\]\(<?(?:[a-z]+:|[/#.]|[\w%-]+[./]\w)[^\s()\]]*+[ ()]|^\[[^\]\n]+\]: +(?:http|[/#.])", re.M
    ),
    "!!! ": re.compile(r"^!!! \w+.*\n+    ", re.MULTILINE),
    "??? ": re.compile(r"^\?\?\? \w+.*\n+    ", re.MULTILINE),
    '=== "': re.compile(r'^=== ".*"\n+    ', re.MULTILINE),
    ":::": re.compile(r"^:::[a-z]", re.MULTILINE),
    "{{<": re.compile(r"\{\{< ?\w"),
    "|": re.compile(r"^\|? *:?---+:? *\|[ :|-]*$", re.MULTILINE),
}
_MARKDOWN_TOUCHES = {
    "*": re.compile(r"(?<![\w*])(\*{1,3})\w(?:[^*\n]*[^\s*])?\1(?![\w*])|\*\*[^\x00-\x7f][^*\n]*\*\*"),
    "_": re.compile(r"(?<!\S)(?:_[^\W_][^_\n]*(?<!\s)_|__[^\W_]+ [^_\n]*(?<!\s)__)(?!\w)"),
    "`": re.compile(r"(?<![`\w])`[^`'\s][^`'\n]*(?<!\s)`(?![`\w])"),
    "===": re.compile(r"\S\n===+$", re.MULTILINE),
}
_URL = re.compile(r"\b(?:https?://|www\.)[^\s<>]*[^\s<>.,;:!?)\"']")
_HTML_SIGNS = {"<": _HTML, "[": WORDPRESS_SIGN}
_SHOWN_METADATA = {"description", "summary", "excerpt", "abstract", "subtitle", "deck", "lead", "caption"}
_SHOWN_METADATA |= {"author", "authors", "byline", "creator", "keywords", "category", "categories"}
_LIGATURE = re.compile(r"[\ufb00-\ufb06]")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*[A-Za-z]|\xad\r?\n *|[\xad\u200b\u2060\ufeff]")
_SPACE_LIKE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xa0\u202f]")
_LINE_END = re.compile(r"\r\n?|[\x0b\x0c\x85\u2028\u2029]")


def plain_document(document: Document) -> Document:
    """The document as plain text, with a blank line between blocks, cells and list items.

    One with no title takes its page's title or first heading. The text does not begin by repeating it.
    """
    return _plain(document, [])


def plain_parts(document: Document) -> tuple[Document, str]:
    """The plain document, and its aside: what a reader also sees and can find, but is no prose to tag.

    That is its description and authors, listings, long inline code, captions, and a page's lesser parts,
    with a blank line between them.
    """
    aside: list[str] = []
    plain = _plain(document, aside)
    blocks = dict.fromkeys(_tidy(block).strip() for block in chain(_shown(document.metadata), aside))
    return plain, "\n\n".join(block for block in blocks if block and block != plain.title)


def _plain(document: Document, aside: list[str]) -> Document:
    title, text = _tidy(document.title).strip(), _tidy(document.text)
    if document.format != "html":
        text = rejoin(text, aside)
    if document.format != "text":
        title = _plain_title(title, document.format)
        if found := _without_markup(text, document.format, aside):
            heading, text = map(_tidy, found)
            title = title or heading
            first, _, rest = text.partition("\n\n")
            text = rest if first.casefold() == title.casefold() else text
        else:
            text = _unescape(text)
    if title == document.title and text == document.text and document.format in (None, "text"):
        return document
    return replace(document, title=title, text=text, format="text")


def _shown(metadata: Mapping[str, Any]) -> Iterator[str]:
    """The metadata that a page shows."""
    for key, value in metadata.items():
        if plain_name(key) in _SHOWN_METADATA:
            for item in value if isinstance(value, list) else [value]:
                if isinstance(words := item.get("name") if isinstance(item, dict) else item, str):
                    yield _plain_title(_tidy(words), None)


def _without_markup(text: str, format: str | None, aside: list[str]) -> tuple[str, str] | None:
    """The heading and text, or None if there is no markup."""
    if "&lt;/" in text and "<" not in text and _HTML.search(unescaped := html.unescape(text)):
        text = _tidy(unescaped)  # escaped once more, as in a feed
    if format != "markdown" and is_page(text):
        from gistrank.readers.webpage import page_text

        return page_text(text, aside)
    front, body = split_front_matter(text) if format != "html" else ("", text)
    if front.startswith("{") and not format:  # JSON that is followed by prose need be no page
        front, body = "", text
    if format == "markdown" or (format is None and (front or _shows(_MARKDOWN_STRUCTURE, text))):
        title = _front_title(front, aside)
        heading, text = _from_markdown(body, aside, declared=bool(format or front), keep_lines=False)
        return title or heading, text
    if format is None and _shows(_MARKDOWN_TOUCHES, text):
        return _from_markdown(text, aside, declared=False, keep_lines=not _LAID_OUT.search(text))
    if format == "html" or _shows(_HTML_SIGNS, text):
        from gistrank.readers.html import fragment_text

        text = without_wordpress_shortcodes(text, aside)
        if (laid_out := _LAID_OUT.search(text)) and not _PARAGRAPH.search(text):
            text = text.replace("\n\n", "\n<br>\n")  # as WordPress stores paragraphs
        return fragment_text(text, aside, keep_lines=not laid_out, has_boxes=True)
    return None


def is_page(text: str) -> bool:
    """Whether the text is a whole HTML page, and not a fragment."""
    return "<" in text and bool(_PAGE.match(text))


def _front_title(front: str, aside: list[str]) -> str:
    """Of front matter that came inside a document's text. Its description and authors go to `aside`."""
    try:
        values = front_matter_values(front) if front else {}
    except InputError:
        aside.append(front)
        return ""
    aside += _shown(values)
    return _plain_title(_tidy(str(values.get("title") or "")), "markdown")


def _plain_title(title: str, format: str | None) -> str:
    from_markdown = format != "html" and (
        _shows(_MARKDOWN_TOUCHES, title) or _shows(_MARKDOWN_STRUCTURE, title)
    )
    if not from_markdown and not ("<" in title and _HTML.search(title)):
        return _unescape(title)
    from gistrank.readers.html import line_text
    from gistrank.readers.markdown import inline_html

    markup = inline_html(re.sub(r"^#+ ", "", title)) if from_markdown else title
    return " ".join(_tidy(line_text(markup)).split())


def _from_markdown(text: str, aside: list[str], *, declared: bool, keep_lines: bool) -> tuple[str, str]:
    from gistrank.readers.html import fragment_text
    from gistrank.readers.markdown import markdown_html

    markup = markdown_html(text, aside, declared=declared)
    heading, plain = fragment_text(markup, aside, keep_lines=keep_lines)
    if "://" in plain or "www." in plain:
        aside += _URL.findall(plain)
        plain = _URL.sub("…", plain)
    return heading, plain


def _shows(signs: dict[str, re.Pattern[str]], text: str) -> bool:
    return any(mark in text and pattern.search(text) for mark, pattern in signs.items())


def _unescape(text: str) -> str:
    """Only whole entities: `?a=1&copy=2` and `R&D;` stay."""
    if "&" not in text:
        return text
    for _ in range(2):  # `&amp;amp;` is common
        text = _ENTITY.sub(
            lambda m: html.unescape(m[0]) if m[0][1] == "#" else html5.get(m[0][1:], m[0]), text
        )
    return _tidy(text)


def _tidy(text: str) -> str:
    """One kind of line end and of space, composed accents, no ligatures, and nothing invisible."""
    if not text.replace("\n", " ").isprintable():
        text = _SPACE_LIKE.sub(" ", _LINE_END.sub("\n", _INVISIBLE.sub("", text)))
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _LIGATURE.sub(lambda m: unicodedata.normalize("NFKC", m[0]), text))

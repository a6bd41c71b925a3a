"""A text file that is one page: plain text, HTML or Markdown."""

import json
import re
from pathlib import PurePath

from gistrank.documents import FIELD_NAMES, plain_name
from gistrank.readers.front_matter import front_matter_values, split_front_matter
from gistrank.readers.markup import is_page
from gistrank.readers.shortcodes import TEMPLATE
from gistrank.readers.source import Source
from gistrank.records import Json

# Site generators mean other things by these. Two folders' pages may share an `id`, and a `version` is
# the product's, which does not rise when the page is edited.
_RESERVED = {*FIELD_NAMES["id"], "text", "format", "version"}
# MkDocs and Pelican also take `Title: …` lines with no fences around them.
_BARE_FIELD = re.compile(r"([\w-]++):(.*\n(?:    .*\n)*+)")
_BARE_HEAD = re.compile(rf"(?:{_BARE_FIELD.pattern})++\n")
DATED_NAME = re.compile(r"(\d{4}-\d\d-\d\d)-(.+)")  # of a post, in Jekyll and Docusaurus


def read_text(source: Source) -> Json:
    text = source.whole_text()
    if is_page(text):
        return _html(text)
    front, body = split_front_matter(text)
    return _front_fields(front) | {"text": body, "format": "markdown"} if front else {"text": text}


def read_markdown(source: Source) -> Json:
    front, body = split_front_matter(source.whole_text())
    if not front and (head := _BARE_HEAD.match(body)) and re.search(r"(?im)^title:", head[0]):
        values = {key.lower(): " ".join(value.split()) for key, value in _BARE_FIELD.findall(head[0])}
        front, body = json.dumps(values), body[head.end() :]
    return _dated(_front_fields(front), source) | {"text": body, "format": "markdown"}


def read_html(source: Source) -> Json:
    """Jekyll and Hugo also take a template of HTML under front matter."""
    front, body = split_front_matter(source.whole_text())
    return _html(re.sub(TEMPLATE, "", body)) | _dated(_front_fields(front), source) if front else _html(body)


def _html(markup: str) -> Json:
    from gistrank.readers.page_fields import page_fields

    return {"text": markup, "format": "html"} | page_fields(markup)


def _front_fields(front: str) -> Json:
    values = front_matter_values(front) if front else {}
    if isinstance(dates := values.get("date"), dict) and "created" in dates:  # a blog of MkDocs
        values |= {"date": dates["created"], "given_date": dates}
    return {f"given_{key}" if plain_name(key) in _RESERVED else key: value for key, value in values.items()}


def _dated(fields: Json, source: Source) -> Json:
    named = DATED_NAME.match(PurePath(source.name).name)
    return fields | {"date": named[1]} if named and "date" not in map(plain_name, fields) else fields

"""A file that is one document: plain text, HTML or Markdown."""

from gistrank.documents import FIELD_NAMES, plain_name
from gistrank.readers.front_matter import front_matter_values, split_front_matter
from gistrank.records import Json

# Site generators mean other things by these. Two folders' pages may share an `id`, and a `version` is
# the product's, which does not rise when the page is edited.
_RESERVED = {*FIELD_NAMES["id"], "text", "format", "version"}


def page_record(text: str, format: str | None) -> Json:
    if format == "html":
        from gistrank.readers.page_fields import page_fields

        return {"text": text, "format": format} | page_fields(text)
    front, body = split_front_matter(text)
    if not front:
        return {"text": text} | ({"format": format} if format else {})
    values = front_matter_values(front).items()
    named = {f"given_{key}" if plain_name(key) in _RESERVED else key: value for key, value in values}
    return named | {"text": body, "format": "markdown"}

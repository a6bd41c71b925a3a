"""Which reader takes a file: by its ending, or else by its first bytes."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import PurePath
from pkgutil import resolve_name

from gistrank.readers.json_records import looks_like_json, read_lines
from gistrank.readers.source import OtherFormatError, Record, Source
from gistrank.readers.tables import find_header, read_table
from gistrank.readers.xml_prolog import root_name
from gistrank.records import Json, Rejection

ENTRY_POINTS = "gistrank.readers"

# It returns the one page that the file is, or gives the records that the file holds.
Reader = Callable[[Source], Json | Iterable[Json | Record | Rejection]]

# By name, so that a format's library is imported only when such a file is met.
_BUILT_IN = {
    "json_records:read_lines": "jsonl ndjson jsonlines",
    "json_records:read_json": "json",
    "tables:read_table": "csv tsv tab",
    "registry:read_page": "html htm xhtml",
    "pages:read_markdown": "md markdown mdown mdx",
    "pdf:read_pdf": "pdf",
    "word:read_word": "docx",
    "registry:read_xml": "xml rss atom rdf wxr",
    "registry:read_any": "txt text",
}
_NAMES = {ending: name for name, endings in _BUILT_IN.items() for ending in endings.split()}
_FEED = re.compile(r"rss|feed|RDF")
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # an old Word file, or an encrypted new one


def reader_for(path: PurePath) -> Reader | None:
    """None for an ending that no reader claims. Another package's claim comes before ours."""
    ending = PurePath(path.name.lower().removesuffix(".gz")).suffix.removeprefix(".")
    if ending in _offered():
        return _plugin(_offered()[ending])
    if ending in _NAMES:
        return _built_in(_NAMES[ending])
    return None if ending else read_any


def read_any(source: Source) -> Json | Iterable[Json | Record | Rejection]:
    if source.head.startswith(b"%PDF-"):
        return _built_in("pdf:read_pdf")(source)
    if source.head.startswith(_COMPOUND_FILE) or (
        source.head.startswith(b"PK\3\4") and b"word/" in source.head
    ):
        return _built_in("word:read_word")(source)
    if source.preview.lstrip().startswith(("<?xml", "<rss", "<feed", "<rdf:RDF", "<!DOCTYPE rss")):
        return read_xml(source)
    if looks_like_json(source.preview):
        return read_lines(source)
    header = find_header(source.preview.lstrip().partition("\n")[0], source.fields)
    return read_table(source) if header and header.fields > 1 else _built_in("pages:read_text")(source)


def read_page(source: Source) -> Json | Iterable[Json | Record | Rejection]:
    """A mirrored site has its feed at `feed/index.html`."""
    is_feed = re.match(r"\s*(?:<\?xml[^>]*>\s*)*<(?:rss|feed)\b", source.preview)
    return read_xml(source) if is_feed else _built_in("pages:read_html")(source)


def read_xml(source: Source) -> Json | Iterable[Json | Record | Rejection]:
    root = root_name(source.preview)
    if root == "html":
        return _built_in("pages:read_html")(source)
    if not _FEED.fullmatch(root) or (root == "RDF" and "purl.org/rss/1.0/" not in source.preview):
        raise OtherFormatError(
            f"skipped: XML of <{root:.40}> is no RSS or Atom feed, and no WordPress export"
        )
    exported = re.search(r"""xmlns:\w+=["']https?://wordpress\.org/export/""", source.preview)
    return _built_in("wordpress:read_export" if exported else "feeds:read_feed")(source)


def _built_in(name: str) -> Reader:
    reader: Reader = resolve_name(f"{__package__}.{name}")
    return reader


@cache
def _offered() -> dict[str, EntryPoint]:
    return {point.name.lower().lstrip("."): point for point in entry_points(group=ENTRY_POINTS)}


def _plugin(point: EntryPoint) -> Reader:
    def read(source: Source) -> Json | Iterable[Json | Record | Rejection]:
        reader: Reader = point.load()
        return reader(source)

    return read

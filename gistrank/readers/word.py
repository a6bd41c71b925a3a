"""A Word file (.docx), as one page of HTML."""

import io
import re
import zipfile
from contextlib import suppress
from pathlib import PurePath
from xml.etree import ElementTree

import mammoth

from gistrank.errors import InputError, LimitError
from gistrank.readers.source import Source
from gistrank.readers.xml_prolog import root_name
from gistrank.records import Json

_MARKUP_PER_TEXT = 5  # how many times the limit on a document its XML may have
_STYLES = "p[style-name='Title'] => h1:fresh\np[style-name='Caption'] => figcaption:fresh"
_PROPERTIES = {"title": "title", "author": "creator", "date": "modified"}  # `created` may be its template's
_MEDIA = re.compile(r"/(?:media|embeddings|fonts)/|thumbnail")


def read_word(source: Source) -> Json:
    data = source.whole_bytes()
    if "EncryptedPackage".encode("utf-16-le") in data and not data.startswith(b"PK"):
        raise InputError("is encrypted; save a copy with no password")
    if not data.startswith(b"PK"):
        raise InputError("is no .docx file; if Word opens it, save it as one")
    pictures: list[object] = []

    def no_picture(picture: object) -> list[object]:
        pictures.append(picture)
        return []

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check(archive, source)
            properties = _properties(archive)
        converted = mammoth.convert_to_html(
            io.BytesIO(data), style_map=_STYLES, convert_image=no_picture, include_embedded_style_map=False
        )
    except InputError:
        raise
    except Exception as error:  # mammoth has no errors of its own
        raise InputError(f"is damaged, or no Word file: {error!s:.200}") from None
    markup = converted.value
    if any("altChunk" in message.message for message in converted.messages):
        raise InputError("holds text that is only attached to it; open it in Word and save it again")
    if pictures and not re.sub(r"<[^<>]*>|\s", "", markup):
        raise InputError("has pictures and no text, as a scan has; run it through OCR first")
    markup = re.sub(r'<a href="#(?:foot|end)note-ref-\d+">↑</a>', "", markup)
    if "title" not in properties and not markup.startswith("<h1"):
        properties["title"] = PurePath(source.name).stem
    return properties | {"text": markup, "format": "html"}


def _check(archive: zipfile.ZipFile, source: Source) -> None:
    """`zipfile` never gives more of a member than its entry declares, so the entries tell in advance."""
    parts = [part for part in archive.infolist() if not _MEDIA.search(part.filename)]
    if (size := sum(part.file_size for part in parts)) > _MARKUP_PER_TEXT * source.limit:
        raise LimitError(
            f"inflates to {size:,} bytes of XML, over {_MARKUP_PER_TEXT} times the limit of "
            f"{source.limit:,} (GISTRANK_MAX_DOCUMENT_BYTES)"
        )
    if sum(part.file_size for part in archive.infolist()) > source.file_limit:
        raise LimitError(f"inflates past the limit of {source.file_limit:,} bytes (GISTRANK_MAX_FILE_BYTES)")
    for part in archive.infolist():
        with archive.open(part) as member:
            start = member.read(1 << 16)
        if start.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<") and ".svg" not in part.filename:
            root_name(start)


def _properties(archive: zipfile.ZipFile) -> Json:
    with suppress(KeyError):
        core = ElementTree.fromstring(archive.read("docProps/core.xml"))
        found = {ours: core.findtext(f"{{*}}{theirs}", "").strip() for ours, theirs in _PROPERTIES.items()}
        return {name: value for name, value in found.items() if value}
    return {}

"""One opened input: its first bytes to tell its kind by, and all of it as text."""

import gzip
import io
import json
import logging
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TextIO

from gistrank.errors import InputError, LimitError
from gistrank.readers.encodings import WAY_OUT, encoding_of
from gistrank.readers.settings import MAX_FILE_BYTES
from gistrank.records import Json

_HEAD_BYTES = 1 << 20
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_UNDECODED = re.compile(r"[\udc80-\udcff]")
_UNDECODED_WORD = re.compile(r"[\udc80-\udcff]{4}")

Kind = Literal["record", "page", "feed item"]  # a page is a whole file


@dataclass(frozen=True, slots=True)
class Record:
    """A document as it was read, not yet checked."""

    origin: str  # `file:line`, or a whole file's path
    data: Json
    kind: Kind = "record"


class OtherFormatError(InputError):
    """The file is sound, but of a kind that holds no documents."""


class Source:
    """What a reader is given. It can be read once, by one of its methods."""

    def __init__(
        self,
        name: str,
        read: Callable[[int], bytes],
        limit: int,
        encoding: str | None,
        file_limit: int = MAX_FILE_BYTES,
        fields: Mapping[str, str] | None = None,
    ) -> None:
        """`read(n)` gives what has arrived, up to n bytes. `limit` is on one document's bytes."""
        self.name, self.limit, self.file_limit, self.fields = name, limit, file_limit, fields or {}
        self.head = _head(read)
        if self.head.startswith(b"\x1f\x8b"):
            read = gzip.GzipFile(fileobj=io.BufferedReader(_Resumed(self.head, read))).read1
            self.head = _head(read)
        self._bytes = io.BufferedReader(_Resumed(self.head, read))
        self._encoding, self._unicode = encoding, encoding or json.detect_encoding(self.head)
        self._warned = False

    @cached_property
    def preview(self) -> str:
        """The start: good for the punctuation and field names that tell a format, whatever the code page."""
        preview = _one_line_end(self.head[: 1 << 16].decode(self._unicode, "replace")).lstrip("\ufeff")
        strange = len(_CONTROL.findall(preview))
        if self._unicode.startswith(("utf-16", "utf-32")):  # which a zero among the first bytes suggests
            strange += preview.count("\N{REPLACEMENT CHARACTER}")
        if preview.startswith("%PDF-") or strange > 2 + len(preview) / 50:
            raise InputError("is a binary file, not text")
        return preview

    def json_text(self) -> TextIO:
        """JSON is Unicode by its standard, so no code page is guessed."""
        return io.TextIOWrapper(self._bytes, self._unicode, "surrogateescape")

    def text(self) -> TextIO:
        """A byte that does not decode is a lone surrogate in it, for `mended` or `decoded` to find."""
        return io.TextIOWrapper(self._bytes, self._encoding_of(self.head), "surrogateescape")

    def whole_bytes(self, limit: int | None = None) -> bytes:
        limit = limit or self.file_limit
        with io.BytesIO() as data:
            while data.tell() <= limit and (more := self._bytes.read(_HEAD_BYTES)):
                data.write(more)
            if data.tell() > limit:
                raise self.too_large(limit)
            return data.getvalue()

    def whole_text(self, limit: int | None = None) -> str:
        data = self.whole_bytes(limit or self.limit)
        text = data.decode(self._encoding_of(data), "surrogateescape")
        return _one_line_end(self.mended(text)).removeprefix("\ufeff")

    def mended(self, text: str) -> str:
        """Stray bytes are read as Windows-1252, where most come from. Whole words of them are refused."""
        if text.isascii() or not _UNDECODED.search(text) or _UNDECODED_WORD.search(text):
            return decoded(text)
        if not self._warned:
            self._warned = True
            logging.getLogger(__name__).warning(
                "%s has stray bytes, which were read as cp1252. If that is wrong, %s.", self.name, WAY_OUT
            )
        return _UNDECODED.sub(lambda stray: bytes([ord(stray[0]) & 0xFF]).decode("cp1252", "replace"), text)

    def too_large(self, limit: int | None = None) -> LimitError:
        what = "document" if limit in (None, self.limit) else "file"
        setting = f"GISTRANK_MAX_{what.upper()}_BYTES"
        return LimitError(f"the {what} is over the limit of {limit or self.limit:,} bytes ({setting})")

    def _encoding_of(self, data: bytes) -> str:
        _ = self.preview  # which refuses a binary file
        return self._encoding or encoding_of(data, self.name)


def decoded(text: str) -> str:
    """The text, if every byte of it could be decoded."""
    if not text.isascii() and (found := _UNDECODED.search(text)):
        raise InputError(f"byte 0x{ord(found[0]) & 0xFF:02x} is binary, or in another encoding; {WAY_OUT}")
    return text


def bounded_lines(text: TextIO, longest: int) -> Iterator[tuple[str, bool]]:
    """Each line as it arrives, and whether it is whole. Of a longer line, only the start is kept."""
    while line := text.readline(longest):
        last, whole = line, True
        while not last.endswith("\n") and len(last) == longest and (last := text.readline(longest)):
            whole = False
        yield line.removeprefix("\ufeff"), whole


def _one_line_end(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _head(read: Callable[[int], bytes]) -> bytes:
    """What has arrived, and at least the first line: a slow pipe is not waited on for more."""
    head = b""
    while len(head) < _HEAD_BYTES and b"\n" not in head.lstrip() and (more := read(_HEAD_BYTES)):
        head += more
    return head


class _Resumed(io.RawIOBase):
    """A stream with the bytes that were taken from it put back."""

    def __init__(self, head: bytes, read: Callable[[int], bytes]) -> None:
        self._head, self._read = io.BytesIO(head), read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

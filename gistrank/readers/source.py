"""One opened input: its first bytes to tell its kind by, and all of it as text."""

import gzip
import io
import json
import logging
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TextIO

from gistrank.errors import InputError, LimitError
from gistrank.records import Json

_HEAD_BYTES = 1 << 20
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_UNDECODED = re.compile(r"[\udc80-\udcff]")
# Left to choose among all code pages, the detector takes short Western texts for rare ones.
_USUAL_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_USUAL_ENCODINGS += ["cp1252", "cp1251", "koi8-r", "gb18030", "big5", "cp932", "cp949"]
_WAY_OUT = "save the file as UTF-8, or set GISTRANK_ENCODING"


@dataclass(frozen=True, slots=True)
class Record:
    """A document as it was read, not yet checked."""

    origin: str  # `file:line`, or a whole file's path
    data: Json


class Source:
    def __init__(self, name: str, read: Callable[[int], bytes], limit: int, encoding: str | None) -> None:
        """`read(n)` gives what has arrived, up to n bytes. `limit` is on one document's bytes."""
        self.name, self.limit, self._encoding = name, limit, encoding
        self._head = _head(read)
        if self._head.startswith(b"\x1f\x8b"):
            read = gzip.GzipFile(fileobj=io.BufferedReader(_Resumed(self._head, read))).read1
            self._head = _head(read)
        self._bytes = io.BufferedReader(_Resumed(self._head, read))
        self._unicode = encoding or json.detect_encoding(self._head)
        # Good for the punctuation and field names that tell a format, whatever the code page.
        self.preview = _one_line_end(self._head[: 1 << 16].decode(self._unicode, "replace")).lstrip("\ufeff")
        strange = len(_CONTROL.findall(self.preview))
        if self._unicode.startswith(("utf-16", "utf-32")):  # which a zero among the first bytes suggests
            strange += self.preview.count("\N{REPLACEMENT CHARACTER}")
        if self.preview.startswith("%PDF-") or strange > 2 + len(self.preview) / 50:
            raise InputError("is a binary file, not text")

    def json_text(self) -> TextIO:
        """JSON is Unicode by its standard, so no code page is guessed."""
        return io.TextIOWrapper(self._bytes, self._unicode, "surrogateescape")

    def text(self) -> TextIO:
        return io.TextIOWrapper(self._bytes, self._encoding_of(self._head), "surrogateescape")

    def whole_text(self) -> str:
        data = self._bytes.read(self.limit + 1)
        if len(data) > self.limit:
            raise self.too_large()
        text = data.decode(self._encoding_of(data), "surrogateescape")
        return _one_line_end(decoded(text)).removeprefix("\ufeff")

    def too_large(self) -> LimitError:
        return LimitError(
            f"the document is over the limit of {self.limit:,} bytes (GISTRANK_MAX_DOCUMENT_BYTES)"
        )

    def _encoding_of(self, data: bytes) -> str:
        if self._encoding:
            return self._encoding
        import chardet

        found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_USUAL_ENCODINGS)["encoding"]
        encoding = (found or "ascii").lower().replace("ascii", "utf-8")  # `decoded` refuses what is not
        if not encoding.startswith("utf"):
            logging.getLogger(__name__).warning(
                "%s is not UTF-8 and was read as %s. If that is wrong, %s.", self.name, encoding, _WAY_OUT
            )
        return encoding


def decoded(text: str) -> str:
    """The text, if every byte of it could be decoded."""
    if not text.isascii() and (found := _UNDECODED.search(text)):
        raise InputError(f"byte 0x{ord(found[0]) & 0xFF:02x} is binary, or in another encoding; {_WAY_OUT}")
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

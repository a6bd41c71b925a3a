"""Request bodies: how many are taken at once, and how they are read within the limit."""

import asyncio
import zlib
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from functools import partial
from typing import TypeVar

import anyio
from anyio.lowlevel import checkpoint
from fastapi import Request
from starlette.requests import ClientDisconnect

from gistrank.errors import InputError, LimitError
from gistrank.web.replies import Refusal
from gistrank.web.settings import WebSettings

Result = TypeVar("Result")

ENCODINGS = ("identity", "gzip", "x-gzip", "deflate")
_STEP_BYTES = 256 * 1024  # inflated at a time: about a millisecond
_GZIP_OR_ZLIB = zlib.MAX_WBITS + 32
_HELD_BODIES = 2  # of the largest size; parsed, they take several times as much


def encoding_of(request: Request) -> str:
    return request.headers.get("content-encoding", "").strip().lower() or "identity"


async def arriving(request: Request, stall_seconds: float) -> AsyncIterator[bytes]:
    """The body as it was sent, piece by piece."""
    chunks = request.stream()
    while True:
        try:
            async with asyncio.timeout(stall_seconds):
                chunk = await anext(chunks, b"")
        except (TimeoutError, ClientDisconnect):
            raise Refusal(408, "body: it stopped arriving (GISTRANK_BODY_TIMEOUT)") from None
        if not chunk:
            return
        yield chunk


class Intake:
    """Admits a bounded number of requests and bytes, and works on them in threads that searches do not need.

    Only the event loop touches the counts.
    """

    def __init__(self, what: str, settings: WebSettings) -> None:
        self.requests = 0
        self._what, self._settings = what, settings
        self._bytes = 0
        self._threads = anyio.CapacityLimiter(settings.max_concurrent_requests)

    async def run(self, request: Request, work: Callable[[bytes], Result]) -> Result:
        """Read the body, and call `work` with it."""
        async with self.admitted(request) as body:
            return await self.in_thread(partial(work, body))

    async def in_thread(self, work: Callable[[], Result]) -> Result:
        return await anyio.to_thread.run_sync(work, limiter=self._threads)

    @asynccontextmanager
    async def admitted(self, request: Request) -> AsyncIterator[bytes]:
        """The body, decompressed. It counts against the limits until the block ends."""
        length = request.headers.get("content-length", "")
        self._check_size(int(length) if length.isdecimal() else 0)
        if self.requests >= self._settings.max_concurrent_requests:
            raise self._busy("GISTRANK_MAX_CONCURRENT_REQUESTS")
        self.requests += 1
        parts, size = [], 0
        try:
            async for part in self._parts(request):
                parts.append(part)
                size += len(part)
                self._bytes += len(part)
                self._check_size(size)
                if self._bytes > _HELD_BODIES * self._settings.max_request_bytes:
                    raise self._busy(f"{_HELD_BODIES} times GISTRANK_MAX_REQUEST_BYTES in all")
            body = b"".join(parts)
            parts.clear()
            yield body
        finally:
            self.requests -= 1
            self._bytes -= size

    async def _parts(self, request: Request) -> AsyncIterator[bytes]:
        encoding = encoding_of(request)
        if encoding not in ENCODINGS:
            raise Refusal(415, f"Content-Encoding {encoding!r:.40} is not supported; use gzip or deflate")
        inflater = None if encoding == "identity" else Inflater()
        received = 0
        async for chunk in arriving(request, self._settings.body_timeout):
            received += len(chunk)
            self._check_size(received)
            for part in inflater.feed(chunk) if inflater else [chunk]:
                yield part
                await checkpoint()
        if inflater and received and not inflater.ended:
            raise InputError(f"body: its {encoding} data is cut short")

    def _check_size(self, size: int) -> None:
        if size > (limit := self._settings.max_request_bytes):
            raise LimitError(
                f"body: over {limit:,} bytes, as sent or decompressed (GISTRANK_MAX_REQUEST_BYTES); "
                "send it in parts"
            )

    def _busy(self, limit: str) -> Refusal:
        return Refusal(429, f"too many {self._what} are in progress ({limit}); try again shortly")


class Inflater:
    """Gzip in small steps. A stream may hold several members."""

    def __init__(self) -> None:
        self._member = zlib.decompressobj(_GZIP_OR_ZLIB)

    @property
    def ended(self) -> bool:
        return self._member.eof

    def feed(self, data: bytes) -> Iterator[bytes]:
        while data:
            if self._member.eof:
                self._member = zlib.decompressobj(_GZIP_OR_ZLIB)
            try:
                yield self._member.decompress(data, _STEP_BYTES)
            except zlib.error as error:
                raise InputError(f"body: not compressed as Content-Encoding says ({error})") from None
            data = self._member.unused_data if self._member.eof else self._member.unconsumed_tail

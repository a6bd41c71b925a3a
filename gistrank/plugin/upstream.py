"""The proxy's one cluster, called as the proxy's own caller."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple, Self
from urllib.parse import urlsplit

import aiohttp
from starlette.types import Scope, Send
from yarl import URL

from gistrank.errors import InputError
from gistrank.settings import Settings
from gistrank.stores.opensearch.client import tls_context
from gistrank.web.replies import Refusal

Headers = list[tuple[bytes, bytes]]

# They concern one connection (RFC 9110, 7.6.1), or the way to the proxy.
_OWN_HEADERS = frozenset(
    b"connection keep-alive proxy-connection proxy-authorization te trailer transfer-encoding upgrade host "
    b"expect".split()
)
_OF_THE_BODY = (b"content-length", b"content-encoding")
_CONNECT_SECONDS = 10


@dataclass(frozen=True, slots=True)
class Call:
    method: str
    path: str  # percent-encoded, as is `query`
    query: str
    headers: Headers
    body: bytes | AsyncIterator[bytes] | None = None

    @classmethod
    def of(cls, scope: Scope) -> Self:
        path, query = scope["raw_path"].decode("latin-1"), scope["query_string"].decode("latin-1")
        return cls(scope["method"], path, query, _end_to_end(scope["headers"]))

    def carrying(self, body: bytes) -> Self:
        """With this uncompressed body in place of the caller's."""
        return replace(self, headers=without(self.headers, *_OF_THE_BODY), body=body or None)

    def asking(self, path: str, query: str, body: bytes = b"") -> "Call":
        """A request of our own, with the caller's credentials, whose answer we can read."""
        headers = without(self.headers, *_OF_THE_BODY, b"accept-encoding")
        if not self.body:  # Elasticsearch wants its own media type in both headers or in neither
            accept = dict(headers).get(b"accept", b"")
            kind = accept if accept.startswith(b"application/vnd.") else b"application/json"
            headers = [*without(headers, b"content-type"), (b"content-type", kind)]
        return Call("POST" if body else "GET", path, query, headers, body or None)


class Answer(NamedTuple):
    status: int
    headers: Headers
    body: bytes

    async def send(self, send: Send) -> None:
        headers = [*without(self.headers, b"content-length"), (b"content-length", b"%d" % len(self.body))]
        await send({"type": "http.response.start", "status": self.status, "headers": headers})
        await send({"type": "http.response.body", "body": self.body})


def without(headers: Headers, *names: bytes) -> Headers:
    return [header for header in headers if header[0] not in names]


class Upstream:
    def __init__(self, url: str, settings: Settings) -> None:
        if "@" in url:
            raise InputError("--to takes no user or password: the proxy passes on each caller's own")
        try:
            parts = urlsplit(url)
            self._base = URL(url)
        except ValueError as error:
            raise InputError(f"--to {url!r:.100} is no address: {error}") from None
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
            raise InputError(f"--to {url!r:.100} must have the form http[s]://HOST:PORT")
        self.server, self._prefix = url.rstrip("/"), self._base.raw_path.rstrip("/")
        self._tls = tls_context(settings) if parts.scheme == "https" else True

    async def open(self) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=self._tls),
            cookie_jar=aiohttp.DummyCookieJar(),  # or one caller's session would serve the next
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            auto_decompress=False,
            max_field_size=65_536,
        )

    async def close(self) -> None:
        await self._session.close()

    async def fetch(self, call: Call) -> Answer:
        async with self._calling(call) as response:
            return Answer(response.status, _end_to_end(response.raw_headers), await response.read())

    async def relay(self, call: Call, send: Send) -> None:
        """Stream the answer back as it comes."""
        async with self._calling(call) as response:
            headers = _end_to_end(response.raw_headers)
            await send({"type": "http.response.start", "status": response.status, "headers": headers})
            try:
                while (chunk := await response.content.readany()) and not response.content.at_eof():
                    await send({"type": "http.response.body", "body": chunk, "more_body": True})
            except aiohttp.ClientError:  # left unfinished, the answer breaks off for the caller too
                return
            await send({"type": "http.response.body", "body": chunk})

    @asynccontextmanager
    async def _calling(self, call: Call) -> AsyncIterator[aiohttp.ClientResponse]:
        if not call.path.startswith("/"):
            raise Refusal(400, "the request's target must be a path")
        url = URL.build(
            scheme=self._base.scheme,
            authority=self._base.raw_authority,
            path=self._prefix + call.path,
            query_string=call.query,
            encoded=True,
        )
        headers = [(name.decode(), value.decode(errors="replace")) for name, value in call.headers]
        try:
            async with self._session.request(
                call.method, url, headers=headers, data=call.body, allow_redirects=False
            ) as response:
                yield response
        except aiohttp.ClientConnectorCertificateError:
            reason = (
                f"the certificate of {self.server} is not trusted; name its CA's file in GISTRANK_CA_FILE"
            )
            raise Refusal(502, reason) from None
        except (aiohttp.ClientError, TimeoutError) as error:
            why = getattr(error, "strerror", None) or type(error).__name__
            raise Refusal(502, f"gistrank's proxy got no answer from {self.server}: {why}") from None


def _end_to_end(headers: Iterable[tuple[bytes, bytes]]) -> Headers:
    return [(lower, value) for name, value in headers if (lower := name.lower()) not in _OWN_HEADERS]

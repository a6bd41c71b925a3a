"""Who may call: the Host, Origin and key checks, which come before any body is read."""

import base64
import hashlib
import hmac
import ipaddress
from typing import Literal
from urllib.parse import unquote_to_bytes, urlsplit

from pydantic import SecretStr
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gistrank.web.replies import Refusal
from gistrank.web.settings import WebSettings

Access = Literal["none", "read", "write"]

_PUBLIC = ("/healthz", "/docs", "/openapi.json")
_READING_POSTS = ("/keyphrases", "/rerank", "/enrich", "/classify")
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        b"base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),  # an edit can be undone, so not even an old slug's redirect may be kept
]


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def wants_page(headers: Headers) -> bool:
    """A browser, and not a shipper. The HTTP client of Java asks for HTML by default."""
    return "text/html" in headers.get("accept", "") and not headers.get("user-agent", "").startswith("Java")


class Hosts:
    """The names that the service answers to, so that a web site cannot reach it by pointing its own here."""

    def __init__(self, settings: WebSettings) -> None:
        self.listed = {_host_name(host) for host in settings.allowed_hosts}
        # Beyond loopback the service has names that it cannot know. There are credentials, though, which such
        # a site does not have.
        self._any = not self.listed and not is_loopback(settings.host)

    def check(self, host: str) -> None:
        name = _host_name(host)
        if not (self._any or name in self.listed or is_loopback(name)):
            raise Refusal(403, f"Host {host!r:.100} is not this service's; add it to GISTRANK_ALLOWED_HOSTS")


class Guard:
    """Whatever is not named here as public or as reading needs the write key."""

    def __init__(self, app: ASGIApp, settings: WebSettings) -> None:
        self._app = app
        self._hosts = Hosts(settings)
        self._read_key, self._write_key = _digest(settings.read_key), _digest(settings.write_key)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        # Routes match the path as sent, so that %2F is part of an id and not a separator.
        scope["path"] = scope["raw_path"].decode("latin-1")
        try:
            self._check(scope, Headers(scope=scope))
        except Refusal as refusal:
            return await refusal.reply()(scope, receive, send_with_headers)
        return await self._app(scope, receive, send_with_headers)

    def _check(self, scope: Scope, headers: Headers) -> None:
        path, host = scope["path"], headers.get("host", "")
        if path != "/healthz":  # a load balancer probes by an address that nobody listed
            self._hosts.check(host)
        needed = _needed(scope["method"], path, headers)
        if needed != "none":
            self._check_origin(headers, host)
            self._authorize(headers, needed, path)
        try:
            unquote_to_bytes(scope["raw_path"] + scope["query_string"]).decode()
        except UnicodeDecodeError:
            raise Refusal(400, "the address is not UTF-8; encode it so before percent-encoding it") from None

    def _check_origin(self, headers: Headers, host: str) -> None:
        origin, site = headers.get("origin"), headers.get("sec-fetch-site")
        if site in ("cross-site", "same-site"):
            raise Refusal(403, "another web site may not call this service (Origin, Sec-Fetch-Site)")
        if origin is not None:
            # A proxy may have replaced Host, so a listed name passes too, but only on its standard port.
            sender = origin.lower().partition("://")[2]
            if not sender or (sender != host.lower() and sender not in self._hosts.listed):
                raise Refusal(403, f"Origin {origin!r:.100} is another web site, which may not call this one")

    def _authorize(self, headers: Headers, needed: Access, path: str) -> None:
        if not self._read_key and not self._write_key:
            return
        given = hashlib.sha256(_given_key(headers.get("authorization", ""))).digest()
        reads, writes = (hmac.compare_digest(given, key) for key in (self._read_key, self._write_key))
        if not reads and not writes:
            # Some shippers send their password only when asked so; a browser, asked so, opens a dialog.
            scheme = "Basic" if path == "/" or path.endswith("/_bulk") else "Bearer"
            reason = "Authorization: give the key as a bearer token, or as the password of basic auth"
            raise Refusal(401, reason, {"WWW-Authenticate": f'{scheme} realm="gistrank"'})
        if needed == "write" and not writes:
            raise Refusal(403, "Authorization: this key only reads; writes need GISTRANK_WRITE_KEY")


def _needed(method: str, path: str, headers: Headers) -> Access:
    if method in ("GET", "HEAD"):
        public = path in _PUBLIC or path.startswith("/static/") or (path == "/" and wants_page(headers))
        return "none" if public else "read"
    return "read" if path in _READING_POSTS else "write"


def _given_key(authorization: str) -> bytes:
    scheme, _, credentials = authorization.encode("latin-1").partition(b" ")
    if scheme.lower() == b"basic":
        try:
            return base64.b64decode(credentials).partition(b":")[2]
        except ValueError:
            return b""
    return credentials.strip() if scheme.lower() == b"bearer" else b""


def _digest(key: SecretStr | None) -> bytes:
    """Digests have one length, so the time of a comparison does not tell the key's."""
    return hashlib.sha256(key.get_secret_value().encode()).digest() if key else b""


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""

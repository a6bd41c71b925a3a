"""Requests through opensearch-py, and its failures as ours."""

import os
import ssl
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import opensearchpy
from pydantic_core import PydanticSerializationError, from_json, to_json

from gistrank.errors import GistrankError, InputError, LimitError, StoreError, UnavailableError
from gistrank.records import Json
from gistrank.settings import Settings
from gistrank.stores.opensearch.address import parse_address

READ_SECONDS = 30
WRITE_SECONDS = 300  # a 5 MB document has thousands of vectors to link
_CONNECTIONS = 40  # kept open: as many as the web server has threads
_TOO_MANY_CLAUSES = ("too_many_clauses", "too_many_nested_clauses")


class RefusedError(StoreError):
    """The server answered with an error that waiting will not cure."""

    def __init__(self, message: str, status: int = 0, kind: str = "") -> None:
        super().__init__(message)
        self.status, self.kind = status, kind


class BusyError(UnavailableError):
    """The server answered 429."""


class _Connection(opensearchpy.Urllib3HttpConnection):
    def log_request_fail(self, *_: Any, **__: Any) -> None:
        """Every failure is raised, or expected. The library would log each with a traceback as well."""


def cause(error: Json | str) -> str:
    """An error's type and its innermost reason, on one line."""
    if isinstance(error, str):
        return " ".join(error.split())[:400]
    kind, reason = error.get("type"), error.get("reason")
    inner = error
    while inner := inner.get("caused_by") or (inner.get("root_cause") or [{}])[0]:
        reason = inner.get("reason") or reason
    return cause(f"{kind}: {reason}")


class Client:
    """One server. Safe to share between threads, and to use after a fork."""

    def __init__(self, settings: Settings) -> None:
        self.address = address = parse_address(settings.store)
        self.server = address.server
        self._options: Json = {"host": address.host, "port": address.port, "url_prefix": address.prefix}
        if user := address.user or settings.store_user:
            secret = settings.store_password
            password = address.password or (secret.get_secret_value() if secret else "")
            # The library encodes credentials as Latin-1, and the server decodes them as UTF-8.
            self._options["http_auth"] = f"{user}:{password}".encode().decode("latin-1")
        if address.tls:
            self._options |= {"use_ssl": True, **_tls_options(settings)}
        self._connect()
        self._checked = False

    def request(
        self,
        method: str,
        path: str,
        body: Json | bytes | None = None,
        *,
        timeout: float = READ_SECONDS,
        **parameters: str | int,
    ) -> Any:
        if not self._checked:
            self.about()
        return self._send(method, path, body, timeout, parameters)

    def find(self, method: str, path: str, body: Json | None = None, **parameters: Any) -> Any:
        """As `request`, but None where there is no such index."""
        found = self._unless_missing(method, path, body, **parameters)
        # A cluster that is starting denies having any index. Only some requests say that it is not ready.
        if found is None and self._unless_missing("GET", f"/{path.split('/')[1]}/_stats/docs"):
            return self._unless_missing(method, path, body, **parameters)
        return found

    def create_index(self, name: str, definition: Json) -> None:
        try:
            self.request("PUT", f"/{name}", definition, timeout=WRITE_SECONDS)
        except RefusedError as error:
            if error.kind != "resource_already_exists_exception":
                raise

    def await_shards(self, index: str, shards: int) -> None:
        """An index is listed a moment before its shards start, and after a restart of the server too."""
        try:
            self.request("GET", f"/_cluster/health/{index}", wait_for_active_shards=shards, timeout=60)
        except RefusedError as error:
            if error.status != 403:  # a user with rights on the index alone may not ask
                raise

    def about(self, timeout: float = READ_SECONDS) -> Json:
        """What the server says of itself, if it is OpenSearch; nothing, if this user may not ask."""
        try:
            about = self._send("GET", "/", None, timeout, {})
        except RefusedError as error:
            if error.status != 403:
                raise
            self._checked = True
            return {}
        version = about.get("version") if isinstance(about, dict) else None
        if not isinstance(version, dict):
            raise self._not_opensearch()
        # In its compatibility mode OpenSearch reports Elasticsearch's version, but keeps its own tagline.
        if version.get("distribution") != "opensearch" and "OpenSearch" not in about.get("tagline", ""):
            raise StoreError(
                f"{self.server} is Elasticsearch {version.get('number')}, which gistrank does not support; "
                "use OpenSearch, or a SQLite file"
            )
        self._checked = True
        return dict(about)

    def failure(self, status: int, error: Json | str) -> GistrankError:
        """What to raise for an error of a whole request, or of one part of it."""
        kind, said = error.get("type", "") if isinstance(error, dict) else "", cause(error)
        if any(mark in str(error) for mark in _TOO_MANY_CLAUSES):
            return LimitError("the query has more phrases and filters than OpenSearch takes; use fewer")
        if status == 401:
            return RefusedError(
                f"{self.server} refuses the user or password; "
                "set GISTRANK_STORE_USER and GISTRANK_STORE_PASSWORD",
                status,
            )
        if status == 429:
            return BusyError(f"{self.server} takes no more work now ({said})")
        if status >= 500 or status == 408 or kind.endswith(("block_exception", "closed_exception")):
            return UnavailableError(f"{self.server} cannot be used now ({said})")
        return RefusedError(f"{self.server} refused a request ({said})", status, kind)

    def close(self) -> None:
        self._connection.close()

    def _unless_missing(self, method: str, path: str, body: Json | None = None, **parameters: Any) -> Any:
        try:
            return self.request(method, path, body, **parameters)
        except RefusedError as error:
            if error.kind != "index_not_found_exception":
                raise
            return None

    def _connect(self) -> None:
        self._connection = _Connection(pool_maxsize=_CONNECTIONS, **self._options)
        self._process = os.getpid()

    def _send(
        self, method: str, path: str, body: Json | bytes | None, timeout: float, query: Mapping[str, Any]
    ) -> Any:
        if self._process != os.getpid():  # two processes on one socket would read each other's answers
            self._connect()
        encoded = encode(body) if isinstance(body, dict) else body
        try:
            _, _, text = self._connection.perform_request(method, quote(path, "/*,"), query, encoded, timeout)
        except opensearchpy.ConnectionError as error:
            raise UnavailableError(f"cannot reach {self.server}: {self._why(error, timeout)}") from None
        except opensearchpy.TransportError as error:
            # Only OpenSearch's own errors are quoted. A proxy's page could echo the request's credentials.
            said = error.info.get("error") if isinstance(error.info, dict) else None
            status = int(error.status_code)
            raise self.failure(status, said if isinstance(said, dict) else f"HTTP status {status}") from None
        try:
            return from_json(text)
        except ValueError:
            raise self._not_opensearch() from None

    def _why(self, error: opensearchpy.ConnectionError, timeout: float) -> str:
        said = str(error.error)
        if "CERTIFICATE_VERIFY_FAILED" in said:
            detail = said.partition("verify failed: ")[2].partition(" (_ssl")[0]
            return f"its certificate is not trusted ({detail}); name its CA's file in GISTRANK_CA_FILE"
        if isinstance(error, opensearchpy.SSLError):
            return f"TLS failed ({said}); if the server has no TLS, write http://"
        if isinstance(error, opensearchpy.ConnectionTimeout):
            return f"no answer in {timeout:g} seconds"
        if "Connection aborted" in said:
            return "it closed the connection" + (
                "" if self.address.tls else "; if it has TLS, write https://"
            )
        return getattr(getattr(error.info, "__cause__", None), "strerror", None) or said

    def _not_opensearch(self) -> StoreError:
        return StoreError(f"{self.server} answers, but not as OpenSearch does; check the address")


def encode(body: object) -> bytes:
    try:
        return to_json(body)
    except PydanticSerializationError as error:
        raise InputError(f"cannot be sent as JSON: {error}") from None


def _tls_options(settings: Settings) -> Json:
    if not settings.verify_tls:
        return {"verify_certs": False, "ssl_show_warn": False}
    try:
        return {"ssl_context": ssl.create_default_context(cafile=settings.ca_file)}
    except OSError as error:
        raise InputError(
            f"cannot read certificates from {settings.ca_file} (GISTRANK_CA_FILE): {error.strerror}"
        ) from None

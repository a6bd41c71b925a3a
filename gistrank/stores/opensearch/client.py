"""Requests through opensearch-py, and its failures as ours."""

import os
import re
import ssl
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import opensearchpy
from pydantic_core import PydanticSerializationError, from_json, to_json

from gistrank.errors import GistrankError, InputError, LimitError, StoreError, UnavailableError
from gistrank.records import Json
from gistrank.settings import Settings
from gistrank.stores.opensearch.address import SEPARATOR, parse_address
from gistrank.stores.opensearch.dialect import Dialect

READ_SECONDS = 30
WRITE_SECONDS = 300  # a 5 MB document has thousands of vectors to link
_CONNECTIONS = 40  # kept open: as many as the web server has threads
_ZONES = re.compile(r"multiple of total awareness attributes \[(\d+)\]")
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
        elif settings.aws_region:
            self._options["http_auth"] = _signer(settings.aws_region)
        if address.tls:
            self._options |= {"use_ssl": True, **_tls_options(settings)}
        self._connect()
        self._dialect: Dialect | None = None

    def request(
        self,
        method: str,
        path: str,
        body: Json | bytes | None = None,
        *,
        timeout: float = READ_SECONDS,
        **parameters: str | int,
    ) -> Any:
        if self._dialect is None:
            self.about()
        return self._send(method, path, body, timeout, parameters)

    def text(self, method: str, path: str, body: Json | bytes | None = None, **parameters: str | int) -> str:
        """The answer as the server wrote it, for documents that must keep their every digit."""
        return self._exchange(method, path, body, WRITE_SECONDS, parameters)[1]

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
            settings = definition.get("settings", {})
            # A cluster that balances its zones wants a copy in each.
            if (zones := _ZONES.search(str(error))) and settings.get("auto_expand_replicas") == "0-1":
                spread = {
                    "auto_expand_replicas": f"0-{int(zones[1]) - 1}",
                    "number_of_replicas": int(zones[1]) - 1,
                }
                self.create_index(name, definition | {"settings": settings | spread})
            elif error.kind != "resource_already_exists_exception":
                raise

    def await_shards(self, index: str, shards: int) -> None:
        """An index is listed a moment before its shards start, and after a restart of the server too."""
        try:
            self.request("GET", f"/_cluster/health/{index}", wait_for_active_shards=shards, timeout=60)
        except RefusedError as error:
            if error.status != 403:  # a user with rights on the index alone may not ask
                raise

    @property
    def dialect(self) -> Dialect:
        if self._dialect is None:
            self.about()
        assert self._dialect
        return self._dialect

    def about(self, timeout: float = READ_SECONDS) -> Json:
        """What the server says of itself; nothing, if this user may not ask or it has no greeting."""
        try:
            about = self._send("GET", "/", None, timeout, {})
        except RefusedError as error:
            if error.status not in (403, 405):
                raise
            self._dialect = self._dialect or self._dialect_by_header(timeout)
            return {}
        if not isinstance(about, dict) or not isinstance(about.get("version"), dict):
            raise self._not_opensearch()
        self._dialect = Dialect.of(about, self.server)
        return about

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
        if status == 403 and not kind:  # not the cluster's own refusal, but that of something before it
            return RefusedError(
                f"{self.server} refuses access; Amazon's IAM needs GISTRANK_AWS_REGION", status
            )
        if status == 429:
            return BusyError(f"{self.server} takes no more work now ({said})")
        passing = status >= 500 and kind != "security_exception"  # which has 500 for some lasting refusals
        if passing or status == 408 or kind.endswith(("block_exception", "closed_exception")):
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

    def _dialect_by_header(self, timeout: float) -> Dialect:
        """Elasticsearch names itself in every answer, and lets any user list no index."""
        with suppress(RefusedError):
            headers, _ = self._exchange("GET", f"/{self.address.index}{SEPARATOR}none*", None, timeout, {})
            if "x-elastic-product" in map(str.lower, headers):
                return Dialect("Elasticsearch")
        return Dialect()

    def _send(
        self, method: str, path: str, body: Json | bytes | None, timeout: float, query: Mapping[str, Any]
    ) -> Any:
        _, text = self._exchange(method, path, body, timeout, query)
        try:
            return from_json(text)
        except ValueError:
            raise self._not_opensearch() from None

    def _exchange(
        self, method: str, path: str, body: Json | bytes | None, timeout: float, query: Mapping[str, Any]
    ) -> tuple[Mapping[str, str], str]:
        if self._process != os.getpid():  # two processes on one socket would read each other's answers
            self._connect()
        encoded = encode(body) if isinstance(body, dict) else body
        try:
            answer = self._connection.perform_request(method, quote(path, "/*,"), query, encoded, timeout)
        except opensearchpy.ConnectionError as error:
            raise UnavailableError(f"cannot reach {self.server}: {self._why(error, timeout)}") from None
        except opensearchpy.TransportError as error:
            # Only OpenSearch's own errors are quoted. A proxy's page could echo the request's credentials.
            said = error.info.get("error") if isinstance(error.info, dict) else None
            status = int(error.status_code)
            raise self.failure(status, said if isinstance(said, dict) else f"HTTP status {status}") from None
        return answer[1], answer[2]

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


def tls_context(settings: Settings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.ca_file if settings.verify_tls else None)
    except OSError as error:
        raise InputError(
            f"cannot read certificates from {settings.ca_file} (GISTRANK_CA_FILE): {error.strerror}"
        ) from None
    if not settings.verify_tls:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def _tls_options(settings: Settings) -> Json:
    if not settings.verify_tls:
        return {"verify_certs": False, "ssl_show_warn": False}
    return {"ssl_context": tls_context(settings)}


def _signer(region: str) -> Any:
    """Signs each request for Amazon's service, with the credentials that any program of AWS would find."""
    try:
        from botocore.session import get_session
    except ImportError:
        raise InputError("GISTRANK_AWS_REGION needs botocore: pip install 'gistrank[aws]'") from None
    if not (credentials := get_session().get_credentials()):
        raise InputError("GISTRANK_AWS_REGION is set, but no credentials of AWS are to be found")
    return opensearchpy.Urllib3AWSV4SignerAuth(credentials, region)

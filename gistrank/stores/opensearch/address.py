"""The parts of `http[s]://[USER:PASSWORD@]HOST[:PORT][/PREFIX]/INDEX`."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from gistrank.errors import InputError

# All that gistrank makes for an index is named after it, with this between the name and a suffix.
SEPARATOR = ".gistrank-"
MAX_NAME_BYTES = 200  # leaves room for the suffixes within OpenSearch's 255
_BAD_NAME = re.compile(r"""^[-_+.]|[\\/*?"<>|,#:\s\x00-\x1f]""")


@dataclass(frozen=True, slots=True)
class Address:
    server: str  # the URL before the index's name, with no credentials
    tls: bool
    host: str
    port: int
    prefix: str
    index: str
    user: str | None
    password: str | None = field(repr=False)


def parse_address(url: str) -> Address:
    scheme, _, rest = url.strip().partition("://")
    # Cut at the last @ before any parsing: a password with a bare / or # must not be taken for a host.
    credentials, _, rest = rest.rpartition("@")
    user, has_password, password = credentials.partition(":")
    shown = f"{scheme.lower()}://{rest}"
    try:
        parts = urlsplit(shown)
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or parts.query or parts.fragment:
        # The address is not quoted: with its host left out, what looks like a port is a password.
        raise InputError("the store's address must have the form http[s]://HOST:PORT/INDEX")
    prefix, _, index = parts.path.rstrip("/").rpartition("/")
    if not index:
        raise InputError(f"{shown} names no index; add one, as in {shown.rstrip('/')}/portal")
    tls = parts.scheme == "https"
    return Address(
        server=f"{parts.scheme}://{parts.netloc}{prefix}",
        tls=tls,
        host=host,
        port=port or (443 if tls else 80),
        prefix=prefix,
        index=_checked_name(unquote(index)),
        user=unquote(user) or None,
        password=unquote(password) if has_password else None,
    )


def _checked_name(name: str) -> str:
    if name != name.lower():
        raise InputError(f"an OpenSearch index's name is in lower case: write {name.lower()!r}, not {name!r}")
    if _BAD_NAME.search(name) or len(name.encode(errors="replace")) > MAX_NAME_BYTES:
        raise InputError(
            f"{name!r:.80} cannot name an OpenSearch index: use at most {MAX_NAME_BYTES} letters, digits, "
            "hyphens and underscores, starting with a letter or digit"
        )
    if SEPARATOR in name:
        raise InputError(f"{name!r} is a part of the index {name.partition(SEPARATOR)[0]!r}; use that name")
    return name

"""A page's address on its site, as the site's generator gives it by default."""

import re
from pathlib import PurePosixPath
from urllib.parse import quote, urljoin, urlsplit

from gistrank.documents import field_names
from gistrank.errors import InputError
from gistrank.readers.pages import DATED_NAME
from gistrank.records import Json

_MARKDOWN = (".md", ".markdown", ".mdown", ".mdx")
_FOLDERS_OWN = re.compile(r"_?index\.(?:html?|mdx?|markdown)|README\.md")


def checked_base(url: str) -> str:
    if not re.fullmatch(r"(?:https?://[^/\s?#]+|(?=/))[^\s?#]*", url):
        raise InputError(f"the base URL must be like https://example.org/docs/ or /docs/, not {url!r:.60}")
    return url.removesuffix("/") + "/"


def with_address(data: Json, base: str, path: str | None) -> Json:
    """A relative address is completed. A page, at `path` in the site, gets one unless it names its own."""
    key = field_names(data).get("url", "url")
    own = data.get(key)
    # A page's canonical link may name another host than the one that was asked for.
    if path and (not own or (data.get("format") == "html" and "://" in str(own))):
        return data | {key: base + quote(_place(PurePosixPath(path.removesuffix(".gz")), data.get("slug")))}
    if not isinstance(own, str) or not own or re.match(r"[a-z][a-z+.-]*:", own, re.IGNORECASE):
        return data
    is_rooted = own.startswith(("//", urlsplit(base).path))  # else a permalink, which starts at the site
    return data | {key: urljoin(base, own) if is_rooted else base + own.removeprefix("/")}


def _place(path: PurePosixPath, slug: object) -> str:
    slug = slug if isinstance(slug, str) else ""
    if "_posts" in path.parts and (post := DATED_NAME.fullmatch(path.stem)):  # Jekyll
        return f"{post[1].replace('-', '/')}/{slug or post[2]}.html"
    if slug.startswith("/"):  # Docusaurus
        return slug[1:]
    if _FOLDERS_OWN.fullmatch(path.name):
        parts = (*path.parent.parts[:-1], slug) if slug else path.parent.parts
    elif path.suffix.lower() in _MARKDOWN:
        parts = (*path.parent.parts, slug or path.stem)
    else:
        return str(path)
    return "".join(f"{part}/" for part in parts)

"""Which encoding a file's bytes are in."""

import codecs
import json
import logging
import re

WAY_OUT = "save the file as UTF-8, or set GISTRANK_ENCODING"
_DECLARED = re.compile(
    rb"""\A\s*<\?xml[^>]*?encoding=["']([\w.:-]+)|<meta\s[^<>]{0,200}?charset\s*=\s*["']?([\w.:-]+)""", re.I
)
# What browsers read in place of these (WHATWG Encoding), as pages that declare them rely on.
_SUPERSETS = {"ascii": "cp1252", "iso8859-1": "cp1252", "iso8859-9": "cp1254", "tis-620": "cp874"}
_SUPERSETS |= {"gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}
# Left to choose among all code pages, the detector takes short Western texts for rare ones.
_USUAL = ["ascii", "utf-8", "utf-16-le", "utf-16-be"]
_USUAL += ["cp1252", "cp1251", "koi8-r", "gb18030", "big5", "cp932", "cp949"]


def encoding_of(data: bytes, name: str) -> str:
    """By a byte order mark; UTF-8 if nearly all of it is; as its markup declares; or else by a guess."""
    marked, declared = json.detect_encoding(data), _declared(data)
    if marked in ("utf-8-sig", "utf-16", "utf-32"):
        return marked
    if marked == "utf-8" and data.isascii():
        return declared or marked
    text = data.decode("utf-8", "ignore")
    if marked == "utf-8" and len(text) - len(text.encode("ascii", "ignore")) >= len(data) - len(
        text.encode()
    ):
        return "utf-8"  # more of its letters than stray bytes, which another encoding hardly gives by chance
    if declared and declared != "utf-8":
        return declared
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_USUAL)["encoding"]
    encoding = (found or "ascii").lower().replace("ascii", "utf-8")
    if not encoding.startswith("utf"):
        logging.getLogger(__name__).warning(
            "%s is not UTF-8 and was read as %s. If that is wrong, %s.", name, encoding, WAY_OUT
        )
    return encoding


def _declared(data: bytes) -> str | None:
    is_markup = data[:1024].lstrip().startswith(b"<")
    if not is_markup or not (found := _DECLARED.search(data, 0, 1 << 16)):
        return None
    try:
        name = codecs.lookup((found[1] or found[2]).decode().replace("windows-874", "cp874")).name
        return _SUPERSETS.get(name, name) if b"<a>\\u".decode(name, "replace") == "<a>\\u" else None
    except (LookupError, UnicodeError):
        return None

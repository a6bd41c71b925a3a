"""The head of an XML text, which is read before any library is given the rest."""

import re
from xml.parsers import expat

from gistrank.errors import InputError


class _Root(Exception):
    """Stops the parser at the first element."""


def root_name(start: str | bytes) -> str:
    """The first element's name, with no prefix. A text that declares entities is refused."""

    def element(name: str, _attributes: object) -> None:
        raise _Root(name.rpartition(":")[2])

    def doctype(_name: str, _system: object, _public: object, has_declarations: bool) -> None:
        if has_declarations:
            raise InputError("declares XML entities, which are never expanded; write their text out")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.StartDoctypeDeclHandler = element, doctype
    try:
        parser.Parse(re.sub(r"^\s+", "", start) if isinstance(start, str) else start, True)
    except _Root as root:
        return str(root)
    except (expat.ExpatError, LookupError) as error:
        raise InputError(f"is not well-formed XML: {error}") from None
    raise AssertionError("a text with no element is not well-formed")

"""Elements whose class or id names a part of a site's frame, such as a menu or a row of share buttons."""

import re

from selectolax.lexbor import LexborNode

_FRAME_WORDS = """nav|navbar|navigation|menu|breadcrumbs?|(?:sphinx)?sidebar|footer|masthead|pagination
|related|share|sharing|social|newsletter|subscribe|ads?|advert(?:isement)?|popup|modal|consent|cookies?
|skip"""
_FRAME_CLASS = re.compile(
    rf"(?:^|\s)(?!(?:tag|category|has|with|no)-)(?:\S{{0,40}}[-_])?(?:{_FRAME_WORDS})(?![a-z])", re.VERBOSE
)
# An id is often a heading's slug, as in `social-policy`, so it must name the frame and nothing else.
_FRAME_ID = re.compile(
    rf"(?:(?:site|main|page|top|left|right)[-_]?)?(?:{_FRAME_WORDS}|header)"
    r"(?:[-_]?(?:banner|bar|box|notice|consent|links|posts|wrapper))?",
    re.VERBOSE,
)


def named_as_frame(root: LexborNode) -> list[LexborNode]:
    return list(filter(_is_named_as_frame, root.css("[class], [id]")))


def _is_named_as_frame(node: LexborNode) -> bool:
    if node.tag not in ("div", "section", "ul", "ol", "p", "a", "table", "td"):
        return False
    classes = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", node.attrs.get("class") or "").lower()
    return bool(
        _FRAME_CLASS.search(classes)
        or (node.tag != "section" and _FRAME_ID.fullmatch((node.id or "").lower()))
    )

"""HTML as blocks of text, with listings and captions set aside."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser, LexborNode

from gistrank.readers.frame import named_as_frame

_UNSEEN = """script, style, noscript, template, iframe, object, svg, canvas, video, audio, select, rt, rp,
annotation, dialog, .headerlink, .hash-link, .sr-only, .visually-hidden, .screen-reader-text, .mw-editsection,
sup.reference, sup:has(> a[href^="#"]), .footnote-definition-label, .linenos, .lineno, .lnt"""
HIDDEN = """[hidden]:not([role=tabpanel], [hidden=until-found]), [style*="display:none"],
[style*="display: none"]"""
_NO_PROSE = "pre:has(code), .highlight pre, figcaption, .wp-caption-text, button, label, textarea"
_BLOCK_NAMES = """address article aside blockquote br button caption center dd details div dl dt fieldset
figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p pre section summary table td
th tr ul""".split()
_BLOCKS = ", ".join(_BLOCK_NAMES)
_BOUNDARY = "\x01"  # control characters are gone before a text comes here

_BARE_TAG = re.compile(r"<([A-Za-z][\w:-]*+)(?![^<>]*?(?:=|/>))")
_END_TAG = re.compile(r"</([A-Za-z][\w:-]*)")
_NEEDS_NO_END = {"br", "hr", "wbr", "p", "li", "dd", "dt", "td", "th", "tr", "html", "head", "body"}
_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]*+)[^<>]*+>")
_CANNOT_NEST = _NEEDS_NO_END | {"img", "input", "link", "meta", "option", "script", "style", "source", "col"}
_DEEPEST_OF_A_KIND, _DEEPEST = 100, 500
_NAME = re.compile(r"[\w.+#/@-]+(?:\(\))?")


def fragment_text(
    markup: str, aside: list[str], *, keep_lines: bool = False, has_boxes: bool = False
) -> tuple[str, str]:
    """The heading that a fragment begins with, if any, and its prose. `keep_lines` keeps its line breaks.

    With `has_boxes`, it may hold what a CMS adds to an article: share buttons, teasers, advertisements.
    """
    body = _fragment(markup)
    if boxes := body.css("nav, aside, footer") + (named_as_frame(body) if has_boxes else []):
        half = length(body) / 2
        remove([box for box in boxes if length(box) <= half], aside)
    keep_lines |= set_listings_aside(body, aside)
    set_inline_code_aside(body, aside)
    heading = words(body.css_first("h1"))
    text = "\n\n".join(blocks(body, keep_lines=keep_lines))
    return heading if text.startswith(heading) else "", text


def line_text(markup: str) -> str:
    """All of a title's words, its code included."""
    return " ".join(blocks(_fragment(markup)))


def _fragment(markup: str) -> LexborNode:
    closed = {name.lower() for name in _END_TAG.findall(markup)} | _NEEDS_NO_END
    # `List<T>` is no element, and a `<script>` that is only spoken of must not swallow what follows.
    markup = _BARE_TAG.sub(lambda tag: tag[0] if tag[1].lower() in closed else f"&lt;{tag[1]}", markup)
    body = visible_body(parse(f"<body>{markup}"))
    remove([node for node in body.css(HIDDEN) if node.tag != "body"])
    return body


def parse(markup: str) -> LexborHTMLParser:
    # With frames a document has no body, and without these tags it always has one.
    return LexborHTMLParser(re.sub(r"(?i)<frameset\b", "<div", _shallow(markup)))


def visible_body(tree: LexborHTMLParser) -> LexborNode:
    """The body, from which scripts, styles and the like are removed."""
    assert tree.body is not None
    remove([node for node in tree.body.css(_UNSEEN) if node.tag != "body"])
    return tree.body


def _shallow(markup: str) -> str:
    """Without tags that nest past all reason, on which parsing takes quadratic time. Their text stays."""
    if markup.count("<") < 4 * _DEEPEST:
        return markup
    unclosed: Counter[str] = Counter()
    depth = 0

    def kept(tag: re.Match[str]) -> str:
        nonlocal depth
        name = tag[2].lower()
        if name in _CANNOT_NEST or (tag[1] and not unclosed[name]) or (name == "path" and "/>" in tag[0]):
            return tag[0]
        if not tag[1] and (unclosed[name] >= _DEEPEST_OF_A_KIND or depth >= _DEEPEST):
            return " "
        step = -1 if tag[1] else 1
        unclosed[name] += step
        depth += step
        return tag[0]

    return _TAG.sub(kept, markup)


def set_listings_aside(root: LexborNode, aside: list[str]) -> bool:
    """And captions and controls. True if the text is little else than plain `pre`, as in a mail archive."""
    remove([node for node in root.css(_NO_PROSE) if node.tag != "body"], aside)
    listings = root.css("pre")
    if listings and sum(map(length, listings)) >= 0.9 * length(root):
        return True
    remove(listings, aside)
    return False


def set_inline_code_aside(root: LexborNode, aside: list[str]) -> None:
    for code in reversed(root.css("code")):
        if not _NAME.fullmatch(text := words(code)):  # a lone name is a word of its sentence
            aside.append(text)
            code.replace_with("…")


def blocks(root: LexborNode, *, keep_lines: bool = False) -> list[str]:
    """The text of each paragraph, cell and list item."""
    for block in root.css(_BLOCKS):
        if block.mem_id != root.mem_id:
            block.insert_before(_BOUNDARY)
            block.insert_after(_BOUNDARY)
    texts = root.text().split(_BOUNDARY)
    return list(filter(None, (text.strip() if keep_lines else " ".join(text.split()) for text in texts)))


def remove(nodes: list[LexborNode], aside: list[str] | None = None) -> None:
    """With an `aside`, their text is added to it."""
    texts = []
    for node in reversed({node.mem_id: node for node in nodes}.values()):  # the inner before the outer
        if aside is not None:
            texts.append("\n\n".join(blocks(node, keep_lines=node.tag == "pre")))
        if node.tag in _BLOCK_NAMES:
            node.insert_before(_BOUNDARY)
        node.decompose(recursive=False)
    if aside is not None:
        aside += reversed(texts)


def markup_of(root: LexborNode) -> str:
    return (root.html or "").replace(_BOUNDARY, " ")


def words(node: LexborNode | None) -> str:
    return " ".join(node.text().replace(_BOUNDARY, " ").split()) if node else ""


def length(node: LexborNode) -> int:
    return len("".join(node.text().replace(_BOUNDARY, "").split()))

"""The main content of an HTML page or fragment, as text."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser, LexborNode

_NEVER_TEXT = """script, style, noscript, template, iframe, object, svg, canvas, video, audio, select, rt, rp,
annotation, dialog, .headerlink, .hash-link, .sr-only, .visually-hidden, .screen-reader-text, .mw-editsection,
sup.reference, sup:has(> a[href^="#"]), .footnote-definition-label"""
_NO_PROSE = "pre:has(code), .highlight pre, figcaption, .wp-caption-text, button, label, textarea"
_HIDDEN = '[hidden]:not([role=tabpanel]), [style*="display:none"], [style*="display: none"]'
_FURNITURE = """nav, aside, footer, form, menu, [hidden], [aria-hidden=true], [style*="display:none"],
[style*="display: none"], [role=navigation], [role=banner], [role=contentinfo], [role=complementary],
[role=search], [role=dialog], [role=alertdialog]"""
_FURNITURE_WORDS = """nav|navbar|navigation|navbox|menu|breadcrumbs?|sidebar|footer|masthead|toc|pagination
|pager|comments?|related|recommended|trending|share|sharing|social|newsletter|subscribe|signup|promo|ads?
|advert|advertisement|sponsored|popup|modal|consent|gdpr|cookies?|byline|skip"""
_FURNITURE_CLASS = re.compile(
    rf"(?:^|\s)(?!(?:tag|category|has|with|no)-)(?:\S{{0,40}}[-_])?(?:{_FURNITURE_WORDS})(?![a-z])",
    re.VERBOSE,
)
# An id is often a heading's slug, as in `social-policy`, so it must name the furniture and nothing else.
_FURNITURE_ID = re.compile(
    rf"(?:(?:site|main|page|top|left|right)[-_]?)?(?:{_FURNITURE_WORDS}|header)"
    r"(?:[-_]?(?:banner|bar|box|notice|consent|links|posts|articles|stories|section|wrapper))?",
    re.VERBOSE,
)
_COMMENTS = re.compile(r"(?:^|\s)comments?\b(?!-(?:open|enabled|closed))")
_BLOCKS = """address, article, aside, blockquote, br, caption, center, dd, details, div, dl, dt, fieldset,
figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hr, legend, li, main, nav, ol, p, pre,
section, summary, table, td, th, tr, ul"""
_BOUNDARY = "\x01"  # control characters are gone before a text comes here
_MOSTLY_LINKS = 0.8  # of a block's characters; prose dense with links stays well below this

_BARE_TAG = re.compile(r"<([A-Za-z][\w:-]*+)(?![^<>]*?(?:=|/>))")
_END_TAG = re.compile(r"</([A-Za-z][\w:-]*)")
_NEEDS_NO_END = {"br", "hr", "wbr", "p", "li", "dd", "dt", "td", "th", "tr", "html", "head", "body"}
_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]*+)[^<>]*+>")
_CANNOT_NEST = _NEEDS_NO_END | {"img", "input", "link", "meta", "option", "script", "style", "source", "col"}
_DEEPEST_OF_A_KIND, _DEEPEST = 100, 500
_NAME = re.compile(r"[\w.+#/@-]+(?:\(\))?")


def page_text(markup: str) -> tuple[str, str]:
    """A whole page's title, and its text without menus, banners, comments and lists of links."""
    tree = _parse(markup)
    assert tree.body is not None
    named = tree.css_first("meta[property='og:title']")
    window = _words(tree.css_first("title"))
    outer = [_words(node) for node in tree.css("h1")]
    _remove_furniture(tree.body, f"{_FURNITURE}, header:not(article *, main *, [role=main] *)")
    _remove(tree.css(_NO_PROSE))
    root = _main_content(tree.body)
    _remove_link_lists(root)
    # The window's title often adds the site's name to the heading, and a heading may be only that name.
    inner = [_words(node) for node in root.css("h1")]
    headings = filter(None, [*inner, _words(root.css_first("h2")), *outer])
    titles = (
        inner[0] if len(inner) == 1 and root.tag != "body" else "",
        next((heading for heading in headings if _begins_title(window, heading)), ""),
        named and named.attributes.get("content"),
        inner[0] if len(inner) == 1 else "",
        window,
        *inner,
    )
    return next((title for title in titles if title), ""), _text(root, [])


def fragment_text(
    markup: str, aside: list[str], *, keep_lines: bool = False, keep_code: bool = False
) -> tuple[str, str]:
    """The heading that a fragment begins with, if any, and its text. `keep_lines` keeps its line breaks."""
    closed = {name.lower() for name in _END_TAG.findall(markup)} | _NEEDS_NO_END
    # `List<T>` is no element, and a `<script>` that is only spoken of must not swallow what follows.
    markup = _BARE_TAG.sub(lambda tag: tag[0] if tag[1].lower() in closed else f"&lt;{tag[1]}", markup)
    body = _parse(f"<body>{markup}").body
    assert body is not None
    _remove(body.css(_HIDDEN))
    _remove(body.css(_NO_PROSE) + body.css("nav, aside, footer, .ad"), aside)
    heading = _words(body.css_first("h1"))
    text = _text(body, aside, keep_lines=keep_lines, keep_code=keep_code)
    return heading if text.startswith(heading) else "", text


def page_fields(markup: str) -> dict[str, str]:
    """The address and date that a page's head declares."""
    end = re.search(r"</head>", markup, re.IGNORECASE)
    tree = LexborHTMLParser(_shallow(markup[: end.start() if end else 0]))
    found = {}
    for field, selector, attribute in (
        ("url", "meta[property='og:url']", "content"),
        ("url", "link[rel=canonical]", "href"),
        ("date", "meta[name=date], meta[property='article:published_time']", "content"),
    ):
        if (node := tree.css_first(selector)) and (value := node.attributes.get(attribute)):
            found[field] = value
    return found


def _parse(markup: str) -> LexborHTMLParser:
    # With frames a document has no body, and without these tags it always has one.
    tree = LexborHTMLParser(re.sub(r"(?i)<frameset\b", "<div", _shallow(markup)))
    _remove(tree.css(_NEVER_TEXT))
    return tree


def _begins_title(window: str, heading: str) -> bool:
    rest = window.casefold().removeprefix(heading.casefold())
    return len(rest) < len(window) and not rest.lstrip()[:1].isalnum()


def _shallow(markup: str) -> str:
    """Without tags that nest past all reason, on which parsing takes quadratic time. Their text stays."""
    if markup.count("<") < 4 * _DEEPEST:
        return markup
    unclosed: Counter[str] = Counter()
    depth = 0

    def kept(tag: re.Match[str]) -> str:
        nonlocal depth
        name = tag[2].lower()
        if name in _CANNOT_NEST or (tag[1] and not unclosed[name]):
            return tag[0]
        if not tag[1] and (unclosed[name] >= _DEEPEST_OF_A_KIND or depth >= _DEEPEST):
            return " "
        step = -1 if tag[1] else 1
        unclosed[name] += step
        depth += step
        return tag[0]

    return _TAG.sub(kept, markup)


def _remove_furniture(body: LexborNode, selector: str) -> None:
    suspects = body.css(selector)
    for node in body.css(":is(div, section, article, ul, ol, p, span, a, table, td):is([class], [id])"):
        name = (node.id or "").lower()
        is_topic = node.tag == "section" and not name.startswith("comments")
        if _FURNITURE_CLASS.search(_classes(node)) or (not is_topic and _FURNITURE_ID.fullmatch(name)):
            suspects.append(node)
    if not suspects:
        return
    # Layouts put the whole page in a form or a `content-sidebar-wrap`, but not in a menu or the comments.
    half = _length(body) / 2
    _remove(
        [node for node in suspects if _is_aside(node) and not (node.css_first("h1") and _length(node) > half)]
    )
    half = _length(body) / 2
    has_main = body.css_first("main, [role=main], article") is not None

    def wraps_content(node: LexborNode) -> bool:
        if node.css_first("main, [role=main], [itemprop=articleBody], article h1"):
            return True
        return _length(node) > half and (not has_main or node.css_first("article") is not None)

    _remove([node for node in suspects if node.parent and node.tag != "body" and not wraps_content(node)])


def _is_aside(node: LexborNode) -> bool:
    return node.tag in ("nav", "aside", "footer") or bool(_COMMENTS.search(f"{_classes(node)} {node.id}"))


def _main_content(body: LexborNode) -> LexborNode:
    """The part that the page marks as its content, unless several are alike or it holds little."""
    root = body
    for selector in ("main, [role=main]", "article"):
        found = sorted(root.css(selector), key=_length, reverse=True)
        lengths = [*map(_length, found[:2]), 0, 0]
        if found and lengths[0] >= 2 * lengths[1] and 4 * lengths[0] >= _length(root):
            root = found[0]
    return root


def _remove_link_lists(root: LexborNode) -> None:
    """Menus that nothing marks as such. A page that has nothing else keeps them."""
    lists = [
        node
        for node in root.css("ul, ol, p, div:not(:has(div, p)), td:not(:has(td, p))")
        if len(links := node.css("a[href]")) > 1 and sum(map(_length, links)) > _MOSTLY_LINKS * _length(node)
    ]
    if root.css_first("p") or sum(map(_length, lists)) < _MOSTLY_LINKS * _length(root):
        _remove(lists)


def _text(root: LexborNode, aside: list[str], *, keep_lines: bool = False, keep_code: bool = False) -> str:
    if not keep_code and (
        listings := root.css("pre")
    ):  # code, unless the document is little else, as in a mail archive
        if sum(map(_length, listings)) < 0.9 * _length(root):
            _remove(listings, aside)
        else:
            keep_lines = True
    for code in [] if keep_code else reversed(root.css("code")):
        if not _NAME.fullmatch(code.text().strip()):  # a lone name is a word of its sentence
            aside.append(code.text())
            code.replace_with("…")
    for block in root.css(_BLOCKS):
        if block.mem_id != root.mem_id:
            block.insert_before(_BOUNDARY)
            block.insert_after(_BOUNDARY)
    blocks = (
        block.strip() if keep_lines else " ".join(block.split()) for block in root.text().split(_BOUNDARY)
    )
    return "\n\n".join(filter(None, blocks))


def _remove(nodes: list[LexborNode], aside: list[str] | None = None) -> None:
    """With an `aside`, their text is added to it."""
    for node in reversed({node.mem_id: node for node in nodes}.values()):
        if aside is not None:
            aside.append(_text(node, aside, keep_lines=node.tag == "pre", keep_code=True))
        if node.tag in (
            "div",
            "p",
            "pre",
            "ul",
            "ol",
            "nav",
            "aside",
            "section",
            "table",
            "form",
            "figcaption",
        ):
            node.insert_before(_BOUNDARY)
        node.decompose(recursive=False)


def _classes(node: LexborNode) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "-", node.attrs.get("class") or "").lower()


def _words(node: LexborNode | None) -> str:
    return " ".join(node.text().replace(_BOUNDARY, " ").split()) if node else ""


def _length(node: LexborNode) -> int:
    return len("".join(node.text().split()))

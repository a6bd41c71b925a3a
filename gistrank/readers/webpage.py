"""A whole web page in three parts: the site's frame, the prose, and whatever else a reader sees.

trafilatura (Barbaresi, ACL 2021) says which of the page's blocks are its main text. It is made to keep
articles, and leaves out tables, call-outs and lists that a site search must still find: those go aside.
"""

import re
import warnings

from selectolax.lexbor import LexborHTMLParser, LexborNode

from gistrank.readers import html
from gistrank.readers.frame import named_as_frame

# trafilatura imports this for the downloads that we never ask of it.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")

_CONTENT = "main, [role=main], article, [itemprop=articleBody]"
_NAVIGATION = "nav, [role=navigation], [role=search], [role=dialog], [role=alertdialog]"
# The frame, where they stand outside the content. Inside it they are the page's own.
_LANDMARKS = "header, footer, aside, menu, form, [role=banner], [role=contentinfo], [role=complementary]"
_COMMENTS = "#comments, .comments, .comments-area, .comment-list, .commentlist"
_MOSTLY_LINKS = 0.8  # of a block's characters; prose dense with links stays well below this
_TOKEN = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


def page_text(markup: str, aside: list[str]) -> tuple[str, str]:
    """The page's title and its main text. The rest, less the site's frame, is added to `aside`."""
    import trafilatura

    tree = html.parse(markup)
    body = html.visible_body(tree)
    whole = f"<html>{html.markup_of(body)}</html>"
    headings = [html.words(node) for node in body.css("h1")]
    _remove_frame(body, aside)
    title = _title(tree, body, headings)
    if html.set_listings_aside(body, aside):
        return title, "\n\n".join(html.blocks(body, keep_lines=True))
    html.set_inline_code_aside(body, aside)
    found = trafilatura.extract(whole, fast=True, include_comments=False)
    blocks = html.blocks(body)
    is_main = _among(blocks, found or "")
    if not any(is_main):  # too short to have a main part
        return title, "\n\n".join(blocks)
    aside += (block for block, main in zip(blocks, is_main, strict=True) if not main)
    return title, "\n\n".join(block for block, main in zip(blocks, is_main, strict=True) if main)


def _among(blocks: list[str], text: str) -> list[bool]:
    """For each block, whether the text has it: most of its word trigrams, or all of it as a line or cell."""
    tokens = _TOKEN.findall(text)
    trigrams = set(zip(tokens, tokens[1:], tokens[2:], strict=False))
    lines = {tuple(_TOKEN.findall(line)) for line in re.split(r"[\n|]", text)}

    def has(block: str) -> bool:
        own = _TOKEN.findall(block)
        if tuple(own) in lines:
            return bool(own)
        return (
            0
            < len(own) - 2
            < 2 * sum(three in trigrams for three in zip(own, own[1:], own[2:], strict=False))
        )

    return list(map(has, blocks))


def _remove_frame(body: LexborNode, aside: list[str]) -> None:
    """Menus, banners and footers. What only looks like them, inside the content, goes aside."""

    def minor(nodes: list[LexborNode]) -> list[LexborNode]:
        """Layouts put the whole page in a form or a `content-sidebar-wrap`, or hide it at first."""
        half = html.length(body) / 2
        return [
            node
            for node in nodes
            if node.tag != "body"
            and not node.css_first("main, [role=main], [itemprop=articleBody], article h1")
            and (html.length(node) <= half or _is_beside_content(node, has_content))
        ]

    has_content = body.css_first(_CONTENT) is not None
    html.remove(minor(body.css(f"{_NAVIGATION}, {html.HIDDEN}")))
    html.remove(
        [node for node in body.css(_COMMENTS) if node.tag != "body" and not node.css_first("h1")], aside
    )
    inside = {node.mem_id for node in _in_content(body, "*")}
    suspects = minor([*body.css(_LANDMARKS), *named_as_frame(body)])
    lists = minor(list(filter(_is_list_of_links, body.css("ul, ol, div:not(:has(div, p))"))))
    suspects += lists
    if not has_content:  # nothing tells a menu from a list of downloads, or a sidebar from a call-out
        inside = {node.mem_id for node in lists + body.css("aside:not(:has(a))")}
    html.remove([node for node in suspects if node.mem_id not in inside])
    html.remove([node for node in suspects if node.mem_id in inside and node.tag != "header"], aside)


def _in_content(body: LexborNode, selector: str) -> list[LexborNode]:
    return body.css(", ".join(f"{content} {selector}" for content in _CONTENT.split(", ")))


def _is_beside_content(node: LexborNode, has_content: bool) -> bool:
    if node.tag in ("nav", "aside", "footer"):
        return not node.css_first("h1")
    return has_content and not node.css_first(_CONTENT) and not node.css_first("p")


def _is_list_of_links(node: LexborNode) -> bool:
    links = node.css("a[href]")
    return len(links) > 1 and sum(map(html.length, links)) > _MOSTLY_LINKS * html.length(node)


def _title(tree: LexborHTMLParser, body: LexborNode, all_headings: list[str]) -> str:
    """The window's title often adds the site's name to the heading, and a heading may be only that name."""
    window = html.words(tree.css_first("title"))
    meta = tree.css_first("meta[property='og:title']")
    named = " ".join((meta.attributes.get("content") or "").split()) if meta else ""
    inner = [html.words(node) for node in body.css("h1")]
    own = [html.words(node) for node in _in_content(body, "h1")]
    headings = [*inner, html.words(body.css_first("h2")), *all_headings]
    titles = (
        own[0] if len(set(own)) == 1 else "",
        *(
            heading
            for heading in headings
            if 2 * len(heading) > len(named) and _begins(named or window, heading)
        ),
        named,
        inner[0] if len(inner) == 1 else "",
        window,
        *inner,
    )
    return next(filter(None, titles), "")


def _begins(title: str, heading: str) -> bool:
    rest = title.casefold().removeprefix(heading.casefold())
    return len(rest) < len(title) and not rest.lstrip()[:1].isalnum()

"""Markdown as MkDocs, Docusaurus, Hugo and Jekyll write it, rendered to HTML.

Each generator's own marks are taken out first, so that a CommonMark parser can read what is left.
"""

import re
from collections.abc import Iterator

import pyromark

from gistrank.readers.shortcodes import TEMPLATE, argument_prose, without_wordpress_shortcodes

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_DEFINITION_LIST
)
_FENCE = re.compile(
    r"""(?P<before>(?:[ >]|[-*+]\ |\d+[.)]\ )*+)
    (?: (?P<mark>`{3,}+(?![^`]*`) | ~{3,}+(?!.*~) | \$\$(?=\ *$)) (?P<info>.*)
      | \{(?:%-?|\{[<%])\ *(?P<end>end|/)?
        (?P<tag>highlight|code(?:block)?|mermaid)\b[^{}]*(?<!/>)\}\}?\ *$ )""",
    re.VERBOSE,
)
# `!!! note "Title"`, `??? tip` and `=== "Tab"` of MkDocs; `:::tip[Title]` and `/// note | Title`.
_CALL_OUT = re.compile(
    r"""\ *(?: (?:!!!|\?\?\?\+?)\ *[\w-]+(?:\ inline(?:\ end)?)?(?:(?:\ [\w-]+)*(?=\ +["']))?
             | ===[!+]*(?=\ +["']) | :{3,}+\ *(?:\{[^{}]*\}|[\w.-]*) | /{3,}+\ *[\w-]*(?:\ *\||\ *$) )(.*)""",
    re.VERBOSE,
)
_MODULE_LINE = re.compile(
    r"""import\ +(?:[{*'"]|(?:type\ )?[\w$]+(?:,\ *[{*]|\ +from\ +['"]))
      | export\ +(?:(?:const|let|var)\ [\w$]+\ *[=:]|(?:async\ )?function\ [\w$]+\ *\(|[{*]
                   |default\ (?:function|[({]|[\w$]+;?$))""",
    re.VERBOSE,
)
_BRACES = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"
_INLINE = re.compile(
    rf"""(?=[`{{<\[*:+=-])(?:
      (?P<code>(?<![`\\])(?P<ticks>`{{1,3}}+)(?!`)(?:[^`\n]|\n(?!\n)|(?!(?P=ticks))`){{1,500}}?(?P=ticks))
    | (?P<template>{TEMPLATE})
    | </?(?P<component>[A-Z][a-z][\w.]*+)(?P<arguments>(?:[^<>{{}}"]++|"[^"\n]*+"|{_BRACES}){{0,200}}+)>
    | \*\[[^\]\n]{{1,100}}+\]:(?P<abbreviation>.*)
    | \+\+(?<![\w+]\+\+)(?P<keys>[a-z][\w+-]{{0,40}}?)\+\+
    | ==(?<!\S==)(?P<marked>\w[^=\n]{{0,200}}(?<!\s))==(?!=)
    | \{{/\*(?:[^*{{]|\*(?!/)|\{{(?!/\*))*+\*/\}}
    | \{{(?::|\ ?[.\#][a-zA-Z]|\ ?[\w-]+=)[^{{}}\n]*+\}}
    | \[(?:![A-Za-z]+|TOC|toc)\](?![(\[:]) | (?<!\S)--8<--.*
    | :(?<![\w:]:)[a-z][a-z\d_+-]++:(?![\w:`]) )""",
    re.VERBOSE,
)
_COMMENT = re.compile(r"\{%-? *(end)?comment *-?%\}")
_RAW = re.compile(r"\{%-? *(?:end)?raw *-?%\}")
_CLOSED_COMPONENT = re.compile(r"</([A-Z][\w.]*)>")
_TAG_LINE = re.compile(r"(?:<[A-Za-z][^<>]*(?<!/)>|\x02)+")
_HOLDS_MARKDOWN = re.compile(r"<(?:details|summary|center|figure)\b|<[^<>]* markdown\b")
_OPENED = "\x02"  # stands for a component or a shortcode, whose content may be indented


def markdown_html(text: str, aside: list[str], *, declared: bool) -> str:
    """Listings and captions are added to `aside`. Only `declared` Markdown has indented listings."""
    if "{%" in text:
        text = _COMMENT.sub(lambda found: "-->" if found[1] else "<!--", _RAW.sub("", text))
    text = "\n".join(_without_listings(text.expandtabs(4).split("\n"), aside))
    text = without_wordpress_shortcodes(_without_inline_marks(text, aside), aside)
    lines = _out_of_containers(text.split("\n"))
    return pyromark.html("\n".join(lines if declared else map(str.lstrip, lines)), options=_OPTIONS)


def inline_html(text: str) -> str:
    """One line, in which a leading `1.` or `-` begins no list."""
    return pyromark.html("&#32;" + " ".join(text.split()), options=_OPTIONS)


def _without_listings(lines: list[str], aside: list[str]) -> Iterator[str]:
    """Fenced code at any depth, and the imports and exports of MDX."""
    opening: re.Match[str] | None = None
    listing: list[str] = []
    in_module, previous = False, ""
    for line in lines:
        fence = _FENCE.match(line)
        if opening and fence and _closes(opening, fence):
            aside.append("\n".join(listing).strip())
            opening, listing = None, []
        elif opening:
            listing.append(line)
        elif fence and "mdx-code-block" not in line:
            opening = fence
            aside += re.findall(r'title="([^"]+)"', line)
            yield fence["before"]
        elif line.strip() and not previous and _MODULE_LINE.match(line):
            in_module = True
        elif not in_module or not (in_module := line[:1] in ("", " ", "}", ")", "]") or bool(previous)):
            yield "" if fence else line
        previous = "" if fence else line.strip()
    yield from listing  # a fence that is never closed must not hide the rest of the page


def _closes(opening: re.Match[str], fence: re.Match[str]) -> bool:
    if opening["tag"]:
        return bool(fence["end"]) and fence["tag"] == opening["tag"]
    return (fence["mark"] or "").startswith(opening["mark"]) and not fence["info"].strip()


def _without_inline_marks(text: str, aside: list[str]) -> str:
    closed = set(_CLOSED_COMPONENT.findall(text))

    def replacement(found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        if name := found["component"]:
            arguments = found["arguments"]
            if name not in closed and "=" not in arguments and not arguments.endswith("/"):
                return found[0]  # as in `List<String>`
            return argument_prose(arguments, aside) + _OPENED
        if found["template"]:
            if text.endswith(("](", "]( ", "]: "), 0, found.start()):  # the address of a link
                return "#"
            return argument_prose(found[0], aside) + _OPENED
        if found["abbreviation"]:
            aside.append(found["abbreviation"])
        return found["keys"] or found["marked"] or ""

    return _INLINE.sub(replacement, text)


def _out_of_containers(lines: list[str]) -> Iterator[str]:
    """What is indented under a call-out, a tab, a component or an element is prose, and not a listing."""
    containers: list[tuple[int, int]] = []  # where each one's content begins, and how far that is moved left
    opened_at: int | None = None
    for line in lines:
        if not (content := line.lstrip()):
            yield ""
            continue
        indent = len(line) - len(content)
        while containers and indent < containers[-1][0]:
            containers.pop()
        shift = containers[-1][1] if containers else 0
        if opened_at is not None and indent > opened_at:
            shift += indent - opened_at
            containers.append((indent, shift))
        margin, opened_at = " " * (indent - shift), None
        if content[0] in "!?=:/" and (call_out := _CALL_OUT.match(content)):
            opened_at = indent
            yield from ("", margin + call_out[1].strip(" \"'[]").replace(_OPENED, ""), "")
        elif content[0] in ("<", _OPENED) and _TAG_LINE.fullmatch(content.rstrip()):
            opened_at = indent
            yield margin + content.replace(_OPENED, "")
            if _HOLDS_MARKDOWN.match(content):
                yield ""
        else:
            yield margin + content.replace(_OPENED, "").lstrip()
            if content.startswith("<summary") or content.rstrip().endswith("</summary>"):
                opened_at = indent
                yield ""

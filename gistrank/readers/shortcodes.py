"""The shortcodes and template tags of site generators and of WordPress."""

import html
import re

# Hugo's `{{< … >}}` and `{{% … %}}`, and Liquid's and Jinja's `{% … %}` and `{{ … }}`.
TEMPLATE = r"\{\{(?:[^{}]++|\{[^{}]*+\})*+\}\}|\{%(?:[^{}%]++|%(?!\})|\{\{[^{}]*+\}\})*+%\}"
# Brackets in prose, as in "[sic]" or "[mean age=45]", have no end tag, no quoted value and no address.
WORDPRESS_SIGN = re.compile(r"""\[(?:/[a-z][\w-]*\]|[a-z][\w-]*(?: [\w-]+=["'“”]|[ =]https?://)|gallery\])""")
_WORDPRESS = re.compile(r"\[(/?)([a-z][\w-]*+)((?:[ =][^\[\]]*+)?)\](?![(:])")
_WORDPRESS_END = re.compile(r"\[/([a-z][\w-]*)\]")
_LISTINGS = {"code", "sourcecode", "source", "php", "css", "js", "html", "bash", "python", "sql", "embed"}
_ARGUMENT = re.compile(r"""(?:(?<![\w-])([\w-]++) ?[=:] ?)?(?:"((?:[^"\\]|\\.)*+)"|(?<!\w)'([^']*+)')""")
_PROSE_ARGUMENTS = {"text", "quote", "content", "body", "message"}
_SHOWN_ARGUMENTS = {"title", "caption", "label", "alt", "heading", "summary", "description", "cite", "author"}
_UNSEEN_ARGUMENTS = re.compile(r"class|style|css|src|href|url|link|path|file|size")


def argument_prose(arguments: str, aside: list[str]) -> str:
    """The prose among a shortcode's arguments. Its captions and labels are added to `aside`."""
    prose = ""
    for name, double, single in _ARGUMENT.findall(arguments):
        name, value = name.lower(), (double or single).replace('\\"', '"').strip()
        if name in _PROSE_ARGUMENTS and " " in value:
            prose += f"<br>{value}<br>"
        elif name in _SHOWN_ARGUMENTS | _PROSE_ARGUMENTS or (
            " " in value and not _UNSEEN_ARGUMENTS.search(name)
        ):
            aside.append(html.unescape(re.sub(r"<[^<>]*>|\]\([^()]*\)", " ", value)))
    return prose


def without_wordpress_shortcodes(markup: str, aside: list[str]) -> str:
    """What they enclose stays, but a listing or an embedded address is moved to `aside`."""
    if not WORDPRESS_SIGN.search(markup):
        return markup
    closed = set(_WORDPRESS_END.findall(markup))
    parts: list[str] = []
    place, listing = 0, None  # the open listing's name, and where its content begins
    for found in _WORDPRESS.finditer(markup):
        end, name, arguments = found.groups()
        if listing and end and name == listing:
            aside.append(html.unescape(markup[place : found.start()]))
            listing = None
        elif listing or not (name in closed or WORDPRESS_SIGN.match(found[0])):
            continue
        else:
            parts += (markup[place : found.start()], argument_prose(re.sub("[“”″]", '"', arguments), aside))
            if name in ("caption", "wp_caption") and name in closed:
                parts.append(f"<{end}figcaption>")
            elif name in _LISTINGS and name in closed and not end:
                listing = name
            elif markup.startswith("[", found.end()):  # a page builder's rows and columns
                parts.append("\n\n")
        place = found.end()
    return "".join(parts) + markup[place:]

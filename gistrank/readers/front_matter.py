"""The YAML, TOML or JSON block at the head of a Markdown text."""

import json
import re
import tomllib

from gistrank.errors import InputError, LimitError
from gistrank.records import Json

# Rules around a paragraph are no front matter, so its first line must be a key.
_BLOCK = re.compile(
    r"""\s*+(?: ---[ \t]*\n (?=(?:[ \t]*(?:\#.*)?\n)*+[ \t]*
                             (?:(?:["'].*["']|\{.*?|[\w.$@/-]+(?:[ :][\w.-]+)?)\ *:\s|---))
                (?s:.*?) ^(?:---|\.\.\.)
              | \+\+\+[ \t]*\n (?s:.*?) ^\+\+\+
              | \{[ \t]*\n (?=\s*"\w+"\ *:) (?s:.*?) ^\} (?=\s*[^\s{]) ) [ \t]*(?:\n|\Z)""",
    re.VERBOSE | re.MULTILINE,
)
_ALWAYS_TEXT = ("title", "tags", "lang", "slug")  # YAML would take No for false, and 1.10 for 1.1
_DEEPEST = 100  # a parser's time grows with the square of the depth


def split_front_matter(text: str) -> tuple[str, str]:
    """The block with its fences, or "", and the rest."""
    found = _BLOCK.match(text)
    return (found[0].strip(), text[found.end() :]) if found else ("", text)


def front_matter_values(block: str) -> Json:
    try:
        if block.startswith("{"):
            return dict(json.loads(block))
        return _toml(block[3:-3]) if block.startswith("+++") else _yaml(block[3:-3])
    except InputError:
        raise
    except (ValueError, TypeError, RecursionError) as error:
        cause = " ".join(re.sub(r'in "<\w+ string>",', "at", str(error)).split())
        raise InputError(f"the front matter cannot be read: {cause:.200}") from None


def _toml(text: str) -> Json:
    for key in re.findall(r"""^[ \t\[]*+((?:[\w. \t-]|"[^"\n]*"|'[^'\n]*')*+)""", text, re.MULTILINE):
        _check_depth(key.count("."))
    return tomllib.loads(text)


def _yaml(text: str) -> Json:
    import yaml

    depth = 0
    try:
        for event in yaml.parse(text, yaml.CSafeLoader):
            if isinstance(event, yaml.AliasEvent):
                raise ValueError("aliases (*name) can grow without bound; write the value out")
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            _check_depth(depth)
        values = {str(key): value for key, value in dict(yaml.load(text, yaml.CSafeLoader) or {}).items()}
        if misread := [key for key in _ALWAYS_TEXT if not _is_text(values.get(key, ""))]:
            written = yaml.load(text, yaml.CBaseLoader)
            values |= {key: written[key] for key in misread}
        return values
    except yaml.YAMLError as error:
        raise ValueError(error) from None


def _is_text(value: object) -> bool:
    return all(isinstance(item, str | None) for item in (value if isinstance(value, list) else [value]))


def _check_depth(depth: int) -> None:
    if depth > _DEEPEST:
        raise LimitError(f"the front matter is nested over {_DEEPEST} deep")

"""The YAML or TOML block at the head of a Markdown text."""

import re
import tomllib

from gistrank.errors import InputError
from gistrank.records import Json

# Rules around a paragraph are no front matter, so its first line must be a key.
_BLOCK = re.compile(
    r"""\s*+(?: ---[ \t]*\n (?=(?:\#.*\n|[ \t]*\n)*+["']?[\w.-]+["']?\ *:\s|---) (?s:.*?) ^(?:---|\.\.\.)
              | \+\+\+[ \t]*\n (?s:.*?) ^\+\+\+ ) [ \t]*(?:\n|\Z)""",
    re.VERBOSE | re.MULTILINE,
)


def split_front_matter(text: str) -> tuple[str, str]:
    """The block with its fences, or "", and the rest."""
    found = _BLOCK.match(text)
    return (found[0].strip(), text[found.end() :]) if found else ("", text)


def front_matter_values(block: str) -> Json:
    import yaml

    inner = block[3:-3]
    try:
        if block.startswith("+++"):
            return tomllib.loads(inner)
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(inner, yaml.SafeLoader)):
            raise ValueError("aliases (*name) can grow without bound; write the value out")
        return {str(key): value for key, value in dict(yaml.safe_load(inner) or {}).items()}
    except (yaml.YAMLError, ValueError, TypeError, RecursionError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>",', "at").split())
        raise InputError(f"the front matter cannot be read: {cause:.200}") from None

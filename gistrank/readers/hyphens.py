"""Words that a line break has cut in two, as text from a PDF has them."""

import re

_BREAK = re.compile(r"[-‐](?<=[^\W\d_]{2}.) ?\n *(?=[^\W\d_]{2})")
_HEAD = re.compile(r"[\w-]+\Z")
_WORD = re.compile(r"\w+(?:-\w+)*")
_LONGEST_HALF = 40
_SUSPENDED = {"and", "or", "to", "und", "oder", "et", "ou", "или"}  # "short- and long-term"
_HYPHENATED = {"self", "well", "long", "short", "high", "low", "half", "full", "cross", "non"}
_HYPHENATED |= {
    "based",
    "related",
    "driven",
    "term",
    "scale",
    "level",
    "known",
    "specific",
    "owned",
    "source",
}


def rejoin(text: str, aside: list[str]) -> str:
    """`desali-⏎nation` is one word, and `open-⏎source` keeps its hyphen.

    The text's own spelling elsewhere decides. Where it gives no proof, the other reading is added to `aside`.
    """
    if ("-\n" not in text and "- \n" not in text and "‐\n" not in text) or not _BREAK.search(text):
        return text
    words = set(_WORD.findall(re.sub(r"\b\w++[-‐] ?\n *\w+", " ", text).lower()))

    def joint(found: re.Match[str]) -> str:
        before = _HEAD.search(text, max(found.start() - _LONGEST_HALF, 0), found.start())
        after = _WORD.match(text, found.end())
        assert before and after
        head, tail = before[0].lower(), after[0].lower()
        if head + tail in words:
            return ""
        if tail in _SUSPENDED:
            return "- "
        if f"{head}-{tail}" in words or (after[0][0].isupper() and not after[0].isupper()):
            return "-"
        halves = {head, tail}
        if "-" in head + tail or halves & _HYPHENATED or (halves <= words and min(map(len, halves)) > 3):
            aside.append(head + tail)
            return "-"
        aside.append(f"{head}-{tail}")
        return ""

    return _BREAK.sub(joint, text)

"""How a document's tags are stored. Editors' rules are no part of it: they are applied on reading.

facet    value                                          one for each
tag      key                                            tag
form     key|slug|label                                 tag
acronym  acronym's key|expansion's key|acronym|expansion   acronym that the document defines
similar  key|alias's key                                `similar` alias
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gistrank.records import Facet, Keyphrase
from gistrank.text.tagkeys import slug, tag_key

MAX_LABEL = 200  # characters; a longer text is no tag


class Name(NamedTuple):
    """One way of writing a tag. Names with one key are one tag."""

    key: str
    slug: str
    label: str

    @classmethod
    def of(cls, label: str, lang: str) -> "Name":
        label = " ".join(label.split())
        return cls(tag_key(label, lang) if len(label) <= MAX_LABEL else "", slug(label, lang), label)

    @classmethod
    def from_form(cls, form: str) -> "Name":
        return cls(*form.split("|", 2))


class Definition(NamedTuple):
    acronym_key: str
    expansion_key: str
    acronym: str
    expansion: str

    @classmethod
    def from_keyword(cls, keyword: str) -> "Definition":
        return cls(*keyword.split("|", 3))

    def is_also_a_word(self, forms: Iterable[Name]) -> bool:
        """Whether documents have the acronym's key as an ordinary tag: CAT, cats."""
        written = (name.label for name in forms if name.key == self.acronym_key)
        return any(label[1:].islower() and label != self.acronym for label in written)


def keyphrase_label(keyphrase: Keyphrase) -> str:
    """The text that a keyphrase is filed under: for an acronym, its expansion."""
    return max(
        [keyphrase.text, *(alias.text for alias in keyphrase.aliases if alias.kind == "acronym")], key=len
    )


def tag_keywords(
    labels: Iterable[str], keyphrases: Sequence[Keyphrase], lang: str
) -> tuple[dict[str, str], dict[Facet, list[str]]]:
    """A document's tags (key -> label) and tag facets. `labels`, the given tags, come first."""
    names = [Name.of(label, lang) for label in labels]
    acronyms, similar = [], []
    for keyphrase in keyphrases:
        names.append(name := Name.of(keyphrase_label(keyphrase), lang))
        spellings = [alias.text for alias in keyphrase.aliases if alias.kind == "acronym"]
        if spellings:
            short = min([keyphrase.text, *spellings], key=len)
            acronyms.append("|".join(Definition(tag_key(short, lang), name.key, short, name.label)))
        similar += [f"{name.key}|{tag_key(a.text, lang)}" for a in keyphrase.aliases if a.kind == "similar"]
    first: dict[str, Name] = {}
    for name in names:
        if name.key:
            first.setdefault(name.key, name)
    keywords: dict[Facet, list[str]] = {
        "tag": list(first),
        "form": ["|".join(name) for name in first.values()],
        "acronym": acronyms,
        "similar": similar,
    }
    return {key: name.label for key, name in first.items()}, keywords

"""How a document's tags are stored. Merges, labels and blocks are no part of it: they are applied on reading.

facet      value                                             one for each
tag        key                                               tag
keyphrase  key                                               tag, keyphrase, and former tag that it names
           house|key                                         tag that is not a discovered one
form       key|slug|label                                    key in `keyphrase`
acronym    acronym's key|expansion's key|acronym|expansion   acronym that the document defines
similar    key|alias's key                                   `similar` alias
tag_model  see `gistrank.vocabulary.stamps`
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from gistrank.records import Facet, Keyphrase
from gistrank.text.languages import KNOWN
from gistrank.text.memo import Memo
from gistrank.text.tagkeys import slug, tag_key

MAX_LABEL = 200  # characters; a longer text is no tag
HOUSE = "house|"


class Name(NamedTuple):
    """One way of writing a tag. Names with one key are one tag."""

    key: str
    slug: str
    label: str

    @classmethod
    def of(cls, label: str, lang: str) -> "Name":
        label = " ".join(label.split())
        return _names(lang if lang in KNOWN else "")[label] if len(label) <= MAX_LABEL else cls("", "", label)

    @classmethod
    def from_form(cls, form: str) -> "Name":
        return cls(*form.split("|", 2))


@cache
def _names(lang: str) -> Memo[Name]:
    return Memo(lambda label: Name(tag_key(label, lang), slug(label, lang), label))


class Tagging(NamedTuple):
    """One tag of one document."""

    name: Name
    confidence: float
    origin: str  # editor, learned or discovered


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
    tags: Sequence[Tagging], others: Iterable[Name], keyphrases: Sequence[Keyphrase], lang: str
) -> dict[Facet, list[str]]:
    """A document's tag facets. `others` are no tags of it, but their addresses lead to it."""
    acronyms, similar = [], []
    for keyphrase in (keyphrase for keyphrase in keyphrases if keyphrase.aliases):
        name = Name.of(keyphrase_label(keyphrase), lang)
        spellings = [alias.text for alias in keyphrase.aliases if alias.kind == "acronym"]
        if spellings:
            short = min([keyphrase.text, *spellings], key=len)
            acronyms.append("|".join(Definition(tag_key(short, lang), name.key, short, name.label)))
        similar += [f"{name.key}|{tag_key(a.text, lang)}" for a in keyphrase.aliases if a.kind == "similar"]
    first: dict[str, Name] = {}
    for name in (*(tag.name for tag in tags), *others):
        first.setdefault(name.key, name)
    return {
        "tag": [tag.name.key for tag in tags],
        "keyphrase": [*first, *(HOUSE + tag.name.key for tag in tags if tag.origin != "discovered")],
        "form": ["|".join(name) for name in first.values()],
        "acronym": acronyms,
        "similar": similar,
    }

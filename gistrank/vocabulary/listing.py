"""Tags as an editor looks them up: by any word, with where each comes from and what can be done to it."""

import hashlib
from collections.abc import Sequence
from typing import Literal

import regex

from gistrank.records import Json
from gistrank.stores.protocol import NO_FILTERS, Filters
from gistrank.stores.retrying import outlasts_reindex
from gistrank.vocabulary.counting import Tag
from gistrank.vocabulary.grouping import Grouping
from gistrank.vocabulary.keywords import HOUSE
from gistrank.vocabulary.view import Vocabulary

Origin = Literal["house", "discovered"]


@outlasts_reindex
def look_up(
    vocabulary: Vocabulary,
    typed: str,
    origin: Origin | None,
    min_count: int | None,
    blocked: bool,
    filters: Filters,
) -> list[Tag]:
    """The published or the blocked tags in whose names each typed word starts a word; commonest first."""
    grouping = vocabulary.grouping()
    if blocked:
        tags = [tag for tag in vocabulary.blocked(filters) if tag.count >= (min_count or 0)]
    else:
        asked = (min_count, filters, grouping.generation.revision())
        known, tags = grouping.kept.get("published", (None, []))
        if known != asked:
            tags = vocabulary.tags(min_count, None, filters)
            grouping.kept["published"] = (asked, tags)
    for word in typed.casefold().split():
        starts = regex.compile(
            rf"(?<![\p{{L}}\p{{N}}](?=\p{{Latin}}|\p{{Cyrillic}}|\d)){regex.escape(word)}"
        ).search
        tags = [tag for tag in tags if starts("\n".join((tag.label, *tag.aliases)).casefold())]
    if origin:
        house = _house(grouping, tags, filters)
        tags = [tag for tag in tags if (tag.key in house) == (origin == "house")]
    return list(tags)


@outlasts_reindex
def described(vocabulary: Vocabulary, tags: Sequence[Tag], filters: Filters = NO_FILTERS) -> list[Json]:
    """Each tag's JSON, with its `origin` and its `revision`."""
    grouping = vocabulary.grouping()
    house = _house(grouping, tags, filters)
    return [
        tag.to_json()
        | {
            "origin": "house" if tag.key in house else "discovered",
            "revision": revision_of(grouping, tag.key),
        }
        for tag in tags
    ]


@outlasts_reindex
def splittable(vocabulary: Vocabulary, tag: Tag) -> list[str]:
    """The aliases that `split` would take out alone."""
    grouping = vocabulary.grouping()
    found = ((alias, grouping.find(alias)) for alias in tag.aliases)
    return [alias for alias, name in found if name and not why_unsplittable(grouping, tag, alias, name.key)]


def revision_of(grouping: Grouping, head: str) -> str:
    """It changes with the tag's names, its label and its being blocked, and not with its documents."""
    rules = grouping.rules
    label = rules.names[head].label if head in rules.labelled else ""
    state = (head, sorted(grouping.members(head)), label, head in rules.blocked)
    return hashlib.blake2b(ascii(state).encode(), digest_size=6).hexdigest()


def why_unsplittable(grouping: Grouping, tag: Tag, typed: str, key: str) -> str | None:
    members = grouping.members(tag.key)
    if len(members) == 1:
        return f"{tag.label!r} is not a merged tag, and the spellings of one name cannot be split"
    if key == tag.key:
        is_label = " ".join(typed.casefold().split()) in (tag.slug, tag.label.casefold())
        return None if is_label else f"{typed!r:.100} is a spelling of {tag.label!r}, and cannot be split"
    if tag.key in grouping.rules.renamed and not grouping.generation.facet(
        "keyphrase", values=[*members - {key}]
    ):
        return f"{typed!r:.100} is the earlier name of {tag.label!r}; rename it back, or undo the rename"
    return None


def _house(grouping: Grouping, tags: Sequence[Tag], filters: Filters) -> set[str]:
    """The heads of those that are listed, or that an editor or the learned model gave to a document."""
    marks = [HOUSE + key for tag in tags for key in grouping.members(tag.key)]
    found = grouping.generation.facet("keyphrase", values=marks, filters=filters) if marks else {}
    return grouping.rules.listed_heads | {grouping.head(mark.removeprefix(HOUSE)) for mark in found}

"""Which keys make one tag, at one moment of an index: by editors' rules, else by defined acronyms."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable
from functools import cached_property
from typing import Any

from gistrank.records import Facet
from gistrank.stores.protocol import NO_FILTERS, Filters, Generation
from gistrank.text.languages import identify
from gistrank.text.tagkeys import slug, tag_key
from gistrank.vocabulary.keywords import Definition, Name
from gistrank.vocabulary.rules import Rules

MAX_DEFINITIONS = 20_000  # the commonest; this bounds what is read again after each write
_MANY_KEYS = 2000  # past this, reading every form is quicker than asking for each key's
_MANY_FILTERED_KEYS = 20  # the same under a filter, which is run again for each key
USUAL_MEANING = 0.75  # the share of an acronym's definitions that must agree


class Grouping:
    """Reads from the store only what is asked for, and each thing once."""

    def __init__(self, generation: Generation, rules: Rules) -> None:
        self.generation, self.rules = generation, rules
        self.kept: dict[Hashable, Any] = {}  # what others have worked out from it
        self._until = 0.0

    def serves(self, generation: Generation, rules: Rules) -> bool:
        """Whether it may outlast a write. Reading acronyms anew after each would slow every search."""
        return generation is self.generation and rules is self.rules and time.monotonic() < self._until

    def _spent(self, started: float) -> None:
        """What took long to read is kept for twenty times as long, up to two seconds."""
        now = time.monotonic()
        self._until = max(self._until, now + min(20 * (now - started), 2))

    def head(self, key: str) -> str:
        if key not in self.rules.heads and key in self.expansions:
            key = self.acronyms.get(key, key)
        return self.rules.heads.get(key, key)

    def members(self, head: str) -> set[str]:
        return self.merged.get(head, {head})

    @cached_property
    def merged(self) -> dict[str, set[str]]:
        """Head -> members, of every tag that has an acronym or that a rule names."""
        groups = {head: set(members) for head, members in self.rules.members.items()}
        for key in self.acronyms:
            groups.setdefault(head := self.head(key), {head}).add(key)
        return groups

    @cached_property
    def languages(self) -> list[str]:
        return list(self.generation.facet("lang"))

    @cached_property
    def definitions(self) -> dict[Definition, int]:
        started = time.monotonic()
        counts = self.generation.facet("acronym", limit=MAX_DEFINITIONS)
        found = zip(map(Definition.from_keyword, counts), counts.values(), strict=True)
        definitions = {one: count for one, count in found if one.acronym_key != one.expansion_key}
        self._spent(started)
        return definitions

    @cached_property
    def expansions(self) -> dict[str, dict[str, Definition]]:
        """Acronym's key -> expansion's key -> its commonest definition."""
        found: dict[str, dict[str, Definition]] = defaultdict(dict)
        for definition in self.definitions:
            found[definition.acronym_key].setdefault(definition.expansion_key, definition)
        return dict(found)

    @cached_property
    def abbreviations(self) -> dict[str, Definition]:
        """Expansion's key -> its commonest definition."""
        return {definition.expansion_key: definition for definition in reversed(self.definitions)}

    @cached_property
    def acronyms(self) -> dict[str, str]:
        """An acronym joins its usual expansion, unless it is an ordinary word too (CAT, cat)."""
        started = time.monotonic()
        meanings: dict[str, Counter[str]] = defaultdict(Counter)
        for definition, count in self.definitions.items():
            meanings[definition.acronym_key][definition.expansion_key] += count
        single = {
            key: self.expansions[key][max(counts, key=counts.__getitem__)]
            for key, counts in meanings.items()
            if max(counts.values()) >= USUAL_MEANING * counts.total() and key not in self.rules.heads
        }
        forms = self.forms(self.generation.facet("keyphrase", values=list(single)))
        self._spent(started)
        return {
            key: definition.expansion_key
            for key, definition in single.items()
            if definition.expansion_key not in self.expansions and not definition.is_also_a_word(forms[key])
        }

    def spelt_out(self) -> dict[Name, Name]:
        """Each acronym that joins its expansion, with that expansion."""
        lang = next(iter(self.languages), "en")
        meanings = (self.expansions[short][long] for short, long in self.acronyms.items())
        return {
            Name(one.acronym_key, slug(one.acronym, lang), one.acronym): Name(
                one.expansion_key, slug(one.expansion, lang), one.expansion
            )
            for one in meanings
        }

    def address(self, head: str, filters: Filters = NO_FILTERS) -> tuple[Facet, frozenset[str]]:
        """What leads to a tag's documents. If none has it as a tag: to those whose keyphrase it is."""
        members = self.members(head)
        is_tag = self.generation.facet("tag", values=list(members), filters=filters)
        return "tag" if is_tag else "keyphrase", frozenset(members)

    def count(self, head: str, filters: Filters = NO_FILTERS) -> int:
        facet, keys = self.address(head, filters)
        return self.generation.match(None, filters.having(facet, keys), 0).total

    def forms(self, keys: Collection[str], filters: Filters = NO_FILTERS) -> dict[str, Counter[Name]]:
        """How each key is written, with counts of documents. An unknown key has none."""
        found: dict[str, Counter[Name]] = defaultdict(Counter)
        many = len(keys) > (_MANY_KEYS if filters == NO_FILTERS else _MANY_FILTERED_KEYS)
        prefixes = None if many else [f"{key}|" for key in keys]
        counts = self.generation.facet("form", prefixes=prefixes, filters=filters) if keys else {}
        for form, count in counts.items():
            name = Name.from_form(form)
            found[name.key][name] = count
        return found

    def find(self, text: str) -> Name | None:
        """The name that a typed label or slug means, if a document or a rule has it."""
        text = " ".join(text.split())
        words = text.replace("-", " ")
        spellings = (text, words, words.lower(), words.title(), words.upper())
        languages = dict.fromkeys([*self.languages, identify(text)])
        keys = [
            key for key in dict.fromkeys(tag_key(s, lang) for s in spellings for lang in languages) if key
        ]
        forms = self.forms(keys)
        names = [name for key in keys for name, _ in forms[key].most_common()]
        names += [self.rules.names[key] for key in keys if key in self.rules.names]
        for key in keys:  # an acronym may occur only beside its expansion
            names += [Name(key, key, found.acronym) for found in self.expansions.get(key, {}).values()]
        best = min(names, key=lambda name: (name.slug != text, name.label != text), default=None)
        # A label that an editor gave and took away again leads to the tag that had it.
        tried, key = set(), best.key if best else next(filter(self.rules.renamed.get, keys), "")
        while key in self.rules.renamed and key not in tried and not self._is_used(key):
            tried.add(key)
            best = self.rules.renamed[key]
            key = best.key
        return best

    def _is_used(self, key: str) -> bool:
        head = self.head(key)
        if len(self.members(head)) > 1 or head in self.rules.blocked | self.rules.listed_heads:
            return True
        return bool(self.generation.facet("keyphrase", values=[key]))

"""Which keys make one tag, at one moment of an index: by editors' rules, else by defined acronyms."""

from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cached_property

from gistrank.stores.protocol import Filters, Generation
from gistrank.text.languages import identify
from gistrank.text.tagkeys import tag_key
from gistrank.vocabulary.keywords import Definition, Name
from gistrank.vocabulary.rules import Rules

MAX_DEFINITIONS = 20_000  # the commonest; this bounds what is read again after each write
_MANY_KEYS = 2000  # past this, reading every form is quicker than asking for each key's


def having(keys: Collection[str], filters: Filters | None = None) -> Filters:
    """`filters`, narrowed to the documents that have one of the keys."""
    base = filters or Filters()
    return Filters((*base.keywords, ("tag", frozenset(keys))), base.since, base.until, base.ids)


class Grouping:
    """Reads from the store only what is asked for, and each thing once."""

    def __init__(self, generation: Generation, rules: Rules) -> None:
        self.generation, self.rules = generation, rules

    def head(self, key: str) -> str:
        if key not in self.rules.heads and key in self.expansions:
            key = self._acronyms.get(key, key)
        return self.rules.heads.get(key, key)

    def members(self, head: str) -> set[str]:
        return self.merged.get(head, {head})

    @cached_property
    def merged(self) -> dict[str, set[str]]:
        """Head -> members, of every tag that has an acronym or that a rule names."""
        groups = {head: set(members) for head, members in self.rules.members.items()}
        for key in self._acronyms:
            groups.setdefault(head := self.head(key), {head}).add(key)
        return groups

    @cached_property
    def languages(self) -> list[str]:
        return list(self.generation.facet("lang"))

    @cached_property
    def definitions(self) -> list[Definition]:
        found = map(Definition.from_keyword, self.generation.facet("acronym", limit=MAX_DEFINITIONS))
        return [definition for definition in found if definition.acronym_key != definition.expansion_key]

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
    def _acronyms(self) -> dict[str, str]:
        """An acronym joins its expansion if it has just one, and is no ordinary word too (CAT, cat)."""
        single = {
            key: next(iter(meanings.values()))
            for key, meanings in self.expansions.items()
            if len(meanings) == 1 and key not in self.rules.heads
        }
        forms = self.forms(self.generation.facet("tag", values=list(single)))
        return {
            key: definition.expansion_key
            for key, definition in single.items()
            if definition.expansion_key not in self.expansions and not definition.is_also_a_word(forms[key])
        }

    def forms(self, keys: Collection[str]) -> dict[str, Counter[Name]]:
        """How each key is written, with counts of documents. An unknown key has none."""
        found: dict[str, Counter[Name]] = defaultdict(Counter)
        if len(keys) > _MANY_KEYS:
            counts = self.generation.facet("form")
        else:
            counts = self.generation.facet("form", prefixes=[f"{key}|" for key in keys]) if keys else {}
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
        return min(names, key=lambda name: (name.slug != text, name.label != text), default=None)

"""What editors do to the vocabulary. Each edit is one rule in the store's log."""

import secrets
import time
from collections.abc import Callable, Iterable, Sequence

from gistrank.dates import iso
from gistrank.errors import InputError, NotFoundError
from gistrank.records import Json
from gistrank.stores.protocol import Generation, Store
from gistrank.stores.retrying import outlasts_reindex
from gistrank.text.languages import identify
from gistrank.vocabulary.keywords import MAX_LABEL, Name
from gistrank.vocabulary.rules import in_force
from gistrank.vocabulary.settings import VocabularySettings
from gistrank.vocabulary.tagger import Tagger
from gistrank.vocabulary.view import Tag, Vocabulary


class EditableVocabulary(Vocabulary):
    def __init__(self, store: Store, live: Callable[[], Generation], settings: VocabularySettings) -> None:
        super().__init__(store, live, settings)
        self._tagger = Tagger(store, settings)

    @outlasts_reindex
    def _retag(self) -> None:
        for generation in self._store.generations():
            if generation.record.generation >= self._live().record.generation:
                self._tagger.retag(generation)

    def merge(self, *names: str, into: str) -> Tag:
        """Make the named tags part of `into`. A name that no document has yet becomes an alias."""
        target, sources = self._unblocked(into, known=True), [self._unblocked(name) for name in names]
        if all(source.key == target.key for source in sources):
            raise InputError(f"nothing to merge: that is {target.label!r} already")
        self._add("merge", [target, *sources])
        return self.get(into)

    def rename(self, name: str, label: str) -> Tag:
        """Give a tag a new label, and with it a new slug. The old ones still lead to it."""
        old, new, grouping = self._unblocked(name, known=True), self._new(label), self.grouping()
        taken = new.key in grouping.rules.heads or grouping.forms([new.key])[new.key]
        if taken and grouping.head(new.key) != old.key:
            raise InputError(f"{label!r} is another tag; merge {old.label!r} into it instead")
        self._add("rename", [new, old])
        return self.get(label)

    def split(self, name: str) -> Tag:
        """Take a name out of the tag that it was merged into; or given the tag's own name, all the others."""
        grouping = self.grouping()
        found = grouping.find(name) or self._unblocked(name, known=True)
        members = grouping.members(grouping.head(found.key))
        if len(members) == 1:
            raise InputError(
                f"{found.label!r} is not a merged tag, and the spellings of one name cannot be split"
            )
        acronyms = (
            (members - grouping.rules.heads.keys() - {found.key}) if found.key in grouping.merged else ()
        )
        self._add("split", [found, *(Name(key, key, key.upper()) for key in sorted(acronyms))])
        return self.get(name)

    def block(self, name: str) -> Tag:
        """Hide a tag everywhere, even one that no document has yet."""
        self._add("block", [self._name(name)])
        return self.get(name)

    def unblock(self, name: str) -> Tag:
        if not self.get(name).blocked:
            raise InputError(f"{name!r} is not blocked")
        self._add("unblock", [self._name(name)])
        return self.get(name)

    def import_list(self, entries: Iterable[Sequence[str]], *, only: bool = False) -> int:
        """Replace the list of preferred tags. An entry is a label, then its aliases. Returns their number."""
        rows: dict[str, list[Name]] = {}
        owners: dict[str, Name] = {}
        for entry in entries:
            label, *_ = names = [self._new(text) for text in entry]
            for name in names:
                if (owner := owners.setdefault(name.key, label)).key != label.key:
                    raise InputError(f"{name.label!r} is listed for both {owner.label!r} and {label.label!r}")
            rows.setdefault(label.key, []).extend(names)
        if only and not rows:
            raise InputError("the list is empty, so as the only source of tags it would hide them all")
        self._add("list", [], entries=list(rows.values()), only=only)
        self._retag()
        return len(rows)

    def history(self) -> list[Json]:
        """The rules in force, oldest first: `id`, `at`, `kind`, and in `tags` what they name."""
        self._live()
        return [
            {
                **{field: rule[field] for field in ("id", "at", "kind")},
                "tags": [label for *_, label in rule["names"]] or [f"{len(rule['entries']):,} listed"],
            }
            for rule in in_force(self._store.rules())
        ]

    def undo(self, rule_id: str | None = None) -> Json:
        """Take back a rule, by default the newest. Returns it as `history` gave it."""
        rules = [rule for rule in self.history() if rule_id in (None, rule["id"])]
        if not rules:
            raise NotFoundError(
                f"no rule {rule_id!r:.40} is in force" if rule_id else "there is no rule to undo"
            )
        self._add("undo", [], target=rules[-1]["id"])
        if rules[-1]["kind"] == "list":
            self._retag()
        return rules[-1]

    def _add(self, kind: str, names: Sequence[Name], **more: object) -> None:
        rule = {"id": secrets.token_hex(4), "at": iso(int(time.time())), "kind": kind, "names": names}
        self._store.add_rule(rule | more)

    def _name(self, text: str, *, known: bool = False) -> Name:
        """The name that heads the tag."""
        grouping = self.grouping()
        if not known and not grouping.find(text):
            return self._new(text)
        tag = self.get(text)
        return Name(self._head(grouping, text), tag.slug, tag.label)

    def _unblocked(self, text: str, *, known: bool = False) -> Name:
        name = self._name(text, known=known)
        if name.key in self.grouping().rules.blocked:
            raise InputError(f"{name.label!r} is blocked; unblock it first")
        return name

    def _new(self, label: str) -> Name:
        languages = self.grouping().languages
        guess = identify(label)
        name = Name.of(label, guess if guess in languages or not languages else languages[0])
        if not name.key or not name.label.isprintable():
            raise InputError(
                f"{label!r:.60} cannot be a tag: it needs a letter or digit, in {MAX_LABEL} characters"
            )
        return name

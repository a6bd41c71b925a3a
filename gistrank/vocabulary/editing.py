"""What editors do to the vocabulary. Each edit is one rule in the store's log."""

import secrets
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from gistrank.dates import iso
from gistrank.documents import utf8
from gistrank.errors import InputError, NotFoundError
from gistrank.records import Entry, Json, PortalTag
from gistrank.stores.protocol import Generation, Store
from gistrank.stores.retrying import outlasts_reindex
from gistrank.text.languages import identify
from gistrank.vocabulary.keywords import MAX_LABEL, Name
from gistrank.vocabulary.learning import LearningVocabulary
from gistrank.vocabulary.listing import revision_of, why_unsplittable
from gistrank.vocabulary.retagging import Spread
from gistrank.vocabulary.rules import in_force, plain_query
from gistrank.vocabulary.settings import VocabularySettings
from gistrank.vocabulary.view import Tag

MAX_QUERY, MAX_PINNED, MAX_SETTLED = 200, 100, 100  # in one rule
_TOLD = ("id", "at", "kind", "document", "query", "documents")


class ChangedError(InputError):
    """A tag is no longer as its editor saw it."""


class EditableVocabulary(LearningVocabulary):
    def __init__(
        self,
        store: Store,
        live: Callable[[], Generation],
        settings: VocabularySettings,
        spread: Spread | None = None,
    ) -> None:
        super().__init__(store, live, settings, spread)
        self._editing = threading.RLock()
        self._made: list[str] = []

    @contextmanager
    def edit(self) -> Iterator[list[str]]:
        """Keeps other threads' edits out, and gathers the ids of the rules that are made meanwhile."""
        with self._editing:
            self._made = []
            yield self._made

    def expect(self, name: str, revision: str | None) -> None:
        """Raise unless the name leads to a tag with the revision that its editor saw, if one is given."""
        if revision and revision != revision_of(self.grouping(), (tag := self.get(name)).key):
            now = f"{tag.label!r}" + (f", also called {', '.join(tag.aliases):.200}" if tag.aliases else "")
            now = "blocked" if tag.blocked else now
            raise ChangedError(f"{name!r:.100} has changed since you opened it: it is now {now}")

    def assign(self, id: str | int, *names: str) -> list[PortalTag]:
        """Give one document these tags, which may be new. Returns all its tags."""
        self._stored([str(id)])
        return self._settle("assign", str(id), [self._most_used(name) for name in names])

    def dismiss(self, id: str | int, *names: str) -> list[PortalTag]:
        """Keep these tags off one document, whatever their origin. Returns its other tags."""
        self._stored([str(id)])
        grouping, heads = self.grouping(), [self._name(name, known=True) for name in names]
        others = [key for head in heads for key in sorted(grouping.members(head.key) - {head.key})]
        acronyms = [Name(key, key, key.upper()) for key in others if key not in grouping.rules.heads]
        return self._settle("dismiss", str(id), [*heads, *acronyms])

    def pin(self, query: str, *ids: str | int) -> list[str]:
        """Put these documents first, in this order, for exactly this query."""
        documents = list(dict.fromkeys(map(str, ids)))
        if not plain_query(query) or not query.isprintable() or len(query) > MAX_QUERY:
            raise InputError(f"a pin needs a query of 1 to {MAX_QUERY} printable characters")
        if not 0 < len(documents) <= MAX_PINNED:
            raise InputError(f"a pin needs 1 to {MAX_PINNED} documents")
        self._stored(documents)
        self._add("pin", [], query=query, documents=documents)
        return documents

    def unpin(self, query: str) -> list[str]:
        """Returns the ids that were pinned."""
        if not (documents := list(self.pinned(query))):
            raise NotFoundError(f"nothing is pinned for {query!r:.100}")
        self._add("unpin", [], query=plain_query(query), documents=documents)
        return documents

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
        taken = new.key in grouping.rules.heads or grouping.generation.facet("tag", values=[new.key])
        if taken and grouping.head(new.key) != old.key:
            raise InputError(f"{label!r} is another tag; merge {old.label!r} into it instead")
        self._add("rename", [new, old])
        return self.get(label)

    def split(self, name: str) -> Tag:
        """Take a name out of the tag that it was merged into; or given the tag's own name, all the others."""
        grouping = self.grouping()
        found = grouping.find(name) or self._unblocked(name, known=True)
        members = grouping.members(grouping.head(found.key))
        if cause := why_unsplittable(grouping, self.get(name), name, found.key):
            raise InputError(cause)
        acronyms = (
            (members - grouping.rules.heads.keys() - {found.key}) if found.key in grouping.merged else ()
        )
        self._add("split", [found, *(Name(key, key, key.upper()) for key in sorted(acronyms))])
        return self.get(name)

    def keep_apart(self, name: str, other: str) -> None:
        """Stop suggesting that these two be merged."""
        names = [self._name(name, known=True), self._name(other, known=True)]
        if names[0].key == names[1].key:
            raise InputError(f"{name!r:.60} and {other!r:.60} are one tag")
        self._add("distinct", names)

    def block(self, name: str) -> Tag:
        """Hide a tag everywhere, even one that no document has yet."""
        self._add("block", [self._name(name)])
        return self.get(name)

    def unblock(self, name: str) -> Tag:
        if not self.get(name).blocked:
            raise InputError(f"{name!r} is not blocked")
        self._add("unblock", [self._name(name)])
        return self.get(name)

    def import_list(
        self, entries: Iterable[Sequence[str]], *, only: bool = False, learn: bool = False
    ) -> int:
        """Replace the list of preferred tags. An entry is a label, then its aliases. Returns their number.

        With `learn` they are house tags, found by meaning too; else a document gets those that it names.
        """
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
        self._add("list", [], entries=list(rows.values()), only=only, learn=learn)
        return len(rows)

    def history(self) -> list[Json]:
        """The rules in force, oldest first: `id`, `at`, `kind`, and in `tags` what they name.

        A correction has its `document` too, and a pin its `query` and `documents`.
        """
        self._live()
        return [
            {
                **{field: rule[field] for field in _TOLD if field in rule},
                "tags": [f"{len(rule['entries']):,} listed"]
                if "entries" in rule
                else [n[2] for n in rule["names"]],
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
        return rules[-1]

    def _add(self, kind: str, names: Sequence[Name], **more: object) -> None:
        rule = {"id": secrets.token_hex(4), "at": iso(int(time.time())), "kind": kind, "names": names}
        with self._editing:
            before = self.grouping().rules
            self._store.add_rule(rule | more)
            self._made.append(str(rule["id"]))
            after = self.grouping().rules
        if after.taught_list != before.taught_list:
            self.learn()
        elif after.list_edition != before.list_edition:
            self.retag_stragglers()
        elif (after.edited, after.settled) != (
            before.edited,
            before.settled,
        ) or after.members != before.members:
            self._learner.follow_rules()

    def _settle(self, kind: str, id: str, names: Sequence[Name]) -> list[PortalTag]:
        if not 0 < len(names) <= MAX_SETTLED:
            raise InputError(f"{kind} needs 1 to {MAX_SETTLED} tags")
        self._add(kind, names, document=id)
        return self.portal_tags(self._stored([id])[0])

    @outlasts_reindex
    def _stored(self, ids: Sequence[str]) -> list[Entry]:
        found = self._live().get([utf8(id_, "the id").decode() for id_ in ids if id_])
        if missing := [id_ for id_ in ids if id_ not in found or not found[id_].enrichment]:
            raise NotFoundError(f"no document has the id {missing[0]!r:.100}")
        return [found[id_] for id_ in ids]

    def _most_used(self, text: str) -> Name:
        """Of a tag's names, the one that most documents have: the model knows the tag by it."""
        grouping, head = self.grouping(), self._unblocked(text)
        used = list(grouping.generation.facet("tag", values=sorted(grouping.members(head.key)), limit=1))
        if used:
            return grouping.forms(used)[used[0]].most_common(1)[0][0]
        return head if head.key in grouping.rules.heads else self._new(text)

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

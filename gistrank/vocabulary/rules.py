"""Editors' rules: an append-only log, and the state that replaying it gives.

Each rule is `{"id", "at", "kind", "names"}`, where a name is `[key, slug, label]`:

merge            the first name takes in the others
rename           the same, and its label is fixed
split            the first name leaves its tag; if it heads the tag, the others leave it
block, unblock   the name
distinct         two names that are not to be suggested for a merge
assign, dismiss  the names, for one `document`
list             no names; `entries` (label, then aliases), `only` and `learn`
pin, unpin       no names; `query`, and the pinned `documents`
undo             no names; `target`, the id of a rule
rekey            no names; `keys` gives earlier rules' names new keys, each as [old key, label, new key]
"""

from collections.abc import Iterable, Sequence
from typing import Any

from gistrank.records import Json
from gistrank.vocabulary.keywords import Name


def in_force(log: Sequence[Json]) -> list[Json]:
    """A rule holds its tag and not the tag's label. So one that was made under a label that an undone rename
    gave names the tag as it was called before."""
    log = _rekeyed(log)
    undone = {rule["target"] for rule in log if rule["kind"] == "undo"}
    rules = []
    lent: dict[str, tuple[Any, Any]] = {}  # an undone rename -> its new name and its old
    for rule in log:
        if rule["kind"] == "undo":
            lent.pop(rule["target"], None)
            continue
        first, *others = rule["names"] or [None]
        for new, old in reversed(lent.values()):
            others = [old if name[0] == new[0] else name for name in others]
            if first and first[0] == new[0] and rule["kind"] != "rename":
                first = old
        if rule["id"] not in undone:
            rules.append(rule | {"names": [first, *others] if first else []})
        elif rule["kind"] == "rename" and others:
            lent[rule["id"]] = (first, others[0])
    return rules


def _rekeyed(log: Sequence[Json]) -> list[Json]:
    rules: list[Json] = []
    for rule in log:
        if rule["kind"] == "rekey":
            keys = {(old, label): new for old, label, new in rule["keys"]}
            rules = [_with_keys(earlier, keys) for earlier in rules]
        else:
            rules.append(rule)
    return rules


def _with_keys(rule: Json, keys: dict[tuple[str, str], str]) -> Json:
    def mended(names: Iterable[Any]) -> list[list[str]]:
        return [[keys.get((key, label), key), slug, label] for key, slug, label in names]

    entries = {"entries": [mended(entry) for entry in rule["entries"]]} if "entries" in rule else {}
    return rule | {"names": mended(rule["names"])} | entries


def plain_query(query: str) -> str:
    """A pin holds for a query whatever its capitals and spacing."""
    return " ".join(query.casefold().split())


class Rules:
    def __init__(self, log: Sequence[Json]) -> None:
        self.heads: dict[str, str] = {}  # every key that a rule names -> the key that heads its tag
        self.members: dict[str, set[str]] = {}  # the other way round
        self.names: dict[str, Name] = {}
        self.labelled: set[str] = set()  # keys whose name an editor chose
        self.blocked: set[str] = set()
        self.edited: set[str] = set()  # keys that an editor merged, renamed or split: they stay tags
        self.listed: list[Name] = []  # to be matched by name
        self.taught: list[list[Name]] = []  # the entries of a list that is to be learned
        self.only_listed = False
        self.settled: dict[str, dict[Name, bool]] = {}  # document -> tag -> assigned, or else dismissed
        self.pins: dict[str, list[str]] = {}
        self.distinct: list[list[Name]] = []

        rules = in_force(log)
        lists = [rule for rule in rules if rule["kind"] == "list"]
        listed = self._list(lists[-1]) if lists else []  # the newest counts, and lies under every other rule
        for rule in rules:
            self._replay(rule, [Name(*name) for name in rule["names"]])
        self.listed_heads = {self.heads[name.key] for name in listed}
        self.taught_list = lists[-1]["id"] if self.taught else ""
        self.corrections = sum(rule["kind"] in ("assign", "dismiss") for rule in log)

        # These count undone rules too. An edition only ever rises, and no address dies.
        ids = {rule["id"] for rule in log if rule["kind"] == "list"}
        self.list_edition = sum(rule.get("target", rule["id"]) in ids for rule in log)
        renames = (rule["names"] for rule in _rekeyed(log) if rule["kind"] == "rename")
        self.renamed = {names[0][0]: Name(*names[-1]) for names in renames if names[0][0] != names[-1][0]}

    def shows(self, head: str) -> bool:
        return head not in self.blocked and (not self.only_listed or head in self.listed_heads)

    def corrected(self, id: str) -> dict[Name, bool]:
        """A dismissal holds for all the names that its tag has now."""
        found = dict(self.settled.get(id, {}))
        keys = {name.key for name in found}
        for name in [name for name, assigned in found.items() if not assigned and name.key in self.heads]:
            found |= {self.names[key]: False for key in sorted(self.members[self.heads[name.key]] - keys)}
        return found

    def _list(self, rule: Json) -> list[Name]:
        self.only_listed = rule["only"]
        entries = [[Name(*name) for name in entry] for entry in rule["entries"]]
        for entry in entries:
            self._apply("rename", entry)
        names = [name for entry in entries for name in entry]
        self.listed, self.taught = ([], entries) if rule.get("learn") else (names, [])
        return names

    def _replay(self, rule: Json, names: list[Name]) -> None:
        kind = rule["kind"]
        if kind == "pin":
            self.pins[plain_query(rule["query"])] = rule["documents"]
        elif kind == "unpin":
            self.pins.pop(plain_query(rule["query"]), None)
        elif kind == "distinct":
            self.distinct.append(names)
        elif kind in ("assign", "dismiss"):
            keys, before = {name.key for name in names}, self.settled.get(rule["document"], {})
            kept = {name: assigned for name, assigned in before.items() if name.key not in keys}
            self.settled[rule["document"]] = kept | dict.fromkeys(names, kind == "assign")
        elif kind != "list":
            self._apply(kind, names)
            if kind != "block":
                self.edited.update(name.key for name in names)

    def _apply(self, kind: str, names: list[Name]) -> None:
        for name in names:
            if name.key not in self.heads:
                self.names[name.key] = name
                self._move([name.key], name.key)
        first, *others = (name.key for name in names)
        if kind == "merge":
            for key in others:
                self._move(self.members[self.heads[key]], self.heads[first])
        elif kind == "rename":
            for key in (first, *others):
                if (head := self.heads[key]) in self.blocked:
                    self.blocked = self.blocked - {head} | {first}
                self._move(self.members[head], first)
            self.names[first] = names[0]
            self.labelled.add(first)
        elif kind == "split":
            for key in list(self.members.get(first, [first])):
                self._move([key], key)
        elif kind == "block":
            self.blocked.add(self.heads[first])
        elif kind == "unblock":
            self.blocked.discard(self.heads[first])

    def _move(self, keys: Iterable[str], head: str) -> None:
        for key in list(keys):
            if old := self.heads.get(key):
                self.members[old].discard(key)
                if not self.members[old]:
                    del self.members[old]
            self.heads[key] = head
            self.members.setdefault(head, set()).add(key)

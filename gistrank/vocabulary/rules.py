"""Editors' rules: an append-only log, and the state that replaying it gives.

Each rule is `{"id", "at", "kind", "names"}`, where a name is `[key, slug, label]`:

merge    the first name takes in the others      block, unblock   the name
rename   the same, and its label is fixed        list    no names; `entries` (label, then aliases), `only`
split    the first name leaves its tag; if it    undo    no names; `target`, the id of a rule
         heads the tag, the others leave it
"""

from collections.abc import Iterable, Sequence

from gistrank.records import Json
from gistrank.vocabulary.keywords import Name


def in_force(log: Sequence[Json]) -> list[Json]:
    undone = {rule["target"] for rule in log if rule["kind"] == "undo"}
    return [rule for rule in log if rule["kind"] != "undo" and rule["id"] not in undone]


class Rules:
    def __init__(self, log: Sequence[Json]) -> None:
        self.heads: dict[str, str] = {}  # every key that a rule names -> the key that heads its tag
        self.members: dict[str, set[str]] = {}  # the other way round
        self.names: dict[str, Name] = {}
        self.labelled: set[str] = set()  # keys whose name an editor chose
        self.blocked: set[str] = set()
        self.listed: list[Name] = []
        self.only_listed = False
        rules = in_force(log)
        if lists := [rule for rule in rules if rule["kind"] == "list"]:
            self._list(lists[-1])  # the newest list counts, and lies under every other rule
        for rule in rules:
            if rule["kind"] != "list":
                self._apply(rule["kind"], [Name(*name) for name in rule["names"]])
        self.listed_heads = {self.heads[name.key] for name in self.listed}

    def shows(self, head: str) -> bool:
        return head not in self.blocked and (not self.only_listed or head in self.listed_heads)

    def _list(self, rule: Json) -> None:
        self.only_listed = rule["only"]
        for entry in rule["entries"]:
            names = [Name(*name) for name in entry]
            self._apply("rename", names)
            self.listed += names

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
                self._move(self.members[self.heads[key]], first)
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

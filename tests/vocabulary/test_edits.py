"""Any run of edits and undos, by editors who name each tag by the label that they see."""

import shutil
from contextlib import suppress

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from gistrank import Index
from gistrank.errors import GistrankError, InputError
from gistrank.search.filters import store_filters
from gistrank.vocabulary.rules import Rules

TAGS = ["ants", "bees", "cats", "dogs"]
places = st.integers(0, len(TAGS) - 1)
kinds = st.sampled_from(["merge", "rename", "rename", "block", "unblock", "dismiss", "unrename", "undo"])


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    """Opens a new copy of an index in which each tag has one document, whose id is the tag."""
    folder = tmp_path_factory.mktemp("edits")
    with Index(folder / "0.db") as index:
        index.ingest({"id": tag, "text": "", "tags": [tag]} for tag in TAGS)
    return lambda: Index(shutil.copy(folder / "0.db", folder / f"{len(list(folder.iterdir()))}-copy.db"))


def page(index, name):
    return sorted(hit.id for hit in index.search("", tags=[name], sort="date").hits)


def play(index, steps, renaming):
    """Gives every slug that was ever shown."""
    vocabulary, slugs = index.vocabulary, set()
    for number, (kind, one, other) in enumerate(steps):
        label, second = (vocabulary.get(TAGS[place]).label for place in (one, other))
        rules = [rule for rule in vocabulary.history() if (rule["kind"] == "rename") == (kind == "unrename")]
        with suppress(GistrankError):
            if kind == "rename" and renaming:
                vocabulary.rename(label, f"Label {number}")
            elif kind == "merge":
                vocabulary.merge(label, into=second)
            elif kind in ("block", "unblock"):
                getattr(vocabulary, kind)(label)
            elif kind == "dismiss" and vocabulary.get(label).count > 1:
                vocabulary.dismiss(TAGS[one], label)
            elif kind in ("undo", "unrename") and rules:
                vocabulary.undo(rules[one % len(rules)]["id"])
        slugs |= {vocabulary.get(tag).slug for tag in TAGS}
    return slugs


@given(st.lists(st.tuples(kinds, places, places), max_size=8))
@example([("rename", 0, 0), ("block", 0, 0), ("unrename", 0, 0)])
@example([("rename", 0, 0), ("merge", 1, 0), ("rename", 0, 0), ("unrename", 0, 0)])
@example([("rename", 0, 0), ("rename", 0, 0), ("merge", 0, 1), ("unrename", 1, 0), ("unrename", 0, 0)])
@example([("block", 0, 0), ("unblock", 0, 0), ("rename", 0, 0), ("undo", 1, 0)])
@example([("merge", 1, 0), ("rename", 1, 0), ("undo", 0, 0)])
def test_renames_and_their_undoing_change_only_labels_and_kill_no_address(fresh, steps):
    with fresh() as renamed, fresh() as plain:
        slugs = play(renamed, steps, renaming=True)
        play(plain, steps, renaming=False)
        pages = [page(renamed, tag) for tag in TAGS]
        assert pages == [page(plain, tag) for tag in TAGS]
        for slug in slugs:
            assert renamed.vocabulary.get(slug).key in {renamed.vocabulary.get(tag).key for tag in TAGS}


def test_a_spelling_or_an_earlier_label_cannot_be_split_off(fresh):
    with fresh() as index:
        index.vocabulary.merge("bees", into="ants")
        index.vocabulary.rename("cats", "Felines")
        for name, cause in [("ant's", "spelling"), ("cats", "earlier name")]:
            with pytest.raises(InputError, match=cause):
                index.vocabulary.split(name)
        assert (page(index, "ant"), page(index, "feline")) == (["ants", "bees"], ["cats"])
        index.vocabulary.split("Felines")
        assert (index.vocabulary.get("feline").label, page(index, "feline")) == ("cats", ["cats"])


def test_a_rekeying_mends_earlier_rules_only():
    block = {"id": "1", "kind": "block", "names": [["cmo", "cmos", "CMOS"]]}
    rekey = {"id": "2", "kind": "rekey", "names": [], "keys": [["cmo", "CMOS", "cmos"]]}
    assert Rules([block, rekey]).blocked == {"cmos"}
    assert Rules([rekey, block]).blocked == {"cmo"}


def test_a_filter_shows_no_tag_count_or_spelling_from_outside(location):
    with Index(location) as index:
        public = [{"text": "", "acl": "public", "tags": ["project plans", "budget"]}] * 2
        staff = [
            {"text": "", "acl": "staff", "tags": ["Project-Plan", "Project Heron", "budget", "layoffs"]}
        ] * 3
        index.ingest(document | {"id": n} for n, document in enumerate(public + staff))
        vocabulary = index.vocabulary
        vocabulary.merge("layoffs", into="budget")
        fence = store_filters(vocabulary, (), {"acl": "public"}, None, None)
        seen = [
            *vocabulary.tags(filters=fence),
            *vocabulary.complete("pro", filters=fence),
            *vocabulary.complete("lay", filters=fence),
            *vocabulary.related("budget", filters=fence),
            vocabulary.get("project plan", fence),
        ]
        assert {(tag.label, tag.count, tag.aliases) for tag in seen} == {
            ("project plans", 2, ()),
            ("budget", 2, ()),
        }
        assert len(seen) == 5
        with pytest.raises(GistrankError, match="no tag is called"):
            vocabulary.get("Project Heron", fence)

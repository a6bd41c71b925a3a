"""Random edits and undos, beside a model that only replays the listed edits on four tags."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistrank import Index
from gistrank.errors import GistrankError

TAGS = ["ants", "bees", "cats", "dogs"]  # each has one document, whose id is the tag
kinds = st.sampled_from(["merge", "rename", "block", "unblock", "undo", "undo"])
steps = st.lists(
    st.tuples(kinds, st.sampled_from(TAGS), st.sampled_from(TAGS), st.integers(0, 9)), max_size=10
)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with Index(path := tmp_path_factory.mktemp("model") / "0.db") as index:
        index.ingest({"id": tag, "text": "", "tags": [tag]} for tag in TAGS)
    return path


def replay(edits):
    """Each tag's owner, each owner's label, and the owners that are blocked."""
    owner, label, blocked = {tag: tag for tag in TAGS}, {tag: tag for tag in TAGS}, set()
    for kind, tag, other in edits:
        if kind == "merge":
            owner = {one: owner[other] if its == owner[tag] else its for one, its in owner.items()}
        elif kind == "rename":
            label[owner[tag]] = other
        else:
            (blocked.add if kind == "block" else blocked.discard)(owner[tag])
    return owner, label, blocked


def edit(vocabulary, edits, number, kind, one, other, place):
    """An editor names tags by the labels that they see. An edit that the model forbids must be refused."""
    owner, label, blocked = replay(edits.values())
    one, other, new = owner[one], owner[other], f"Label {number}"
    if kind == "undo":
        if edits:
            vocabulary.undo(rule := list(edits)[place % len(edits)])
            del edits[rule]
        return
    act, allowed = {
        "merge": (
            lambda: vocabulary.merge(label[one], into=label[other]),
            one != other and not blocked & {one, other},
        ),
        "rename": (lambda: vocabulary.rename(label[one], new), one not in blocked),
        "block": (lambda: vocabulary.block(label[one]), True),
        "unblock": (lambda: vocabulary.unblock(label[one]), one in blocked),
    }[kind]
    if not allowed:
        with pytest.raises(GistrankError):
            act()
        return
    act()
    edits[vocabulary.history()[-1]["id"]] = (kind, one, new if kind == "rename" else other)


@given(steps)
def test_every_listed_edit_is_in_force_and_every_address_leads_to_its_document(original, steps):
    copy = original.with_name(f"{len(list(original.parent.iterdir()))}.db")
    with Index(shutil.copy(original, copy)) as index:
        vocabulary, edits, addresses = index.vocabulary, {}, {tag: tag for tag in TAGS}
        for number, step in enumerate(steps):
            edit(vocabulary, edits, number, *step)
            owner, label, blocked = replay(edits.values())
            addresses |= {vocabulary.get(tag).slug: tag for tag in set(owner.values())}
            assert [rule["id"] for rule in vocabulary.history()] == list(edits)
            for address, tag in addresses.items():
                found, hidden = vocabulary.get(address), owner[tag] in blocked
                assert (found.label, found.blocked) == (label[owner[tag]], hidden)
                page = index.search("", tags=[address], sort="date")
                wanted = [] if hidden else [one for one in TAGS if owner[one] == owner[tag]]
                assert sorted(hit.id for hit in page.hits) == wanted
                assert bool(page.notes) == hidden

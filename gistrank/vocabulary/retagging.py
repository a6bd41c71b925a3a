"""Bringing stored documents in line with the model and the rules. Nothing is encoded.

A writer may still hold the last model, or not know of a rule. So this goes by what the documents themselves
record, can be run at any time by anyone, and repeats until none is out of date.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from gistrank.errors import StoreError
from gistrank.records import Entry
from gistrank.stores.protocol import MAX_DEPTH, NO_FILTERS, Generation
from gistrank.vocabulary import stamps
from gistrank.vocabulary.model.articles import BATCH, batches
from gistrank.vocabulary.report import Progress
from gistrank.vocabulary.tagger import Policy, Tagger

_ROUNDS = 5  # a busy writer learns of a new model within seconds, and a later call mends what is left


def retag(generation: Generation, tagger: Tagger, progress: Progress, *, everything: bool = True) -> bool:
    """Whether all documents are up to date now; or without `everything`, all that a rule singles out."""
    for _ in range(_ROUNDS):
        policy, done = tagger.policy(generation), 0
        marks = generation.facet("tag_model")
        models = {mark: count for mark, count in marks.items() if mark.startswith(stamps.MODEL)}
        ours = stamps.stamped(policy.stamp)
        if any(a > b for mark in models for a, b in zip(stamps.stamped(mark), ours, strict=True)):
            return False  # it is this process that is behind
        behind = everything * (generation.match(None, NO_FILTERS, 0).total - models.get(policy.stamp, 0))
        if behind > everything * sum(count for mark, count in models.items() if mark != policy.stamp):
            suspects = generation.scan()  # some have no mark at all
        else:
            suspects = _suspects(generation, policy, marks if everything else marks.keys() - models, marks)
        stale = (entry for entry in suspects if _is_stale(entry, policy))
        while batch := list(islice(stale, BATCH)):
            tagged = tagger.tagged(generation, batch, {entry.write.id: entry for entry in batch})
            for outcome in generation.write(tagged, rewrite=True, refresh=False):
                if outcome.status == "failed":
                    raise StoreError(f"the new tags of {outcome.id!r} were refused: {outcome.cause}")
            done += len(batch)
            progress("Tagging", done, max(done, behind))
        if not done:
            return True
        generation.refresh()
    return False


def _suspects(
    generation: Generation, policy: Policy, checked: Iterable[str], marks: Mapping[str, int]
) -> Iterator[Entry]:
    """At least the documents that have a wrong one of the `checked` marks, or that lack a rule's mark."""
    settled = {stamps.settled_stamp(id_, policy.rules.corrected(id_)): id_ for id_ in policy.rules.settled}
    wanted = {policy.stamp, *settled, *(stamps.KEPT + key for key in policy.kept)}
    wrong = {mark for mark in checked if mark.startswith(stamps.CONDITIONS)} - wanted
    holders = generation.facet("keyphrase", values=list(policy.kept)) if policy.kept else {}
    lacking = [key for key, count in holders.items() if count != marks.get(stamps.KEPT + key)]
    ids = [id_ for mark, id_ in settled.items() if mark not in marks]
    for filters in (NO_FILTERS.having("tag_model", wrong), NO_FILTERS.having("keyphrase", lacking)):
        if filters.keywords[0][1]:
            found = generation.match(None, filters, MAX_DEPTH)
            if found.total > MAX_DEPTH:
                return generation.scan()
            ids += found.ids
    return _entries(generation, list(dict.fromkeys(ids)))


def _entries(generation: Generation, ids: list[str]) -> Iterator[Entry]:
    for batch in batches(ids):
        yield from generation.get(batch).values()


def _is_stale(entry: Entry, policy: Policy) -> bool:
    if not entry.enrichment:
        return False
    marks = {mark for mark in entry.keywords.get("tag_model", ()) if mark.startswith(stamps.CONDITIONS)}
    return marks != set(policy.marks(entry.write.id, entry.keywords.get("keyphrase", ())))

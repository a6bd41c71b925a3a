"""Bringing stored documents in line with the model and the rules. Nothing is encoded.

A writer may still hold the last model, or not know of a rule. So this goes by what the documents themselves
record, can be run at any time by anyone, and repeats until none is out of date.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import islice

from gistrank.errors import StoreError
from gistrank.records import Entry
from gistrank.stores.protocol import MAX_DEPTH, NO_FILTERS, Generation
from gistrank.vocabulary import stamps
from gistrank.vocabulary.model.articles import BATCH
from gistrank.vocabulary.report import Progress
from gistrank.vocabulary.tagger import Policy, Tagger

_ROUNDS = 5  # a busy writer learns of a new model within seconds, and a later call mends what is left

# Runs `mend` on batches of ids of the generation of that number, wherever it likes.
Spread = Callable[[int, Iterable[list[str]]], Iterable[int]]


def retag(
    generation: Generation,
    tagger: Tagger,
    progress: Progress,
    spread: Spread | None = None,
    *,
    everything: bool = True,
) -> bool:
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
            suspects = generation.ids()  # some have no mark at all
        else:
            suspects = _suspects(generation, policy, marks if everything else marks.keys() - models, marks)
        batches = _batches(suspects)
        if spread:
            counts = spread(generation.record.generation, batches)
        else:
            counts = map(partial(mend, generation, tagger), batches)
        for count in filter(None, counts):
            done += count
            progress("Tagging", done, max(done, behind))
        if not done:
            return True
        generation.refresh()
    return False


def mend(generation: Generation, tagger: Tagger, ids: list[str]) -> int:
    """Retag those of the documents that are out of date, and count them."""
    policy = tagger.policy(generation)
    stale = {id_: entry for id_, entry in generation.get(ids).items() if _is_stale(entry, policy)}
    tagged = tagger.tagged(generation, list(stale.values()), stale)
    for outcome in generation.write(tagged, rewrite=True, refresh=False) if tagged else ():
        if outcome.status == "failed":
            raise StoreError(f"the new tags of {outcome.id!r} were refused: {outcome.cause}")
    return len(stale)


def _suspects(
    generation: Generation, policy: Policy, checked: Iterable[str], marks: Mapping[str, int]
) -> Iterator[str]:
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
                return generation.ids()
            ids += found.ids
    return iter(dict.fromkeys(ids))


def _batches(ids: Iterator[str]) -> Iterator[list[str]]:
    while batch := list(islice(ids, BATCH)):
        yield batch


def _is_stale(entry: Entry, policy: Policy) -> bool:
    if not entry.enrichment:
        return False
    marks = {mark for mark in entry.keywords.get("tag_model", ()) if mark.startswith(stamps.CONDITIONS)}
    return marks != set(policy.marks(entry.write.id, entry.keywords.get("keyphrase", ())))

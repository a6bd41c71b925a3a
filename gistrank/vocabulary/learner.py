"""When an index learns its tag model, and how a new model takes over."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

import numpy as np

from gistrank.errors import MismatchError
from gistrank.records import Vectors
from gistrank.stores.protocol import FORMAT_VERSION, NO_FILTERS, Generation, Store
from gistrank.stores.retrying import outlasts_reindex
from gistrank.text.analysis import ANALYSIS_VERSION
from gistrank.vocabulary import stamps
from gistrank.vocabulary.grouping import Grouping
from gistrank.vocabulary.model.articles import BATCH, MAX_EXAMPLES, MAX_SAMPLE, MIN_DOCUMENTS, Kept
from gistrank.vocabulary.model.discovery import Lexicon
from gistrank.vocabulary.model.editions import Basis, conditions, pack
from gistrank.vocabulary.report import Learned, Progress, unwatched
from gistrank.vocabulary.retagging import Spread, retag
from gistrank.vocabulary.tagger import Policy, Tagger

GROWTH = 0.25  # so many new documents or examples call for a new model; the total cost stays linear
LEAST_EXAMPLES = 5  # new ones, however few there were


class Learner:
    def __init__(self, store: Store, live: Callable[[], Generation], device: str) -> None:
        self.tagger = Tagger(store)
        self._store, self._live, self._device = store, live, device
        self._learning = threading.Lock()
        self._held: dict[str, Hashable] = {}

    @outlasts_reindex
    def learn(self, progress: Progress, spread: Spread | None) -> Learned:
        generation = self._live()
        if not _is_current(generation):
            raise MismatchError(f"{self._store.location} is from an earlier gistrank; run `gistrank reindex`")
        with self._learning:
            while not (learned := self._learn(generation, progress)):
                pass  # another process published first, and may have seen less
        retag(generation, self.tagger, progress, spread)
        return learned

    @outlasts_reindex
    def learn_if_due(self, progress: Progress) -> Learned | None:
        with self._learning:
            return self._learn(self._live(), progress) if self.is_due() else None

    @outlasts_reindex
    def is_due(self) -> bool:
        return not self._holds("learned", lambda generation: not self._is_due(generation))

    @outlasts_reindex
    def retag(self, progress: Progress, spread: Spread | None = None) -> None:
        self._holds("tagged", lambda generation: retag(generation, self.tagger, progress, spread))

    @outlasts_reindex
    def follow_rules(self) -> None:
        """Retag only what editors' rules concern, so that an edit never waits for a new model's turn."""
        if _is_current(generation := self._live()):
            retag(generation, self.tagger, unwatched, everything=False)

    def _holds(self, name: str, check: Callable[[Generation], bool]) -> bool:
        """What held last time is not checked again until the index changes."""
        generation = self._store.live()
        if not generation or not _is_current(generation):
            return True
        state = (generation.record, generation.revision(), self.tagger.shelf.number())
        if self._held.get(name) != state and check(generation):
            self._held[name] = state
        return self._held.get(name) == state

    def _is_due(self, generation: Generation) -> bool:
        policy = self.tagger.policy(generation)
        total, basis = generation.match(None, NO_FILTERS, 0).total, policy.edition.basis(generation.record)
        if not basis:
            return total >= MIN_DOCUMENTS or bool(policy.rules.taught or policy.edition.number)
        marks = generation.facet("tag_model")
        # The marks show changed documents. The totals show deletes, and writes made while it was learning.
        new, new_examples = (marks.get(mark, 0) for mark in stamps.new_stamps(policy.edition.number))
        documents = max(new, abs(total - basis.documents))
        examples = max(new_examples, abs(marks.get(stamps.EXAMPLE, 0) - basis.examples))
        examples += policy.rules.corrections - basis.corrections
        return (
            basis.taught_list != policy.rules.taught_list
            or basis.documents < MIN_DOCUMENTS <= total
            or documents >= max(GROWTH * basis.documents, 1)
            or examples >= max(GROWTH * (basis.examples + basis.corrections), LEAST_EXAMPLES)
        )

    def _learn(self, generation: Generation, progress: Progress) -> Learned | None:
        """None if another process published a model meanwhile."""
        from gistrank.vocabulary.model.learning import learn

        policy = self.tagger.policy(generation)
        rules, edition = policy.rules, policy.edition
        sample, examples, basis = _read(generation, policy, progress)
        progress("Learning", 0, 0)
        acronyms = Grouping(generation, rules).spelt_out()
        earlier = [*edition.names("names"), *edition.names("retired")]
        model, learned = learn(
            sample.articles(),
            examples.articles(),
            rules.taught,
            acronyms,
            earlier,
            edition.keys,
            lexicon_of(generation.record.model, self._device),
        )
        learned = replace(learned, model=edition.number + 1, documents=basis.documents)
        return learned if self.tagger.shelf.publish(learned.model, pack(model, basis, learned)) else None


def lexicon_of(model: str, device: str) -> Lexicon:
    """Only tags' names are encoded, each once."""
    from gistrank.encoders.embedding import embed_queries
    from gistrank.encoders.loading import load_encoder
    from gistrank.tagging.pieces import pieces_of

    encoder = load_encoder(model, device)
    known: dict[str, Vectors] = {}

    def embed(labels: Sequence[str]) -> Vectors:
        new = [label for label in dict.fromkeys(labels) if label not in known]
        known.update(zip(new, embed_queries(encoder, new), strict=True))
        return np.array([known[label] for label in labels], np.float32).reshape(-1, encoder.dimension)

    return Lexicon(embed, pieces_of(encoder).vectors, pieces_of(encoder).rarity.__getitem__)


def _read(generation: Generation, policy: Policy, progress: Progress) -> tuple[Kept, Kept, Basis]:
    """A sample of all documents, and the newest of those that editors have tagged or corrected."""
    sample, examples = Kept(MAX_SAMPLE), Kept(MAX_EXAMPLES)
    total, documents, tagged = generation.match(None, NO_FILTERS, 0).total, 0, 0
    for entry in (entry for entry in generation.scan() if entry.enrichment):
        article = policy.article(entry)
        sample.offer(entry.write.id, article)
        if article.tags or article.settled:
            examples.offer(entry.write.id, article, entry.published or 0)
        documents, tagged = documents + 1, tagged + bool(article.tags)
        if documents % BATCH == 0:
            progress("Reading", documents, max(documents, total))
    rules = policy.rules
    basis = Basis(conditions(generation.record), documents, tagged, rules.corrections, rules.taught_list)
    return sample, examples, basis


def _is_current(generation: Generation) -> bool:
    return (generation.record.format, generation.record.analysis) == (FORMAT_VERSION, ANALYSIS_VERSION)

"""The vocabulary's side of the tag model: learning it, asking it, and finding what it is unsure of."""

from collections.abc import Callable

from gistrank.documents import Document
from gistrank.errors import NotFoundError
from gistrank.records import Enrichment, Entry, Json, PortalTag, Write
from gistrank.stores.protocol import NEWEST_FIRST, Filters, Generation, Store
from gistrank.stores.retrying import outlasts_reindex
from gistrank.vocabulary import stamps
from gistrank.vocabulary.learner import Learner
from gistrank.vocabulary.report import Learned, Progress, unwatched
from gistrank.vocabulary.retagging import Spread
from gistrank.vocabulary.settings import VocabularySettings
from gistrank.vocabulary.view import Vocabulary

REVIEWED = 500  # the newest documents, among which doubtful tags are looked for
EXCERPT = 300  # characters


class LearningVocabulary(Vocabulary):
    def __init__(
        self,
        store: Store,
        live: Callable[[], Generation],
        settings: VocabularySettings,
        spread: Spread | None = None,
    ) -> None:
        super().__init__(store, live, settings)
        self._learner = Learner(store, live, settings.device)
        self._spread = spread
        self._learns_by_itself = settings.learning == "auto"

    def learn(self, progress: Progress | None = None) -> Learned:
        """Learn the tag model now, and give all documents its tags. Searches and writes go on meanwhile."""
        return self._learner.learn(progress or unwatched, self._spread)

    def learn_if_due(self, progress: Progress | None = None, spread: Spread | None = None) -> Learned | None:
        """Learn if enough has changed, and retag documents that are out of date. Else it is cheap."""
        learned = self._learner.learn_if_due(progress or unwatched) if self._learns_by_itself else None
        self._learner.retag(progress or unwatched, spread)
        self._cached = None  # an ingest ends here, and its acronyms count at once
        return learned

    def is_learning_due(self) -> bool:
        return self._learns_by_itself and self._learner.is_due()

    def retag_stragglers(self) -> None:
        """Mend the documents that a writer tagged with an older model, or before it knew of a rule."""
        self._learner.retag(unwatched)

    @outlasts_reindex
    def classify(self, document: Document, enrichment: Enrichment) -> list[PortalTag]:
        """The tags of a document that is not stored, the likeliest first. `enrichment` has its terms."""
        draft = Entry(Write("", 0, False, {"tags": list(document.tags)}), enrichment)
        [tagged] = self._learner.tagger.policy(self._live()).tagged([draft], suggesting=True)
        return sorted(self.portal_tags(tagged), key=lambda tag: -tag.confidence)

    @outlasts_reindex
    def model(self) -> Json:
        """What `learn` reported of the model in use, and in `corrections` how many were made since."""
        generation = self._live()
        policy = self._learner.tagger.policy(generation)
        if not (basis := policy.edition.basis(generation.record)):
            raise NotFoundError("no tag model is learned yet; `gistrank vocabulary learn` does it now")
        return policy.edition.report | {"corrections": policy.rules.corrections - basis.corrections}

    @outlasts_reindex
    def doubtful(self, limit: int = 20) -> list[Json]:
        """Learned tags of the newest documents, the least sure first; if there are none, discovered ones."""
        generation = self._live()
        untagged = Filters(without=(("tag_model", frozenset([stamps.EXAMPLE])),))
        ids = generation.match(None, untagged, REVIEWED, sort=NEWEST_FIRST).ids
        found = [
            {"document": id_, "title": made.title, "excerpt": made.text[:EXCERPT]} | tag._asdict()
            for id_, entry in generation.get(ids).items()
            if (made := entry.enrichment)
            for tag in self.portal_tags(entry)
            if tag.origin != "editor"
        ]
        learned = [one for one in found if one["origin"] == "learned"]
        return sorted(learned or found, key=lambda one: (one["confidence"], one["document"]))[:limit]

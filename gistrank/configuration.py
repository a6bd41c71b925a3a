"""All the settings of an index, as one value."""

from typing import Self

from gistrank.ranking.settings import RankingSettings
from gistrank.readers.settings import ReaderSettings
from gistrank.settings import QueueSettings
from gistrank.tagging.settings import EnrichmentSettings
from gistrank.vocabulary.settings import VocabularySettings


class Configuration(ReaderSettings, EnrichmentSettings, RankingSettings, VocabularySettings, QueueSettings):
    """It can stand wherever one of its sections is asked for."""

    def as_recorded(self) -> Self:
        """Without the settings that an index records, so that the index decides them."""
        return self.without("model", *EnrichmentSettings.model_fields)

"""Settings of the portal's tags."""

from pydantic import Field

from gistrank.settings import Section


class VocabularySettings(Section):
    min_count: int = Field(2, ge=1)  # documents that a tag needs to be published; a listed tag needs one

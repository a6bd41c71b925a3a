"""Settings of the portal's tags."""

from typing import Literal

from pydantic import Field

from gistrank.settings import Settings


class VocabularySettings(Settings):
    min_count: int = Field(2, ge=1)  # documents that a tag needs to be published; a listed tag needs one
    learning: Literal["auto", "manual"] = "auto"  # manual: only when `vocabulary learn` asks

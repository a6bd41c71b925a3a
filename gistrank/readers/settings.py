"""Settings for reading files."""

from typing import Literal

from pydantic import Field, field_validator

from gistrank.settings import Settings

MAX_FILE_BYTES = 256 * 1024 * 1024


class ReaderSettings(Settings):
    max_file_bytes: int = Field(MAX_FILE_BYTES, ge=1)  # of a PDF, a Word file or a feed, which are read whole
    encoding: str | None = None  # of every file, such as cp1252; None: told from each file
    date_order: Literal["day", "month"] | None = None  # which is first in 01/02/2024; None: refuse that date

    @field_validator("encoding")
    @classmethod
    def _known(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except LookupError:
            raise ValueError(f"{name} is no text encoding") from None
        return name

"""A plain text file, read as documents are: gzipped or not, and in any usual encoding."""

from pathlib import Path

from gistrank.errors import InputError
from gistrank.readers.settings import ReaderSettings
from gistrank.readers.source import Source, decoded


def read_lines(path: Path) -> list[str]:
    settings = ReaderSettings.load()
    limit, encoding = settings.max_document_bytes, settings.encoding
    try:
        with path.open("rb") as file:
            text = Source(str(path), file.read, limit, encoding).text()
            return [decoded(line).removeprefix("\ufeff").rstrip("\n") for line in text]
    except (InputError, EOFError, UnicodeError) as error:
        raise InputError(f"{path}: {error}") from None

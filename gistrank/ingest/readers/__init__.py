"""Files, folders and standard input, as a stream of records."""

from gistrank.ingest.readers.paths import read
from gistrank.ingest.readers.source import Record

__all__ = ["Record", "read"]

"""Files, folders and standard input, as a stream of records."""

from gistrank.readers.paths import read
from gistrank.readers.source import Record

__all__ = ["Record", "read"]

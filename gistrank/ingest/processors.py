"""Processors: the named steps of enrichment, ours and those that other packages add."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points

from gistrank.documents import Document
from gistrank.errors import InputError
from gistrank.records import Json, Keyphrase

ENTRY_POINTS = "gistrank.processors"
BUILT_IN = ("vectors", "keyphrases", "sentences")


@dataclass(slots=True)
class Draft:
    """A document on its way through the processors, each of which may change any field but `document`."""

    document: Document  # without markup
    title: str  # `vectors` reads this and `text`, so change them before it
    text: str
    lang: str
    keyphrases: list[Keyphrase] = field(default_factory=list)
    key_sentences: list[str] = field(default_factory=list)
    extra: Json = field(default_factory=dict)  # stored with the document; anything that JSON can hold
    aside: str = ""  # code and descriptions, only searched; steps before `vectors` get it as a `text`


Processor = Callable[[Draft], None]


@cache
def load_processor(name: str) -> Processor:
    """The processor that an installed package offers under this name."""
    offered = entry_points(group=ENTRY_POINTS)
    if name not in offered.names:
        known = ", ".join([*BUILT_IN, *sorted(offered.names)])
        raise InputError(f"there is no processor {name!r} (GISTRANK_PROCESSORS); choose among {known}")
    try:
        processor: Processor = offered[name].load()
    except Exception as error:  # another package's code may raise anything
        raise InputError(f"the processor {name!r} cannot be loaded: {error!r}") from error
    return processor

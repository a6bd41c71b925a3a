"""Learning a tag model from what an index stores, and never from an earlier model's output."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from gistrank.vocabulary.keywords import Name
from gistrank.vocabulary.model.articles import MIN_DOCUMENTS, Article
from gistrank.vocabulary.model.discovery import Lexicon, discover
from gistrank.vocabulary.model.subjects import Subjects
from gistrank.vocabulary.model.suggesting import TagModel
from gistrank.vocabulary.model.teaching import teach
from gistrank.vocabulary.model.terms import Terms
from gistrank.vocabulary.model.usage import survey
from gistrank.vocabulary.report import Learned

MIN_EXAMPLES, MIN_TAGS = 20, 4  # with fewer, nothing tells a tag's documents from all the others
MAX_SHARE = 0.9  # of the examples; a commoner tag tells nothing either
MAX_TAUGHT, MAX_WEIGHTS = 1000, 4_000_000  # tags; and tags times examples
MAX_HOUSE = 5000  # of editors' tags; a list may be longer
MAX_RETIRED = 20_000


def learn(
    sample: Sequence[Article],
    examples: Sequence[Article],
    listed: Sequence[Sequence[Name]],
    acronyms: Mapping[Name, Name],
    earlier: Sequence[Name],
    published: frozenset[str],
    lexicon: Lexicon,
) -> tuple[TagModel, Learned]:
    """`examples` has the oldest first. An entry of `listed` is a label, then its aliases. `acronyms` gives
    expansions. `earlier` has the tags of all earlier models, and `published` the keys of the last one's."""
    taught, others, notes = _house_tags(examples, listed)
    house = [*taught, *others]
    aliases = _aliases(house, listed, acronyms)
    discovered = {}
    if len(sample) >= MIN_DOCUMENTS:
        usages = survey(sample, {short: long.key for short, long in acronyms.items()})
        for name in aliases:
            usages.pop(name.key, None)
        discovered = discover(usages, len(sample), house, published, lexicon)
    else:
        notes.append(f"with fewer than {MIN_DOCUMENTS} documents, their best keyphrases stand in for tags")
    names = [*house, *discovered]
    aliases = _aliases(names, listed, acronyms)
    vectors = lexicon.embed([name.label for name in names])
    # Drawn towards zero, since the mean of a few documents is mostly their subject.
    centre = sum((article.vector for article in sample), np.zeros(vectors.shape[1], np.float32))
    centre /= len(sample) + 5
    subjects = Subjects.learn(names, aliases, vectors, centre, sample, range(len(taught), len(names)))
    keys = {name.key for name in names}
    retired = [name for name in earlier if name.key not in keys][:MAX_RETIRED]
    model = TagModel(subjects, None, np.array(list(discovered.values()), np.float32), retired)
    report = Learned(0, len(sample), len(examples), len(house), len(discovered), notes=tuple(notes))
    if not taught:
        return model, report
    fitted, tested, scores = teach(examples, subjects, vectors[: len(taught)], Terms.learn(sample))
    return replace(model, house=fitted), replace(report, tested=tested, scores=tuple(scores))


def _house_tags(
    examples: Sequence[Article], listed: Sequence[Sequence[Name]]
) -> tuple[list[Name], list[Name], list[str]]:
    """Those that examples can teach, those that must go by their names, and notes that say why."""
    forms: dict[str, Counter[Name]] = defaultdict(Counter)
    for article in examples:
        for key, name in article.given.items():
            forms[key][name] += 1
    keys = sorted(forms, key=lambda key: (-forms[key].total(), key))[:MAX_HOUSE]
    names = {key: forms[key].most_common(1)[0][0] for key in keys} | {e[0].key: e[0] for e in listed}
    whole = sum(bool(article.tags) for article in examples)
    counts = Counter(name.key for article in examples for name in set(article.tags))
    telling = [key for key in keys if counts[key] < MAX_SHARE * whole]
    by_name = "found by name and meaning"
    notes = []
    if names and whole < MIN_EXAMPLES:
        telling = []
        notes.append(f"{whole} tagged documents are too few to learn from, so house tags are {by_name}")
    elif names and len(telling) < MIN_TAGS:
        telling = []
        notes.append(f"editors use too few different tags to learn from, so house tags are {by_name}")
    elif common := [names[key].label for key in keys if counts[key] >= MAX_SHARE * whole]:
        notes.append(f"on nearly every tagged document, and so {by_name}: {', '.join(common)}")
    taught = [names.pop(key) for key in telling[: min(MAX_TAUGHT, MAX_WEIGHTS // max(len(examples), 1))]]
    return taught, list(names.values()), notes


def _halves(label: str) -> list[str]:
    """The label "Crowdsourcing and citizen science" names two subjects; a proper name does not."""
    return re.split(r",? (?:and|&) |, ", label) if label[1:].islower() else []


def _aliases(
    names: Sequence[Name], listed: Sequence[Sequence[Name]], acronyms: Mapping[Name, Name]
) -> dict[Name, int]:
    """Other names, each with the place in `names` of the one that it stands for."""
    places = {name.key: place for place, name in enumerate(names)}
    pairs: Iterable[tuple[Name, Name]] = [
        *acronyms.items(),
        *((long, short) for short, long in acronyms.items()),
        *((alias, entry[0]) for entry in listed for alias in entry[1:]),
        *((Name.of(part, "en"), name) for name in names for part in _halves(name.label)),
    ]
    return {
        alias: places[n.key]
        for alias, n in pairs
        if alias.key and n.key in places and alias.key not in places
    }

"""How a portal uses each phrase that might be a tag. Fitness to publish shows here, not in one document."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from gistrank.records import Span
from gistrank.text.stopwords import stop_words
from gistrank.text.tagkeys import tag_key
from gistrank.vocabulary.keywords import Name
from gistrank.vocabulary.model.articles import Article
from gistrank.vocabulary.model.mentions import Finder, Words

MAX_CANDIDATES = 30_000
FAMILY = 3  # a part of so many keyphrases is a candidate too: "agile" in agile teams, agile methods, ...
KIN = 20  # being a part of so many counts as being a keyphrase once: "mobile" is seldom one alone
MAX_CONTEXTS = 100  # of a phrase; enough to tell a stock paragraph
STUDIED = 100  # of a phrase's documents, which come in a random order
MAX_PLACES = 20  # of a phrase in one document

# One says "about accessibility", and "your team" or "each file". A subject needs no word to point at it.
_PREPOSITIONS = frozenset("of on about for in with from into through using".split())
_POINTERS = frozenset("your our their its this these each any all other some".split())


@dataclass(slots=True)
class Usage:
    forms: Counter[Name] = field(default_factory=Counter)
    relevance: float = 0  # summed over the documents whose keyphrase it is
    dismissed: int = 0
    documents: int = 0
    mentions: int = 0
    seen: Counter[str] = field(default_factory=Counter)  # of the first places in each document, by `_traits`
    neighbours: Counter[str] = field(default_factory=Counter)
    contexts: list[int] = field(default_factory=list)

    @property
    def name(self) -> Name:
        """The commonest form, without capitals that only headings gave it."""
        name = min(self.forms, key=lambda form: (-self.forms[form], form))
        return name._replace(label=name.label.lower()) if self.seen["lower"] > self.seen["upper"] else name


def survey(sample: Sequence[Article], acronyms: Mapping[Name, str]) -> dict[str, Usage]:
    """By key, for the phrases that two documents hold. An acronym counts as its expansion, given by key."""
    expansions = {name.key: key for name, key in acronyms.items()}
    usages = _candidates(sample, expansions)
    finder = Finder([*(u.name for u in usages.values()), *(a for a in acronyms if acronyms[a] in usages)])
    for article in sample:
        words = article.words
        found: dict[str, list[Span]] = defaultdict(list)
        for key, spans in finder.find(words).items():
            found[expansions.get(key, key)] += spans
        for key, spans in found.items():
            _count(usages[key], words, spans, function_words(article.lang))
        for name, assigned in article.settled.items():
            if not assigned and name.key in usages:
                usages[name.key].dismissed += 1
    return {key: usage for key, usage in usages.items() if usage.documents > 1}


def _candidates(sample: Sequence[Article], expansions: Mapping[str, str]) -> dict[str, Usage]:
    relevances: Counter[str] = Counter()
    forms: Counter[Name] = Counter()
    english: set[Name] = set()
    for article in sample:
        for name, relevance in article.keyphrases.items():
            relevances[expansions.get(name.key, name.key)] += min(max(relevance, 0), 1)  # type: ignore[assignment]
            forms[name] += 1
        if article.lang == "en":  # elsewhere a part may need other endings than it has in the whole
            english.update(article.keyphrases)
    parts = Counter(part for name in english for part in _parts(name.label))
    families: Counter[str] = Counter()
    for part, count in parts.items():
        families[tag_key(part, "en")] += count
    keys = {name.key for name in forms}
    for part, count in parts.items():
        if (key := tag_key(part, "en")) and families[key] >= FAMILY and key not in keys:
            forms[Name.of(part, "en")] = count
    keys = {name.key for name in forms} - expansions.keys()
    best = sorted(keys, key=lambda key: (-relevances[key] - families[key] / FAMILY, key))[:MAX_CANDIDATES]
    usages = {key: Usage(relevance=relevances[key] + families[key] // KIN) for key in best}
    for name, count in forms.items():
        if name.key in usages:
            usages[name.key].forms[name] = count
    return usages


def _parts(label: str) -> Iterator[str]:
    words, stops = label.split(), stop_words("en")
    for start in range(len(words)):
        for end in range(start + 1, min(start + 3, len(words) - (start == 0)) + 1):
            if words[start].lower() not in stops and words[end - 1].lower() not in stops:
                yield " ".join(words[start:end])


def _count(usage: Usage, words: Words, spans: list[Span], stops: frozenset[str]) -> None:
    usage.documents += 1
    usage.mentions += len(spans)
    if usage.documents > STUDIED:
        return
    written, keys, _ = words
    seen, contexts = usage.seen, set()
    for start, end in spans[:MAX_PLACES]:
        left, right = keys[start - 1], keys[end]  # a text ends in a word with no key
        opens, closes = left in stops, right in stops
        seen["all"] += 1
        if not opens and len(usage.neighbours) < MAX_CONTEXTS:
            usage.neighbours[left] += 1
        if closes:
            seen["head"] += 1
            seen["whole"] += opens
            seen["pointed"] += left in _POINTERS
            plural = written[end - 1].endswith("s") and not keys[end - 1].endswith("s")
            seen["bare"] += left in _PREPOSITIONS and not plural
        elif len(usage.neighbours) < MAX_CONTEXTS:
            usage.neighbours[f" {right}"] += 1
        if left and start > words.title_length:
            seen["lower" if "".join(written[start:end]).islower() else "upper"] += 1
            before = not opens and keys[start - 2] and written[start - 1][0].isupper()
            after = not closes and written[end][0].isupper()
            seen["in a name"] += bool(before or after) and written[start][0].isupper()
        if len(usage.contexts) < MAX_CONTEXTS:
            contexts.add(hash((*keys[max(start - 3, 0) : start], *keys[end : end + 3])))
    usage.contexts += contexts


@cache
def function_words(lang: str) -> frozenset[str]:
    """Their keys, and the empty key of a mark."""
    return frozenset({"", *(tag_key(word, lang) for word in stop_words(lang))})

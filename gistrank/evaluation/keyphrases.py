"""Score keyphrases against labels: precision, recall and F1 at a cut-off, and redundancy."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import Stemmer

from gistrank.configuration import Configuration
from gistrank.documents import Document, check_source, parse
from gistrank.encoders.embedding import embed_texts
from gistrank.encoders.loading import load_encoder
from gistrank.encoders.protocol import Encoder
from gistrank.errors import InputError
from gistrank.ingest.api import tag_documents
from gistrank.ingest.parallel import ordered_map
from gistrank.ingest.pipeline import Enricher
from gistrank.readers.source import Record
from gistrank.records import Json, Rejection
from gistrank.settings import Settings
from gistrank.tagging.keyphrases import candidates_of
from gistrank.tagging.prose import Prose
from gistrank.text.languages import language_of
from gistrank.text.stems import stem

CUTOFFS = (5, 10, 15)
LABEL_FIELDS = ("keyphrases", "keywords", "tags")
_REDUNDANCY_CUTOFF, _REDUNDANT = 10, 0.7
_BATCH = 32  # documents
_porter = Stemmer.Stemmer("porter")


@dataclass(frozen=True, slots=True)
class Labelled:
    document: Document
    lang: str
    gold: tuple[frozenset[str], ...]  # for each label, the stemmed forms that match it


def read_labelled(records: Iterable[Record | Rejection]) -> tuple[list[Labelled], list[Rejection]]:
    truth, rejections, settings = [], [], Settings.load()
    for record in records:
        if isinstance(record, Rejection):
            rejections.append(record)
            continue
        try:
            # The check would drop exported keyphrases, which are as good a set of labels as any.
            truth.append(labelled(dict(record.data) | check_source(record.data, settings)))
        except InputError as error:
            rejections.append(Rejection(record.origin, str(error)))
    return truth, rejections


def compare_methods(
    truth: Sequence[Labelled],
    methods: Sequence[str],
    *,
    diversity: float | None = None,
    model: str | None = None,
) -> dict[str, dict[str, float]]:
    """Each method's measures, then those of the baseline, `tfidf`."""
    documents = [item.document for item in truth]
    taggers = {
        name: partial(tag_documents, top=max(CUTOFFS), diversity=diversity, method=name, model=model)
        for name in methods
    }
    for tagger in taggers.values():
        tagger([])  # a wrong name is refused before any work
    batches = [documents[at : at + _BATCH] for at in range(0, len(documents), _BATCH)]
    predictions = {
        name: [
            [] if isinstance(found, InputError) else [keyphrase.text for keyphrase in found]
            for results in ordered_map(tagger, batches, Settings.load().processes)
            for found in results
        ]
        for name, tagger in taggers.items()
    } | {"tfidf": tfidf_baseline(documents)}
    encoder = load_encoder(model or Settings.load().model)
    return {
        name: accuracy(phrases, truth) | {"redundancy": redundancy(phrases, encoder)}
        for name, phrases in predictions.items()
    }


def labelled(source: Json) -> Labelled:
    """`keyphrases_stemmed`, if given, holds each label's stemmed forms, as in SemEval-2010."""
    document = parse(source)
    lang = language_of(f"{document.title}\n{document.text}", document.lang)
    name = next((name for name in ("keyphrases_stemmed", *LABEL_FIELDS) if name in source), None)
    if name is None:
        raise InputError(f"it has no labels: give it a list named {' or '.join(LABEL_FIELDS)}")
    given = source[name] if isinstance(source[name], list) else parse({"tags": source[name] or []}).tags
    given = [label.get("text") if isinstance(label, dict) else label for label in given]
    choices: list[list[Any]] = [label if isinstance(label, list) else [label] for label in given]
    if not all(isinstance(choice, str) for label in choices for choice in label):
        raise InputError(f"{name} must be a list of strings")
    if name != "keyphrases_stemmed":
        choices = [[stemmed(choice, lang) for choice in label] for label in choices]
    return Labelled(document, lang, tuple(dict.fromkeys(map(frozenset, choices))))


def stemmed(phrase: str, lang: str) -> str:
    """Lower case, split at white space, and stemmed: by Porter in English, as published figures are."""
    words = phrase.lower().split()
    return " ".join(_porter.stemWords(words) if lang == "en" else [stem(word, lang) for word in words])


def accuracy(predictions: Sequence[Sequence[str]], truth: Sequence[Labelled]) -> dict[str, float]:
    """Micro P, R and F1 at each cut-off, in per cent. Labels that are not in the text count."""
    distinct = [
        list(dict.fromkeys(stemmed(phrase, item.lang) for phrase in phrases))
        for phrases, item in zip(predictions, truth, strict=True)
    ]
    gold = sum(len(item.gold) for item in truth)
    scores = {}
    for k in CUTOFFS:
        given = sum(len(phrases[:k]) for phrases in distinct)
        pairs = zip(distinct, truth, strict=True)
        hits = sum(not label.isdisjoint(phrases[:k]) for phrases, item in pairs for label in item.gold)
        scores[f"P@{k}"] = 100 * hits / max(given, 1)
        scores[f"R@{k}"] = 100 * hits / max(gold, 1)
        scores[f"F1@{k}"] = 200 * hits / max(given + gold, 1)
    return scores


def redundancy(predictions: Iterable[Sequence[str]], encoder: Encoder) -> float:
    """The share of the top 10 whose cosine to an earlier one, both encoded alone, is 0.7 or more."""
    repeats = total = 0
    for phrases in predictions:
        vectors = embed_texts(encoder, phrases[:_REDUNDANCY_CUTOFF])
        repeats += int((np.tril(vectors @ vectors.T, -1) >= _REDUNDANT).any(axis=1).sum())
        total += len(vectors)
    return repeats / max(total, 1)


def tfidf_baseline(documents: Sequence[Document]) -> list[list[str]]:
    """Each document's whole candidates by tf * ln(1 + N / df), with df counted over these documents."""
    tables = []
    for document in documents:
        prose, lang = prepare(document)
        found = candidates_of(prose, lang)
        whole = np.flatnonzero(found.stands_alone).tolist()
        tables.append(
            {found.keys[i]: (found.counts[i], found.words.phrase(*found.spans(i)[0])) for i in whole}
        )
    df = Counter(key for table in tables for key in table)
    return [
        [
            table[key][1]
            for key in sorted(table, key=lambda key: -table[key][0] * math.log(1 + len(tables) / df[key]))
        ][: max(CUTOFFS)]
        for table in tables
    ]


def prepare(document: Document) -> tuple[Prose, str]:
    """A document's prose and its language."""
    draft, prose = Enricher(Configuration.load()).prepare(document)
    return prose, draft.lang

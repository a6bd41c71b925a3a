"""Score keyphrases against labels: precision, recall and F1 at a cut-off, and redundancy."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import Stemmer

from gistrank.documents import Document, parse
from gistrank.encoders.embedding import embed_texts
from gistrank.encoders.protocol import Encoder
from gistrank.errors import InputError
from gistrank.ingest.api import prepare
from gistrank.ingest.candidates import find_candidates
from gistrank.ingest.grammar.words import read_words
from gistrank.records import Json
from gistrank.text.languages import language_of
from gistrank.text.stems import stem

CUTOFFS = (5, 10, 15)
LABEL_FIELDS = ("keyphrases", "keywords", "tags")
_REDUNDANCY_CUTOFF, _REDUNDANT = 10, 0.7
_porter = Stemmer.Stemmer("porter")


@dataclass(frozen=True, slots=True)
class Labelled:
    document: Document
    lang: str
    gold: tuple[frozenset[str], ...]  # for each label, the stemmed forms that match it


def labelled(source: Json) -> Labelled:
    """`keyphrases_stemmed`, where there is one, holds each label's stemmed forms, as SemEval-2010 gives them."""
    document = parse(source)
    lang = language_of(f"{document.title}\n{document.text}", document.lang)
    name = next((name for name in ("keyphrases_stemmed", *LABEL_FIELDS) if name in source), None)
    if name is None:
        raise InputError(f"it has no labels: give it a list named {' or '.join(LABEL_FIELDS)}")
    given = source[name] if isinstance(source[name], list) else parse({"tags": source[name] or []}).tags
    choices = [label if isinstance(label, list) else [label] for label in given]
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
    """Micro P, R and F1 at each cut-off, from 0 to 1. Labels that are not in the text count."""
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
        scores[f"P@{k}"] = hits / max(given, 1)
        scores[f"R@{k}"] = hits / max(gold, 1)
        scores[f"F1@{k}"] = 2 * hits / max(given + gold, 1)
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
        found = find_candidates(read_words(prose.text, prose.sentences, lang, prose.title_sentences > 0))
        whole = np.unique(found.owner[found.whole]).tolist()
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

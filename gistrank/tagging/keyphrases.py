"""A document's keyphrases and their aliases, by any of the three methods."""

import logging
import multiprocessing
import os
import zlib
from collections.abc import Iterator
from functools import cache
from itertools import islice

import numpy as np

from gistrank.encoders.embedding import embed_texts
from gistrank.encoders.protocol import Encoder
from gistrank.records import Alias, Keyphrase
from gistrank.settings import DEFAULT_MODEL
from gistrank.tagging.candidates import Candidates, find_candidates
from gistrank.tagging.embedrank import Pick, embedrank
from gistrank.tagging.encoder_pass import Attention
from gistrank.tagging.features import features, log_odds
from gistrank.tagging.grammar.words import read_words
from gistrank.tagging.pieces import pieces_of
from gistrank.tagging.prose import Prose
from gistrank.tagging.selection import select
from gistrank.tagging.settings import EnrichmentSettings

MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# So far in, an occurrence counts for about 1%, and a list of nouns would cost 200 bytes a character.
_TAGGED_CHARACTERS = 1_000_000
_MOST_ALIASES = 5  # of each kind
_FORMS_SEEN = 100  # occurrences that decide how a tag is spelt
_WORDS_TRIED = 200  # to tell whether a model can read a text


def needs_attention(lang: str, encoder: Encoder, settings: EnrichmentSettings) -> bool:
    return settings.keyphrase_method == "attention" and encoder.gives_attention and _speaks(encoder, lang)


def candidates_of(prose: Prose, lang: str) -> Candidates:
    sentences = prose.sentences
    if len(prose.text) > _TAGGED_CHARACTERS:
        sentences = [
            (start, min(end, _TAGGED_CHARACTERS)) for start, end in sentences if start < _TAGGED_CHARACTERS
        ]
    return find_candidates(read_words(prose.text, sentences, lang, prose.title_sentences > 0))


def extract(
    prose: Prose, lang: str, encoder: Encoder, attention: Attention | None, settings: EnrichmentSettings
) -> list[Keyphrase]:
    found = candidates_of(prose, lang)
    if not len(found):
        return []
    method = settings.keyphrase_method
    if method == "attention" and not encoder.gives_attention:
        _say_once(f"The model {encoder.name} gives no attention, so keyphrases are found by embedrank.")
        method = "embedrank"
    readable = _can_read(encoder, found)
    if not readable:
        _say_once(
            f"{encoder.name} cannot read the language of some text, which is tagged without it, and "
            f"which search finds by its words. For more, use --model {MULTILINGUAL_MODEL}"
        )
    if method == "embedrank" and readable:
        picks = _by_embedrank(found, prose, encoder, settings)
    else:
        pieces = pieces_of(encoder) if readable else None
        made = features(found, pieces, attention if readable and method == "attention" else None)
        picks = select(
            found, log_odds(made, lang), pieces, settings.keyphrase_diversity, settings.alias_threshold
        )
    return list(islice(_keyphrases(found, picks, prose), settings.keyphrase_count))


def _speaks(encoder: Encoder, lang: str) -> bool:
    return lang == "en" or encoder.name != DEFAULT_MODEL


def _can_read(encoder: Encoder, found: Candidates) -> bool:
    if found.words.lang == "en" or not _speaks(encoder, found.words.lang):
        return found.words.lang == "en"
    ids = pieces_of(encoder).ids
    sample = [token for word in found.words.plain[:_WORDS_TRIED] for token in ids[word]]
    return encoder.tokenizer.readable(np.array(sample, np.int64))


@cache
def _say_once(hint: str) -> None:
    """Processes that this one starts learn from its environment that the hint was given."""
    mark = f"_GISTRANK_HINT_{zlib.crc32(hint.encode())}"
    if os.environ.get(mark) != str(os.getppid()) or multiprocessing.parent_process() is None:
        logging.getLogger(__name__).warning(hint)
    os.environ[mark] = str(os.getpid())


def _by_embedrank(
    found: Candidates, prose: Prose, encoder: Encoder, settings: EnrichmentSettings
) -> Iterator[Pick]:
    whole = np.flatnonzero(found.stands_alone).tolist() or list(range(len(found)))
    document = found.words.nouns_and_adjectives() if settings.use_filtered else prose.text
    vectors = embed_texts(
        encoder, [document, *(found.words.phrase(*found.spans(index)[0]) for index in whole)]
    )
    top, diversity = settings.keyphrase_count, settings.keyphrase_diversity
    for pick in embedrank(vectors[1:], vectors[0], top, diversity, settings.alias_threshold):
        yield Pick(whole[pick.number], pick.relevance, [whole[other] for other in pick.similar])


def _keyphrases(found: Candidates, picks: Iterator[Pick], prose: Prose) -> Iterator[Keyphrase]:
    shown, body = set(), prose.sentences[prose.title_sentences - 1][1] if prose.title_sentences else 0
    starts, written, shift = found.words.starts, found.words.written, prose.shift
    for pick in picks:
        text, *variants = _forms(found, pick.number)
        if text.lower() in shown:  # two Russian lemmas can have one nominative
            continue
        shown.add(text.lower())
        aliases = [Alias(variant, "variant") for variant in variants[:_MOST_ALIASES]]
        if acronym := found.acronyms.get(found.keys[pick.number]):
            aliases.append(Alias(acronym, "acronym"))
        aliases += [Alias(_forms(found, other)[0], "similar") for other in pick.similar[:_MOST_ALIASES]]
        spans = [
            (starts[first] - shift, starts[last - 1] + len(written[last - 1]) - shift)
            for first, last in found.spans(pick.number)
            if starts[first] >= body
        ]
        yield Keyphrase(text, round(pick.relevance, 4), tuple(aliases), tuple(spans))


def _forms(found: Candidates, index: int) -> list[str]:
    """A candidate's spellings, the best attested first. Its acronym or surname is none of them."""
    words, spans = found.words, found.spans(index)
    if len(spans) == 1:
        return [words.phrase(*spans[0])]
    votes: dict[str, float] = {}
    wholes = found.whole[found.earliest[index] :][:_FORMS_SEEN].tolist()
    for (first, last), whole in zip(spans, wholes, strict=False):
        if "".join(words.keys[first:last]) == found.keys[index]:
            form = words.phrase(first, last)
            # As part of a name, a word has the name's capitals.
            votes[form] = votes.get(form, 0) + (1 if whole else 1 / _FORMS_SEEN)
    forms: dict[str, str] = {}
    for form in sorted(votes, key=votes.__getitem__, reverse=True):
        forms.setdefault(form.lower(), form)
    return list(forms.values()) or [words.phrase(*spans[0])]

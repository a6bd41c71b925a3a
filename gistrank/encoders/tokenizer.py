"""A model's tokens with their places in the text, and whether the model can read them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TypeAlias

import numpy as np
import tokenizers
from numpy.typing import NDArray

Indices: TypeAlias = NDArray[np.int64]

# The library needs over 100 bytes a character, so a long text goes through it in pieces.
_PIECE_CHARACTERS = 50_000
# English BERT spells other scripts from under 800 tokens each; multilingual vocabularies give them thousands.
_TOKENS_OF_A_KNOWN_SCRIPT = 1000
_BERT_WORD = re.compile(r"[a-z0-9]+|\S")
_UNSEEN, _PUNCTUATION, _KNOWN, _FOREIGN = range(4)


@dataclass(frozen=True, slots=True)
class Tokens:
    """A whole text's token ids, and the characters that each covers."""

    ids: Indices
    starts: Indices
    ends: Indices

    def __len__(self) -> int:
        return len(self.ids)

    def covering(self, spans: Indices) -> Indices:
        """For rows of (start, end) characters, the rows of (first, past the last) token."""
        first = np.searchsorted(self.ends, spans[:, 0], side="right")
        return np.stack([first, np.maximum(first, np.searchsorted(self.starts, spans[:, 1]))], axis=1)


class Tokenizer:
    def __init__(self, backend: tokenizers.Tokenizer, unknown_id: int | None) -> None:
        backend.no_truncation()
        backend.no_padding()
        backend.encode_special_tokens = True  # "[SEP]" in a document is text
        self._backend = backend
        self.unknown_id = unknown_id
        self._uncased_words = backend.encode("The", add_special_tokens=False).tokens == [
            "the"
        ] and isinstance(backend.model, tokenizers.models.WordPiece)
        self.size = int(backend.get_vocab_size())
        self._kinds = np.full(self.size, _UNSEEN, np.int8)

    def tokenize(self, text: str) -> Tokens:
        """Every token of the text: none is cut off, and none is added."""
        ids, offsets = [], []
        for start, piece in _pieces(text):
            # A lone surrogate, which the library refuses, becomes one question mark.
            found = self._backend.encode(piece.encode(errors="replace").decode(), add_special_tokens=False)
            ids.append(np.array(found.ids, np.int64))
            offsets.append(np.fromiter(chain.from_iterable(found.offsets), np.int64) + start)
        starts, ends = np.concatenate(offsets).reshape(-1, 2).T.copy()
        return Tokens(np.concatenate(ids), starts, ends)

    def word_ids(self, word: str) -> tuple[int, ...]:
        """The tokens of one word on its own."""
        # BERT only lowers such a word and splits off its punctuation, which is several times quicker here.
        if self._uncased_words and word.isascii() and word.isprintable():
            pieces = map(self._backend.model.tokenize, _BERT_WORD.findall(word.lower()))
            return tuple([token.id for tokens in pieces for token in tokens])
        return tuple(
            self._backend.encode(word.encode(errors="replace").decode(), add_special_tokens=False).ids
        )

    def frame(self, prompt: str = "") -> tuple[Indices, Indices]:
        """The ids that the model expects before and after a window."""
        probe = self._backend.encode("a")
        ids = np.array(probe.ids, np.int64)
        own = [place for place, sequence in enumerate(probe.sequence_ids) if sequence is not None]
        return np.concatenate([ids[: own[0]], self.tokenize(prompt.rstrip(" ")).ids]), ids[own[-1] + 1 :]

    def readable(self, ids: Indices) -> bool:
        """Whether at least half of these tokens, punctuation aside, mean something to the model.

        The unknown token does not, nor does a letter of a script that the vocabulary can only spell out.
        To such a model, all texts in that script look alike.
        """
        for token in set(ids[self._kinds[ids] == _UNSEEN].tolist()):
            self._kinds[token] = self._kind(token)
        counts = np.bincount(self._kinds[ids], minlength=_FOREIGN + 1)
        return bool(counts[_KNOWN] >= max(counts[_FOREIGN], 1))

    def _kind(self, token: int) -> int:
        text = self._backend.decode([token])
        if token == self.unknown_id or "\N{REPLACEMENT CHARACTER}" in text:  # or a part of a character
            return _FOREIGN
        last = next((character for character in reversed(text) if character.isalnum()), None)
        if last is None:
            return _PUNCTUATION
        script = _script(last)
        known = script == "LATIN" or self._tokens_by_script[script] >= _TOKENS_OF_A_KNOWN_SCRIPT
        return _KNOWN if known else _FOREIGN

    @cached_property
    def _tokens_by_script(self) -> Counter[str]:
        endings = Counter(self._backend.decode([token])[-1:] for token in range(len(self._kinds)))
        scripts: Counter[str] = Counter()
        for character, count in endings.items():
            scripts[_script(character)] += count
        return scripts


def _script(character: str) -> str:
    if not character.isalpha():
        return "LATIN"
    script = unicodedata.name(character, "").partition(" ")[0]
    return "CJK" if script.startswith(("HIRAGANA", "KATAKANA")) else script


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    while len(text) - start > _PIECE_CHARACTERS:
        limit = start + _PIECE_CHARACTERS
        space = text.rfind(" ", limit - _PIECE_CHARACTERS // 2, limit)
        end = space if space > 0 else limit
        yield start, text[start:end]
        start = end
    yield start, text[start:]

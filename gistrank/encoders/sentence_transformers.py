"""Any model by name or folder, under sentence-transformers, on the CPU or a GPU."""

import multiprocessing
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import cached_property
from typing import Any

import numpy as np
import tokenizers
import torch
from sentence_transformers import SentenceTransformer
from transformers.utils import logging as transformers_logging

from gistrank.encoders.chance import chance_similarity
from gistrank.encoders.protocol import Encoded, Role, Window, unit
from gistrank.encoders.tokenizer import Indices, Tokenizer
from gistrank.encoders.torch_attention import AttentionProbe
from gistrank.errors import ModelError
from gistrank.records import Vectors
from gistrank.settings import DEFAULT_MODEL

# Some models take thousands of tokens, but the cost is quadratic and one vector says little of so many.
_LONGEST_WINDOW = 512
_BATCH_TOKENS_CPU, _BATCH_TOKENS_GPU = 1024, 32_768
_PROMPT_NAMES: dict[Role, tuple[str, ...]] = {
    "query": ("query",),
    "document": ("document", "passage", "corpus"),
}
# Families whose model cards ask for prefixes, which their configuration does not hold.
_PREFIXES: dict[str, dict[Role, str]] = {
    r"(^|[-_])e5-(small|base|large)(?!.*instruct)": {"query": "query: ", "document": "passage: "},
    r"^bge-\w+-en": {"query": "Represent this sentence for searching relevant passages: "},
    r"^nomic-embed-text": {"query": "search_query: ", "document": "search_document: "},
}


class TorchEncoder:
    def __init__(self, name: str, device: str = "cpu", revision: str | None = None) -> None:
        self.name = name
        self.on_gpu = device != "cpu"
        if multiprocessing.current_process().name != "MainProcess":
            torch.set_num_threads(1)  # the other cores have processes of their own
        self._model = _open(name, device, revision).eval().to(torch.float16 if self.on_gpu else torch.float32)
        self._network = getattr(self._model[0], "auto_model", None)  # None: a static model, only a table
        self.tokenizer, self._table = self._tokenizer_and_table()
        self._frames = {role: self._frame(role) for role in _PROMPT_NAMES}
        self._probe = AttentionProbe(self._network)
        self._running = threading.Lock()  # the probe's hooks are on the shared network
        framing = max(len(before) + len(after) for before, after in self._frames.values())
        self.window_size = int(min(self._model.max_seq_length or _LONGEST_WINDOW, _LONGEST_WINDOW)) - framing
        self.gives_attention = bool(self._probe.projections)
        self.dimension = len(self.encode([Window(self.tokenizer.tokenize("a").ids)])[0].vector)

    @cached_property
    def chance_similarity(self) -> float:
        return 0.0 if self.name == DEFAULT_MODEL else chance_similarity(self)

    def token_vectors(self, ids: Indices) -> Vectors:
        return self._table[ids].astype(np.float32, copy=False)

    def encode(
        self, windows: Sequence[Window], *, role: Role = "document", attention: bool = False
    ) -> list[Encoded]:
        if attention and not self.gives_attention:
            raise ModelError(f"the model {self.name} gives no attention; use the method embedrank or fast")
        results: dict[int, Encoded] = {}
        for places in _batches(windows, _BATCH_TOKENS_GPU if self.on_gpu else _BATCH_TOKENS_CPU):
            with self._running, torch.inference_mode():
                encoded = self._run([windows[place] for place in places], role, attention)
            results.update(zip(places, encoded, strict=True))
        return [results[place] for place in range(len(windows))]

    def attend(self, windows: Sequence[Window]) -> list[Vectors]:
        results = self.encode(windows, attention=True)
        return [result.attention for result in results if result.attention is not None]

    def _run(self, windows: list[Window], role: Role, attention: bool) -> list[Encoded]:
        before, after = self._frames[role]
        ids, mask = self._padded([np.concatenate([before, window.ids, after]) for window in windows])
        with self._probe.watching() if attention else nullcontext():
            pooled, states = self._forward(ids, mask, role)
        if not torch.isfinite(pooled).all():
            if pooled.dtype == torch.float32:
                raise ModelError(f"the model {self.name} gives numbers that are not finite; choose another")
            self._model.float()  # it overflows at half precision
            return self._run(windows, role, attention)
        vectors = unit(_on_host(pooled))
        spans = _span_means(states[:, len(before) :], windows)
        received = _on_host(self._probe.received(mask))[:, len(before) :] if attention else None
        return [
            Encoded(vectors[row], spans[row], None if received is None else received[row, : len(window.ids)])
            for row, window in enumerate(windows)
        ]

    def _forward(self, ids: Any, mask: Any, role: Role) -> tuple[Any, Any]:
        """Pooled and token vectors, through all of the model's modules."""
        if self._network is None:
            lengths = mask.sum(dim=1)
            features = self._model({"input_ids": ids[mask.bool()], "offsets": lengths.cumsum(0) - lengths})
            return features["sentence_embedding"], self._model[0].embedding.weight[ids]
        features = {"input_ids": ids, "attention_mask": mask}
        if self._prompt(role):
            features["prompt_length"] = len(self._frames[role][0])
        features = self._model(features, task=role)
        return features["sentence_embedding"], features["token_embeddings"]

    def _padded(self, rows: list[Indices]) -> tuple[Any, Any]:
        lengths = np.array([len(row) for row in rows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, getattr(self._model.tokenizer, "pad_token_id", None) or 0, np.int64)
        ids[mask] = np.concatenate(rows)
        device = self._model.device
        return torch.from_numpy(ids).to(device), torch.from_numpy(mask).to(device).long()

    def _prompt(self, role: Role) -> str:
        names = (*_PROMPT_NAMES[role], self._model.default_prompt_name)
        short = self.name.rpartition("/")[2].lower()
        usual = (prefixes.get(role) for family, prefixes in _PREFIXES.items() if re.search(family, short))
        return next(filter(None, [*map(self._model.prompts.get, names), *usual]), "")

    def _frame(self, role: Role) -> tuple[Indices, Indices]:
        if self._network is None:  # a static model takes no special tokens
            return self.tokenizer.tokenize(self._prompt(role)).ids, np.zeros(0, np.int64)
        return self.tokenizer.frame(self._prompt(role))

    def _tokenizer_and_table(self) -> tuple[Tokenizer, Vectors]:
        theirs = getattr(self._model[0], "tokenizer", None)
        backend = getattr(theirs, "backend_tokenizer", theirs)
        if not isinstance(backend, tokenizers.Tokenizer):
            raise ModelError(f"the model {self.name} has no tokenizer that gives offsets; choose another")
        unknown = getattr(theirs, "unk_token", None) or getattr(backend.model, "unk_token", None)
        table = self._model[0].embedding if self._network is None else self._network.get_input_embeddings()
        tokenizer = Tokenizer(backend, backend.token_to_id(unknown) if unknown else None)
        return tokenizer, table.weight.detach().cpu().numpy()


def _open(name: str, device: str, revision: str | None) -> Any:
    transformers_logging.disable_progress_bar()
    try:
        try:
            return SentenceTransformer(name, device=device, revision=revision, local_files_only=True)
        except (OSError, ValueError, TypeError):  # not cached, or only in part
            return SentenceTransformer(name, device=device, revision=revision)
    except Exception as error:  # the hub's client, its HTTP library and torch each have their own errors
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"cannot load the model {name} on {device}: {cause:.300} Check its name (owner/name) and the "
            "connection, set HF_ENDPOINT to a mirror, or give --model a folder that holds it"
        ) from error


def _batches(windows: Sequence[Window], tokens: int) -> Iterator[list[int]]:
    """Places of windows of like length, so that little of a batch is padding."""
    order = sorted(range(len(windows)), key=lambda place: -len(windows[place].ids))
    start = 0
    while start < len(order):
        count = max(1, tokens // (len(windows[order[start]].ids) + 2))
        yield order[start : start + count]
        start += count


def _span_means(states: Any, windows: list[Window]) -> "Sequence[Vectors | None]":
    """Averaged on the device, so that only the means are copied to the host."""
    asked = {row: window.spans for row, window in enumerate(windows) if window.spans is not None}
    if not asked:
        return [None] * len(windows)
    counts = [len(spans) for spans in asked.values()]
    rows = torch.from_numpy(np.repeat(list(asked), counts)).to(states.device)
    first, last = torch.from_numpy(np.concatenate(list(asked.values()))).to(states.device).T
    sums = torch.nn.functional.pad(states.float().cumsum(dim=1), (0, 0, 1, 0))
    means = _on_host((sums[rows, last] - sums[rows, first]) / (last - first).clamp(min=1)[:, None])
    found = dict(zip(asked, np.split(means, np.cumsum(counts)[:-1]), strict=True))
    return [found.get(row) for row in range(len(windows))]


def _on_host(tensor: Any) -> Vectors:
    array: Vectors = tensor.float().cpu().numpy()
    return array

"""The default model in int8 under ONNX Runtime, on one thread."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import tokenizers

from gistrank.encoders import onnx_files
from gistrank.encoders.protocol import Encoded, Role, Window, span_means, unit
from gistrank.encoders.tokenizer import Indices, Tokenizer
from gistrank.errors import ModelError
from gistrank.records import Vectors
from gistrank.settings import DEFAULT_MODEL

T = TypeVar("T")


class OnnxEncoder:
    """The network is loaded by the first `encode`: tokens and their table need none of it."""

    name = DEFAULT_MODEL
    dimension = 384
    window_size = 254  # the model's own limit of 256, less its two special tokens
    gives_attention = True
    on_gpu = False
    chance_similarity = 0.0

    def __init__(self) -> None:
        self._folder = onnx_files.prepared_folder()
        backend = self._open(onnx_files.TOKENIZER, lambda path: tokenizers.Tokenizer.from_file(str(path)))
        self.tokenizer = Tokenizer(backend, backend.token_to_id("[UNK]"))
        self._before, self._after = self.tokenizer.frame()
        self._table = self._open(onnx_files.TABLE, lambda path: np.asarray(np.load(path, mmap_mode="r")))
        self._scale, self._zero = self._open(onnx_files.TABLE_SCALE, np.load)
        self._positions = self._open(onnx_files.POSITIONS, np.load)
        self._sessions: dict[str, Any] = {}
        self._starting = threading.Lock()

    def token_vectors(self, ids: Indices) -> Vectors:
        vectors: Vectors = self._table[ids].astype(np.float32)
        vectors -= self._zero
        vectors *= self._scale
        return vectors

    def encode(
        self, windows: Sequence[Window], *, role: Role = "document", attention: bool = False
    ) -> list[Encoded]:
        session = self._session(onnx_files.GRAPH)
        # Dynamic quantisation scales by the whole input, so in a batch a result would depend on the others.
        return [_encoded(window, attention, *session.run(None, self._inputs(window))) for window in windows]

    def attend(self, windows: Sequence[Window]) -> list[Vectors]:
        session = self._session(onnx_files.ATTENTION_GRAPH)
        return [_received(*session.run(None, self._inputs(window))) for window in windows]

    def _inputs(self, window: Window) -> dict[str, Vectors]:
        ids = np.concatenate([self._before, window.ids, self._after])
        return {"embeddings": (self.token_vectors(ids) + self._positions[: len(ids)])[None]}

    def _session(self, graph: str) -> Any:
        with self._starting:
            if graph not in self._sessions:
                self._sessions[graph] = self._open(graph, _start)
            return self._sessions[graph]

    def _open(self, file: str, load: Callable[[Path], T]) -> T:
        try:
            return load(self._folder / file)
        except ImportError:
            raise
        except Exception as error:  # tokenizers and ONNX Runtime raise nothing narrower
            raise ModelError(
                f"cannot load {self._folder / file}: {error}; delete that folder and it will be made again"
            ) from error


def _encoded(window: Window, with_attention: bool, states: Vectors, attention: Vectors) -> Encoded:
    return Encoded(
        vector=unit(states[0].sum(axis=0)),
        spans=None if window.spans is None else span_means(states[0, 1:-1], window.spans),
        attention=_received(attention) if with_attention else None,
    )


def _received(attention: Vectors) -> Vectors:
    _, heads, _, length = attention.shape
    received: Vectors = np.full(heads * length, 1 / heads, np.float32) @ attention.reshape(-1, length)
    return received[1:-1]


def _start(graph: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # processes scale better than threads
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])

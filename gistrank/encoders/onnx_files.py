"""Fetch the default model, and keep it in the form that loads fastest."""

import logging
import shutil
import tempfile
from pathlib import Path

import numpy as np

from gistrank.errors import ModelError

GRAPH, TOKENIZER, TABLE, TABLE_SCALE = "model.onnx", "tokenizer.json", "table.npy", "table-scale.npy"
ATTENTION_GRAPH, POSITIONS = "attention.onnx", "positions.npy"
_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # `onnx_graph` finds its tensors by their names
_FOLDER = "all-MiniLM-L6-v2-int8-7"  # another revision, or a change to `_prepare`, needs a new number


def prepared_folder() -> Path:
    """The folder of the model's files. It appears whole or not at all, however many processes ask at once."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    folder = Path(HF_ASSETS_CACHE, "gistrank", _FOLDER)
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        graph, tokenizer = _fetch("onnx/model_quantized.onnx", folder), _fetch(TOKENIZER, folder)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, _FOLDER)
            draft.mkdir()
            shutil.copyfile(tokenizer, draft / TOKENIZER)
            _prepare(graph, draft)
            draft.rename(folder)
    except OSError as error:
        if not folder.is_dir():  # else another process was first
            raise ModelError(
                f"cannot keep the model in {folder.parent}: {error}; set HF_HOME to a writable folder"
            ) from None
    return folder


def _fetch(file: str, folder: Path) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(_REPOSITORY, file, revision=_REVISION), str):
        return cached
    logging.getLogger(__name__).info("Downloading %s of %s, once.", file, _REPOSITORY)
    try:
        return str(hf_hub_download(_REPOSITORY, file, revision=_REVISION))
    except Exception as error:  # the client lets its HTTP library's errors through
        raise ModelError(
            f"cannot download the model {_REPOSITORY} from Hugging Face ({type(error).__name__}). "
            "Connect once with HF_HUB_OFFLINE unset, set HF_ENDPOINT to a mirror, "
            f"or copy {folder} from a machine that has it"
        ) from error


def _prepare(source: str, folder: Path) -> None:
    """Write the token table, what each position adds to a token's row, and the two networks."""
    import onnx

    from gistrank.encoders.onnx_graph import Weights, network

    weights = Weights(onnx.load(source).graph)
    table, scale, zero = weights.quantized("embeddings.word_embeddings")
    np.save(folder / TABLE, table)
    np.save(folder / TABLE_SCALE, np.array([scale, zero], np.float32))
    np.save(folder / POSITIONS, weights.table("position") + weights.table("token_type")[0])
    onnx.save(network(weights, attention_only=False), folder / GRAPH)
    onnx.save(network(weights, attention_only=True), folder / ATTENTION_GRAPH)

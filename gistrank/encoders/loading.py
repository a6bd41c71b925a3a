"""From a model's name or folder to its encoder."""

import os
import shutil
import threading
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from gistrank.errors import ModelError
from gistrank.settings import DEFAULT_MODEL

if TYPE_CHECKING:
    from gistrank.encoders.protocol import Encoder

_DEFAULT_NAMES = {DEFAULT_MODEL.lower(), "all-minilm-l6-v2", "xenova/all-minilm-l6-v2"}

_DEFAULT_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"  # `onnx_files` pins the int8 copy of it

_loaded: dict[tuple[str, str], "Encoder"] = {}
_loading = threading.Lock()


def canonical_model(model: str | os.PathLike[str] | None) -> str:
    """The one name under which an index records a model: `owner/name`, or a folder's absolute path."""
    name = os.fspath(model or DEFAULT_MODEL).strip()
    if name.lower() in _DEFAULT_NAMES:
        return DEFAULT_MODEL
    folder = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's own raises for an unknown user)
    if name.startswith((".", "~")) or folder.is_absolute() or folder.is_dir():
        return str(folder.resolve())
    return name if "/" in name else f"sentence-transformers/{name}"


def pinned_revision(name: str) -> str:
    """The commit that a model is fetched at. Only the default model is pinned."""
    return _DEFAULT_REVISION if name == DEFAULT_MODEL else ""


def load_encoder(model: str | os.PathLike[str] | None = None, device: str = "auto") -> "Encoder":
    """This process's encoder for the model. Any thread may use it."""
    key = (canonical_model(model), device)
    if key not in _loaded:
        with _loading:
            if key not in _loaded:
                _loaded[key] = _load(key[0], chosen_device(device))
    return _loaded[key]


def chosen_device(device: str) -> str:
    """Where models run. Torch is slow to import, so it is asked only where NVIDIA's driver is installed."""
    if device != "auto":
        return device
    driver = Path("/dev/nvidiactl").exists() or shutil.which("nvidia-smi")
    if not driver or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1") or not _has_models_extra():
        return "cpu"
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def _load(name: str, device: str) -> "Encoder":
    if Path(name).is_absolute() and not Path(name).is_dir():
        raise ModelError(f"there is no model folder {name}; give --model a folder, or a name as owner/name")
    if name == DEFAULT_MODEL and device == "cpu":
        from gistrank.encoders.onnx import OnnxEncoder

        return OnnxEncoder()
    if not _has_models_extra():
        raise ModelError(
            f"the model {name} on {device} needs sentence-transformers: pip install 'gistrank[models]'"
        )
    from gistrank.encoders.sentence_transformers import TorchEncoder

    return TorchEncoder(name, device, pinned_revision(name) or None)


def _has_models_extra() -> bool:
    return find_spec("sentence_transformers") is not None

"""Pictures, through matplotlib, which is optional."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from gistrank.errors import InputError

SUFFIXES = (".png", ".svg", ".pdf")


def check_picture(path: Path) -> None:
    """Call before the work that the picture shows."""
    check_output(path, SUFFIXES)
    if not find_spec("matplotlib"):
        raise InputError("plots need matplotlib: pip install 'gistrank[plot]'")


def check_output(path: Path, suffixes: tuple[str, ...]) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name must end in {' or '.join(suffixes)}")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}")


@contextmanager
def picture(path: Path, width: float, height: float) -> Iterator[Any]:
    """Axes to draw on, saved on exit. Sizes are in inches."""
    check_picture(path)
    import matplotlib
    from matplotlib.figure import Figure

    # Between dollar signs, users' text would be read as a formula.
    with matplotlib.rc_context({"text.parse_math": False, "svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("once", "Glyph")
        figure = Figure((width, height), dpi=130, layout="constrained")
        yield figure.subplots()
        figure.savefig(path)

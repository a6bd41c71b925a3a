"""The `gistrank` command. Command modules import heavy code inside their functions, so help is quick."""

import logging
import os
import signal
import sys
from importlib import import_module

import typer

from gistrank.cli.output import NOTHING_DONE, note
from gistrank.errors import GistrankError
from gistrank.ingest.parallel import ONE_THREAD, collect_seldom

app = typer.Typer(
    help="Tag documents with keyphrases, index them, and search them with diversified results.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for name in (
    "demo",
    "tags",
    "documents",
    "sync",
    "search",
    "compare",
    "vocabulary",
    "learning",
    "analysis",
    "queue",
    "upkeep",
    "serve",
    "plugin",
):
    app.add_typer(import_module(f"gistrank.cli.{name}").commands)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def _interrupt(*_: object) -> None:
    """The first Ctrl-C lets the running batch end. The second leaves at once: each batch is one transaction,
    and Python's own shutdown would abort under a thread that is still in the encoder."""
    signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    raise KeyboardInterrupt


def main() -> None:
    # BLAS's threads would only spin on our small matrices. It reads this when NumPy is first imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if os.environ.get("GISTRANK_PROCESSES") == "1":
        os.environ.update(ONE_THREAD | dict(os.environ))
    collect_seldom()
    logger = logging.getLogger("gistrank")
    logger.addHandler(_Notes(logging.WARNING))
    logger.propagate = False
    signal.signal(signal.SIGINT, _interrupt)
    try:
        app()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (GistrankError, OSError) as error:
        note(f"error: {error}", "red")
        raise SystemExit(NOTHING_DONE) from None

"""Keeping the tag model up to date while the service runs."""

import logging
import threading
from contextlib import closing

from gistrank.configuration import Configuration
from gistrank.errors import GistrankError
from gistrank.index import Index
from gistrank.ingest.parallel import Pool

log = logging.getLogger(__name__)

_EVERY_SECONDS = 3
_NICENESS = 10


class Upkeep(threading.Thread):
    """Learning runs in a process of its own, so that it holds up no search and gives its memory back."""

    def __init__(self, index: Index) -> None:
        super().__init__(name="gistrank-upkeep", daemon=True)
        self._index, self._stopping = index, threading.Event()

    def stop(self) -> None:
        self._stopping.set()

    def run(self) -> None:
        told = ""
        while not self._stopping.wait(_EVERY_SECONDS):
            try:
                self._keep_up()
                told = ""
            except GistrankError as error:
                if told != (told := str(error)) and not self._stopping.is_set():
                    log.warning("the portal's tags cannot be brought up to date now: %s", error)

    def _keep_up(self) -> None:
        index = self._index
        if index.vocabulary.is_learning_due():
            settings = index.settings if index.is_remote else index.settings.updated(store=index.location)
            with closing(Pool(1, niceness=_NICENESS)) as pool:
                list(pool.map(_learn, [[settings]]))
        index.vocabulary.retag_stragglers()


def _learn(settings: list[Configuration]) -> None:
    with Index(settings[0].as_recorded()) as index:
        index.vocabulary.learn_if_due()

"""Answers of the server that are asked for often and may be a second old."""

import time
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")
MAX_AGE_SECONDS = 1.0


class Recent(Generic[T]):
    """The last answer of `fetch`, unless that was None."""

    def __init__(self, fetch: Callable[[], T]) -> None:
        self._fetch = fetch
        self._forgotten = 0.0
        self._last: tuple[float, T] | None = None

    def get(self) -> T:
        last, now = self._last, time.monotonic()
        if last and last[0] > max(now - MAX_AGE_SECONDS, self._forgotten) and last[1] is not None:
            return last[1]
        # Dated from before the request, so that a `forget` in another thread meanwhile still counts.
        self._last = last = (now, self._fetch())
        return last[1]

    def forget(self) -> None:
        self._forgotten = time.monotonic()

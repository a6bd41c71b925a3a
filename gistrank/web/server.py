"""Starting the service."""

import logging
from collections.abc import Callable

from gistrank.errors import InputError, UnavailableError
from gistrank.web.app import create_app
from gistrank.web.guard import is_loopback
from gistrank.web.listening import listen, run
from gistrank.web.service import Service

log = logging.getLogger(__name__)


def serve(service: Service, announce: Callable[[str], object]) -> None:
    """Answer requests until interrupted. `announce` gets the address once the service is ready."""
    settings = service.settings
    if not is_loopback(settings.host) and not (settings.read_key or settings.write_key):
        raise InputError(
            f"{settings.host!r} is open to other machines, so it needs a key: "
            "set GISTRANK_WRITE_KEY, GISTRANK_READ_KEY or both"
        )
    with listen(settings) as listener:
        try:
            service.index.search("warm up")  # the first caller does not wait for the model
        except UnavailableError as error:
            log.warning("%s; answering 503 until it is back", error)
        run(create_app(service), listener, announce)

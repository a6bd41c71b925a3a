"""Starting the service."""

import logging
import socket
import sys
from collections.abc import Callable

import uvicorn

from gistrank.errors import InputError, UnavailableError
from gistrank.web.app import create_app
from gistrank.web.guard import is_loopback
from gistrank.web.service import Service
from gistrank.web.settings import WebSettings

log = logging.getLogger(__name__)

# After each call into SQLite or NumPy, a search waits this long for a busy thread to let go.
_SWITCH_SECONDS = 0.001
_KEEP_ALIVE_SECONDS = 75  # longer than the usual proxy's, which then never writes to a closing connection


def serve(service: Service, announce: Callable[[str], object]) -> None:
    """Answer requests until interrupted. `announce` gets the address once the service is ready."""
    with _listen(service.settings) as listener:
        try:
            service.index.search("warm up")  # the first caller does not wait for the model
        except UnavailableError as error:
            log.warning("%s; answering 503 until it is back", error)
        app = create_app(service)
        host, port = listener.getsockname()[:2]
        sys.setswitchinterval(_SWITCH_SECONDS)
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="none",
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        )
        announce(f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")
        uvicorn.Server(config).run([listener])


def _listen(settings: WebSettings) -> socket.socket:
    host, port = settings.host, settings.port
    if not is_loopback(host) and not (settings.read_key or settings.write_key):
        raise InputError(
            f"{host!r} is open to other machines, so it needs a key: "
            "set GISTRANK_WRITE_KEY, GISTRANK_READ_KEY or both"
        )
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}:{port}: {error.strerror}; give another --host or --port"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener

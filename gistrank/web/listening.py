"""A socket, and the server that runs an application on it."""

import socket
import sys
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

from gistrank.errors import InputError
from gistrank.web.settings import WebSettings

# After each call into SQLite or NumPy, a search waits this long for a busy thread to let go.
_SWITCH_SECONDS = 0.001
_KEEP_ALIVE_SECONDS = 75  # longer than the usual proxy's, which then never writes to a closing connection


def listen(settings: WebSettings) -> socket.socket:
    host, port = settings.host, settings.port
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


def run(
    app: ASGIApp, listener: socket.socket, announce: Callable[[str], object], *, dated: bool = True
) -> None:
    """Until interrupted. `announce` gets the address."""
    host, port = listener.getsockname()[:2]
    sys.setswitchinterval(_SWITCH_SECONDS)
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        date_header=dated,
        proxy_headers=False,
        ws="none",
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
    )
    announce(f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")
    uvicorn.Server(config).run([listener])

"""`serve`."""

from typing import Annotated

import typer

from gistrank.cli.options import BrokerOption, ModelOption, StoreOption
from gistrank.cli.output import note

commands = typer.Typer()


@commands.command()
def serve(
    host: Annotated[
        str | None, typer.Option(help="Any but a loopback address needs a key.", show_default="127.0.0.1")
    ] = None,
    port: Annotated[int | None, typer.Option(help="0 for any free port.", show_default="8000")] = None,
    queue: Annotated[bool, typer.Option("--queue", help="Hand writes to the workers.")] = False,
    store: StoreOption = None,
    broker: BrokerOption = None,
    model: ModelOption = None,
) -> None:
    """Serve the HTTP API and the web page."""
    from gistrank.index import Index
    from gistrank.web import server
    from gistrank.web.service import Service
    from gistrank.web.settings import WebSettings

    settings = WebSettings.load(host=host, port=port, queue=queue or None)
    with Index(store, broker=broker, model=model) as index:
        service = Service(index, settings)
        server.serve(service, lambda url: note(f"Serving {index.location} at {url}", "green"))

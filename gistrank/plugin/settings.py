"""Settings of the proxy."""

from pydantic import Field

from gistrank.web.settings import WebSettings


class ProxySettings(WebSettings):
    """It has the service's limits, but not its keys: the cluster checks each caller's credentials."""

    port: int = Field(9201, ge=0, le=65535)
    # What a request's documents have not been enriched by then goes on without. Shippers wait 60 s or more.
    proxy_enrich_seconds: float = Field(50, gt=0)
    # An ingest pipeline may redact the text that our field would copy, so such writes go unenriched.
    proxy_before_pipelines: bool = False

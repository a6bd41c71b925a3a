"""Settings of the HTTP service."""

from pydantic import Field, SecretStr, field_validator

from gistrank.settings import Names, Section


class WebSettings(Section):
    """Where the service listens, who may call it, and how much it takes on."""

    host: str = "127.0.0.1"  # any but a loopback address needs a key
    port: int = Field(8000, ge=0, le=65535)  # 0: any free port
    queue: bool = False  # hand writes to the workers
    read_key: SecretStr | None = None  # allows all but writes and edits
    write_key: SecretStr | None = None  # allows all
    allowed_hosts: Names = ()  # names that the service is reached by, besides loopback's
    bulk_indexes: Names = ()  # other index names that `_bulk` takes as this one; `*` is a wildcard
    bulk_text_field: str | None = None  # the field of a `_bulk` document that is its text, such as message

    max_request_bytes: int = Field(100 * 1024 * 1024, ge=1)  # also after decompression
    max_request_documents: int = Field(100_000, ge=1)  # or actions of `_bulk`
    max_concurrent_requests: int = Field(64, ge=1)  # writes in progress; as many texts to tag or rerank
    body_timeout: float = Field(60, gt=0)  # seconds that a request's body may stall

    @field_validator("read_key", "write_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr) -> SecretStr | None:
        text = key.get_secret_value().strip() if key else None
        if text is not None and not (text and text.isascii() and text.isprintable()):
            raise ValueError("a key is printable ASCII, as it travels in a header")
        return SecretStr(text) if text else None

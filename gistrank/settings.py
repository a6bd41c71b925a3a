"""Settings, from arguments and `GISTRANK_*` variables."""

from typing import Any, Self

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from gistrank.errors import InputError

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


class Section(BaseSettings):
    """A group of settings. Each part of the product declares its own beside the code that reads it."""

    model_config = SettingsConfigDict(
        env_prefix="GISTRANK_", env_ignore_empty=True, frozen=True, allow_inf_nan=False
    )

    @classmethod
    def load(cls, **given: Any) -> Self:
        """Read the environment, then what is `given`; None stands for "not given"."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0]) if problem["loc"] else "settings"
            raise InputError(f"{name} (GISTRANK_{name.upper()}): {problem['msg']}") from None


class Settings(Section):
    """Where the index is, its model, and the limits on a document."""

    store: str = Field("gistrank.db", repr=False)  # a URL may hold a password
    broker: str = Field("redis://127.0.0.1:6379/0", repr=False)
    model: str | None = None  # None: the model that the index records, else DEFAULT_MODEL
    processes: int | None = Field(None, ge=1)  # None: one for each core

    store_user: str | None = None
    store_password: SecretStr | None = None
    ca_file: str | None = None
    verify_tls: bool = True
    shards: int = Field(1, ge=1)
    replicas: int | None = Field(None, ge=0)  # None: one where the cluster has a second node

    max_document_bytes: int = Field(5 * 1024 * 1024, ge=1)
    max_metadata_depth: int = Field(20, ge=1)
    max_id_bytes: int = Field(512, ge=1, le=512)  # OpenSearch takes no more

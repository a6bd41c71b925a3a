"""Settings are values. Only `load` reads the `GISTRANK_*` variables, and only entry points call it."""

import os
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, ValidationError

from gistrank.errors import InputError

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_PREFIX = "GISTRANK_"

# In the environment, with commas between them.
Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda v: v.replace(",", " ").split() if isinstance(v, str) else v)
]


class Section(BaseModel):
    """A group of settings. Each part of the product declares its own beside the code that reads it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def load(cls, **given: Any) -> Self:
        """Read the environment, then what is `given`; None stands for "not given"."""
        ours = {name.removeprefix(_PREFIX).lower(): name for name in os.environ if name.startswith(_PREFIX)}
        found = {field: os.environ[name] or None for field, name in ours.items() if field in cls.model_fields}
        return cls._checked(_given(found) | _given(given))

    def updated(self, **given: Any) -> Self:
        """With what is `given` in place of these values."""
        return self._checked(self.given() | _given(given))

    def without(self, *names: str) -> Self:
        """As if these had not been given."""
        return self._checked({name: value for name, value in self.given().items() if name not in names})

    def given(self) -> dict[str, Any]:
        """The settings that were given, by a keyword or by a variable."""
        return {name: getattr(self, name) for name in self.model_fields_set}

    @classmethod
    def _checked(cls, values: dict[str, Any]) -> Self:
        try:
            return cls(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            if problem["type"] == "extra_forbidden":
                raise InputError(f"there is no setting {name!r}") from None
            raise InputError(f"{name} ({_PREFIX}{name.upper()}): {problem['msg']}") from None


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {n: os.fspath(v) if isinstance(v, os.PathLike) else v for n, v in values.items() if v is not None}


class Settings(Section):
    """Where the index is, its model, and the limits on a document."""

    store: str = Field("gistrank.db", repr=False)  # a URL may hold a password
    model: str | None = None  # None: the model that the index records, else DEFAULT_MODEL
    # "auto" takes an NVIDIA GPU where there is one and the extra `models` is installed, else the CPU.
    device: str = Field("auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")
    processes: int | None = Field(None, ge=1)  # None: one for each core

    store_user: str | None = None
    store_password: SecretStr | None = None
    aws_region: str | None = None  # sign requests for Amazon's service, with the environment's credentials
    ca_file: str | None = None
    verify_tls: bool = True
    shards: int = Field(1, ge=1)
    replicas: int | None = Field(None, ge=0)  # None: one where the cluster has a second node

    max_document_bytes: int = Field(5 * 1024 * 1024, ge=1)
    max_metadata_depth: int = Field(20, ge=1)
    max_id_bytes: int = Field(512, ge=1, le=512)  # OpenSearch takes no more


class QueueSettings(Section):
    broker: str = Field("redis://127.0.0.1:6379/0", repr=False)
    # Queued and failed documents together. Past it the HTTP service refuses, and other senders wait.
    max_backlog_bytes: int = Field(256 * 1024 * 1024, ge=1)
    # A worker that is silent this long counts as dead, and its batches go to the others.
    lease_seconds: float = Field(20, ge=2)
    # A process that takes longer over a batch is killed. A batch over 256 kB gets more, in proportion.
    batch_seconds: float = Field(900, gt=0)
    # A document is listed as failed once it has crashed its worker this often.
    max_crashes: int = Field(4, ge=2)

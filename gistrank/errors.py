"""One error family. A message names the input, the cause and the way out."""


class GistrankError(Exception):
    """Anything that gistrank refuses or cannot do, told in words for the user."""


class InputError(GistrankError, ValueError):
    """A document, query, option or file is wrong."""


class LimitError(InputError):
    """An input is past a limit that a setting states."""


class NotFoundError(GistrankError, LookupError):
    """No such index, document, tag or job."""


class ModelError(GistrankError):
    """A model cannot be fetched or loaded, or cannot do what was asked."""


class StoreError(GistrankError):
    """The store refuses, and trying again will not help."""


class MismatchError(StoreError):
    """The index was made with another format, model or analysis."""


class UnavailableError(GistrankError):
    """The store or the broker cannot be used now. The same call may work later."""


class StaleGenerationError(UnavailableError):
    """A reindex replaced the generation that the call was prepared for."""


class ForeignIndexError(StoreError):
    """The address holds an index that gistrank did not make."""

"""Calls that outlast a reindex."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from gistrank.errors import StaleGenerationError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def outlasts_reindex(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Call again if a reindex replaced the generation meanwhile. The function asks for the live one."""

    @wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        try:
            return function(*arguments, **keywords)
        except StaleGenerationError:
            return function(*arguments, **keywords)

    return call

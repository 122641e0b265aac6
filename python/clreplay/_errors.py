"""Why there is no result, and why to doubt one."""

import warnings
from collections.abc import Iterable, Mapping


class Error(Exception):
    """There is no result. `status` is the exit code that the command would have."""

    def __init__(self, message: str, status: int = 2) -> None:
        super().__init__(message)
        self.status = status


class ArgumentError(Error, TypeError, ValueError):
    """The kernel has no such argument, or a value has the wrong dtype or shape for it."""


class ClreplayWarning(UserWarning):
    """Something was skipped or assumed. The text ends with the name by which `clreplay.toml` can allow it."""


def warn(found: Iterable[Mapping[str, str]]) -> None:
    """Issues warnings on behalf of whoever called the caller."""
    for warning in found:
        warnings.warn(f"{warning['message']} [{warning['name']}]", ClreplayWarning, stacklevel=3)

"""What a dispatch and its arguments need to reach their capture."""

import os
import shutil
import tempfile
import weakref
from dataclasses import dataclass


class TemporaryFolder:
    """A folder that lasts as long as anything refers to this."""

    def __init__(self) -> None:
        self.path = os.path.abspath(tempfile.mkdtemp(prefix="clreplay-"))
        weakref.finalize(self, _remove, self.path, os.getpid())


def _remove(path: str, owner: int) -> None:
    # A forked child has only a copy of the object.
    if os.getpid() == owner:
        shutil.rmtree(path, ignore_errors=True)


@dataclass(frozen=True)
class Handle:
    """The engine's bookmark of a dispatch, and the temporary folder that it is in, if any."""

    bookmark: str
    folder: TemporaryFolder | None

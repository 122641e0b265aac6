"""One process that validates dispatches as they are asked for, so that it builds each program once."""

import contextlib
import json
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ._bridge import Answer, ask, last_answer, parse, start, stop
from ._errors import Error
from ._handle import TemporaryFolder
from ._report import Report, report_of


class Session:
    """The validation that some words of `clreplay validate` ask for. Its process starts with the first dispatch."""

    def __init__(self, words: Sequence[str], cwd: Path) -> None:
        self._words = words
        self._cwd = cwd
        self._running: tuple[subprocess.Popen[bytes], TemporaryFolder] | None = None
        self._refusal: Error | None = None

    def dispatches(self) -> list[Answer]:
        """The `path` and the `kernel` of each."""
        listed: list[Answer] = ask(["list", *self._words], cwd=self._cwd)["dispatches"]
        return listed

    def validate(self, dispatch: Answer) -> Report:
        """Validates one of those."""
        if self._refusal is not None:
            raise self._refusal
        if self._running is None:
            folder = TemporaryFolder()
            process = start(Path(folder.path), ["serve", *self._words], cwd=self._cwd, streams=subprocess.PIPE)
            self._running = (process, folder)

        try:
            return report_of(self._exchange(dispatch["path"], *self._running))
        except BaseException:
            # An answer that is still on its way must not be taken for that of the next dispatch.
            self.close()
            raise

    def _exchange(self, path: list[int], process: "subprocess.Popen[bytes]", folder: TemporaryFolder) -> Answer:
        assert process.stdin is not None
        assert process.stdout is not None
        with contextlib.suppress(OSError):
            process.stdin.write(json.dumps(path).encode() + b"\n")
            process.stdin.flush()
        line = process.stdout.readline()
        if line.endswith(b"\n"):
            return parse(line)

        process.wait()
        try:
            return last_answer(Path(folder.path), process)
        except Error as error:
            # Unless it was killed, it would only run the application again, and say the same.
            if process.returncode == 0:
                self._refusal = error
            raise

    def close(self) -> None:
        """Ends the process, if there is one."""
        if self._running is None:
            return
        process, _folder = self._running
        self._running = None
        stop(process)
        for stream in process.stdin, process.stdout:
            with contextlib.suppress(OSError):
                assert stream is not None
                stream.close()

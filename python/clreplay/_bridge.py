"""Calls the `clreplay` executable."""

import contextlib
import functools
import importlib.metadata
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ._errors import ArgumentError, Error
from ._flags import StrPath

Answer = dict[str, Any]


def executable() -> str:
    """The one that `CLREPLAY_EXECUTABLE` names, or else the one that was installed with this package."""
    return os.environ.get("CLREPLAY_EXECUTABLE") or _installed_executable()


@functools.cache
def _installed_executable() -> str:
    # `pip install --target` puts it beside the package, and records another place.
    site = Path(__file__).absolute().parent.parent
    folders = [site / "bin"]
    for distribution in importlib.metadata.distributions(name="clreplay", path=[str(site)]):
        folders += [Path(str(file.locate())).parent for file in distribution.files or [] if file.stem == "clreplay"]

    name = "clreplay.exe" if sys.platform == "win32" else "clreplay"
    installed = [str(folder / name) for folder in folders if shutil.which(str(folder / name))]
    found = installed[0] if installed else shutil.which(name)
    if found is None:
        raise Error("the clreplay executable is missing\ninstall the package again, or set CLREPLAY_EXECUTABLE")
    return os.path.abspath(found)


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """A folder for the files of one call."""
    with tempfile.TemporaryDirectory(prefix="clreplay-") as folder:
        yield Path(folder).absolute()


def ask(words: Sequence[str], cwd: StrPath | None = None, env: Mapping[str, str] | None = None) -> Answer:
    """Makes one request, and waits for its answer."""
    with scratch() as folder:
        process = start(folder, words, cwd=cwd, env=env)
        try:
            process.wait()
        finally:
            stop(process)
        return last_answer(folder, process)


def start(
    folder: Path,
    words: Sequence[str],
    cwd: StrPath | None = None,
    env: Mapping[str, str] | None = None,
    streams: int | None = None,
) -> "subprocess.Popen[bytes]":
    """Starts a request whose answer will be in a folder."""
    if any("\0" in word for word in words):
        raise ValueError("embedded null byte")
    (folder / "request").write_bytes(b"".join(os.fsencode(word) + b"\0" for word in words))
    return subprocess.Popen([executable(), "bridge", folder], cwd=cwd, env=env, stdin=streams, stdout=streams)


def stop(process: "subprocess.Popen[bytes]") -> None:
    """Ends a process in the way that lets it stop its application and tidy up."""
    if sys.platform == "win32":
        # There, it cannot be asked. It ends by itself at Ctrl-C, or when there are no more requests.
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=2)
    process.terminate()
    process.wait()


def last_answer(folder: Path, process: "subprocess.Popen[bytes]") -> Answer:
    """What a process that has ended left in its folder."""
    if process.returncode != 0:
        raise Error(f"{executable()} ended with status {process.returncode}, and gave no answer", 3)
    return parse((folder / "answer.json").read_bytes())


def parse(line: bytes) -> Answer:
    """An answer, unless it is an error."""
    answer: Answer = json.loads(line)
    if error := answer.get("error"):
        kind = ArgumentError if error["is_about_an_argument"] else Error
        raise kind(error["message"], error["status"])
    return answer


def path_of(numbers: Sequence[int]) -> Path:
    """A path, which comes as its bytes."""
    return Path(os.fsdecode(bytes(numbers)))

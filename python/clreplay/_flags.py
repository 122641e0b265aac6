"""Python's values as words of a command line."""

import os
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import SupportsFloat, TypeAlias

import numpy as np

StrPath: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = StrPath | Sequence[StrPath]
Names: TypeAlias = str | Sequence[str]
Real: TypeAlias = SupportsFloat
Sizes: TypeAlias = int | str | Sequence[int]


def flags(options: Mapping[str, object]) -> list[str]:
    """A flag for each option that is set, and for each item of one that has several."""
    line = []
    for name, value in options.items():
        if isinstance(value, bool | np.bool_):
            if value:
                line.append(f"--{name}")
        elif value is not None:
            line.extend(f"--{name}={item}" for item in _items(name, value))
    return line


def _items(name: str, value: object) -> list[str]:
    if isinstance(value, Mapping):
        return [str(key) if item is None else f"{key}={_word(item)}" for key, item in value.items()]
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        return [_word(value)]

    items = [_word(item) for item in value]
    # A search that found nothing must not come to mean the captured program.
    if not items and name in ("source", "programs-from"):
        raise ValueError(f"{name.replace('-', '_')} is empty")
    return items


def _word(value: object) -> str:
    if isinstance(value, bytes | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bool):
        return str(int(value))
    return str(value)


def config_flags(config: StrPath | bool) -> list[str]:
    """True stands for the nearest `clreplay.toml`, and False for none."""
    if isinstance(config, bool):
        return flags({"no-config": not config})
    return flags({"config": config})


def words(further: Names) -> list[str]:
    """Words as they are, or a line of them as a shell would split it."""
    return shlex.split(further) if isinstance(further, str) else list(further)


def sizes(value: Sizes | None) -> str | None:
    """Work sizes, the first dimension first."""
    if value is None:
        return None
    if isinstance(value, str) or not isinstance(value, Iterable):
        return str(value)
    return ",".join(str(size) for size in value)


def paths(given: Iterable[StrPath]) -> list[str]:
    """Paths that no parser takes for flags."""
    texts = [os.fspath(path) for path in given]
    return [os.path.join(os.curdir, text) if text.startswith("-") else text for text in texts]


def command(application: Paths) -> list[str]:
    """An application and its arguments. As for `subprocess`, a lone string is a program's name."""
    if isinstance(application, str | os.PathLike):
        application = [application]
    line = [_word(word) for word in application]
    if not line:
        raise ValueError("the application's command line is empty")

    # `Path("./app")` has lost its dot, and must not be looked for on the search path.
    if isinstance(application[0], Path) and not os.path.dirname(line[0]):
        line[0] = os.path.join(os.curdir, line[0])
    return line

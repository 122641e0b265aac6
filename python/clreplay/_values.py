"""Python's values as those of `--arg`. The engine holds them against the arguments."""

import numbers
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arguments import MEMORY_KINDS, Argument, Arguments
from ._bridge import Answer, ask, scratch
from ._errors import ArgumentError, Error


def ask_with_values(words: Sequence[str], values: Iterable[tuple[str | int, object]], arguments: Arguments) -> Answer:
    """Makes a request with an `--arg` for each value."""
    with scratch() as folder:
        files = []
        value_words = []
        for number, (name, value) in enumerate(values):
            files.append(folder / f"{number}.npy")
            argument = arguments.get(name)  # type: ignore[arg-type]
            value_words.append(f"--arg={name}={_text_of(name, value, argument, files[-1])}")

        try:
            return ask([*words, *value_words])
        except Error as error:
            message = str(error)
            for file in files:
                message = message.replace(str(file), "the given array")
            raise type(error)(message, error.status) from None


def _text_of(name: str | int, value: object, argument: Argument | None, file: Path) -> str:
    """The text for a value. An array goes into the file."""
    if value is None:
        return "null"
    if isinstance(value, str):
        return value
    if isinstance(value, os.PathLike):
        return os.path.abspath(os.fsdecode(value))

    is_memory = argument is not None and argument.kind in MEMORY_KINDS
    if isinstance(value, numbers.Real | np.bool_) or (isinstance(value, list | tuple) and not is_memory):
        return _numbers_in(value)

    try:
        np.save(file, _as_array(value, argument), allow_pickle=False)
    except (TypeError, ValueError) as error:
        raise ArgumentError(f"argument `{name}`: a {type(value).__name__} makes no array of numbers: {error}") from None
    return str(file)


def _numbers_in(value: object) -> str:
    if isinstance(value, list | tuple | np.ndarray):
        return ",".join(_numbers_in(item) for item in value)
    if isinstance(value, numbers.Integral | np.bool_):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    return repr(value)


def _as_array(value: object, argument: Argument | None) -> NDArray[Any]:
    """An array keeps its dtype. A list has none, and takes the argument's unless that would change an integer."""
    if isinstance(value, bytes | bytearray):
        return np.frombuffer(value, np.uint8)
    if not isinstance(value, list | tuple) or argument is None or argument.dtype is None:
        return np.asarray(value)
    if argument.dtype.names:
        return np.array(value, argument.dtype)

    plain = np.asarray(value)
    if plain.dtype.kind not in "biuf":
        return plain
    converted = plain.astype(argument.dtype)
    if argument.dtype.kind == "f" or np.array_equal(converted, plain):
        return converted
    return plain

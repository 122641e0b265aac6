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
            value_words.append(f"--arg={name}={_text_of(name, value, arguments.get(name), files[-1])}")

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

    is_list = isinstance(value, list | tuple)
    dtype = argument.dtype if argument is not None and argument.kind in MEMORY_KINDS else None
    if isinstance(value, numbers.Complex | np.bool_) or (is_list and (dtype is None or dtype.names)):
        return _numbers_in(value)

    try:
        np.save(file, _as_array(value, dtype if is_list else None), allow_pickle=False)
    except (TypeError, ValueError) as error:
        raise ArgumentError(f"argument `{name}`: its value makes no array of numbers: {error}") from None
    return str(file)


def _numbers_in(value: object) -> str:
    """All the numbers in a value, which fill one element after another."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return ",".join(_numbers_in(item) for item in value)
    if isinstance(value, complex):
        return f"{value.real!r},{value.imag!r}"
    if isinstance(value, bool):
        return str(int(value))
    return repr(value)


def _as_array(value: object, dtype_for_a_list: "np.dtype[Any] | None") -> NDArray[Any]:
    """An array keeps its dtype. A list has none, and takes the argument's if that holds its numbers."""
    if isinstance(value, bytes | bytearray):
        return np.frombuffer(value, np.uint8)
    plain = np.asarray(value)
    dtype = dtype_for_a_list
    if dtype is None:
        return plain

    if plain.dtype.kind == "c" and dtype.kind == "f":
        plain = np.stack([plain.real, plain.imag], axis=-1)
    if plain.dtype.kind not in ("biuf" if dtype.kind == "f" else "biu"):
        return plain

    with np.errstate(over="ignore"):
        converted = plain.astype(dtype)
    if dtype.kind == "f":
        is_whole = np.array_equal(np.isinf(converted), np.isinf(plain))
    else:
        is_whole = converted.tolist() == plain.tolist()
    return converted if is_whole else plain

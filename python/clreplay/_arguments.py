"""A dispatch's arguments, as numbers and arrays."""

import ast
import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._bridge import Answer, ask, scratch
from ._errors import ArgumentError
from ._handle import Handle

MEMORY_KINDS = ("buffer", "image", "svm", "usm")


class Argument:
    """One argument of a kernel, or other memory that the kernel can reach.

    Attributes:
        name: Its name in the source, or else `arg<i>`. Memory that is no argument is `indirect<j>`.
        index: Its place among the arguments, or None.
        type: Its type as the source spells it, if that is known.
        kind: `value`, `buffer`, `image`, `svm`, `usm`, `local`, `sampler`, `null` or `opaque`.
        nbytes: The size of its value or its memory, also of local memory.
        dtype: That of its arrays or its value. Memory of unknown type is `uint8`.
        shape: That of its arrays or its value. A vector's lanes and an image's channels are the last extent.
    """

    def __init__(self, form: Answer, handle: Handle) -> None:
        self.name: str = form["name"] or form["id"]
        self.index: int | None = form["index"]
        self.type: str | None = form["type"]
        self.kind: str = form["kind"]
        self.nbytes: int | None = form["size"]
        self.dtype: np.dtype[Any] | None = None
        self.shape: tuple[int, ...] | None = None
        if array := form["array"]:
            self.dtype = np.lib.format.descr_to_dtype(ast.literal_eval(array["descr"]))
            self.shape = tuple(array["shape"])
        self._form = form
        self._handle = handle

    @property
    def value(self) -> Any:  # noqa: ANN401
        """A by-value argument: an int or a float, an array for a vector, a record for a struct, or else bytes."""
        if self.kind != "value":
            advice = "; take .before or .after" if self.kind in MEMORY_KINDS else ""
            raise ArgumentError(f"`{self.name}` is of the kind {self.kind}, and has no value{advice}")

        raw = bytes(self._form["value"])
        if self.dtype is None or self.shape is None:
            return raw
        array = np.frombuffer(raw[: self._form["array"]["length"]], self.dtype).reshape(self.shape)
        if self.shape or self.dtype.names:
            return array[()]
        return array.item()

    @functools.cached_property
    def before(self) -> NDArray[Any]:
        """Its memory before the kernel. The array is read when first asked for, and cannot be written to."""
        return self._read([])

    @functools.cached_property
    def after(self) -> NDArray[Any]:
        """Its memory after the kernel, in the same way."""
        return self._read(["--after"])

    def _read(self, side: list[str]) -> NDArray[Any]:
        if self.kind not in MEMORY_KINDS:
            advice = "; take .value" if self.kind == "value" else ""
            raise ArgumentError(f"`{self.name}` is of the kind {self.kind}, and has no memory to read{advice}")

        with scratch() as folder:
            file = folder / "array.npy"
            ask(["read", self._handle.bookmark, self._form["id"], str(file), *side])
            array: NDArray[Any] = np.load(file)
        array.flags.writeable = False
        return array

    def __repr__(self) -> str:
        if self.kind == "value":
            return f"<Argument {self.name} = {self.value!r}>"
        if self.dtype is None:
            return f"<Argument {self.name}: {self.kind}>"
        return f"<Argument {self.name}: {self.kind} of {self.dtype} {self.shape}>"


class Arguments(Mapping[str, Argument]):
    """The arguments of a dispatch in their order, by name. An index finds one too."""

    def __init__(self, arguments: Sequence[Argument]) -> None:
        self._by_name = {argument.name: argument for argument in arguments}

    def __getitem__(self, key: str | int) -> Argument:
        for argument in self._by_name.values():
            if key == argument.name or (argument.index is not None and key == argument.index):
                return argument
        raise KeyError(f"there is no argument {key!r}; there are: {', '.join(self)}")

    def get(self, key: str | int, default: Argument | None = None) -> Argument | None:  # type: ignore[override]
        """The argument of this name or index, if there is one."""
        try:
            return self[key]
        except KeyError:
            return default

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._by_name)

    def __repr__(self) -> str:
        return repr(self._by_name)

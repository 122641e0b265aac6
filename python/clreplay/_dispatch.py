"""One captured run of a kernel."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from . import _flags
from ._arguments import MEMORY_KINDS, Argument, Arguments
from ._bridge import Answer, path_of
from ._errors import ArgumentError, warn
from ._flags import Names, Paths, Real, Sizes, StrPath
from ._handle import Handle, TemporaryFolder
from ._report import DispatchResult, Mismatch, report_of, warnings_in
from ._values import ask_with_values

# A key is an argument's name or index. `Mapping[str | int, ...]` would refuse a `dict[str, ...]`.
Values = Mapping[Any, object]


class Dispatch:
    """One run of a kernel, with its inputs and outputs. `clreplay.open` and `clreplay.capture` give these.

    It keeps the rules that its `clreplay.toml` had when it was opened, and serves as the path of its folder.

    Attributes:
        path: Its folder.
        kernel: The kernel's name.
        number: Its place among the dispatches of its process, from 0.
        device: The device that made its outputs. Empty if that is not known.
        global_size: The work sizes, the first dimension first. So are `local_size` and `offset`, which may be None.
        options: The program's build options.
        args: Its arguments, by name or index.
    """

    def __init__(self, form: Answer, folder: TemporaryFolder | None = None) -> None:
        self._handle = Handle(form["bookmark"], folder)
        self.path = path_of(form["path"])
        self.kernel: str = form["kernel"]
        self.number: int = form["number"]
        self.device: str = form["device"]
        self.global_size: tuple[int, ...] = tuple(form["global"])
        self.local_size: tuple[int, ...] | None = form["local"] and tuple(form["local"])
        self.offset: tuple[int, ...] | None = form["offset"] and tuple(form["offset"])
        self.options: str = form["options"]
        self.args = Arguments([Argument(arg, self._handle) for arg in form["args"]])

    def replay(
        self,
        *,
        source: Paths | None = None,
        args: Values | None = None,
        device: str | int | None = None,
        define: Names | Mapping[str, object] | None = None,
        include: Paths | None = None,
        options: str | None = None,
        without: Names | None = None,
        global_size: Sizes | None = None,
        local_size: Sizes | None = None,
        offset: Sizes | None = None,
        output: StrPath | None = None,
        force: bool = False,
        timeout: float | None = None,
    ) -> "Replay":
        """Runs it again with whatever is given replaced, as `clreplay run --from` does. The capture stays as it is.

        Args:
            source: A file of OpenCL C or SPIR-V in place of the program, or several to join.
            args: New inputs by name or index: arrays, numbers, lists, None for NULL, or any text that `--arg` takes.
            device: An index from `clreplay devices`, `cpu`, `gpu`, or a part of a name. The default is its own.
            define: Macros. `include`, `options` and `without` are the flags of those names too.
            global_size: With this, memory may also have another size or shape.
            local_size: Sizes, or `auto` for the driver's choice.
            output: A folder to keep the new capture in. Otherwise it lasts as long as the result is in use.
            force: Remove all the captures in that folder. It must not hold the one that is replayed.
            timeout: The seconds that the kernel may take, 60 by default.

        Raises:
            ArgumentError: A value has the wrong dtype or shape, or there is no such argument.
            Error: The program does not build, or the kernel crashes, hangs or writes out of bounds.
        """
        folder = None
        if output is None:
            folder = TemporaryFolder()
            output = folder.path

        given = {
            "source": source,
            "device": device,
            "define": define,
            "include": include,
            "options": options,
            "without": without,
            "global": _flags.sizes(global_size),
            "local": _flags.sizes(local_size),
            "offset": _flags.sizes(offset),
            "output": output,
            "force": force,
            "timeout": timeout,
        }
        words = ["replay", self._handle.bookmark, *_flags.flags(given)]
        answer = ask_with_values(words, _items_of(args), self.args)
        warn(answer["warnings"])
        return Replay(answer, folder)

    def assert_matches(
        self,
        references: Values | None = None,
        /,
        *,
        tolerance: Literal["auto", "exact"] | None = None,
        rtol: Real | None = None,
        atol: Real | None = None,
        ulp: int | None = None,
        peak_tol: Real | None = None,
        int_tol: int | None = None,
        outliers: Real | str | None = None,
        native_ulp: int | None = None,
        unordered: Names | None = None,
        allow: Names | None = None,
        strict: bool = False,
        device: str | int | None = None,
        timeout: float | None = None,
        **named: object,
    ) -> DispatchResult:
        """Asserts that what some arguments held `after` this run is what their references hold.

        Unless an option or `clreplay.toml` names a tolerance, what the kernel's own rounding explains passes. Measuring
        that needs clang. This judges the outputs that are recorded; to judge today's source, `replay` first. If the
        captured program matches the references too, the new one is also held to its noise and its stores.

        Args:
            references: By name or index, for the arguments that cannot be keywords.
            tolerance: This and the other options are the flags of `clreplay validate`.
            named: A reference for each argument of that name, with the argument's dtype and shape.

        Raises:
            Mismatch: An output differs. This is an `AssertionError`.
            ArgumentError: A reference has the wrong dtype or shape, or there is no such argument.
            Error: There is no reference, or the outputs differ and the rounding noise cannot be measured.
        """
        __tracebackhide__ = True
        given = {
            "tolerance": tolerance,
            "rtol": rtol,
            "atol": atol,
            "ulp": ulp,
            "peak_tol": peak_tol,
            "int_tol": int_tol,
            "outliers": outliers,
            "native_ulp": native_ulp,
            "unordered": unordered,
            "allow": allow,
            "strict": strict,
            "device": device,
            "timeout": timeout,
        }
        values = [*_items_of(references), *named.items()]
        options = {}
        for name, value in given.items():
            if self._is_a_reference(name, value):
                values.append((name, value))
            else:
                options[name.replace("_", "-")] = value

        words = ["match", self._handle.bookmark, *_flags.flags(options)]
        report = report_of(ask_with_values(words, values, self.args))
        if not report.passed:
            raise Mismatch(report.dispatches[0])
        warn(warnings_in(report))
        return report.dispatches[0]

    def _is_a_reference(self, option: str, value: object) -> bool:
        """Whether an option's value is meant for an argument of the same name, which would else go unchecked."""
        if np.ndim(value) > 0:  # type: ignore[arg-type]
            return np.asarray(value).dtype.kind != "U" and np.size(value) > 0  # type: ignore[arg-type]

        argument = self.args.get(option)
        is_one_number = argument is not None and argument.kind in MEMORY_KINDS and argument.shape == (1,)
        if is_one_number and value is not None and value is not False:
            raise ArgumentError(f"`{option}` is both an option and an argument; give its reference as a list")
        return False

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.kernel} in {self.path}>"


class Replay(Dispatch):
    """The dispatch that `Dispatch.replay` has made.

    Attributes:
        seconds: The kernel's time on the device, in that one run.
        notes: How the run departed from what was given, as when two arguments share their memory.
    """

    def __init__(self, answer: Answer, folder: TemporaryFolder | None) -> None:
        super().__init__(answer["dispatches"][0], folder)
        self.seconds: float = answer["seconds"]
        self.notes: list[str] = answer["notes"]


def _items_of(values: Values | None) -> list[tuple[Any, object]]:
    if values is None:
        return []
    if not isinstance(values, Mapping):
        raise TypeError(f"values go by their arguments' names, and a {type(values).__name__} has none")
    return list(values.items())

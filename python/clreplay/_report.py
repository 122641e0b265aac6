"""What a validation found."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ._bridge import Answer


@dataclass(frozen=True)
class ArgumentResult:
    """How one argument's memory compares.

    Attributes:
        differing: The numbers that differ at all.
        mismatches: Those that lie outside the tolerance.
        json: All that `validate --json` says of it.
    """

    name: str
    verdict: str
    differing: int
    mismatches: int
    max_ulp: int | None
    max_abs: float | None
    max_rel: float | None
    json: dict[str, Any] = field(repr=False)


@dataclass(frozen=True)
class DispatchResult:
    """What became of one dispatch on one device. It is true if it passed, and prints as its part of the report.

    Attributes:
        kernel: None if the capture cannot be opened.
        verdict: Such as `identical`, `within_tolerance`, `different` or `error`.
        error: Why there is no result, if the verdict is `error`.
        warnings: The names of the warnings about it.
        json: All that `validate --json` says of it, such as the `cause` that `explain` has found.
    """

    kernel: str | None
    path: Path
    device: str | None
    verdict: str
    passed: bool
    error: str | None
    warnings: list[str]
    args: dict[str, ArgumentResult] = field(repr=False)
    text: str = field(repr=False)
    json: dict[str, Any] = field(repr=False)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Report:
    """The results of a validation. It is true if it passed, and prints as the command does.

    Attributes:
        status: The exit code that the command would have.
        summary: One line, such as `2 dispatches: 1 identical, 1 different`.
        warnings: The names of the warnings about the whole run.
        json: What `validate --json` prints.
    """

    passed: bool
    status: int
    summary: str
    warnings: list[str] = field(repr=False)
    dispatches: list[DispatchResult] = field(repr=False)
    text: str = field(repr=False)
    json: dict[str, Any] = field(repr=False)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self.text


class Mismatch(AssertionError):
    """An output is not that of its reference. `result` has the details."""

    def __init__(self, result: DispatchResult) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return f"the kernel's outputs (actual) do not match the references (expected)\n{self.result}"


def report_of(answer: Answer) -> Report:
    """The report in an answer of the engine."""
    json = answer["json"]
    pairs = zip(json["dispatches"], answer["dispatches"], strict=True)
    return Report(
        passed=answer["passed"],
        status=answer["status"],
        summary=answer["summary"],
        warnings=json["warning_names"],
        dispatches=[_dispatch_result(result, beside) for result, beside in pairs],
        text=answer["text"].rstrip(),
        json=json,
    )


def warnings_in(report: Report) -> list[dict[str, str]]:
    """Those about the whole run, and those about its dispatches."""
    found = []
    for json in [report.json, *report.json["dispatches"]]:
        for name, message in zip(json["warning_names"], json["warnings"], strict=True):
            found.append({"name": name, "message": message})
    return found


def _dispatch_result(json: Answer, beside: Answer) -> DispatchResult:
    return DispatchResult(
        kernel=json["kernel"],
        path=Path(json["path"]),
        device=json["device"],
        verdict=json["verdict"],
        passed=beside["passed"],
        error=json["error"],
        warnings=json["warning_names"],
        args={arg["name"]: _argument_result(arg) for arg in json["args"]},
        text=beside["text"].rstrip(),
        json=json,
    )


def _argument_result(json: Answer) -> ArgumentResult:
    return ArgumentResult(
        name=json["name"],
        verdict=json["verdict"],
        differing=json["differing"],
        mismatches=json["mismatches"],
        max_ulp=json["max_ulp"],
        max_abs=_number(json["max_abs"]),
        max_rel=_number(json["max_rel"]),
        json=json,
    )


def _number(value: float | str | None) -> float | None:
    """JSON has strings for the numbers that are not finite."""
    return None if value is None else float(value)

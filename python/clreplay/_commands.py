"""The functions that take applications and folders."""

import os
from collections.abc import Mapping, Sequence
from typing import Literal

from . import _flags
from ._bridge import ask
from ._dispatch import Dispatch
from ._errors import Error, warn
from ._flags import Names, Paths, Real, Sizes, StrPath
from ._report import Report, report_of


def capture(
    application: Paths,
    *,
    kernel: Names | None = None,
    output: StrPath | None = None,
    force: bool = False,
    update: bool = False,
    skip: int | None = None,
    count: int | Literal["all"] | None = None,
    varied: bool = False,
    max_group_size: int | None = None,
    flags: Names = (),
    cwd: StrPath | None = None,
    env: Mapping[str, str] | None = None,
    check: bool = True,
) -> list[Dispatch]:
    """Runs an application, and returns the dispatches that were recorded from it, as `clreplay capture` does.

    Args:
        application: The program and its arguments. It has this process's standard streams.
        kernel: Names or globs; the first dispatch of each is taken. The default is each distinct dispatch.
        output: The folder for the captures. The default is a fresh one under the application's `captures/`.
        force: This and the next five are the flags of those names.
        flags: Any further words for the command, such as `["--all"]`.
        cwd: The application's working folder.
        env: Its whole environment.
        check: With False, a failure of the application or of a part of the capture is only a warning.

    Raises:
        Error: Nothing was captured; or, under `check`, the application failed or the capture is not whole.
    """
    given = {
        "kernel": kernel,
        "output": os.path.join(os.getcwd(), output) if cwd is not None and output is not None else output,
        "force": force,
        "update": update,
        "skip": skip,
        "count": count,
        "varied": varied,
        "max-group-size": max_group_size,
    }
    words = [*_flags.flags(given), *_flags.words(flags), "--", *_flags.command(application)]
    answer = ask(["capture", *words], cwd=cwd, env=env)

    if answer["status"] != 0 and (check or not answer["dispatches"]):
        messages = [warning["message"] for warning in answer["warnings"]] + answer["errors"]
        raise Error("\n".join(messages), answer["status"])
    warn(answer["warnings"] + [{"name": "error", "message": message} for message in answer["errors"]])
    return [Dispatch(form) for form in answer["dispatches"]]


def open(
    path: StrPath,
    *more_paths: StrPath,
    kernel: Names | None = None,
    types: Mapping[str, str] | None = None,
    config: StrPath | bool = True,
) -> list[Dispatch]:
    """Finds the dispatches under some paths, ours or Intel's. It needs no device, and reads none of their memory yet.

    Args:
        path: A dispatch's folder, or any folder above some.
        kernel: Names or globs of the kernels to take.
        types: Types to take arguments as, with a shape if wanted: `{"dst": "float[96][128]"}`.
        config: A file in place of the nearest `clreplay.toml`, or False for none.

    Raises:
        Error: There is no such dispatch, or one cannot be opened.
    """
    words = [*_flags.flags({"kernel": kernel, "type": types}), *_flags.config_flags(config)]
    answer = ask(["open", *_flags.paths([path, *more_paths]), *words])
    warn(answer["warnings"])
    return [Dispatch(form) for form in answer["dispatches"]]


def validate(
    path: StrPath,
    *more_paths: StrPath,
    kernel: Names | None = None,
    device: str | int | Sequence[str | int] | None = None,
    source: Paths | None = None,
    define: Names | Mapping[str, object] | None = None,
    include: Paths | None = None,
    options: str | None = None,
    without: Names | None = None,
    app: Paths | None = None,
    programs_from: Paths | None = None,
    tolerance: Literal["auto", "exact"] | None = None,
    rtol: Real | None = None,
    atol: Real | None = None,
    ulp: int | None = None,
    peak_tol: Real | None = None,
    int_tol: int | None = None,
    outliers: Real | str | None = None,
    native_ulp: int | None = None,
    types: Mapping[str, str] | None = None,
    ignore: Names | None = None,
    unordered: Names | None = None,
    allow: Names | None = None,
    config: StrPath | bool = True,
    strict: bool = False,
    explain: bool = False,
    repeat: int | None = None,
    guard: bool = False,
    local_size: Sizes | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    html: StrPath | None = None,
    junit: StrPath | None = None,
    flags: Names = (),
) -> Report:
    """Replays the dispatches under some paths, and compares all their memory with what was recorded.

    Each option is the flag of that name of `clreplay validate`, or as for `open`. `flags` takes any further words. A
    dispatch that differs, is damaged or cannot be replayed is no exception: it fails the report.

    Raises:
        Error: There is no such dispatch, or the options or a `clreplay.toml` are at fault.
    """
    given = {
        "kernel": kernel,
        "device": device,
        "source": source,
        "define": define,
        "include": include,
        "options": options,
        "without": without,
        "programs-from": programs_from,
        "tolerance": tolerance,
        "rtol": rtol,
        "atol": atol,
        "ulp": ulp,
        "peak-tol": peak_tol,
        "int-tol": int_tol,
        "outliers": outliers,
        "native-ulp": native_ulp,
        "type": types,
        "ignore": ignore,
        "unordered": unordered,
        "allow": allow,
        "strict": strict,
        "explain": explain,
        "repeat": repeat,
        "guard": guard,
        "local": _flags.sizes(local_size),
        "jobs": jobs,
        "timeout": timeout,
        "html": html,
        "junit": junit,
    }
    words = [*_flags.paths([path, *more_paths]), *_flags.flags(given), *_flags.config_flags(config)]
    words += _flags.words(flags)
    if app is not None:
        words += ["--app", *_flags.command(app)]
    return report_of(ask(["validate", *words]))

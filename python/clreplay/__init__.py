"""Capture OpenCL kernel dispatches from any application, replay them alone, and check their outputs.

    clreplay.capture(["./app"], kernel="blur", output="c")
    dispatch = clreplay.open("c")[0]
    again = dispatch.replay(source="fast.cl", args={"src": image})
    again.assert_matches(dst=reference)
    assert clreplay.validate("c", tolerance="auto").passed

The `clreplay` command does the work and decides every verdict. No kernel runs in Python's process, so a crash or a hang
is an exception. Replaying a capture compiles and runs its code, on a CPU device with your rights.
"""

from ._arguments import Argument, Arguments
from ._commands import capture, open, validate
from ._dispatch import Dispatch, Replay
from ._errors import ArgumentError, ClreplayWarning, Error
from ._report import ArgumentResult, DispatchResult, Mismatch, Report

__all__ = [
    "Argument",
    "ArgumentError",
    "ArgumentResult",
    "Arguments",
    "ClreplayWarning",
    "Dispatch",
    "DispatchResult",
    "Error",
    "Mismatch",
    "Replay",
    "Report",
    "capture",
    "open",
    "validate",
]

"""`pytest --clreplay baseline` makes each dispatch under a path a test."""

import os
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from . import _flags
from ._bridge import Answer, path_of
from ._errors import Error, warn
from ._report import warnings_in
from ._session import Session


def pytest_addoption(parser: pytest.Parser) -> None:
    """Adds the options."""
    group = parser.getgroup("clreplay", "replaying captured OpenCL dispatches")
    group.addoption(
        "--clreplay",
        action="append",
        metavar="PATH",
        help="Make each dispatch under this path a test. It may be repeated.",
    )
    group.addoption(
        "--clreplay-flags",
        action="append",
        metavar="FLAGS",
        help="Flags of `clreplay validate` for those tests, as in --clreplay-flags='--tolerance auto --app ./app'.",
    )


def pytest_configure(config: pytest.Config) -> None:
    """Starts the plugin, if it is asked for."""
    config.addinivalue_line("markers", "clreplay: the replay of a captured OpenCL dispatch")
    paths = config.getoption("clreplay")
    if not paths:
        if config.getoption("clreplay_flags"):
            raise pytest.UsageError("--clreplay-flags needs --clreplay PATH, or nothing would be replayed")
        return

    try:
        lines = [_flags.words(line) for line in config.getoption("clreplay_flags") or []]
    except ValueError as error:
        raise pytest.UsageError(f"--clreplay-flags: {error}") from None
    # `--app` takes all that follows it.
    lines.sort(key=lambda line: any(word.partition("=")[0] == "--app" for word in line))
    flags = [word for line in lines for word in line]

    validation = Session([*_flags.paths(paths), *flags], config.invocation_params.dir)
    config.add_cleanup(validation.close)
    config.pluginmanager.register(Collection(validation))


class Collection:
    """Adds the dispatches to whatever else pytest collects."""

    def __init__(self, validation: Session) -> None:
        self._validation = validation
        self._dispatches: list[Answer] = []

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        """Finds them. Under xdist, a mistake thus shows before any worker starts."""
        try:
            self._dispatches = self._validation.dispatches()
        except Error as error:
            raise pytest.UsageError(f"--clreplay: {error}") from None
        self._select_by_id(session.config)

    def _select_by_id(self, config: pytest.Config) -> None:
        """Takes over the ids of dispatches on the command line, which pytest would look for as files."""
        here = config.invocation_params.dir
        by_folder = {_folder_of(dispatch, config): dispatch for dispatch in self._dispatches}
        folders = {
            word: Path(os.path.abspath(here / word.replace("::", os.sep))) for word in config.args if "::" in word
        }
        ours = {word: folder for word, folder in folders.items() if folder in by_folder}
        if ours:
            self._dispatches = [by_folder[folder] for folder in dict.fromkeys(ours.values())]
            config.args = [word for word in config.args if word not in ours]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        """Makes them children of the session, since their folders need not lie where pytest looks."""
        report = (yield).get_result()
        if isinstance(collector, pytest.Session) and report.passed:
            report.result.extend(self._test_of(dispatch, collector) for dispatch in self._dispatches)

    def _test_of(self, dispatch: Answer, session: pytest.Session) -> "DispatchTest":
        config = session.config
        folder = _folder_of(dispatch, config)
        name = _printable(folder.name)
        test: DispatchTest = DispatchTest.from_parent(
            session,
            name=name,
            path=folder.parent,
            nodeid=f"{_printable(os.path.relpath(folder.parent, config.rootpath))}::{name}",
            validation=self._validation,
            dispatch=dispatch,
        )
        test.add_marker("clreplay")
        # A folder's name may have only a part of its kernel's.
        if dispatch["kernel"] is not None:
            test.extra_keyword_matches.add(dispatch["kernel"])
        return test


def _folder_of(dispatch: Answer, config: pytest.Config) -> Path:
    return Path(os.path.abspath(config.invocation_params.dir / path_of(dispatch["path"])))


def _printable(path: str) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


class DispatchTest(pytest.Item):
    """The validation of one dispatch."""

    def __init__(self, *, validation: Session, dispatch: Answer, **node: Any) -> None:  # noqa: ANN401
        super().__init__(**node)
        self._validation = validation
        self._dispatch = dispatch

    def runtest(self) -> None:
        """Fails with the usual report."""
        try:
            report = self._validation.validate(self._dispatch)
        except Error as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None

        if not report.passed:
            pytest.fail(f"{report.summary}\n\n{report}", pytrace=False)
        warn(warnings_in(report))

    def reportinfo(self) -> tuple[Path, int, str]:
        """Where it is, and the heading of its failure."""
        return self.path, 0, self.name

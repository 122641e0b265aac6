import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import clreplay

pytestmark = pytest.mark.usefixtures("project")


def test_the_new_dispatches_are_returned_and_the_application_keeps_its_output(capfd):
    dispatches = clreplay.capture(["./app"], output="c")
    assert [dispatch.kernel for dispatch in dispatches] == ["blur", "threshold"]
    assert "pixels are bright" in capfd.readouterr().out


def test_a_path_is_not_looked_for_on_the_search_path():
    (dispatch,) = clreplay.capture(Path("./app"), kernel="thresh*")
    assert dispatch.path.parent.parent == Path.cwd() / "captures"


def test_an_update_returns_only_what_it_took(baseline):
    assert len(clreplay.capture("./app", kernel="blur", output="baseline", update=True)) == 1
    assert len(clreplay.open("baseline")) == 2


def test_a_folder_with_captures_is_not_overwritten(baseline):
    with pytest.raises(clreplay.Error, match="--force"):
        clreplay.capture("./app", output="baseline")


def test_the_output_is_relative_to_pythons_folder_and_not_the_applications(monkeypatch):
    os.mkdir("elsewhere")
    monkeypatch.chdir("elsewhere")
    line = ["sh", "-c", 'test "$WORD" = "a b" && ./app', "--", "--help"]
    clreplay.capture(line, output="c", cwd="..", env={**os.environ, "WORD": "a b"}, flags="-n 1")
    assert [dispatch.kernel for dispatch in clreplay.open("c")] == ["threshold"]


def test_a_kernel_that_never_ran_is_an_error_that_names_the_others():
    with pytest.raises(clreplay.Error, match="these ran: blur") as caught:
        clreplay.capture("./app", kernel="blurr", check=False)
    assert caught.value.status == 4


def test_an_application_that_fails_is_an_error():
    with pytest.raises(clreplay.Error, match="7") as caught:
        clreplay.capture(["sh", "-c", "./app; exit 7"])
    assert caught.value.status == 7


def test_unchecked_it_is_a_warning():
    with pytest.warns(clreplay.ClreplayWarning, match="application_failed") as caught:
        assert len(clreplay.capture(["sh", "-c", "./app; exit 7"], check=False)) == 2
    assert caught[0].filename == __file__


def test_a_wrong_option_is_named():
    with pytest.raises(clreplay.Error, match="--count"):
        clreplay.capture("./app", count=0)


def test_an_interrupt_ends_the_application_and_leaves_no_temporary_file():
    os.mkdir("tmp")
    # A shell starts its background jobs, and so perhaps these tests, with the signal ignored.
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    script += "import clreplay; clreplay.capture(['sh', '-c', 'echo started; exec sleep 1000'])"
    environment = {**os.environ, "TMPDIR": os.path.abspath("tmp")}
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, env=environment) as python:
        assert python.stdout.readline() == b"started\n"
        python.send_signal(signal.SIGINT)
        # The pipe closes only when the application has ended too.
        assert python.stdout.read() == b""
    assert os.listdir("tmp") == []


def test_the_application_ends_with_a_python_that_is_killed():
    script = "import clreplay; clreplay.capture(['sh', '-c', 'echo started; exec sleep 1000'])"
    environment = {**os.environ, "TMPDIR": os.getcwd()}
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, env=environment) as python:
        assert python.stdout.readline() == b"started\n"
        python.kill()
        assert python.stdout.read() == b""

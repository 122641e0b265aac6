import os
import shutil
from pathlib import Path

import pytest

import clreplay

APP = "--clreplay-flags=--app ./app"


@pytest.fixture
def run(baseline, pytester, tmp_path, monkeypatch):
    """Runs pytest in the folder of the blur project."""
    monkeypatch.chdir(tmp_path)
    return pytester.runpytest_subprocess


@pytest.fixture
def bug(baseline, edit):
    edit("dx <= RADIUS", "dx < RADIUS")


def test_each_dispatch_is_a_test_beside_the_others(run):
    Path("test_other.py").write_text("def test_other(): assert True")
    result = run("--clreplay", "baseline", "-v")
    result.assert_outcomes(passed=3)
    result.stdout.fnmatch_lines(["baseline::0000-blur PASSED*", "baseline::0001-threshold PASSED*"])
    run().assert_outcomes(passed=1)


def test_a_failure_has_the_usual_report(run, bug):
    result = run("--clreplay", "baseline", APP, "--clreplay-flags=--tolerance auto", "--junitxml=report.xml")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["different*blur*baseline/0000-blur", "*times this kernel's rounding noise"])
    assert "rounding noise" in Path("report.xml").read_text()


def test_tests_are_selected_by_kernel_by_folder_and_by_mark(run):
    Path("test_other.py").write_text("def test_other(): assert False")
    os.rename("baseline/0000-blur", "baseline/first")
    for selection in (["-k", "blur"], ["-k", "first"]):
        run("--clreplay=baseline", *selection).assert_outcomes(passed=1, deselected=2)
    run("--clreplay=baseline", "-m", "clreplay").assert_outcomes(passed=2, deselected=1)


def test_the_last_failures_run_again(run, bug):
    run("--clreplay=baseline", APP).assert_outcomes(passed=1, failed=1)
    run("--clreplay=baseline", APP, "--lf").assert_outcomes(failed=1)


def test_xdist_shares_them_out(run, bug):
    shutil.copytree("baseline", "more", copy_function=shutil.copy)
    result = run("--clreplay=baseline", "--clreplay=more", "--clreplay-flags=--source kernels/blur.cl", "-n", "2", "-v")
    result.assert_outcomes(passed=2, failed=2)
    result.stdout.fnmatch_lines_random(["[[]gw0[]] *", "[[]gw1[]] *"])


@pytest.mark.parametrize("workers", ["0", "2"])
def test_a_path_without_captures_is_no_green_run(run, workers):
    Path("test_other.py").write_text("def test_other(): assert True")
    result = run("--clreplay", "kernels", "-n", workers)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*no capture found under kernels"])


@pytest.mark.parametrize("flags", ["--tolerance loose", "--ignore dest", "--html r.html", "'"])
def test_a_wrong_flag_stops_the_run(run, flags):
    assert run("--clreplay=baseline", f"--clreplay-flags={flags}").ret == pytest.ExitCode.USAGE_ERROR


def test_a_damaged_capture_is_a_test_that_fails(run):
    Path("baseline/0000-blur/capture.json").write_text("{")
    run("--clreplay=baseline").assert_outcomes(passed=1, failed=1)


def test_the_application_runs_once_and_finds_no_input(run):
    flags = "--clreplay-flags=--app sh -c 'cat; echo >> runs; ./app'"
    run("--clreplay=baseline", flags).assert_outcomes(passed=2)
    assert Path("runs").read_text() == "\n"


def test_an_application_that_fails_fails_every_test(run):
    run("--clreplay=baseline", "--clreplay-flags=--app sh -c './app; exit 1'").assert_outcomes(failed=2)
    run("--clreplay=baseline", "--clreplay-flags=--app ./absent").assert_outcomes(failed=2)


def test_a_kernel_that_the_baseline_lacks_is_a_warning_and_fails_a_strict_run(run):
    shutil.rmtree("baseline/0000-blur")
    result = run("--clreplay=baseline", APP)
    result.assert_outcomes(passed=1, warnings=1)
    result.stdout.fnmatch_lines(["*new_kernel*"])
    run("--clreplay=baseline", APP, "--clreplay-flags=--strict").assert_outcomes(failed=1)


def test_a_rule_for_one_kernel_does_not_disturb_the_other(run):
    run("--clreplay=baseline", "--clreplay-flags=--type blur:dst=uint").assert_outcomes(passed=2)


def test_a_crash_fails_its_own_test_only(run, edit):
    edit("dst[y * width + x]", "dst[1L << 44]")
    run("--clreplay=baseline", "--clreplay-flags=--source kernels/blur.cl").assert_outcomes(passed=1, failed=1)


INTERRUPT_THE_FIRST = """
import os, signal, threading, pytest

def give_up(*_):
    pytest.fail("gave up")

def wait_for_the_application():
    open("started").close()
    signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)

signal.signal(signal.SIGUSR1, give_up)
threading.Thread(target=wait_for_the_application, daemon=True).start()
"""


def test_a_test_that_is_given_up_leaves_no_answer_for_the_next(run, edit):
    edit("> level", "< level")
    os.mkfifo("started")
    Path("conftest.py").write_text(INTERRUPT_THE_FIRST)
    Path("app.sh").write_text("[ -f again ] && exec ./app\ntouch again\n: > started\nexec sleep 1000")

    result = run("--clreplay=baseline", "--clreplay-flags=--app sh app.sh")
    result.assert_outcomes(failed=2)
    result.stdout.fnmatch_lines(["*gave up", "different*threshold*"])


def test_a_folder_outside_the_project_works(run, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / os.fsdecode(b"caf\xe9")
    clreplay.capture("./app", output=outside)
    run(f"--clreplay={outside}", "--rootdir=.").assert_outcomes(passed=2)


@pytest.mark.parametrize("workers", ["0", "2"])
def test_an_id_selects_its_test(run, workers):
    Path("test_other.py").write_text("def test_other(): assert False")
    run("--clreplay=baseline", "baseline::0001-threshold", "-n", workers).assert_outcomes(passed=1)


def test_flags_without_a_path_are_no_green_run(run):
    assert run(APP).ret == pytest.ExitCode.USAGE_ERROR

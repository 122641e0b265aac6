import os
import subprocess
import sys
from pathlib import Path

import pytest

import clreplay

pytestmark = pytest.mark.usefixtures("baseline")


def test_a_report_is_true_only_if_it_passed(edit):
    edit("dx <= RADIUS", "dx < RADIUS")
    assert clreplay.validate("baseline")

    report = clreplay.validate("baseline", source="kernels/blur.cl", tolerance="auto")
    assert not report
    assert (report.passed, report.status) == (False, 1)
    assert [(result.kernel, bool(result)) for result in report.dispatches] == [("blur", False), ("threshold", True)]
    assert report.dispatches[0].args["dst"].max_abs > 0.01


def test_it_prints_what_the_command_prints(edit):
    edit("dx <= RADIUS", "dx < RADIUS")
    line = [sys.executable, "-m", "clreplay", "validate", "baseline", "--source", "kernels/blur.cl", "--explain"]
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GITHUB_")}
    printed = subprocess.run(line, capture_output=True, text=True, env=environment).stdout
    assert f"{clreplay.validate('baseline', source='kernels/blur.cl', explain=True)}\n" == printed


def test_todays_programs_come_from_the_application(edit):
    edit("> level", "< level")
    report = clreplay.validate("baseline", app=["./app", "--strict"], device=[0])
    assert [result.verdict for result in report.dispatches] == ["identical", "different"]


def test_an_application_that_fails_fails_the_report():
    report = clreplay.validate("baseline", app=["sh", "-c", "./app; exit 1"])
    assert (report.passed, report.status, report.warnings) == (False, 5, ["application_failed"])
    assert "warning: " in str(report)


def test_a_dispatch_serves_as_its_path(blur):
    assert [result.kernel for result in clreplay.validate(blur).dispatches] == ["blur"]


def test_damage_fails_the_report_and_spares_the_others(blur):
    (blur.path / "capture.json").write_text("{")
    report = clreplay.validate("baseline")
    assert [result.verdict for result in report.dispatches] == ["error", "identical"]
    assert "capture.json" in report.dispatches[0].error
    assert report.status == 2


@pytest.mark.parametrize(
    ("options", "words"),
    [({"tolerance": "loose"}, "auto or exact"), ({"kernel": "blurr"}, "blurr"), ({"ignore": ["dest"]}, "dest")],
)
def test_a_wrong_option_is_an_exception(options, words):
    with pytest.raises(clreplay.Error, match=words):
        clreplay.validate("baseline", **options)


def test_report_files_are_written_and_a_later_error_withdraws_them():
    assert clreplay.validate("baseline", html="report.html", junit=Path("report.xml"))
    assert 'tests="2"' in Path("report.xml").read_text()
    assert "threshold" in Path("report.html").read_text()

    with pytest.raises(clreplay.Error):
        clreplay.validate("baseline", tolerance="loose", junit="report.xml")
    assert 'errors="1"' in Path("report.xml").read_text()

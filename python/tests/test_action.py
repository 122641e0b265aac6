"""The GitHub action's gate, with the inputs that the example project gives it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from clreplay._bridge import executable


@pytest.fixture
def gate(root):
    """Runs the action's step as a runner would, with some inputs changed."""
    shutil.copytree(root / "examples/blur", ".", dirs_exist_ok=True)
    action = yaml.safe_load((root / "action.yml").read_text())
    workflow = yaml.safe_load(Path(".github/workflows/kernels.yml").read_text())
    (step,) = [step for step in action["runs"]["steps"] if step.get("name") == "Validate"]

    def gate(shard=1, **changed):
        inputs = {name: described.get("default", "") for name, described in action["inputs"].items()}
        inputs |= workflow["jobs"]["validate"]["steps"][-1]["with"] | changed
        context = {"matrix.shard": str(shard), "runner.temp": os.path.abspath("temp")}

        def expand(text):
            return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: context[found[1]], text)

        context |= {f"inputs.{name}": expand(value) for name, value in inputs.items()}
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")}
        environment |= {name: expand(value) for name, value in step["env"].items()}
        environment["GITHUB_ACTION_PATH"] = str(root)
        environment["PATH"] = f"{Path(executable()).parent}:{os.environ['PATH']}"
        return subprocess.run(["bash", "-ec", step["run"]], env=environment).returncode

    return gate


def test_the_example_passes_in_both_shards(gate):
    assert [gate(1), gate(2)] == [0, 0]
    assert "threshold" in Path("temp/clreplay-reports/report-2/report.html").read_text()


def test_a_bug_fails_its_shard_and_leaves_a_report(gate, edit):
    edit("dx <= RADIUS", "dx < RADIUS")
    assert [gate(1), gate(2)] == [1, 0]
    assert "rounding noise" in Path("temp/clreplay-reports/report-1/report.html").read_text()


def test_flags_may_span_lines_and_hold_patterns(gate, edit):
    edit("> level", "< level")
    assert gate(flags="--device cpu\n-k b*\n--type 'dst=float[96][128]'\n") == 0
    assert gate(flags="--device cpu\n-k t*\n") == 1


@pytest.mark.parametrize(
    ("changed", "status"),
    [({"baseline": ""}, 2), ({"build": "false\ntrue"}, 1), ({"app": "./app\nfalse | cat\ntrue"}, 5)],
)
def test_whatever_goes_wrong_on_the_way_fails_it(gate, changed, status):
    assert gate(**changed) == status

"""The examples of docs/python.md run as they are printed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def blocks(root):
    """The code of one section, by its language."""

    def blocks(heading):
        section = (root / "docs/python.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
        return dict(re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL))

    return blocks


@pytest.fixture
def example(root, blocks):
    os.symlink(root / "examples", "examples")
    subprocess.run(["sh", "-ec", blocks("An example")["sh"]], check=True)
    return blocks("An example")["python"]


def test_the_example(example):
    printed = subprocess.check_output([sys.executable, "-W", "error", "-c", example], text=True)
    assert "blur 128\n" in printed
    assert "passed 1 dispatch: 1 identical" in printed


def test_the_plugin(example, blocks):
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    capture, *runs = blocks("pytest")["sh"].splitlines()
    subprocess.run(f"python -m {capture}", shell=True, check=True, env=environment)
    os.remove("examples")

    def endings():
        outcomes = [subprocess.run(run, shell=True, env=environment, capture_output=True, text=True) for run in runs]
        return [re.search(r"=+ (\d.*) in ", outcome.stdout)[1] for outcome in outcomes]

    assert endings() == ["2 passed", "1 passed, 1 deselected", "2 passed"]
    kernels = Path("kernels/blur.cl")
    kernels.write_text(kernels.read_text().replace("dx <= RADIUS", "dx < RADIUS"))
    assert endings() == ["2 passed", "1 passed, 1 deselected", "1 failed, 1 passed"]

"""The tests drive the real executable on PoCL, each in an empty folder."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import clreplay

pytest_plugins = ["pytester"]

ROOT = Path(__file__).absolute().parents[2]
POCL = Path("/etc/OpenCL/vendors/pocl.icd")


@pytest.fixture(scope="session", autouse=True)
def only_pocl(tmp_path_factory):
    vendors = tmp_path_factory.mktemp("vendors")
    shutil.copy(POCL, vendors)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OCL_ICD_VENDORS", f"{vendors}/")
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("OCL_ICD_FILENAMES", raising=False)
        yield


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture
def project():
    """The blur application as `./app`, with its `kernels`."""
    shutil.copy(ROOT / "examples/blur/app.c", ".")
    shutil.copytree(ROOT / "examples/blur/kernels", "kernels")
    subprocess.run(["cc", "app.c", "-o", "app", "-lOpenCL"], check=True)


@pytest.fixture
def baseline(project):
    """Both its kernels, captured in `baseline`."""
    return clreplay.capture(["./app"], output="baseline")


@pytest.fixture
def blur(baseline):
    return baseline[0]


@pytest.fixture
def edit():
    """Replaces text in the application's kernels."""

    def edit(old, new):
        file = Path("kernels/blur.cl")
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))

    return edit


@pytest.fixture
def blurred():
    """The blur in numpy, with all the precision of doubles."""

    def blurred(picture):
        weights = np.float32([0.06, 0.24, 0.4, 0.24, 0.06]).astype(float)
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(picture, 2, "edge"), (5, 5))
        return (windows @ weights @ weights).astype(np.float32)

    return blurred


@pytest.fixture
def run_kernel():
    """Runs the kernel `k` of a source into the folder `c`, and opens that."""

    def run_kernel(source, flags):
        Path("k.cl").write_text(source)
        line = [sys.executable, "-m", "clreplay", "run", "k.cl", "-o", "c", *flags.split()]
        subprocess.run(line, check=True)
        return clreplay.open("c")[0]

    return run_kernel

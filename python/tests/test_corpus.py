"""Whatever arrays and values the package gives, it takes back: of sub-buffers, images, SVM, structs and dumps."""

import os
import subprocess

import numpy as np
import pytest

import clreplay

pytestmark = pytest.mark.filterwarnings("ignore::clreplay.ClreplayWarning")

UNSUPPORTED = 77
LARGEST_IN_BYTES = 1 << 24


@pytest.fixture(scope="session")
def corpus(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    subprocess.run(["make", "-s", "-C", root / "tests/corpus", f"OUT={folder}", "CFLAGS=-O0"], check=True)
    return folder


def assert_takes_back(dispatch):
    memory = {name: arg for name, arg in dispatch.args.items() if arg.kind in ("buffer", "image", "svm", "usm")}
    values = {name: arg.value for name, arg in dispatch.args.items() if arg.kind == "value"}
    again = dispatch.replay(args={**values, **{name: arg.before for name, arg in memory.items()}})
    again.assert_matches({name: arg.after for name, arg in memory.items()}, tolerance="exact")

    # The comparison could have failed.
    for name, arg in list(memory.items())[-3:]:
        inverted = np.frombuffer(~np.frombuffer(arg.after.tobytes(), np.uint8), arg.dtype).reshape(arg.shape)
        with pytest.raises(clreplay.Mismatch):
            again.assert_matches({name: inverted}, tolerance="exact")


@pytest.mark.parametrize("program", ["cases", "memory", "programs"])
def test_the_corpus(corpus, program):
    environment = {**os.environ, "PATH": f"{corpus}:{os.environ['PATH']}"}
    tried = 0
    for case in subprocess.check_output([corpus / program, "--list"], text=True).split():
        try:
            dispatch = clreplay.capture([program, case], kernel="target", output=case, env=environment)[0]
        except clreplay.Error as error:
            if error.status != UNSUPPORTED:
                raise
            print(f"skipped {case}: PoCL lacks a feature")
            continue
        if all((arg.nbytes or 0) <= LARGEST_IN_BYTES for arg in dispatch.args.values()):
            print(case)
            assert_takes_back(dispatch)
            tried += 1
    assert tried > 5


@pytest.mark.parametrize("folder", ["format-v1", "intel-dumps/complete"])
def test_older_captures_and_intels_dumps(root, folder):
    for dispatch in clreplay.open(root / "tests/fixtures" / folder):
        print(dispatch)
        assert_takes_back(dispatch)

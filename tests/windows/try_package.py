"""The installed package on Windows. scripts/windows/check-packages.sh runs this beside the blur application."""

import numpy as np
import pytest

import clreplay


def test_a_capture_is_replayed_on_new_arrays(tmp_path):
    blur = clreplay.capture(["app"], kernel="blur", output=tmp_path / "größe")[0]
    assert blur.args["width"].value == 128

    replayed = blur.replay(args={"src": np.zeros(128 * 96, np.float32)})
    replayed.assert_matches(dst=np.zeros(128 * 96, np.float32))
    with pytest.raises(AssertionError):
        replayed.assert_matches(dst=np.ones(128 * 96, np.float32))

from pathlib import Path

import numpy as np
import pytest

import clreplay


@pytest.fixture
def reference(blur, blurred):
    return blurred(blur.args["src"].before.reshape(96, 128))


def test_rounding_passes(blur, reference):
    result = blur.assert_matches(dst=reference)
    assert result.verdict == "within_tolerance"
    assert list(result.args) == ["dst"]


def test_an_error_that_numpys_default_would_pass_fails(blur, reference):
    reference[40, 50] *= np.float32(1 + 8e-6)
    assert np.allclose(blur.args["dst"].after, reference.ravel())
    with pytest.raises(AssertionError, match="times this kernel's rounding noise") as caught:
        blur.assert_matches(dst=reference)

    assert caught.value.result.args["dst"].mismatches == 1
    assert f"[{40 * 128 + 50}]: expected {reference[40, 50]!s}" in str(caught.value)


@pytest.mark.parametrize("number", [np.nan, np.inf, 0])
def test_what_is_no_rounding_fails(blur, reference, number):
    reference[0, 0] = number
    with pytest.raises(clreplay.Mismatch):
        blur.assert_matches({1: reference})


def test_a_replay_is_judged_by_its_own_outputs(blur, reference, edit):
    edit("dx <= RADIUS", "dx < RADIUS")
    with pytest.raises(clreplay.Mismatch):
        blur.replay(source="kernels/blur.cl").assert_matches(dst=reference)


def test_a_tolerance_takes_the_place_of_the_noise(blur, reference):
    blur.assert_matches(dst=reference + np.float32(0.01), atol=0.02)
    for tighter in ({"tolerance": "exact"}, {"ulp": 0}, {"atol": 0}):
        with pytest.raises(clreplay.Mismatch):
            blur.assert_matches(dst=reference, **tighter)


def test_the_files_tolerance_applies(reference):
    Path("clreplay.toml").write_text("atol = 0.02")
    assert clreplay.open("baseline")[0].assert_matches(dst=reference + np.float32(0.01))


def test_no_rule_hides_an_argument_that_has_a_reference(reference):
    Path("clreplay.toml").write_text('[[kernel]]\nname = "blur"\nargs.dst.ignore = true')
    with pytest.raises(clreplay.Mismatch):
        clreplay.open("baseline")[0].assert_matches(dst=-reference)


def test_an_assertion_that_compares_nothing_is_an_error(blur, reference):
    with pytest.raises(clreplay.Error, match="nothing would be compared"):
        blur.assert_matches()
    with pytest.raises(clreplay.ArgumentError, match="no argument `dest`"):
        blur.assert_matches(dest=reference)
    with pytest.raises(clreplay.ArgumentError, match="it is no output"):
        blur.assert_matches(width=128)
    with pytest.raises(clreplay.ArgumentError):
        blur.assert_matches(dst=None)


def test_integers_must_be_equal_and_a_list_loses_nothing(run_kernel):
    dispatch = run_kernel("kernel void k(global int *x) { x[get_global_id(0)] *= 2; }", "--global 3 --arg x=1,2,3")
    assert dispatch.assert_matches(x=[2, 4, 6]).verdict == "identical"
    assert dispatch.assert_matches(x=[6, 4, 2], unordered="x")
    with pytest.raises(clreplay.Mismatch):
        dispatch.assert_matches(x=[2, 4, 7])
    for inexact in ([2, 4, 6.5], [2, 4, 6 + 2**32], 2):
        with pytest.raises(clreplay.ArgumentError):
            dispatch.assert_matches(x=inexact)


def test_vectors_go_with_or_without_their_padding(run_kernel):
    source = "kernel void k(global float3 *v, global float2 *z) { v[get_global_id(0)] += 1; z[0].y = 2; }"
    dispatch = run_kernel(source, "--global 4 --arg v=zeros:4 --arg z=zeros:1")
    assert dispatch.assert_matches(v=np.ones((4, 3), np.float32), z=np.complex64([2j]))
    assert dispatch.assert_matches(v=np.float32([[1, 1, 1, 99]] * 4))
    with pytest.raises(clreplay.ArgumentError, match=r"\(4, 4\).*\(3, 4\)"):
        dispatch.assert_matches(v=np.ones((3, 4), np.float32))
    with pytest.raises(clreplay.ArgumentError, match=r"\(4, 4\).*\(2, 8\)"):
        dispatch.assert_matches(v=np.ones((2, 8), np.float32))


def test_noise_that_would_excuse_anything_is_a_warning_and_fails_a_strict_assertion(run_kernel):
    source = "kernel void k(global float *x) { size_t i = get_global_id(0); x[i] = (x[i] * 1.1f + 1e7f) - 1e7f; }"
    dispatch = run_kernel(source, "--global 2 --arg x=0.7,1.3")
    reference = np.float32([0.77, 1.43])
    with pytest.warns(clreplay.ClreplayWarning, match="wide_noise"):
        dispatch.assert_matches(x=reference)
    with pytest.raises(clreplay.Mismatch, match="warning"):
        dispatch.assert_matches(x=reference, strict=True)

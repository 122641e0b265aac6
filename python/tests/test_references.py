import json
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


@pytest.mark.parametrize("number", [np.nan, np.inf])
def test_what_is_no_finite_number_fails(blur, reference, number):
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


def test_references_that_the_inputs_match_too_are_a_warning(run_kernel):
    source = "kernel void k(global int *x, global int *y) { y[0] = 1; }"
    dispatch = run_kernel(source, "--global 1 --arg x=0 --arg y=0")
    with pytest.warns(clreplay.ClreplayWarning, match="no_change"):
        dispatch.assert_matches(x=0)
    assert dispatch.assert_matches(x=0, y=1, strict=True)
    assert dispatch.assert_matches(x=0, allow="no_change", strict=True)


def test_fields_that_changed_places_are_another_dtype(run_kernel):
    source = "typedef struct { float x, y; } point; kernel void k(global point *p) { p->x = 1; }"
    dispatch = run_kernel(source, "--global 1 --arg p=zeros:1")
    assert dispatch.assert_matches(p=np.array([(1, 0)], "f4,f4"))
    with pytest.raises(clreplay.ArgumentError):
        dispatch.assert_matches(p=np.array([(1, 0)], [("y", "f4"), ("x", "f4")]))


def test_memory_of_unknown_type_is_compared_as_its_reference_is(run_kernel):
    np.save("zeros.npy", np.zeros(2, np.float32))
    dispatch = run_kernel("kernel void k(global void *p) { *(global float *)p = 1; }", "--global 1 --arg p=zeros.npy")
    assert dispatch.assert_matches(p=np.float32([1.001, 0]), rtol=0.01)
    with pytest.raises(clreplay.Mismatch):
        dispatch.assert_matches(p=np.float32([1.1, 0]), rtol=0.01)


def test_a_reference_is_not_taken_for_the_option_of_its_name(run_kernel):
    source = "kernel void k(global int *x, global int *outliers) { x[0] = 1; outliers[0] = 7; }"
    dispatch = run_kernel(source, "--global 1 --arg x=0 --arg outliers=0")
    assert dispatch.assert_matches(x=1, outliers=[7])
    with pytest.raises(clreplay.Mismatch):
        dispatch.assert_matches(x=1, outliers=np.int32([0]))
    with pytest.raises(clreplay.ArgumentError, match="both an option and an argument"):
        dispatch.assert_matches(x=1, outliers=0)
    with pytest.raises(clreplay.ArgumentError, match="no argument `atol`"):
        dispatch.assert_matches(x=1, atol=np.float32([3]))


VARIANCE = """kernel void k(global const float *x, global float *y) {
    global const float *row = x + 64 * get_global_id(0);
    float mean = 0, sum = 0;
    for (int i = 0; i < 64; i++) mean += row[i] / 64;
    for (int i = 0; i < 64; i++) sum += (row[i] - mean) * (row[i] - mean);
    y[get_global_id(0)] = sum / 64;
}"""


def test_a_new_program_cannot_widen_its_own_tolerance(run_kernel):
    dispatch = run_kernel(VARIANCE, "--global 16 --arg x=range:1024 --arg y=zeros:16")
    rows = np.random.default_rng(2).normal(size=(16, 64)).astype(np.float32)
    rows[:2] += 3000
    reference = rows.astype(float).var(axis=1).astype(np.float32)
    assert dispatch.replay(args={"x": rows}).assert_matches(y=reference)

    one_pass = VARIANCE.replace("(row[i] - mean) * (row[i] - mean)", "row[i] * row[i]")
    Path("k.cl").write_text(one_pass.replace("sum / 64", "sum / 64 - mean * mean"))
    with pytest.raises(clreplay.Mismatch, match="the captured program's does not"):
        dispatch.replay(source="k.cl").replay(args={"x": rows}).assert_matches(y=reference)


def test_a_program_that_computes_something_else_has_its_own_noise(blur, reference, edit):
    edit("int width", "float gain, int width")
    edit("= sum;", "= gain * sum;")
    for gain in (1, 1024):
        assert blur.replay(source="kernels/blur.cl", args={"gain": gain}).assert_matches(dst=gain * reference)


def test_a_store_of_zero_that_a_new_program_loses_fails(baseline, edit):
    threshold = baseline[1]
    reference = threshold.args["mask"].after
    edit("mask[i] = src[i] > level ? 255 : 0;", "if (src[i] > level) mask[i] = 255;")
    with pytest.raises(clreplay.Mismatch, match="only while fresh memory holds zeros"):
        threshold.replay(source="kernels/blur.cl").assert_matches(mask=reference)


def test_a_captured_program_that_needs_those_zeros_is_a_warning(project, edit, blurred):
    edit("] = sum;", "] += sum;")
    (blur,) = clreplay.capture("./app", kernel="blur")
    with pytest.warns(clreplay.ClreplayWarning, match="reads_unwritten"):
        blur.assert_matches(dst=blurred(blur.args["src"].before.reshape(96, 128)))


PADDED = "typedef struct { char tag; float at; } mark; kernel void k(global mark *m) { m[1].at += m[0].tag; }"


def test_records_may_come_as_lists_or_without_their_padding(run_kernel):
    dispatch = run_kernel(PADDED, "--global 1 --arg m=zeros:2")
    again = dispatch.replay(args={"m": [[1, 2.5], (3, 4.5)]})
    assert again.args["m"].after.tolist() == [(1, 2.5), (3, 5.5)]
    assert again.assert_matches(m=np.array([(1, 2.5), (3, 5.5)], [("tag", "i1"), ("at", "f4")]))
    for wrong in ([[1, 2]], [(1.5, 2)] * 2, [(400, 2)] * 2):
        with pytest.raises(clreplay.ArgumentError):
            dispatch.replay(args={"m": wrong})


def test_vectors_may_have_pyopencls_dtypes_or_be_complex_numbers(run_kernel):
    source = "kernel void k(global float3 *v, float3 by, global float2 *z, float2 w) { v[0] += by; z[0] += w; }"
    dispatch = run_kernel(source, "--global 1 --arg v=zeros:1 --arg by=0 --arg z=zeros:1 --arg w=0")
    float3 = np.dtype({"names": ["s0", "s1", "s2", "padding0"], "formats": ["f4"] * 4, "titles": [*"xyz", None]})
    vectors = np.array([(1, 2, 3, 0)], float3)

    again = dispatch.replay(args={"v": vectors, "by": vectors[0], "z": [1 + 2j], "w": 3j})
    assert again.assert_matches(v=np.array([(2, 4, 6, 9)], float3), z=1 + 5j)
    with pytest.raises(clreplay.ArgumentError):
        dispatch.replay(args={"z": [1e40, 0]})


def test_outputs_that_this_device_does_not_give_are_not_blamed_on_fresh_memory(blur):
    manifest = blur.path / "capture.json"
    capture = json.loads(manifest.read_text())
    src, dst = capture["launch"]["allocations"]
    dst["after"] = src["before"]
    manifest.write_text(json.dumps(capture))

    blur = clreplay.open("baseline")[0]
    assert blur.assert_matches(dst=blur.args["src"].before, tolerance="exact", strict=True)

import gc
from pathlib import Path

import numpy as np
import pytest

import clreplay

NOISE = np.random.default_rng(1).random((96, 128), np.float32)


@pytest.mark.parametrize(
    "picture",
    [NOISE, NOISE.ravel(), np.asfortranarray(NOISE), NOISE.astype(">f4"), NOISE.repeat(2, 1)[:, ::2], NOISE.tolist()],
    ids=["rows", "flat", "fortran", "big-endian", "strided", "list"],
)
def test_an_input_is_replaced_however_numpy_stores_it(blur, blurred, picture):
    again = blur.replay(args={"src": picture})
    assert np.array_equal(again.args["src"].before.ravel(), NOISE.ravel())
    assert np.allclose(again.args["dst"].after, blurred(NOISE).ravel())
    assert clreplay.validate("baseline", strict=True)


def test_the_source_and_its_macros_are_replaced(blur, edit):
    edit("= sum;", "= GAIN * sum;")
    again = blur.replay(source="kernels/blur.cl", define={"GAIN": 2}, device="cpu")
    assert np.array_equal(again.args["dst"].after, 2 * blur.args["dst"].after)
    assert np.array_equal(again.replay(define="GAIN=4").args["dst"].after, 4 * blur.args["dst"].after)


def test_an_argument_that_the_source_has_gained_is_given(blur, edit):
    edit("int width", "float gain, int width")
    edit("= sum;", "= gain * sum;")
    again = blur.replay(source=Path("kernels/blur.cl"), args={"gain": np.float64(2)})
    assert again.args["gain"].value == 2
    assert np.array_equal(again.args["dst"].after, 2 * blur.args["dst"].after)


def test_the_files_source_runs_unless_another_is_given_and_its_shapes_stay(baseline, edit):
    Path("kernels/old.cl").write_text(Path("kernels/blur.cl").read_text())
    Path("clreplay.toml").write_text(
        '[[kernel]]\nname="blur"\nsource="kernels/blur.cl"\nargs.dst.type="float[96][128]"'
    )
    edit("= sum;", "= -sum;")
    blur = clreplay.open("baseline")[0]

    assert np.array_equal(blur.replay().args["dst"].after, -blur.args["dst"].after)
    assert np.array_equal(blur.replay(source="kernels/old.cl").replay().args["dst"].after, blur.args["dst"].after)


@pytest.mark.parametrize(
    ("picture", "words"),
    [
        (NOISE.astype(float), "float64 of shape (96, 128)"),
        (NOISE.view(np.int32), "int32 of shape (96, 128)"),
        (NOISE > 0.5, "bool of shape (96, 128)"),
        (NOISE[1:], "float32 of shape (95, 128)"),
        (NOISE.T, "float32 of shape (128, 96)"),
        (NOISE[:0], "[0, 128]"),
    ],
    ids=["double", "int", "bool", "short", "transposed", "empty"],
)
def test_a_wrong_dtype_or_shape_is_an_error_that_names_both(baseline, picture, words):
    blur = clreplay.open("baseline", types={"src": "float[96][128]"})[0]
    for attempt in (lambda: blur.replay(args={"src": picture}), lambda: blur.assert_matches(src=picture)):
        with pytest.raises(clreplay.ArgumentError) as caught:
            attempt()
        assert "`src` (float*): it is float32 of shape (96, 128), and the given array" in str(caught.value)
        assert words in str(caught.value)


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ({"width": 1.5}, "`1.5` is no int"),
        ({"width": 2**31}, "is no int"),
        ({"width": NOISE}, "int32 of shape \\(\\)"),
        ({"wide": 1}, "no argument `wide`"),
        ({"src": NOISE, 0: NOISE}, "given twice"),
        ({"src": object()}, "no array of numbers"),
    ],
)
def test_a_wrong_value_is_an_error(blur, args, words):
    with pytest.raises(clreplay.ArgumentError, match=words):
        blur.replay(args=args)


def test_with_a_global_size_memory_may_have_another_shape(baseline, blurred):
    blur = clreplay.open("baseline", types={"dst": "float[96][128]"})[0]
    small = NOISE[:10, :20]
    again = blur.replay(global_size=(20, 10), args={"src": small, "dst": np.zeros_like(small), 2: 20, "height": 10})
    assert again.args["dst"].after.shape == (10, 20)
    again.assert_matches(dst=blurred(small))


def test_a_write_out_of_bounds_is_an_error(blur):
    with pytest.raises(clreplay.Error, match="out of bounds"):
        blur.replay(global_size=(128, 97))


def test_a_failure_to_build_has_the_compilers_words(blur, edit):
    edit("= sum;", "= summ;")
    with pytest.raises(clreplay.Error, match="summ"):
        blur.replay(source="kernels/blur.cl")


def test_a_crash_is_an_exception(blur, edit):
    edit("dst[y * width + x]", "dst[1L << 44]")
    with pytest.raises(clreplay.Error, match="crashed"):
        blur.replay(source="kernels/blur.cl")


def test_an_empty_list_of_sources_is_not_the_captured_program(blur):
    with pytest.raises(ValueError, match="source is empty"):
        blur.replay(source=[])


def test_the_new_capture_lasts_as_long_as_any_part_of_it(blur):
    again = blur.replay()
    folder, dst = again.path, again.args["dst"]
    del again
    gc.collect()
    assert dst.after.any()

    del dst
    gc.collect()
    assert not folder.parent.exists()


def test_a_kept_capture_is_an_ordinary_one(blur):
    path = blur.replay(args={"src": NOISE}, output="kept").path
    gc.collect()
    assert path == Path.cwd() / "kept/0000-blur"
    assert clreplay.validate("kept", strict=True)

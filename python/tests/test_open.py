import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import clreplay


def test_a_dispatch_tells_its_launch(blur):
    assert (blur.kernel, blur.number, blur.global_size, blur.local_size) == ("blur", 0, (128, 96), None)
    assert list(blur.args) == ["src", "dst", "width", "height"]
    assert blur.args[2] is blur.args["width"]
    assert type(blur.args["width"].value) is int
    assert blur.args["width"].value == 128


def test_memory_is_an_array_of_the_kernels_type(baseline):
    mask = baseline[1].args["mask"]
    assert (mask.after.dtype, mask.after.shape) == (mask.dtype, mask.shape) == (np.uint8, (96 * 128,))
    assert not mask.before.any()
    assert np.array_equal(mask.after == 255, baseline[0].args["dst"].after > baseline[1].args["level"].value)


def test_the_recorded_array_cannot_be_changed_by_mistake(blur):
    with pytest.raises(ValueError, match="read-only"):
        blur.args["dst"].after[0] = 1


def test_a_shape_comes_from_the_call_or_from_the_nearest_file(baseline):
    Path("clreplay.toml").write_text('[[kernel]]\nname = "blur"\nargs.dst.type = "float[96][128]"')
    assert clreplay.open("baseline")[0].args["dst"].after.shape == (96, 128)
    assert clreplay.open("baseline", config=False)[0].args["dst"].after.shape == (96 * 128,)

    blur, threshold = clreplay.open("baseline", types={"blur:dst": "uint[2][6144]"})
    assert (blur.args["dst"].after.dtype, blur.args["dst"].after.shape) == (np.uint32, (2, 6144))
    assert threshold.replay().args["mask"].after.any()


EVERY_KIND = """
typedef struct { char tag; float3 at; double mass; } body;
kernel void k(global body *bodies, global float3 *v, body one, float3 shift, ulong big, local int *tile,
              global int *absent, read_only image2d_t picture, sampler_t how) {
    bodies[1] = one;
    v[1] = shift + read_imagef(picture, how, (int2)(0, 0)).xyz;
}
"""
EVERY_VALUE = """--global 1 --arg bodies=zeros:2 --arg v=zeros:2 --arg one=7,1,2,3,0.1 --arg shift=4,5,6
    --arg big=18446744073709551615 --arg tile=local:4 --arg absent=null --arg picture=zeros:2x3x4:CL_UNORM_INT8
    --arg how=nearest"""


def test_each_kind_of_argument(run_kernel):
    args = run_kernel(EVERY_KIND, EVERY_VALUE).args
    kinds = ["buffer", "buffer", "value", "value", "value", "local", "null", "image", "sampler"]
    assert [arg.kind for arg in args.values()] == kinds

    assert args["big"].value == 2**64 - 1
    assert args["shift"].value.tolist() == [4, 5, 6]
    assert args["one"].value["at"].tolist() == [1, 2, 3]
    assert args["bodies"].after["mass"].tolist() == [0, 0.1]
    assert args["v"].after[1, :3].tolist() == [4, 5, 6]
    assert (args["picture"].before.dtype, args["picture"].before.shape) == (np.uint8, (2, 3, 4))
    assert args["tile"].nbytes == 16


def test_each_kind_can_be_replaced(run_kernel):
    dispatch = run_kernel(EVERY_KIND, EVERY_VALUE)
    one = dispatch.args["one"].value.copy()
    one["mass"] = 8
    picture = np.full((2, 3, 4), 255, np.uint8)
    given = {"one": one, "shift": (0.5, 1, 2), "picture": picture, "tile": 8, "absent": np.int32([1])}
    args = dispatch.replay(args={**given, "how": "nearest,clamp_to_edge"}).args

    assert args["bodies"].after["mass"].tolist() == [0, 8]
    assert args["v"].after[1, :3].tolist() == [1.5, 2, 3]
    assert (args["tile"].nbytes, args["absent"].kind) == (32, "buffer")


def test_asking_for_the_wrong_thing_says_what_there_is(blur):
    with pytest.raises(KeyError, match="src, dst, width, height"):
        blur.args["dest"]
    with pytest.raises(clreplay.ArgumentError, match=r"take \.value"):
        _ = blur.args["width"].after
    with pytest.raises(clreplay.ArgumentError, match=r"take \.before or \.after"):
        _ = blur.args["dst"].value


def test_a_folder_without_captures_is_an_error():
    os.mkdir("empty")
    with pytest.raises(clreplay.Error, match="no capture found under empty"):
        clreplay.open("empty")


def test_damage_is_an_error_that_names_the_file(blur):
    for chunk in (blur.path / "data").iterdir():
        chunk.write_bytes(b"x" + chunk.read_bytes()[1:])
    with pytest.raises(clreplay.Error, match="0000-blur/data/"):
        _ = blur.args["dst"].after


def test_a_successor_in_the_same_folder_is_not_taken_for_it(blur, edit):
    edit("= sum;", "= -sum;")
    clreplay.capture("./app", output="baseline", force=True)
    with pytest.raises(clreplay.Error, match="was replaced"):
        _ = blur.args["dst"].after


@pytest.mark.parametrize("name", ["-k", "a b's \N{SNOWMAN}", os.fsdecode(b"caf\xe9")], ids=ascii)
def test_any_folder_opens_and_stays_open_after_a_change_of_folder(baseline, name, monkeypatch):
    shutil.move("baseline", name)
    dispatch = clreplay.open(name)[0]
    monkeypatch.chdir("/")
    assert dispatch.path.parent.name == name
    assert np.array_equal(dispatch.replay().args["dst"].after, dispatch.args["dst"].after)


def test_it_needs_no_device(blur, monkeypatch, tmp_path):
    monkeypatch.setenv("OCL_ICD_VENDORS", f"{tmp_path}/")
    assert clreplay.open("baseline")[0].args["dst"].after.any()
    with pytest.raises(clreplay.Error) as caught:
        blur.replay()
    assert caught.value.status == 3

//! What vendors may do in converting and filtering images. The edits do it by hand.

use super::{AUTO, compile_to_spirv, is_a_bug, is_rounding, write_edited};
use crate::support::{Runtime, Scene, check_each, tool};

const DIM: &str = "
kernel void k(read_only image2d_t in, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 colour = read_imagef(in, at);
    write_imagef(out, at, colour);
}";

const SHIFT: &str = "
float4 fetch(read_only image2d_t in, sampler_t sampler, float2 at) { return read_imagef(in, sampler, at); }
kernel void k(read_only image2d_t in, write_only image2d_t out, sampler_t sampler, float unit) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float2 position = convert_float2(at) * 0.83f + 1.5f;
    write_imagef(out, at, fetch(in, sampler, position * unit));
}";
/// A filter with weights of eight bits, as most GPUs have.
const COARSE_WEIGHTS: [&str; 2] = ["position * unit", "rint(position * 256) / 256 * unit"];
const TENTH_OF_A_TEXEL: [&str; 2] = ["1.5f", "1.6f"];

fn with_image(runtime: Runtime, source: &str) -> Scene {
    let scene = Scene::on(&[runtime]);
    scene.python("np.save('in', np.random.default_rng(1).uniform(0, 1, (32, 32, 4)).astype('f'))");
    scene.write("k.cl", source);
    scene
}

fn capture(scene: &Scene, program: &str, channel_type: &str, more: &str) {
    let images = format!("--arg in=in.npy --arg out=zeros:32x32x4:{channel_type}");
    scene.ok(&format!("clreplay run {program} -o c --global 32,32 {images} {more}"));
}

#[test]
fn a_normalized_channel_may_round_the_other_way_only_near_a_tie() {
    let scene = with_image(Runtime::pocl(), DIM);
    capture(&scene, "k.cl", "CL_UNORM_INT8", "");
    is_rounding(&scene, ["at, colour)", "at, colour + 0.09f / 255)"], "");
    is_a_bug(&scene, ["at, colour)", "at, colour + 0.2f / 255)"], "");
}

#[test]
fn a_half_channel_may_round_towards_zero() {
    let scene = with_image(Runtime::pocl(), DIM);
    capture(&scene, "k.cl", "CL_HALF_FLOAT", "");
    is_rounding(&scene, ["at, colour)", "at, as_float4(as_uint4(colour) & 0xffffe000))"], "");
    is_a_bug(&scene, ["at, colour)", "at, colour * 1.002f)"], "");
}

#[test]
fn a_float_channel_is_copied_exactly() {
    let scene = with_image(Runtime::pocl(), DIM);
    capture(&scene, "k.cl", "CL_FLOAT", "");
    is_a_bug(&scene, ["at, colour)", "at, nextafter(colour, 2))"], "");
}

#[test]
fn a_linear_filter_may_have_coarse_weights() {
    check_each(
        [
            "--arg sampler=linear,clamp_to_edge --arg unit=1",
            "--arg sampler=linear,clamp_to_edge,normalized --arg unit=0.03125",
        ],
        |args| {
            let scene = with_image(Runtime::pocl(), SHIFT);
            capture(&scene, "k.cl", "CL_FLOAT", args);
            is_rounding(&scene, COARSE_WEIGHTS, "").says("right to 1/256");
            is_a_bug(&scene, TENTH_OF_A_TEXEL, "");
        },
    );
}

#[test]
fn a_sampler_that_does_not_filter_gets_no_such_leeway() {
    let source = SHIFT.replace("0.83f + 1.5f", "1").replace("sampler_t sampler, float unit", "float unit");
    let samplers = "constant sampler_t sampler = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP_TO_EDGE;";
    let scene = with_image(Runtime::pocl(), &format!("{samplers}{source}"));
    capture(&scene, "k.cl", "CL_FLOAT", "--arg unit=1");
    is_a_bug(&scene, ["position * unit", "position * unit - 0.001f"], "").omits("linear filter");
}

#[test]
fn spirv_converts_and_filters_alike() {
    need!(tool("llvm-spirv-15"), "llvm-spirv-15");
    let scene = with_image(need!(Runtime::intel(), "Intel's runtime"), SHIFT);
    compile_to_spirv(&scene, "k", "");
    capture(&scene, "k.spv", "CL_UNORM_INT8", "--arg sampler=linear,clamp_to_edge,normalized --arg unit=0.03125");

    check_each(
        [(COARSE_WEIGHTS, 0, "within tolerance"), (TENTH_OF_A_TEXEL, 1, "different")],
        |(change, code, verdict)| {
            write_edited(&scene, change);
            scene.exits(code, &format!("{AUTO} --source edited.cl")).says(&format!("1 {verdict}"));
        },
    );
}

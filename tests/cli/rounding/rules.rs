//! `auto` among the other tolerances, in flags and in `clreplay.toml`.

use super::{AUTO, REGROUPED, WEIGHTED_SUM, WRONG_WEIGHT, is_a_bug, is_rounding, weighted_sum, write_edited};
use crate::support::{Scene, check_each};

#[test]
fn it_is_set_and_overridden_at_every_level() {
    let scene = weighted_sum();
    write_edited(&scene, REGROUPED);
    let cases = [
        ("tolerance = 'auto'", "", 0),
        ("[[kernel]]\nname = 'k'\ntolerance = 'auto'", "", 0),
        ("[[kernel]]\nname = 'k'\nargs.out.tolerance = 'auto'", "", 0),
        ("[[kernel]]\nname = 'k'\nargs.count.tolerance = 'auto'", "", 1),
        ("tolerance = 'auto'\n[[kernel]]\nname = 'k'\nargs.out.tolerance = 'exact'", "", 1),
        ("tolerance = 'auto'\n[[kernel]]\nname = 'k'\nargs.out.ulp = 0", "", 1),
        ("tolerance = 'auto'\n[[kernel]]\nname = 'k'\nargs.out.int_tol = 0", "", 0),
        ("tolerance = 'auto'", "--tolerance exact", 1),
        ("ulp = 0", "--tolerance auto", 0),
    ];
    check_each(cases, |(config, flags, code)| {
        scene.write("clreplay.toml", config);
        scene.exits(code, &format!("clreplay validate c --source edited.cl {flags}"));
    });
}

#[test]
fn a_mode_that_does_not_exist_is_refused_with_those_that_do() {
    let scene = weighted_sum();
    scene.exits(2, "clreplay validate c --tolerance 1e-6").says("auto or exact");
    scene.write("clreplay.toml", "tolerance = 'loose'");
    scene.exits(2, "clreplay validate c").says("clreplay.toml").says("`auto` or `exact`");
}

#[test]
fn a_fixed_tolerance_beside_it_passes_more() {
    is_rounding(&weighted_sum(), WRONG_WEIGHT, "--atol 0.01");
}

#[test]
fn it_goes_with_a_free_order() {
    let scene = weighted_sum();
    let backwards = ["out[i] = x * 0.3f + y * 0.7f", "out[1023 - i] = (x * 3 + y * 7) * 0.1f"];
    is_a_bug(&scene, backwards, "");
    is_rounding(&scene, backwards, "--unordered out");
}

#[test]
fn the_assumed_bound_is_shown_and_can_be_set() {
    let source = WEIGHTED_SUM.replace("9 / (i + 7.0f)", "99 * native_recip(i + 7.0f)");
    let scene = Scene::with_kernel(&source, "--global 16 --arg out=zeros:16 --arg count=zeros:16");
    let rougher = ["99 *", "99.01f *"];

    is_rounding(&scene, rougher, "").says("it assumes 4096 ULP for native_recip");
    is_a_bug(&scene, rougher, "--native-ulp 4").says("it assumes 4 ULP for native_recip");
    scene.write("clreplay.toml", "[[kernel]]\nname = 'k'\nnative_ulp = 4");
    is_a_bug(&scene, rougher, "");
}

#[test]
fn captured_fast_math_has_an_assumed_bound_too() {
    let source = WEIGHTED_SUM.replace("9 / (i + 7.0f)", "exp(x)");
    let flags = "--global 16 --arg out=zeros:16 --arg count=zeros:16 --options -cl-fast-relaxed-math";
    let scene = Scene::with_kernel(&source, flags);

    is_rounding(&scene, ["0.7f", "0.7001f"], "").says("4096 ULP for exp");
    is_a_bug(&scene, ["0.7f", "0.71f"], "");
}

#[test]
fn the_peak_tolerance_is_a_share_of_the_largest_finite_float() {
    let source = "kernel void k(global float *x, global int *n) { x[0] = -1000; x[1] = INFINITY; x[2] = SMALL; n[0] = 99999; n[1] = N; }";
    let scene = Scene::with_kernel(source, "--global 1 --arg x=zeros:3 --arg n=zeros:2 -D SMALL=0 -D N=0");
    let cases =
        [("-D SMALL=0.9f --peak-tol 1e-3", 0), ("-D SMALL=1.1f --peak-tol 0.1%", 1), ("-D N=1 --peak-tol 1e-3", 1)];
    check_each(cases, |(flags, code)| {
        scene.exits(code, &format!("clreplay validate c {flags}"));
    });

    scene.write("clreplay.toml", "peak_tol = 1e-3");
    scene.ok("clreplay validate c -D SMALL=0.9f").says("each float may be off by 1.0e0");
    scene.exits(1, &format!("{AUTO} -D SMALL=0.9f"));
}

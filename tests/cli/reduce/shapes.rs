//! Work, data and programs of other shapes.

use super::{if_optimized, number, planted_in, reduce, reduced_source};
use crate::support::{Runtime, Scene};

/// Makes the corpus's `target` store another value, after the text in which it stores its own.
fn with_a_fault(runtime: Runtime, case: &str, file: &str) -> Scene {
    let scene = Scene::on(&[runtime]);
    scene.ok(&format!("clreplay capture -k target -o c -- cases {case}"));
    let file = format!("c/{}/{file}", scene.names_in("c")[0]);
    scene.edit(&file, "* FACTOR", &format!("* FACTOR\n{}\n", if_optimized("+ 77")));
    scene
}

#[test]
fn a_fault_in_the_last_group_of_two_axes_is_found_there() {
    let source = "kernel void k(global int *out, int width) {
        int x = get_group_id(0) * 4 + get_local_id(0), y = get_group_id(1) * 2 + get_local_id(1), value = x;
        if (get_group_id(0) == get_num_groups(0) - 1 && get_group_id(1) == 3) {\nFAULT\n}
        out[y * width + x] = value;
    }";
    let launch = "--global 16,8 --local 4,2 --arg out=zeros:8x16 --arg width=16";
    let scene =
        planted_in(need!(Runtime::intel(), "Intel's CPU runtime"), source, launch, &if_optimized("value += 100;"));

    let reduction = reduce(&scene, "c --source faulty.cl --type 'out=int[8][16]'");
    assert_eq!((number(&reduction["after"]["work_items"]), number(&reduction["after"]["bytes"])), (1, 4));
}

#[test]
fn rules_follow_their_arguments_when_others_go() {
    let source = "kernel void k(int unused, global int *ignored, global int *out) { *ignored = *out = 1;\nFAULT\n}";
    let launch = "--global 1 --arg unused=0 --arg ignored=0 --arg out=0";
    let scene = planted_in(
        need!(Runtime::intel(), "Intel's CPU runtime"),
        source,
        launch,
        &if_optimized("*ignored = 7; *out = 9;"),
    );

    let reduction = reduce(&scene, "c --source faulty.cl --ignore 1");
    assert!(reduced_source(&scene).starts_with("kernel void k(global int *out)"), "{reduction}");
}

#[test]
fn linked_units_and_their_headers_become_one_source() {
    let scene = with_a_fault(need!(Runtime::intel(), "Intel's CPU runtime"), "compile_link", "unit0/kernel.cl");
    let reduction = reduce(&scene, "c");

    assert!(number(&reduction["after"]["lines"]) <= 7, "{}", reduced_source(&scene));
    assert!(!scene.path("small/0000-target/unit0").exists());
    scene.exits(1, "clreplay validate small");
}

#[test]
fn pointers_into_usm_become_short_buffers() {
    let scene = with_a_fault(need!(Runtime::intel(), "Intel's CPU runtime"), "usm_interior", "kernel.cl");
    assert!(number(&reduce(&scene, "c")["after"]["bytes"]) <= 8);
    scene.ok("clreplay inspect small").says("= buffer").omits("USM");
}

#[test]
fn an_image_shrinks_to_the_pixels_that_are_written() {
    let source = "kernel void k(write_only image2d_t out) { float4 pixel = 0.25f;\nFAULT
        write_imagef(out, (int2)(get_global_id(0), get_global_id(1)), pixel); }";
    let launch = "--global 8,4 --arg out=zeros:4x8x4";
    let scene =
        planted_in(need!(Runtime::intel(), "Intel's CPU runtime"), source, launch, &if_optimized("pixel.y = 1;"));

    let reduction = reduce(&scene, "c --source faulty.cl");
    assert!(number(&reduction["after"]["bytes"]) * 32 <= number(&reduction["before"]["bytes"]), "{reduction}");
    scene.ok("clreplay check small");
}

//! The forms of memory and of programs that only an application can make.

use crate::support::{Runtime, Scene, check_each};

fn captured_on_intel(case: &str, intel: &Runtime) -> Scene {
    let scene = Scene::on(std::slice::from_ref(intel));
    scene.ok(&format!("clreplay capture -k target -o c -- {case}"));
    scene
}

#[test]
fn sound_kernels_with_unusual_memory_are_clean() {
    need!(Runtime::oclgrind(), "Oclgrind");
    let intel = need!(Runtime::intel(), "Intel's runtime");
    let cases = [
        "cases sub_overlap",
        "cases compile_link",
        "cases range_3d",
        "cases image_3d",
        "cases usm_interior",
        "cases global_variable",
    ];
    check_each(cases, |case| {
        captured_on_intel(case, &intel).ok("clreplay check c --strict").says("1 clean");
    });
}

#[test]
fn stored_pointers_are_followed_on_the_device_and_not_on_oclgrind() {
    need!(Runtime::oclgrind(), "Oclgrind");
    let scene = captured_on_intel("memory svm_in_struct", &need!(Runtime::intel(), "Intel's runtime"));
    scene
        .ok("clreplay check c")
        .says("checked bounds, nan, uninitialized: all")
        .says("not checked for races, barriers");
}

#[test]
fn a_pointer_into_svm_has_the_bounds_of_its_allocation() {
    let scene = Scene::with_case("cases svm_interior");
    scene.edit("c/0000-target/kernel.cl", "; }", "; out[0] += in[-1]; }");
    scene.ok("clreplay check c --only bounds --strict");
    scene.edit("c/0000-target/kernel.cl", "in[-1]", "in[-100000]");
    scene.exits(1, "clreplay check c --only bounds").says("at offset -400000 of `in`, which points");
}

#[test]
fn a_pixel_outside_its_image_is_out_of_bounds() {
    let source = "kernel void k(write_only image2d_t picture) {
        write_imagef(picture, (int2)(get_global_id(0), get_global_id(1) + SHIFT), 1);
    }";
    let scene = Scene::with_kernel(source, "-D SHIFT=0 --global 8,4 --arg picture=zeros:4x8x4");
    scene.ok("clreplay check c --only bounds --strict");
    let report = scene.exits(1, "clreplay check c --only bounds -D SHIFT=1");
    report.says("work-item (0, 3) writes a pixel at y = 4 of `picture`, whose size there is 4 (8 work-items in all)");
}

#[test]
fn a_binary_is_never_called_clean() {
    let report = Scene::with_case("programs binary_ambiguous").ok("clreplay check c");
    report.says("device binary").says("1 not all checked").omits("clean");
}

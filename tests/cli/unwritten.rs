//! Which memory a capture records as never written.

use crate::extensions::above_the_vendor;
use crate::support::{Runtime, Scene};
use serde_json::Value;

const WHOLE: &[(u64, u64)] = &[(0, 4096)];
const BETWEEN_THE_COMMANDS: &[(u64, u64)] = &[(100, 200), (300, 400), (500, 600), (700, 4096)];

/// Captures `target` in a case of `unwritten.c`, and returns where its unwritten ranges start and end.
#[track_caller]
fn unwritten_on(scene: &Scene, flags: &str, case: &str) -> Vec<(u64, u64)> {
    unwritten_after(scene, &format!("{flags} -- unwritten {case}"))
}

#[track_caller]
fn unwritten_on_a_discrete_device(flags: &str, case: &str) -> Vec<(u64, u64)> {
    let scene = Scene::new();
    let application = above_the_vendor(&scene, &format!("unwritten {case}"));
    unwritten_after(&scene, &format!("{flags} {application}"))
}

#[track_caller]
fn unwritten_after(scene: &Scene, arguments: &str) -> Vec<(u64, u64)> {
    scene.ok(&format!("clreplay capture -k target -o c {arguments}"));
    let folder = scene.names_in("c").into_iter().find(|name| name.ends_with("-target")).unwrap();
    let manifest: Value = serde_json::from_str(&scene.read(&format!("c/{folder}/capture.json"))).unwrap();

    let mut ranges = Vec::new();
    for view in manifest["unwritten"].as_array().expect("every capture records it") {
        let start = view["offset"].as_u64().unwrap();
        ranges.push((start, start + view["size"].as_u64().unwrap()));
    }
    ranges
}

#[track_caller]
fn unwritten(case: &str) -> Vec<(u64, u64)> {
    unwritten_on(&Scene::new(), "", case)
}

#[test]
fn a_new_buffer_is_unwritten() {
    assert_eq!(unwritten("untouched"), WHOLE);
}

#[test]
fn a_buffer_from_host_memory_is_written() {
    assert_eq!(unwritten("from_host"), []);
    assert_eq!(unwritten("lent"), []);
}

#[test]
fn commands_write_their_range_and_reads_write_nothing() {
    assert_eq!(unwritten("by_range"), BETWEEN_THE_COMMANDS);
}

#[test]
fn it_needs_no_zero_filling() {
    let ranges = unwritten_on(&Scene::new(), "--no-zero-fill", "by_range");
    assert_eq!(ranges, BETWEEN_THE_COMMANDS);
}

#[test]
fn a_rectangle_leaves_the_gaps_between_its_rows() {
    assert_eq!(unwritten("by_rectangle"), [(0, 110), (130, 210), (230, 1000), (1020, 1050), (1070, 4096)]);
}

#[test]
fn sub_buffers_share_the_writes_of_their_parent_and_of_each_other() {
    assert_eq!(unwritten("through_sub_buffers"), [(100, 1024), (1124, 2048)]);
}

#[test]
fn an_image_is_followed_by_the_pixel() {
    assert_eq!(unwritten("image_rows"), [(0, 256), (768, 4092)]);
}

#[test]
fn a_copy_from_an_image_writes_as_many_bytes_as_its_pixels_have() {
    assert_eq!(unwritten("from_an_image"), [(0, 16), (56, 4096)]);
}

#[test]
fn an_image_over_a_buffer_writes_the_buffer() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    assert_eq!(unwritten_on(&scene, "", "through_an_image"), []);
}

#[test]
fn a_kernel_that_is_passed_over_writes_its_arguments() {
    assert_eq!(unwritten("by_an_earlier_kernel"), []);
}

#[test]
fn a_kernel_that_is_captured_writes_its_arguments() {
    assert_eq!(unwritten_on(&Scene::new(), "-k clear --all", "by_an_earlier_kernel"), []);
}

#[test]
fn a_kernel_writes_nothing_before_it_runs_nor_through_a_const_pointer() {
    assert_eq!(unwritten("only_given_to_a_kernel"), WHOLE);
    assert_eq!(unwritten("only_read_by_a_kernel"), WHOLE);
}

#[test]
fn a_kernel_may_write_a_buffer_whose_flags_forbid_it() {
    assert_eq!(unwritten("read_only_and_cleared"), []);
}

#[test]
fn memory_that_has_lost_its_zeros_is_written() {
    assert_eq!(unwritten("behind_a_cast"), []);
}

#[test]
fn a_native_kernel_writes_its_buffers() {
    assert_eq!(unwritten("by_a_native_kernel"), []);
}

#[test]
fn a_later_write_counts_if_it_can_overtake_the_kernel() {
    assert_eq!(unwritten("overtaken"), [(100, 4096)]);
}

#[test]
fn a_command_buffer_writes_what_its_commands_do() {
    assert_eq!(unwritten("by_a_command_buffer"), [(0, 1024), (2048, 3072)]);
}

#[test]
fn coarse_svm_is_written_by_its_commands_and_kernels() {
    assert_eq!(unwritten("svm_by_range"), BETWEEN_THE_COMMANDS);
    assert_eq!(unwritten("svm_by_an_earlier_kernel"), []);
}

#[test]
fn svm_that_the_host_can_write_or_has_written_with_no_call_is_written() {
    assert_eq!(unwritten("fine_grained_svm"), []);
    assert_eq!(unwritten("svm_without_a_map"), []);
}

#[test]
fn without_zero_filling_svm_is_followed_only_where_the_host_cannot_reach_it() {
    assert_eq!(unwritten_on(&Scene::new(), "--no-zero-fill", "svm_by_range"), []);
    assert_eq!(unwritten_on_a_discrete_device("--no-zero-fill", "svm_by_range"), BETWEEN_THE_COMMANDS);
}

#[test]
fn an_unknown_command_may_have_written_anything() {
    assert_eq!(unwritten_on_a_discrete_device("", "by_an_unknown_command"), []);
}

//! The rules and limits of a manifest, and its versions.

use super::support::*;
use crate::limits;
use crate::manifest::parse_manifest;
use crate::model::{AllocationKind, Arg, Binding, Code, Dispatch, Image, ImageKind, Program, ProgramFile, Source};
use std::sync::LazyLock;

/// Two buffers in one allocation of 12,288 bytes.
static BUFFERS: LazyLock<Dispatch> = LazyLock::new(|| open_fixture("format-v1/sub_overlap").dispatch);
/// An image of 64 by 16 pixels of 4 bytes, and then another.
static IMAGES: LazyLock<Dispatch> = LazyLock::new(|| open_fixture("format-v1/two_images").dispatch);

/// A change to a valid dispatch, and some words of the refusal.
type Case = (fn(&mut Dispatch), &'static str);

#[track_caller]
fn assert_refused(valid: &Dispatch, cases: &[Case]) {
    for (change, words) in cases {
        let mut dispatch = valid.clone();
        change(&mut dispatch);
        let cause = dispatch.check().expect_err(words);
        assert!(cause.contains(words), "`{words}` is not in: {cause}");
    }
}

/// The refusal of a valid manifest after a replacement in its text.
fn refusal_after(old: &str, new: &str) -> String {
    let text = serde_json::to_string(&*BUFFERS).unwrap();
    parse_manifest(text.replacen(old, new, 1).as_bytes()).unwrap_err()
}

fn source(dispatch: &mut Dispatch) -> &mut Source {
    let Code::Source(source) = &mut dispatch.program.code else { panic!("no source") };
    source
}

fn first_image(dispatch: &mut Dispatch) -> &mut Image {
    let Binding::Image { image, .. } = &mut dispatch.launch.args[0].binding else { panic!("no image") };
    image
}

fn bind_second(dispatch: &mut Dispatch, binding: Binding) {
    dispatch.launch.args[1].binding = binding;
}

fn nest(dispatch: &mut Dispatch, levels: usize) {
    for _ in 0..levels {
        dispatch.program = Program::linked(vec![dispatch.program.clone()], String::new());
    }
}

#[test]
fn a_newer_version_asks_for_an_upgrade_whatever_its_fields() {
    let cause = parse_manifest(br#"{"version": 3, "novelty": true}"#).unwrap_err();
    assert_eq!(cause, "has format version 3, newer than this clreplay's 2; upgrade clreplay");
}

#[test]
fn version_0_and_no_version_are_invalid() {
    assert_eq!(refusal_after(r#""version":2"#, r#""version":0"#), "is not a valid manifest: there is no version 0");
    assert!(refusal_after(r#""version":2,"#, "").contains("missing field `version`"));
}

#[test]
fn an_unknown_field_is_invalid() {
    assert!(refusal_after(r#""kernel":"#, r#""novelty":1,"kernel":"#).contains("unknown field `novelty`"));
}

#[test]
fn a_chunk_cannot_name_another_file() {
    assert!(refusal_after(r#""before":[""#, r#""before":["../"#).contains("is not the name of a chunk"));
}

#[test]
fn parsing_applies_the_rules() {
    assert_eq!(refusal_after(r#""target""#, r#""""#), r#"is not a valid manifest: "" is not a kernel's name"#);
}

#[test]
fn deep_nesting_is_invalid() {
    let nested = r#""code":{"linked":[{"options":"","#.repeat(200) + r#""code":"#;
    let text = serde_json::to_string(&*BUFFERS).unwrap().replacen(r#""code":"#, &nested, 1);
    let closed = text.replacen(r#"},"launch""#, &("}]}".repeat(200) + r#"},"launch""#), 1);
    assert!(parse_manifest(closed.as_bytes()).unwrap_err().contains("recursion limit"));
}

#[test]
fn a_manifest_may_be_saved_as_utf16() {
    let text = format!("\u{feff}{}", serde_json::to_string(&*BUFFERS).unwrap());
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(parse_manifest(&bytes).unwrap().launch.kernel, "target");
}

#[test]
fn paths_stay_inside_the_capture_and_apart() {
    let cases: &[Case] = &[
        (|dispatch| source(dispatch).file.path = "../kernel.cl".into(), "leaves the capture"),
        (|dispatch| source(dispatch).file.path = "/kernel.cl".into(), "leaves the capture"),
        (|dispatch| source(dispatch).file.path = "a\\kernel.cl".into(), "leaves the capture"),
        (|dispatch| source(dispatch).file.path = "a\nb".into(), "leaves the capture"),
        (|dispatch| source(dispatch).file.path = "capture.json".into(), "is used twice"),
        (|dispatch| source(dispatch).file.path = "data/kernel.cl".into(), "is used twice"),
        (|dispatch| dispatch.alternatives.push(source_program("")), "is used twice"),
        (|dispatch| source(dispatch).include_dirs.push("..".into()), "is no folder of the capture"),
        (|dispatch| source(dispatch).include_dirs.push("a -DX".into()), "is no folder of the capture"),
    ];
    assert_refused(&BUFFERS, cases);
}

#[test]
fn a_launch_has_a_kernel_and_matching_dimensions() {
    let cases: &[Case] = &[
        (|dispatch| dispatch.launch.kernel.push('\0'), "is not a kernel's name"),
        (|dispatch| dispatch.launch.work.global.clear(), "0 work dimensions"),
        (|dispatch| dispatch.launch.work.global = vec![1; 4], "4 work dimensions"),
        (|dispatch| dispatch.launch.work.local = Some(vec![1, 1]), "the local size has 2 dimensions"),
        (|dispatch| dispatch.launch.work.offset = Some(Vec::new()), "the offset has 0 dimensions"),
    ];
    assert_refused(&BUFFERS, cases);
}

#[test]
fn an_earlier_launch_keeps_the_same_rules() {
    let mut dispatch = BUFFERS.clone();
    dispatch.earlier.push(dispatch.launch.clone());
    assert_refused(&dispatch, &[(|dispatch| dispatch.earlier[0].work.global.clear(), "0 work dimensions")]);
}

#[test]
fn an_allocation_is_whole_and_used() {
    let cases: &[Case] = &[
        (|dispatch| dispatch.launch.allocations[0].size = 0, "allocation 0 is empty"),
        (|dispatch| dispatch.launch.allocations[0].size = 3 << 20, "which need 2 chunks"),
        (|dispatch| dispatch.launch.allocations[0].address = Some(u64::MAX - 8), "runs past the last address"),
        (|dispatch| dispatch.launch.allocations[0].after = None, "but allocation 0 has none"),
        (|dispatch| dispatch.launch.args.clear(), "allocation 0 belongs to no argument"),
    ];
    assert_refused(&BUFFERS, cases);
}

#[test]
fn a_view_fits_and_suits_its_allocation() {
    let cases: &[Case] = &[
        (|dispatch| bind_second(dispatch, Binding::Buffer(view(1, 0, 4))), "argument 1: there is no allocation 1"),
        (|dispatch| bind_second(dispatch, Binding::Buffer(view(0, 12_285, 4))), "do not fit its allocation of 12288"),
        (|dispatch| bind_second(dispatch, Binding::Buffer(view(0, u64::MAX, 4))), "do not fit"),
        (|dispatch| bind_second(dispatch, Binding::Buffer(view(0, 0, 0))), "does not suit allocation 0"),
        (|dispatch| bind_second(dispatch, Binding::Pointer(view(0, 0, 12_288))), "does not suit"),
        (|dispatch| dispatch.launch.allocations[0].kind = AllocationKind::Image, "does not suit"),
        (|dispatch| dispatch.launch.args[1].shape = vec![4, 0], "its shape is not valid"),
        (|dispatch| dispatch.launch.args[1].shape = vec![1; 33], "its shape is not valid"),
    ];
    assert_refused(&BUFFERS, cases);
}

#[test]
fn a_pointer_runs_to_the_end_of_its_allocation() {
    let mut dispatch = BUFFERS.clone();
    dispatch.launch.allocations[0].kind = AllocationKind::Svm;
    bind_second(&mut dispatch, Binding::Pointer(view(0, 288, 12_000)));
    assert_eq!(dispatch.check(), Ok(()));
    assert_refused(
        &dispatch,
        &[(|dispatch| bind_second(dispatch, Binding::Pointer(view(0, 288, 4))), "does not suit")],
    );
}

#[test]
fn an_image_agrees_with_its_memory() {
    let cases: &[Case] = &[
        (|dispatch| first_image(dispatch).region = [64, 0, 1], "is no region of a CL_MEM_OBJECT_IMAGE2D"),
        (|dispatch| first_image(dispatch).region = [64, 8, 2], "is no region"),
        (|dispatch| first_image(dispatch).region = [64, 8, 1], "the image needs 2048 bytes, and has 4096"),
        (|dispatch| first_image(dispatch).row_pitch = Some(252), "row pitch does not fit"),
        (|dispatch| first_image(dispatch).row_pitch = Some(257), "row pitch does not fit"),
        (|dispatch| first_image(dispatch).row_pitch = Some(256), "does not suit"),
    ];
    assert_refused(&IMAGES, cases);
}

#[test]
fn only_some_images_can_lie_over_a_buffer() {
    let mut dispatch = IMAGES.clone();
    dispatch.launch.allocations[0].kind = AllocationKind::Buffer;
    assert_eq!(dispatch.check(), Ok(()));
    assert_refused(&dispatch, &[(|dispatch| first_image(dispatch).kind = ImageKind::ThreeD, "does not suit")]);
}

#[test]
fn each_limit_is_named_with_its_number() {
    let cases: &[Case] = &[
        (|dispatch| nest(dispatch, 17), "17 levels of linking, and the limit is 16"),
        (|dispatch| dispatch.earlier = vec![dispatch.launch.clone(); 1025], "1025 earlier dispatches"),
        (|dispatch| dispatch.launch.kernel = "k".repeat(4097), "4097 bytes in the kernel's name"),
        (|dispatch| dispatch.launch.args[0].type_name = Some("t".repeat(4097)), "4097 bytes in a name"),
        (|dispatch| dispatch.launch.args.resize(4097, Arg::new(Binding::Null)), "4097 arguments"),
        (|dispatch| bind_second(dispatch, Binding::Value(vec![0; 65_537])), "65537 bytes in a value"),
        (|dispatch| dispatch.launch.allocations[0].size = limits::MEMORY_BYTES + 1, "bytes in one allocation"),
    ];
    assert_refused(&BUFFERS, cases);
}

#[test]
fn a_limit_may_be_reached() {
    let mut dispatch = BUFFERS.clone();
    nest(&mut dispatch, limits::LINK_DEPTH);
    dispatch.launch.kernel = "k".repeat(limits::NAME_BYTES);
    dispatch.launch.args.resize(limits::ARGUMENTS, Arg::new(Binding::Null));
    bind_second(&mut dispatch, Binding::Value(vec![0; limits::VALUE_BYTES]));
    assert_eq!(dispatch.check(), Ok(()));
}

#[test]
fn program_files_are_limited() {
    let mut dispatch = BUFFERS.clone();
    source(&mut dispatch).headers = (0..4096).map(|index| ProgramFile::new(index.to_string(), Vec::new())).collect();
    assert_eq!(dispatch.check().unwrap_err(), "4097 program files, and the limit is 4096");
}

#[test]
fn allocations_are_limited() {
    let mut dispatch = in_memory(b"input", b"INPUT").dispatch;
    dispatch.launch.allocations = vec![dispatch.launch.allocations[0].clone(); 65_537];
    assert_eq!(dispatch.check().unwrap_err(), "65537 allocations, and the limit is 65536");
}

#[test]
fn the_memory_of_all_launches_is_limited_together() {
    let mut dispatch = in_memory(b"input", b"INPUT").dispatch;
    dispatch.earlier.push(dispatch.launch.clone());
    dispatch.launch.allocations[0].size = limits::MEMORY_BYTES;
    assert_eq!(dispatch.check().unwrap_err(), "274877906949 bytes of memory, and the limit is 274877906944");
}

//! Reading and writing Intel's dumps.

use super::support::*;
use crate::capture::{Capture, Side};
use crate::intel;
use crate::model::{Addressing, AllocationKind, Binding, Launch};
use crate::reader::Reader;
use std::fs;
use tempfile::TempDir;

const SECOND_OUTPUT: &str = "Post/Enqueue_0000_Kernel_target_Arg_1_Buffer_0001.bin";

fn launch_of(name: &str) -> Launch {
    open_fixture(&format!("intel-dumps/complete/{name}")).dispatch.launch
}

fn bindings(capture: &Capture) -> Vec<&Binding> {
    capture.dispatch.launch.args.iter().map(|arg| &arg.binding).collect()
}

#[test]
fn every_complete_dump_opens_fits_and_reads() {
    let folders = fixtures("intel-dumps/complete");
    assert_eq!(folders.len(), 15);
    for folder in folders {
        let mut capture = Capture::open(folder).unwrap();
        assert!(capture.intel_layout && capture.dispatch.origin.intel_dump);
        intel::fit_arguments(&mut capture, None).unwrap();
        assert_eq!(capture.dispatch.check(), Ok(()));
        Reader::default().verify_all(&capture).unwrap();
    }
}

#[test]
fn arguments_with_one_object_share_an_allocation() {
    let launch = launch_of("same_buffer");
    assert_eq!(launch.allocations.len(), 1);
    assert_eq!(launch.args[0].binding, launch.args[1].binding);
}

#[test]
fn an_offset_makes_a_pointer_into_svm() {
    let launch = launch_of("svm_interior");
    assert_eq!(launch.allocations[1].kind, AllocationKind::Svm);
    assert_eq!(launch.args[1].binding, Binding::Pointer(view(1, 400, 4096)));
}

#[test]
fn images_and_samplers_are_described() {
    let launch = launch_of("sampler_mirror");
    assert_eq!(launch.allocations[0].kind, AllocationKind::Image);
    assert_eq!(launch.args[0].binding.image().unwrap().region, [16, 1, 1]);
    let Binding::Sampler(sampler) = launch.args[2].binding else { panic!("no sampler") };
    assert_eq!(sampler.addressing, Addressing::MirroredRepeat);
}

#[test]
fn the_forms_of_the_program_come_best_first_without_the_empty_ones() {
    let dump = copy_of_dump("plain");
    for (name, content) in [("DeviceBinary0.bin", ""), ("DeviceBinary1.bin", "binary"), ("kernel.spv", "module")] {
        write_file(&dump.path().join(name), content);
    }
    let capture = Capture::open(dump.path()).unwrap();
    let paths: Vec<_> = capture.dispatch.program_files().iter().map(|file| file.path.as_str()).collect();
    assert_eq!(paths, ["kernel.cl", "kernel.spv", "DeviceBinary1.bin"]);
}

#[test]
fn a_source_of_blanks_is_no_program() {
    let dump = copy_of_dump("plain");
    write_file(&dump.path().join("kernel.cl"), " \0\r\n");
    assert_blames(Capture::open(dump.path()), dump.path(), "the dump has no program");
}

#[test]
fn a_text_file_may_have_been_through_an_editor() {
    let dump = copy_of_dump("plain");
    write_file(&dump.path().join("worksizes.txt"), "\u{feff}\r\n64 8 \r\n\r\n0 0\0\r1 0\t\n\u{1a}");
    let work = Capture::open(dump.path()).unwrap().dispatch.launch.work;
    assert_eq!(work.to_string(), "global 64,8 local auto offset 1,0");
}

#[test]
fn a_damaged_file_is_named() {
    let cases = [
        ("kernelName.txt", "a\nb", "has 2 lines, and should have one"),
        ("worksizes.txt", "64\n0", "should have three"),
        ("worksizes.txt", "64\nx\n0", "\"x\" is not a number"),
        ("Sampler2.txt", "CL_SAMPLER_NORMALIZED_COORDS = 2", "is not a sampler property"),
        ("Image_MetaData_0.txt", "16 1 1", "should have nine"),
        ("Image_MetaData_0.txt", "16 1 1 16 0 0 4318 4277 7", "7 is not a known image type"),
        ("SVM_Arg_Offset_1.txt", "4097", "points past the end of its buffer"),
        (SECOND_OUTPUT, "short", "it has 5 bytes, not 4096"),
        (SECOND_OUTPUT, "version https://git-lfs.github.com/spec/v1", "git lfs pull"),
    ];
    for (name, content, words) in cases {
        let dump = copy_of_dump("sampler_mirror");
        let path = dump.path().join(name);
        write_file(&path, content);
        assert_blames(Capture::open(dump.path()), &path, words);
    }
}

#[test]
fn the_files_of_one_object_must_be_equal() {
    let dump = copy_of_dump("same_buffer");
    let path = dump.path().join("Post/Enqueue_0000_Kernel_target_Arg_1_Buffer_0000.bin");
    write_file(&path, noise(4096));
    assert_blames(Capture::open(dump.path()), &path, "which is the same object");
}

#[test]
fn two_files_for_one_argument_are_mixed_dumps() {
    let dump = copy_of_dump("plain");
    write_file(&dump.path().join(SECOND_OUTPUT.replace("0000", "0009")), noise(4096));
    assert_blames(Capture::open(dump.path()), &dump.path().join(SECOND_OUTPUT), "two dumps have been mixed");
}

#[test]
fn a_written_dump_opens_as_the_same_dispatch() {
    for name in ["sampler_mirror", "svm_interior", "range_3d", "local_arg", "same_buffer"] {
        let original = open_fixture(&format!("intel-dumps/complete/{name}"));
        assert_eq!(intel::refusal(&original.dispatch), None);
        let folder = TempDir::new().unwrap();
        intel::write(&original, &Reader::default(), folder.path()).unwrap();

        let written = Capture::open(folder.path()).unwrap();
        assert_eq!(files_under(folder.path()), files_under(&original.folder));
        assert_eq!(bindings(&written), bindings(&original));
        assert_eq!(written.dispatch.launch.work, original.dispatch.launch.work);
        assert_eq!(written.dispatch.program.identity(), original.dispatch.program.identity());
        assert_eq!(read_all(&written, 0, Side::After), read_all(&original, 0, Side::After));
    }
}

#[test]
fn what_the_layout_cannot_hold_is_named() {
    let cases = [
        ("compile_link", "a program linked from several units"),
        ("include_dir", "header files"),
        ("svm_list", "memory reached through stored pointers"),
        ("sub_overlap", "sub-buffers that overlap"),
    ];
    for (name, feature) in cases {
        assert_eq!(intel::refusal(&open_fixture(&format!("format-v1/{name}")).dispatch), Some(feature));
    }
}

#[test]
fn an_imported_dump_keeps_its_memory() {
    let original = open_fixture("intel-dumps/complete/plain");
    let imported = OnDisk::save(&original);
    assert!(!imported.capture.intel_layout);
    assert_eq!(read_all(&imported.capture, 1, Side::After), fs::read(original.folder.join(SECOND_OUTPUT)).unwrap());
}

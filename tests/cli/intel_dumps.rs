//! Reading the dumps of Intel's Intercept Layer.

use crate::support::{Runtime, Scene, check_each, files_under};
use std::collections::BTreeSet;
use std::fs;

/// A copy of the fixtures' folders `complete` and `incomplete`.
pub fn with_dumps() -> Scene {
    let scene = Scene::new();
    scene.ok("cp -r $ROOT/tests/fixtures/intel-dumps/* .");
    scene
}

#[test]
fn complete_dumps_validate_in_place_with_md5sums_digests() {
    let scene = with_dumps();
    let files = files_under(&scene.path(""));
    let report = scene.ok("clreplay validate complete --strict --hash md5 --json");
    assert_eq!(report.each("verdict"), ["identical"; 15]);
    assert_eq!(files_under(&scene.path("")), files);

    check_each(report.each("path").iter().zip(report.each("args")), |(path, args)| {
        let sums = scene.ok(&format!("md5sum {path}/Post/*")).out;
        let theirs: BTreeSet<_> = sums.lines().map(|line| &line[..32]).collect();
        let ours = args.as_array().unwrap().iter().map(|arg| arg["actual_hash"].as_str().unwrap()).collect();
        assert_eq!(theirs, ours);
    });
}

#[test]
fn complete_dumps_are_inspected_and_compared_in_place() {
    let scene = with_dumps();
    let files = files_under(&scene.path(""));
    scene.ok("clreplay inspect complete").says("uint* b = NULL").says("local memory, 64 bytes");
    scene.ok("clreplay diff complete complete");
    assert_eq!(files_under(&scene.path("")), files);
}

#[test]
fn what_intels_layer_failed_to_dump_is_named() {
    let scene = with_dumps();
    let cases = [
        ("validate", "clone_kernel", "Argument0.bin"),
        ("validate", "host_write_only", "Pre/"),
        ("inspect", "clone_kernel", "Argument0.bin"),
        ("inspect", "host_write_only", "Pre/"),
    ];
    check_each(cases, |(command, dump, name)| {
        scene.exits(2, &format!("clreplay {command} incomplete/{dump}")).says(name);
    });
}

#[test]
fn a_file_that_a_dump_has_lost_is_named() {
    let scene = with_dumps();
    let cases = [
        ("plain", "Post/*Arg_1*", "Post/"),
        ("plain", "Pre/*Arg_0*", "Pre/"),
        ("plain", "P*/*Arg_1* */SVM* */ArgumentD*", "Pre/"),
        ("plain", "kernel.cl", "kernel.cl"),
        ("plain", "kernelName.txt", "kernelName.txt"),
        ("plain", "worksizes.txt", "worksizes.txt"),
        ("local_arg", "Local2.txt", "Local2.txt"),
        ("struct_arg", "Argument2.bin", "Argument2.bin"),
        ("two_images", "Image_MetaData_1.txt", "Image_MetaData_1.txt"),
        ("sampler_mirror", "Sampler2.txt", "Sampler2.txt"),
    ];
    check_each(cases, |(dump, files, name)| {
        scene.ok(&format!("rm -rf d && cp -r complete/{dump} d && cd d && rm */{files}"));
        scene.exits(2, "clreplay validate d").says(name);
    });
}

#[test]
fn a_truncated_output_is_named() {
    let scene = with_dumps();
    scene.ok("truncate -s -1 complete/odd_size/*/Post/*Arg_1*");
    scene.exits(2, "clreplay validate complete/odd_size").says("Arg_1");
}

/// The dumps, with another first byte in the output of one's second argument.
fn with_a_changed_output(dump: &str) -> Scene {
    let scene = with_dumps();
    scene.ok(&format!("printf x | dd conv=notrunc of=$(ls complete/{dump}/*/Post/*Arg_1*)"));
    scene
}

#[test]
fn two_outputs_of_one_buffer_must_agree() {
    with_a_changed_output("same_buffer").exits(2, "clreplay validate complete/same_buffer");
}

#[test]
fn a_changed_output_is_a_difference() {
    with_a_changed_output("plain").exits(1, "clreplay validate complete/plain");
}

/// What may have happened to a text file.
#[derive(Debug, Clone, Copy)]
enum Variation {
    WindowsLineEnds,
    ByteOrderMark,
    Nuls,
    TrailingSpaces,
    BlankLines,
    NoLastLineEnd,
    Utf16,
}

impl Variation {
    const ALL: [Self; 7] = [
        Self::WindowsLineEnds,
        Self::ByteOrderMark,
        Self::Nuls,
        Self::TrailingSpaces,
        Self::BlankLines,
        Self::NoLastLineEnd,
        Self::Utf16,
    ];

    fn apply(self, text: &str) -> Vec<u8> {
        match self {
            Self::WindowsLineEnds => text.replace('\n', "\r\n").into(),
            Self::ByteOrderMark => format!("\u{feff}{text}").into(),
            Self::Nuls => (text.replace('\n', "\0\n\0") + "\0").into(),
            Self::TrailingSpaces => (text.replace('\n', " \t\n") + "  ").into(),
            Self::BlankLines => format!("\n{}\r\n\n", text.replace('\n', "\n\n")).into(),
            Self::NoLastLineEnd => text.trim_end_matches(['\0', '\n', ' ']).into(),
            Self::Utf16 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        }
    }
}

fn with_varied_dumps(variation: Variation) -> Scene {
    let scene = with_dumps();
    let mut text_files = files_under(&scene.path("complete"));
    text_files.retain(|path| path.extension().is_some_and(|end| end == "txt" || end == "cl"));
    assert!(!text_files.is_empty());

    for path in text_files {
        let text = fs::read_to_string(&path).unwrap();
        fs::write(&path, variation.apply(&text)).unwrap();
    }
    scene
}

#[test]
fn every_text_file_may_have_been_through_windows_git_or_an_editor() {
    let validate = "clreplay validate complete --json";
    let expected = with_dumps().ok(validate).each("args");
    check_each(Variation::ALL, |variation| {
        assert_eq!(with_varied_dumps(variation).ok(validate).each("args"), expected);
    });
}

/// A dump in `mes données` with the layout of 2024, which has no SVM files. Its kernel's name looks like a part of a
/// buffer's file name, and it has stale files.
fn odd_dump() -> Scene {
    const KERNEL: &str = "k2_Arg_7_Buffer_9";
    const FOLDER: &str = "mes données/Replay/Enqueue_123456_k2_Arg_7_Buffer_9";
    let scene = with_dumps();

    let original = scene.path("complete/null_buffer/Enqueue_0_target");
    for path in files_under(&original) {
        let relative = path.strip_prefix(&original).unwrap().to_str().unwrap();
        if !relative.starts_with("SVM") {
            let renamed = relative.replace("0000_Kernel_target", &format!("123456_Kernel_{KERNEL}"));
            scene.write(&format!("{FOLDER}/{renamed}"), fs::read(&path).unwrap());
        }
    }
    scene.edit(&format!("{FOLDER}/kernel.cl"), "target", KERNEL);

    let files = [
        ("kernelName.txt", KERNEL),
        ("enqueueNumber.txt", "123456\0"),
        ("ArgumentDataTypes.txt", ""),
        ("Local0.txt", "64"),
        ("Local7.txt", "8"),
        ("Argument4.bin", "left"),
        ("Test/junk.bin", ""),
    ];
    for (file, text) in files {
        scene.write(&format!("{FOLDER}/{file}"), text);
    }
    scene
}

#[test]
fn odd_names_stale_files_and_the_layout_of_2024_validate() {
    odd_dump().ok("clreplay validate 'mes données' --strict").says("1 identical");
}

#[test]
fn stale_files_add_no_argument() {
    odd_dump().ok("clreplay inspect 'mes données'").says("Intel enqueue number 123456").says("b = NULL").omits(" 4  ");
}

/// A dump in `d` with this source and two device binaries, of which only the second one works.
fn dump_with_binaries(source: &str) -> Scene {
    let scene = Scene::with_case("cases from_binary");
    scene.ok("clreplay export c --format intel -o d");
    scene.ok("cd d/* && mv DeviceBinary0.bin DeviceBinary1.bin && echo junk > DeviceBinary0.bin");
    scene.write(&format!("d/{}/kernel.cl", scene.names_in("d")[0]), source);
    scene
}

#[test]
fn a_binary_stands_in_for_an_empty_source() {
    dump_with_binaries("\0").ok("cd d/* && clreplay validate . --strict");
}

#[test]
fn a_binary_stands_in_for_a_source_without_its_header() {
    dump_with_binaries("#include \"gone.h\"\n").ok("cd d/* && clreplay validate .").says("compiled form");
}

#[test]
fn a_binary_stands_in_where_macros_choose_and_name_the_header() {
    let source = "#ifndef _GUARD\n#define HEADER \"gone.h\"\n#include HEADER\n#endif\n";
    dump_with_binaries(source).ok("cd d/* && clreplay validate .").says("compiled form");
}

#[test]
fn a_binary_does_not_stand_in_for_a_broken_source_that_never_reads_its_missing_header() {
    let source = "#ifdef NOT_DEFINED\n#include \"gone.h\"\n#endif\nbroken\n";
    dump_with_binaries(source).exits(3, "cd d/* && clreplay validate .");
}

#[test]
fn a_binary_does_not_stand_in_for_a_source_whose_error_only_reads_like_a_missing_header() {
    dump_with_binaries("#error file not found\n").exits(3, "cd d/* && clreplay validate .");
}

#[test]
fn a_binary_does_not_stand_in_for_a_broken_source() {
    dump_with_binaries("broken\n").exits(3, "cd d/* && clreplay validate .");
}

#[test]
fn a_binary_stands_in_where_a_condition_needs_the_missing_header() {
    let source = "#include \"gone.h\"\n#if VERSION_AT_LEAST(1, 2)\n#endif\n";
    dump_with_binaries(source).ok("cd d/* && clreplay validate .").says("compiled form");
}

#[test]
fn a_binary_does_not_stand_in_where_a_rare_directive_skips_the_missing_header() {
    let sources = [
        "#define A\n#if 0\n#elifdef A\n#else\n#include \"gone.h\"\n#endif\nbroken\n",
        "#define A\n#pragma push_macro(\"A\")\n#undef A\n#pragma pop_macro(\"A\")\n\
         #ifndef A\n#include \"gone.h\"\n#endif\nbroken\n",
    ];
    for source in sources {
        dump_with_binaries(source).exits(3, "cd d/* && clreplay validate .");
    }
}

#[test]
fn a_larger_group_leaves_a_null_buffer_of_a_dump_null() {
    let scene = with_dumps();
    scene.ok("sed -i '2s/.*/2/' complete/null_buffer/*/worksizes.txt");
    scene.ok("clreplay bench complete/null_buffer --local 4 --runs 1");
}

/// A dump in `d` of a kernel that reads four pixels of an image. `region_and_kind` is what Intel's layer says of it.
fn dump_with_image(type_name: &str, position: &str, region_and_kind: [u32; 4]) -> Scene {
    let scene = Scene::new();
    let [width, height, depth, kind] = region_and_kind;
    let mut pixels: Vec<u8> = (1..=4_u32).flat_map(u32::to_le_bytes).collect();
    let expected = pixels.clone();
    pixels.resize((4 * width * height * depth) as usize, 0xff);

    let body = format!("int i = get_global_id(0); out[i] = read_imageui(in, {position}).x;");
    scene.write("d/kernel.cl", format!("kernel void k(read_only {type_name} in, global uint *out) {{ {body} }}"));
    scene.write("d/kernelName.txt", "k");
    scene.write("d/buildOptions.txt", "");
    scene.write("d/worksizes.txt", "4\n0\n0\n");
    scene.write("d/Image_MetaData_0.txt", format!("{width} {height} {depth} 4 0 0 4316 4272 {kind}"));
    for (side, out) in [("Pre", &[0; 16][..]), ("Post", &expected)] {
        scene.write(
            &format!("d/{side}/Enqueue_0000_Kernel_k_Arg_0_Image_0000_{width}x{height}x{depth}_32bpp.raw"),
            &pixels,
        );
        scene.write(&format!("d/{side}/Enqueue_0000_Kernel_k_Arg_1_Buffer_0001.bin"), out);
    }
    scene
}

const LABELLED_2D: u32 = 0x10f1;
const LABELLED_2D_ARRAY: u32 = 0x10f3;

#[test]
fn the_signature_says_what_kind_an_image_is() {
    let intel = need!(Runtime::intel(), "Intel's runtime");
    let cases = [
        ("image1d_t", "i", [4, 1, 1, LABELLED_2D]),
        ("image1d_buffer_t", "i", [4, 1, 1, LABELLED_2D]),
        ("image1d_array_t", "(int2)(i, 0)", [4, 1, 1, LABELLED_2D_ARRAY]),
        ("image1d_array_t", "(int2)(i % 2, i / 2)", [2, 2, 2, LABELLED_2D_ARRAY]),
    ];
    check_each(cases, |(type_name, position, dumped)| {
        let scene = dump_with_image(type_name, position, dumped);
        scene.switch_to(std::slice::from_ref(&intel));
        scene.ok("clreplay import d -o c");
        assert_eq!(scene.ok("clreplay validate d c --json").each("verdict"), ["identical"; 2]);
    });
}

#[test]
fn a_typedef_says_what_kind_an_image_is() {
    let intel = need!(Runtime::intel(), "Intel's runtime");
    let scene = dump_with_image("image1d_t", "i", [4, 1, 1, LABELLED_2D]);
    scene.switch_to(&[intel]);
    scene.edit(
        "d/kernel.cl",
        "kernel void k(read_only image1d_t",
        "typedef read_only image1d_t row;\nkernel void k(row",
    );
    scene.ok("clreplay validate d");
}

#[test]
fn an_image_that_cannot_be_of_its_parameters_kind_is_refused() {
    let scene = dump_with_image("image1d_t", "i", [2, 2, 1, LABELLED_2D]);
    scene.exits(2, "clreplay validate d").says("Image_MetaData_0.txt").says("CL_MEM_OBJECT_IMAGE1D");
}

#[test]
fn a_source_that_builds_without_its_missing_header_is_tested() {
    let scene = with_dumps();
    scene.ok("mv complete/plain/* d && echo binary > d/DeviceBinary0.bin");
    scene.write("d/kernel.cl", format!("#include \"gone.h\"\n{}", scene.read("d/kernel.cl")));
    scene.ok("clreplay validate d").says("built without them");
    scene.edit("d/kernel.cl", "+ i", "- i");
    scene.exits(1, "clreplay validate d");
}

#[test]
fn a_binary_does_not_stand_in_for_a_source_that_no_header_could_mend() {
    dump_with_binaries("#include \"gone.h\"\nkernel void target() {\n").exits(3, "clreplay validate d");
}

#[test]
fn a_binary_does_not_stand_in_for_a_source_that_was_changed_after_the_dump() {
    let scene = dump_with_binaries("#include \"gone.h\"\nkernel void target(FROM_THE_HEADER a) {}\n");
    scene.ok("touch d/*/* && clreplay validate d").says("no edit of the source is tested");

    scene.ok("touch -d yesterday d/*/* && touch d/*/kernel.cl");
    scene.exits(3, "clreplay validate d").says("gone.h");
}

//! Intel's dumps, and the command line of its script.

use crate::support::{Scene, files_under};
use std::collections::BTreeSet;
use std::fs;

fn with_dumps() -> Scene {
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
    for (path, args) in report.each("path").iter().zip(report.each("args")) {
        let sums = scene.ok(&format!("md5sum {path}/Post/*")).out;
        let ours: BTreeSet<_> =
            args.as_array().unwrap().iter().map(|arg| arg["actual_hash"].as_str().unwrap()).collect();
        assert_eq!(ours, sums.lines().map(|line| &line[..32]).collect(), "{path}");
    }
    scene
        .ok("clreplay inspect complete && clreplay diff complete complete")
        .says("uint* b = NULL")
        .says("local memory, 64 bytes");
    assert_eq!(files_under(&scene.path("")), files);
}

#[test]
fn what_a_dump_lacks_is_named() {
    let scene = with_dumps();
    for command in ["validate", "inspect"] {
        scene.exits(2, &format!("clreplay {command} incomplete/clone_kernel")).says("Argument0.bin");
        scene.exits(2, &format!("clreplay {command} incomplete/host_write_only")).says("Pre/");
    }
    let lacking = [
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
    for (case, files, name) in lacking {
        scene
            .exits(
                2,
                &format!("rm -rf d && cp -r complete/{case} d && (cd d && rm -f */{files}) && clreplay validate d"),
            )
            .says(name);
    }
    scene
        .exits(2, "truncate -s -1 complete/odd_size/*/Post/*Arg_1* && clreplay validate complete/odd_size")
        .says("Arg_1");
    scene.exits(2, "printf x | dd conv=notrunc of=$(ls complete/same_buffer/*/Post/*Arg_1*) && clreplay validate complete/same_buffer");
    scene.exits(
        1,
        "printf x | dd conv=notrunc of=$(ls complete/plain/*/Post/*Arg_1*) && clreplay validate complete/plain",
    );
}

#[test]
fn every_text_file_may_have_been_through_windows_git_or_an_editor() {
    type Variation = fn(&str) -> Vec<u8>;
    let variations: [Variation; 7] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\0\n\0").into_bytes().into_iter().chain([0]).collect(),
        |text| (text.replace('\n', " \t\n") + "  ").into(),
        |text| format!("\n{}\r\n\n", text.replace('\n', "\n\n")).into(),
        |text| text.trim_end_matches(['\0', '\n', ' ']).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let expected = with_dumps().ok("clreplay validate complete --json").each("args");
    for vary in variations {
        let scene = with_dumps();
        let is_text = |path: &std::path::PathBuf| path.extension().is_some_and(|end| end == "txt" || end == "cl");
        for path in files_under(&scene.path("complete")).into_iter().filter(is_text) {
            fs::write(&path, vary(&fs::read_to_string(&path).unwrap())).unwrap();
        }
        assert_eq!(scene.ok("clreplay validate complete --json").each("args"), expected);
    }
}

#[test]
fn odd_names_stale_files_and_the_layout_of_2024() {
    let scene = with_dumps();
    let (name, folder) = ("k2_Arg_7_Buffer_9", "mes données/Replay/Enqueue_123456_k2_Arg_7_Buffer_9");
    for path in files_under(&scene.path("complete/null_buffer")) {
        let relative =
            path.strip_prefix(scene.path("complete/null_buffer/Enqueue_0_target")).unwrap().to_str().unwrap();
        if !relative.starts_with("SVM") {
            scene.write(
                &format!("{folder}/{}", relative.replace("0000_Kernel_target", &format!("123456_Kernel_{name}"))),
                fs::read(&path).unwrap(),
            );
        }
    }
    scene.edit(&format!("{folder}/kernel.cl"), "target", name);
    let more = [
        ("kernelName.txt", name),
        ("enqueueNumber.txt", "123456\0"),
        ("ArgumentDataTypes.txt", ""),
        ("Local0.txt", "64"),
        ("Local7.txt", "8"),
        ("Argument4.bin", "left"),
        ("Test/junk.bin", ""),
    ];
    more.iter().for_each(|(file, text)| scene.write(&format!("{folder}/{file}"), text));
    scene.ok("clreplay validate 'mes données' --strict").says("1 identical");
    scene.ok("clreplay inspect 'mes données'").says("Intel enqueue number 123456").says("b = NULL").omits(" 4  ");
}

#[test]
fn a_binary_stands_in_only_for_a_source_that_is_not_there() {
    let scene = Scene::with_case("cases from_binary");
    scene.ok("clreplay export c --format intel -o d && cd d/* && mv DeviceBinary0.bin DeviceBinary1.bin && echo junk > DeviceBinary0.bin");
    scene.ok("cd d/* && printf '\\0' > kernel.cl && clreplay validate . --strict");
    scene.ok("cd d/* && echo '#include \"gone.h\"' > kernel.cl && clreplay validate .").says("compiled form");
    scene.exits(3, "cd d/* && echo 'broken' > kernel.cl && clreplay validate .");
}

#[test]
fn import_export_and_accept() {
    let scene = with_dumps();
    scene.exits(2, "clreplay accept complete/plain").says("clreplay import");
    scene.ok("clreplay import complete -o ours && clreplay export ours --format intel -o theirs");
    scene.ok("clreplay validate ours theirs --strict && clreplay accept ours").says("30 identical");
    scene.ok("clreplay export complete/plain --format intel -o back && diff -r complete/plain/*/Post back/*/Post");
    scene.exits(2, "clreplay import incomplete -o none");
    assert!(!scene.path("none").exists());
    for (case, feature) in [
        ("sub_overlap", "sub-buffers"),
        ("include_dir", "header"),
        ("compile_link", "linked"),
        ("svm_list", "stored pointers"),
    ] {
        Scene::with_case(&format!("cases {case}")).exits(3, "clreplay export c --format intel -o d").says(feature);
    }
}

#[test]
fn the_scripts_flags_work_with_our_layer() {
    let scene = Scene::new();
    scene.ok("clreplay capture -o a --kernel_name scale -p sh -a -c 'scenes sequence' --all -k").says("1 identical");
    scene.ok("clreplay capture -o b -n 8 --program scenes --args sequence").says("1 identical");
    scene.ok("clreplay inspect b").says("dispatch 4, Intel enqueue number 8");
    scene.exits(4, "clreplay capture -n 1 -p scenes -a sequence");
}

/// The stand-in for `cliloader` shows its environment, and leaves a dump where Intel's layer would.
#[test]
fn intels_layer_gets_its_controls() {
    let scene = with_dumps();
    scene.write("loader", "#!/bin/sh\nenv | grep ^CLI_; echo \"ran $*\"; mkdir -p $CLI_DumpDir/Replay; cp -r complete/plain/* $CLI_DumpDir/Replay\n");
    let line = "chmod +x loader && CLI_CaptureReplayMinEnqueue=5 clreplay capture -o c --force --clioader ./loader -k target -p true -a -x";
    for _ in 0..2 {
        let outcome = scene.ok(line);
        outcome
            .says("CLI_CaptureReplay=1")
            .says("KernelName=target")
            .says("NumKernelEnqueuesCapture=1")
            .says("CLI_InitializeBuffers=1");
        outcome
            .says("CLI_AppendBuildOptions=-cl-kernel-arg-info")
            .says("ran true -x")
            .says("1 identical")
            .omits("MinEnqueue");
    }
    scene
        .ok("clreplay capture --intercept intel -n 3..7 --skip 2 --unique -- ./loader")
        .says("MinEnqueue=3")
        .says("MaxEnqueue=7")
        .says("Skip=2")
        .says("UniqueKernels=1");
    scene.exits(4, "clreplay capture -o c --force --intercept intel -- true");
    scene.exits(2, "clreplay capture -c ./loader -k 'a*' -- true").says("exact");
    scene.exits(2, "clreplay capture -o complete --force -c ./loader -- true").says("did not make");
}

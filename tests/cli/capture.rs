//! Selecting dispatches, getting into the application, and leaving it alone.

use crate::support::{Runtime, Scene, files_under, installed};

#[test]
fn selection_flags() {
    let scene = Scene::new();
    let expected = [
        ("", "0 1 3 4"),
        ("--unique -k scale", "1 3"),
        ("--all", "0 1 2 3 4 5 6"),
        ("-k scale", "1"),
        ("-k 's*'", "1 4"),
        ("-k fill -k shift", "0 4"),
        ("--regex '^s.*t$' --count all", "4 6"),
        ("-k scale --skip 1 --count 2", "2 3"),
        ("--all --skip 1", "2 3 5 6"),
        ("-n 2", "2"),
        ("-n 3..5", "3 4 5"),
        ("-n 2..6 -k shift", "4 6"),
        ("--enqueue_number 4..6", "2 3"),
    ];
    for (flags, numbers) in expected {
        scene.ok(&format!("clreplay capture {flags} -o c --force -- scenes sequence"));
        let taken: Vec<_> = scene.names_in("c").iter().map(|name| name[3..4].to_owned()).collect();
        assert_eq!(taken.join(" "), numbers, "{flags}");
    }
}

#[test]
fn rejected_dispatches_take_no_number() {
    assert_eq!(Scene::with_case("order rejected_first").names_in("c"), ["0000-target"]);
}

#[test]
fn says_why_nothing_was_captured() {
    let scene = Scene::new();
    scene.exits(4, "clreplay capture -- true").says("never got in");
    scene.exits(4, "clreplay capture -- scenes no_kernel").says("no kernel ran");
    scene.exits(4, "clreplay capture -k shfit -- scenes sequence").says("these ran: shift, ");
    scene.exits(4, "clreplay capture -n 99 -- scenes sequence").says("within -n");
    scene.exits(2, "clreplay capture -- ./absent").says("./absent");
    assert_eq!(scene.names_in(""), [""; 0]);
    scene.exits(4, "clreplay capture -k fill -k absent -o c -- scenes sequence").says("`absent`");
    assert_eq!(scene.names_in("c"), ["0000-fill"]);
}

#[test]
fn numbered_folders_and_force() {
    let scene = Scene::new();
    scene.ok("clreplay capture -- cases plain");
    scene.ok("clreplay capture -- cases include_dir").says("clreplay validate captures/002");
    scene.exits(2, "clreplay capture -o captures -- cases plain").says("--force");
    for mine in ["captures/notes.txt", "captures/002/0000-target/notes.txt", "captures/data/table.csv"] {
        scene.write(mine, "mine");
    }
    scene.exits(2, "clreplay capture -o captures --force -- ./absent");
    scene.exits(4, "clreplay capture -o captures --force -k typo -- cases plain").says("were not replaced");
    scene.ok("clreplay validate captures").says("2 identical");
    scene.ok("clreplay capture -o captures --force -- cases plain && clreplay validate captures").says("1 identical");
    assert_eq!(scene.ok("grep -rl mine captures | wc -l").out.trim(), "3");
    assert_eq!(scene.names_in("captures/002/0000-target"), ["notes.txt"]);
}

#[test]
fn passes_on_input_output_status_and_signals() {
    let scene = Scene::new();
    assert_eq!(scene.exits(7, "echo hello | clreplay capture -o c -- sh -c 'cat; cases plain; exit 7'").out, "hello\n");
    assert_eq!(
        scene.exits(5, "clreplay capture --validate -- sh -c 'cases plain; exit 7'").says("1 identical").out,
        ""
    );
    assert_eq!(scene.ok("clreplay capture --validate -- scenes sequence").out, scene.ok("scenes sequence").out);
    scene.exits(128 + 9, "clreplay capture -- sh -c 'kill -KILL $$'");
    scene
        .exits(42, "clreplay capture -- sh -c 'trap \"exit 42\" TERM; kill -TERM $PPID; while :; do sleep 0.05; done'");
    scene.exits(3, "nohup clreplay capture -- sh -c 'kill -HUP $$; exit 3'");
}

#[test]
fn queries_answer_as_without_the_layer() {
    for runtime in [Some(Runtime::pocl()), Runtime::intel()].into_iter().flatten() {
        let scene = Scene::on(&[runtime]);
        let bare = scene.ok("scenes queries").out;
        assert_eq!(scene.ok("clreplay capture -- scenes queries").out, bare);
        scene.ok("clreplay profile -- scenes queries").says(&bare);
    }
}

#[test]
fn new_buffers_are_zero_filled_unless_asked_not_to() {
    let scene = Scene::with_case("scenes recycled");
    scene.ok("clreplay export c --format raw -o raw && head -c 4096 /dev/zero | cmp - raw/*/arg0.before.bin");
    scene.ok("clreplay capture --no-zero-fill --keep-caches -o d -- sh -c 'scenes recycled && test -z \"$PYOPENCL_NO_CACHE\"'");
    let origins = scene.ok("clreplay inspect c d --json").each("origin");
    let flags: Vec<_> =
        origins.iter().flat_map(|origin| [&origin["zero_filled"], &origin["caches_disabled"]]).collect();
    assert_eq!(flags, [true, true, false, false]);
}

#[test]
fn cudas_loader_however_the_application_finds_it() {
    let (scene, loader) = (Scene::new(), need!(installed("cuda-loader"), "CUDA's loader").display().to_string());
    scene.exits(4, &format!("LD_LIBRARY_PATH={loader} clreplay capture --entrance layer -- cases plain"));
    scene.ok(&format!("cc $ROOT/examples/accumulate.c -o pinned -lOpenCL -Wl,--disable-new-dtags,-rpath,{loader}"));
    let library = "cc -shared -fPIC -Dmain=work $ROOT/examples/accumulate.c -o libwork.so -lOpenCL";
    scene.write("host.c", "int work(void);\nint main(void) { return work(); }");
    scene.ok(&format!("{library} -Wl,--enable-new-dtags,-rpath,{loader} && cc host.c -o host $PWD/libwork.so"));
    for line in [
        "clreplay capture --validate -k add_constants -- ./host".into(),
        format!("LD_LIBRARY_PATH={loader} clreplay capture --validate -- cases plain"),
        format!("LD_LIBRARY_PATH={loader} clreplay capture --validate -- cases dlopen_loader"),
        format!("clreplay capture --validate -- sh -c 'LD_LIBRARY_PATH={loader} cases plain'"),
        "clreplay capture --validate -k add_constants -- ./pinned".into(),
    ] {
        scene
            .ok(&format!("LD_DEBUG=files LD_DEBUG_OUTPUT=$PWD/loaded {line}"))
            .says("1 identical")
            .omits("version information");
        scene.ok(
            "grep -l 'init: .*clreplay_layer' loaded.* | xargs grep -q 'init: .*cuda-loader/libOpenCL' && rm loaded.*",
        );
    }
}

#[test]
fn pyopencls_wheel_with_its_own_loader() {
    let (scene, python) = (Scene::new(), need!(installed("python/bin/python"), "pyopencl's wheel"));
    scene.write(
        "app.py",
        "import numpy as np, pyopencl as cl, pyopencl.array as a\n\
        q = cl.CommandQueue(cl.create_some_context(False))\n\
        print((a.to_device(q, np.arange(5, dtype=np.float32)) * 2).get())\n",
    );
    let outcome = scene.ok(&format!("clreplay capture --all --validate -- {} app.py", python.display()));
    assert_eq!(outcome.says("1 dispatch: 1 identical").out, "[0. 2. 4. 6. 8.]\n");
}

#[test]
fn the_users_own_layers_and_preloads_stay() {
    let scene = Scene::new();
    scene.write("mine.c", "#include <stdio.h>\n\
        int clGetLayerInfo(unsigned name, size_t room, unsigned *out, size_t *size) { if (out) *out = 100; return name == 0x4240 ? 0 : -30; }\n\
        int clInitLayer(unsigned n, void *below, unsigned *count, void **table) { fputs(\"my layer\\n\", stderr); *count = n; *table = below; return 0; }\n");
    scene.ok("cc -shared -fPIC mine.c -o mine.so");
    let line = "OPENCL_LAYERS=$PWD/mine.so LD_PRELOAD=libm.so.6 clreplay capture --all -o c -- sh -c 'echo $LD_PRELOAD; order exec_after_wait'";
    let outcome = scene.ok(line);
    assert_eq!((outcome.err.matches("my layer").count(), scene.names_in("c").len()), (2, 2), "{outcome}");
    assert!(outcome.out.starts_with("libm.so.6:"));
}

#[test]
fn a_launcher_for_each_rank_shares_the_folder() {
    let scene = Scene::new();
    scene.ok("for rank in 0 1 2; do PMI_RANK=$rank clreplay capture -o c -- cases plain || exit; done");
    assert_eq!(scene.names_in("c"), ["rank0-0000-target", "rank1-0000-target", "rank2-0000-target"]);
    scene.exits(2, "PMI_RANK=1 clreplay capture -o c -- cases plain");
}

#[test]
fn a_crashing_kernel_leaves_a_reproducer() {
    let scene = Scene::new();
    scene.exits(128 + 11, "clreplay capture -o c -- scenes crash").says("inputs only");
    scene.exits(3, "clreplay validate c").says("crashed");
    scene.ok("clreplay inspect c").says("INCOMPLETE");
    scene.edit("c/0000-target/kernel.cl", "<< 16", "% 1024");
    scene.exits(2, "clreplay validate c").says("incomplete");
}

#[test]
fn what_cannot_be_replayed_is_named() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    for (case, cause) in
        [("pipe_argument", "a pipe"), ("system_pointer", "system-wide SVM"), ("device_enqueue", "device-side enqueue")]
    {
        scene.ok(&format!("clreplay capture -o {case} -- scenes {case}")).says(cause);
        assert!(scene.read(&format!("{case}/0000-target/capture.json")).contains(cause));
        scene.exits(3, &format!("clreplay validate {case}")).says(cause);
    }
    scene.ok("clreplay capture -o c -- cases from_binary").says("only a device binary");
    scene.switch_to(&[Runtime::pocl()]);
    scene.exits(3, "clreplay validate c").says("only a device binary");
}

#[test]
fn a_capture_names_no_folder_of_its_machine() {
    let scene = Scene::new();
    for case in ["cases include_dir", "programs include_computed", "programs include_relative"] {
        scene.ok(&format!("mkdir -p secret-home && TMPDIR=$PWD/secret-home clreplay capture -o c --force -- {case}"));
        for path in files_under(&scene.path("c")) {
            let text = format!("{}{}", path.display(), String::from_utf8_lossy(&std::fs::read(&path).unwrap()));
            assert!(!text.contains("secret-home") && !text.contains("cl-case"), "{path:?}");
        }
    }
}

#[test]
fn equal_memory_is_stored_once() {
    let scene = Scene::new();
    scene.ok("clreplay capture --all -o c -- bench iter 10 8");
    let kib: u32 = scene.ok("du -sk c | cut -f1").out.trim().parse().unwrap();
    assert!(kib < (8 + 11 + 1) * 1024, "{kib} KiB");
    scene.ok("cp -r c/0007-target alone && rm -r c && clreplay validate alone");
}

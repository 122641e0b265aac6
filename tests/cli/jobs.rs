//! Several dispatches at once.

use crate::support::{Scene, check_each, without_times};

const LAUNCH: &str = "--global 8 --arg x=range:1..8";

/// Saves a dispatch of a kernel with this body as `c/<folder>`. A longer program starts earlier.
fn add(scene: &Scene, folder: &str, body: &str, length: usize) {
    let padding = " ".repeat(length);
    scene.write("k.cl", format!("kernel void k(global float *x) {{\nint i = get_global_id(0);\n{body}\n}}{padding}\n"));
    scene.ok(&format!("clreplay run k.cl {LAUNCH} -o c/{folder}"));
}

/// Two programs, with three dispatches in `a` and two in `b`.
fn two_programs() -> Scene {
    let scene = Scene::new();
    add(&scene, "a1", "x[i] *= 3;", 0);
    add(&scene, "b1", "if (i > 2) x[i] += 5;", 100);
    scene.ok("cp -r c/a1 c/a2 && cp -r c/a1 c/a3 && cp -r c/b1 c/b2");
    scene
}

#[test]
fn the_output_is_that_of_one_worker_with_prints_a_crash_and_a_failed_build_in_their_places() {
    let scene = Scene::new();
    add(&scene, "1", r#"x[i] += 1; if (i == 0) printf("the first\n");"#, 0);
    add(&scene, "2", "x[i] += 2;", 100);
    add(&scene, "3", r#"x[i] += 3; if (i == 0) printf("the third\n");"#, 200);
    add(&scene, "4", "x[i] += 4;", 300);
    add(&scene, "5", "x[i] += 5;", 400);
    scene.edit("c/2/0000-k/kernel.cl", "x[i] += 2;", "x[i + (1L << 44)] = 2;");
    scene.edit("c/4/0000-k/kernel.cl", "+= 4", "+= 40");
    scene.edit("c/5/0000-k/kernel.cl", "+= 5", "+= five");

    // A build log names a temporary file, and PoCL may crash before it tells of the kernel's start.
    let with = |jobs| scene.ok(&format!("clreplay validate c -j {jobs} | grep -v -e undeclared -e crashed")).out;
    assert_eq!(with(3), with(1));

    let together = scene.exits(3, "clreplay validate c -j 3 2>&1").out;
    let marks = ["the first", "c/1/", "c/2/", "crashed", "the third", "c/3/", "c/4/", "c/5/"];
    assert!(marks.map(|mark| together.find(mark).expect(mark)).is_sorted(), "{together}");
    let verdicts = scene.exits(3, "clreplay validate c -j 3 --json").each("verdict");
    assert_eq!(verdicts, ["identical", "error", "identical", "different", "error"]);
}

#[test]
fn programs_are_built_at_the_same_time_and_each_once() {
    let scene = two_programs();
    scene.ok(&format!("{} clreplay validate c -j 4 --json", scene.pretending("meet"))).assert_all_identical();
    assert_eq!(scene.read("arrivals").len(), 2);
    assert_eq!(scene.read("builds").len(), 2);
}

#[test]
fn check_coverage_and_auto_work_at_the_same_time_and_find_what_one_worker_finds() {
    let scene = two_programs();
    scene.edit("c/a2/0000-k/kernel.cl", "x[i] *= 3;", "x[i] = x[i] / 0.33333334f;");
    check_each(["check --only bounds,nan", "coverage --mutants", "validate --tolerance auto"], |command| {
        scene.ok("rm -f arrivals");
        let together = scene.ok(&format!("{} clreplay {command} c -j 2 --json", scene.pretending("meet")));
        let alone = scene.ok(&format!("clreplay {command} c -j 1 --json"));
        assert_eq!(without_times(together.json()), without_times(alone.json()));
    });
}

#[test]
fn a_failure_that_our_own_load_may_have_caused_is_no_verdict_and_is_told() {
    let scene = two_programs();
    let causes = [("refuse", "CL_DEVICE_NOT_AVAILABLE"), ("slow", "timed out"), ("kill", "SIGKILL")];
    check_each(causes, |(pretence, cause)| {
        scene.ok("rm -f arrivals");
        let outcome =
            scene.ok(&format!("{} clreplay validate c -j 2 --strict --timeout 5 --json", scene.pretending(pretence)));
        assert_eq!(outcome.each("verdict"), ["identical"; 5]);
        let note = outcome.dispatches()[0]["notes"][0].to_string();
        assert!(note.contains("it ran again alone") && note.contains(cause), "{note}");
    });
}

#[test]
fn a_quick_kernel_that_has_hung_once_fails_though_it_ends_alone() {
    let scene = two_programs();
    let outcome = scene.exits(3, &format!("{} clreplay validate c -j 2 --timeout 8", scene.pretending("hang")));
    outcome.says("timed out").says("it hangs only at times").says("3 identical, 2 error");
}

#[test]
fn a_kernel_that_hangs_alone_too_fails_by_itself() {
    let scene = two_programs();
    scene.edit("c/a1/0000-k/kernel.cl", "x[i] *= 3;", "while (((volatile global float *)x)[i] > 0);");
    let outcome = scene.exits(3, "clreplay validate c -j 2 --timeout 1 --json");
    outcome.says("timed out").omits("ran again alone");
    assert_eq!(outcome.each("verdict"), ["error", "identical", "identical", "identical", "identical"]);
}

#[test]
fn shards_by_program_keep_each_program_whole() {
    let scene = two_programs();
    let folders = |flags: &str| {
        let paths = scene.ok(&format!("clreplay validate c {flags} --json")).each("path");
        Vec::from_iter(paths.iter().map(|path| path.as_str().unwrap()[2..4].to_owned()))
    };
    // One machine's edit must not move a dispatch.
    scene.edit("c/a2/0000-k/kernel.cl", "x[i]", " x[i]");

    assert_eq!(folders("--shard 1/2 --shard-by program"), ["a1", "a2", "a3"]);
    assert_eq!(folders("--shard 2/2 --shard-by program"), ["b1", "b2"]);
    assert_eq!(folders("--shard 2/2"), ["a2", "b1"]);
    scene.exits(2, "clreplay validate c --shard-by program").says("--shard");
    scene.exits(2, "clreplay validate c -j 0").says("--jobs");
}

#[test]
fn todays_source_is_read_once_for_each_set_of_options() {
    let scene = two_programs();
    scene.write("factor.h", "#ifndef FACTOR\n#define FACTOR 3\n#endif\n");
    scene.write("new.cl", "#include \"factor.h\"\nkernel void k(global float *x) { x[get_global_id(0)] *= FACTOR; }");
    scene.ok(&format!("clreplay run new.cl {LAUNCH} -D FACTOR=7 -o c/c1"));

    let outcome = scene.exits(1, "clreplay -v validate c --source new.cl -j 2 --json");
    assert_eq!(outcome.each("verdict"), ["identical", "identical", "identical", "different", "different", "identical"]);
    assert_eq!(outcome.err.matches("reading today's source").count(), 2);
}

//! A device binary is captured as the program that made it, within a process and across runs.

use crate::support::{Outcome, Runtime, Scene, check_each, files_under, tool};

const NO_SOURCE: &str = "only a device binary";
/// The exit code of a case that the runtime lacks a feature for.
const UNSUPPORTED: i32 = 77;
const SOURCE: &str = "#include \"factor.h\"
kernel void target(global const uint *in, global uint *out) { uint i = get_global_id(0); out[i] = in[i] * FACTOR + i; }
";
/// Code that no runtime here compiles, so that it changes no binary.
const FOR_ANOTHER_DEVICE: &str = "#ifdef ANOTHER_DEVICE\nkernel void other(global int *out) {}\n#endif\n";

/// Captures and replays each case of `binaries`, and returns those that the runtime cannot run.
fn check_cases(scene: &Scene) -> Vec<String> {
    let mut skipped = Vec::new();
    check_each(scene.ok("binaries --list").out.lines(), |case| {
        let devices = if case == "two_devices" { "POCL_DEVICES='pthread basic'" } else { "" };
        let capture = format!("{devices} CLREPLAY_SOURCE_STORE=off clreplay capture --all -o c/{case}");
        let outcome = scene.attempt(&format!("{capture} -- binaries {case}"));
        if outcome.code == UNSUPPORTED {
            skipped.push(case.to_owned());
            return;
        }
        assert_eq!(outcome.code, 0, "{outcome}");
        outcome.omits(NO_SOURCE);
    });

    assert_eq!(scene.ok("find c -name kernel.bin").out, "");
    scene.attempt("clreplay validate c --json").assert_all_identical();
    skipped
}

#[test]
fn a_process_on_pocl_knows_its_own_binaries() {
    assert_eq!(check_cases(&Scene::new()), ["built_library", "specialized_spirv"]);
}

#[test]
fn a_process_on_intel_knows_its_own_binaries() {
    let scene = Scene::on(&[need!(Runtime::intel(), "Intel's runtime")]);
    need!(tool("llvm-spirv-15"), "llvm-spirv-15");
    assert_eq!(check_cases(&scene), ["two_devices"]);
}

#[test]
fn the_stand_in_sees_binaries_too() {
    let scene = Scene::new();
    scene.ok("clreplay capture --entrance stand-in -o c -- binaries another_context").omits(NO_SOURCE);
    assert!(scene.read("c/0000-target/capture.json").contains("-DFACTOR=7"));
}

/// A scene with the files that `cached` builds.
fn with_sources() -> Scene {
    let scene = Scene::new();
    scene.write("k.cl", SOURCE);
    scene.write("include/factor.h", "#define FACTOR 3\n");
    scene
}

/// Fills the application's cache in a run that captures nothing.
#[track_caller]
fn fill_cache(scene: &Scene, variables: &str) {
    scene.exits(4, &format!("{variables} clreplay capture -o nothing -- cached fill"));
}

#[track_caller]
fn capture_from_cache(scene: &Scene, variables: &str) -> Outcome {
    scene.ok(&format!("{variables} clreplay capture --force -o c -- cached use"))
}

#[test]
fn a_cached_binary_gets_the_source_and_headers_of_its_build() {
    let oclgrind = need!(Runtime::oclgrind(), "Oclgrind");
    let scene = with_sources();
    fill_cache(&scene, "");
    scene.write("k.cl", "edited since");
    scene.write("include/factor.h", "#define FACTOR 4\n");

    capture_from_cache(&scene, "").omits(NO_SOURCE);
    assert_eq!(scene.read("c/0000-target/kernel.cl"), SOURCE);
    scene.switch_to(&[oclgrind]);
    scene.attempt("clreplay validate c --json").assert_all_identical();
}

#[test]
fn a_binary_from_an_uncaptured_run_gets_one_warning_whose_remedy_works() {
    let scene = with_sources();
    scene.ok("cached fill");
    let outcome = scene.ok("clreplay capture -o first -- sh -c 'cached use && cases from_binary'");
    assert_eq!(outcome.says("cache cleared").err.matches(NO_SOURCE).count(), 1);

    scene.ok("rm k.bin && clreplay capture -o second -- cached fill_and_use").omits(NO_SOURCE);
    capture_from_cache(&scene, "").omits(NO_SOURCE);
}

#[test]
fn a_binary_with_one_more_byte_is_another_binary() {
    let scene = with_sources();
    fill_cache(&scene, "");
    scene.ok("printf x >> k.bin");
    capture_from_cache(&scene, "").says(NO_SOURCE);
}

#[test]
fn a_profile_records_sources_too() {
    let scene = with_sources();
    scene.ok("clreplay profile -- cached fill_and_use");
    capture_from_cache(&scene, "").omits(NO_SOURCE);
}

/// A scene in which `k.cl` and `other.cl` make the same binary.
fn with_two_sources_for_one_binary(runtime: Runtime) -> Scene {
    let scene = with_sources();
    scene.switch_to(&[runtime]);
    scene.write("other.cl", format!("{SOURCE}{FOR_ANOTHER_DEVICE}"));
    scene
}

#[test]
fn a_binary_that_two_sources_made_in_one_process_gets_neither() {
    let scene = with_two_sources_for_one_binary(need!(Runtime::oclgrind(), "Oclgrind"));
    let outcome = scene.ok("CLREPLAY_SOURCE_STORE=off clreplay capture -o c -- cached fill_twice_and_use");
    scene.ok("cmp first.bin k.bin");
    outcome.says(NO_SOURCE);
}

#[test]
fn a_binary_that_two_runs_made_of_two_sources_gets_one_only_in_those_runs() {
    let scene = with_two_sources_for_one_binary(need!(Runtime::oclgrind(), "Oclgrind"));
    fill_cache(&scene, "");
    scene.ok("mv k.bin first.bin && mv other.cl k.cl");

    scene.ok("clreplay capture -o second -- cached fill_and_use && cmp first.bin k.bin").omits(NO_SOURCE);
    assert!(scene.read("second/0000-target/kernel.cl").ends_with(FOR_ANOTHER_DEVICE));
    capture_from_cache(&scene, "").says(NO_SOURCE);
}

#[test]
fn the_store_is_private_and_where_the_variables_say() {
    let places = [
        ("CLREPLAY_SOURCE_STORE=moved", "moved"),
        ("CLREPLAY_SOURCE_STORE= XDG_CACHE_HOME=$PWD/caches", "caches/clreplay"),
        ("CLREPLAY_SOURCE_STORE= XDG_CACHE_HOME= HOME=$PWD", ".cache/clreplay"),
    ];
    check_each(places, |(variables, folder)| {
        let scene = with_sources();
        fill_cache(&scene, &format!("umask 0; {variables}"));
        assert_eq!(files_under(&scene.path(folder)).len(), 1);
        assert_eq!(scene.ok(&format!("find {folder} -perm /077")).out, "");
    });
}

#[test]
fn a_store_that_is_off_is_neither_written_nor_read() {
    const OFF: &str = "CLREPLAY_SOURCE_STORE=off XDG_CACHE_HOME=$PWD/caches";
    let scene = with_sources();
    fill_cache(&scene, OFF);
    scene.ok("test ! -e off && test ! -e caches/clreplay");

    fill_cache(&scene, "CLREPLAY_SOURCE_STORE=caches/clreplay");
    capture_from_cache(&scene, OFF).says(NO_SOURCE);
}

#[test]
fn a_damaged_or_open_store_gives_no_source() {
    const STORE: &str = "CLREPLAY_SOURCE_STORE=store";
    let damages = [
        "sed -i 's/FACTOR 3/FACTOR 4/' store/*/*/*",
        "entry=$(echo store/*/*/*) && rm $entry && mkfifo -m 600 $entry",
        "chmod g+w store/*/*/*",
        "chmod g+w store/*",
    ];
    let scene = with_sources();
    check_each(damages, |damage| {
        scene.ok("rm -rf store");
        fill_cache(&scene, STORE);
        capture_from_cache(&scene, STORE).omits(NO_SOURCE);

        scene.ok(damage);
        capture_from_cache(&scene, STORE).says(NO_SOURCE);
    });
}

#[test]
fn a_store_that_cannot_be_written_costs_the_run_nothing() {
    let scene = with_sources();
    scene.write("file", "mine");
    scene.ok("CLREPLAY_SOURCE_STORE=file clreplay capture -o c -- cached fill_and_use").omits(NO_SOURCE);
    assert_eq!(scene.read("file"), "mine");
}

#[test]
fn a_limit_on_the_size_of_files_does_not_kill_the_application() {
    let scene = with_sources();
    scene.switch_to(&[need!(Runtime::oclgrind(), "Oclgrind")]);
    scene.write("k.cl", format!("{SOURCE}{}", " ".repeat(1 << 20)));

    let application = "sh -c 'ulimit -f 512 && cached fill'";
    scene.exits(4, &format!("CLREPLAY_SOURCE_STORE=store clreplay capture -o c -- {application}"));
    assert!(scene.path("k.bin").exists());
    assert!(files_under(&scene.path("store")).is_empty());
}

//! Getting into an application that does not use the system's loader.

use crate::support::{Runtime, Scene, installed};

/// The folder with CUDA's `libOpenCL`.
fn cudas_loader() -> Option<String> {
    Some(installed("cuda-loader")?.display().to_string())
}

/// Demands that the line captures one dispatch, in a process that has both the layer and CUDA's loader.
#[track_caller]
fn assert_captured_through_cudas_loader(scene: &Scene, line: &str) {
    let outcome = scene.ok(&format!("LD_DEBUG=files LD_DEBUG_OUTPUT=$PWD/loaded {line}"));
    outcome.says("1 identical").omits("version information");
    scene.ok("grep -l 'init: .*clreplay_layer' loaded.* | xargs grep -q 'init: .*cuda-loader/libOpenCL'");
}

#[test]
fn cudas_loader_ignores_a_layer() {
    let loader = need!(cudas_loader(), "CUDA's loader");
    Scene::new().exits(4, &format!("LD_LIBRARY_PATH={loader} clreplay capture --entrance layer -- cases plain"));
}

#[test]
fn cudas_loader_on_the_search_path() {
    let loader = need!(cudas_loader(), "CUDA's loader");
    let line = format!("LD_LIBRARY_PATH={loader} clreplay capture --validate -- cases plain");
    assert_captured_through_cudas_loader(&Scene::new(), &line);
}

#[test]
fn cudas_loader_through_dlopen() {
    let loader = need!(cudas_loader(), "CUDA's loader");
    let line = format!("LD_LIBRARY_PATH={loader} clreplay capture --validate -- cases dlopen_loader");
    assert_captured_through_cudas_loader(&Scene::new(), &line);
}

#[test]
fn cudas_loader_from_a_start_script() {
    let loader = need!(cudas_loader(), "CUDA's loader");
    let line = format!("clreplay capture --validate -- sh -c 'LD_LIBRARY_PATH={loader} cases plain'");
    assert_captured_through_cudas_loader(&Scene::new(), &line);
}

#[test]
fn cudas_loader_on_the_programs_run_path() {
    let loader = need!(cudas_loader(), "CUDA's loader");
    let scene = Scene::new();
    scene.ok(&format!("cc $ROOT/examples/accumulate.c -o pinned -lOpenCL -Wl,--disable-new-dtags,-rpath,{loader}"));

    assert_captured_through_cudas_loader(&scene, "clreplay capture --validate -k add_constants -- ./pinned");
}

#[test]
fn cudas_loader_on_a_librarys_run_path() {
    let loader = need!(cudas_loader(), "CUDA's loader");
    let scene = Scene::new();
    let library = "cc -shared -fPIC -Dmain=work $ROOT/examples/accumulate.c -o libwork.so -lOpenCL";
    scene.ok(&format!("{library} -Wl,--enable-new-dtags,-rpath,{loader}"));
    scene.write("host.c", "int work(void);\nint main(void) { return work(); }");
    scene.ok("cc host.c -o host $PWD/libwork.so");

    assert_captured_through_cudas_loader(&scene, "clreplay capture --validate -k add_constants -- ./host");
}

#[test]
fn cudas_loader_behind_a_script_that_replaces_the_preloaded_libraries() {
    let loader = need!(cudas_loader(), "CUDA's loader");
    for case in ["plain", "dlopen_loader"] {
        let script = format!("sh -c 'LD_PRELOAD=libm.so.6 cases {case}'");
        let line = format!("LD_LIBRARY_PATH={loader} clreplay capture --validate -- {script}");
        assert_captured_through_cudas_loader(&Scene::new(), &line);
    }
}

#[test]
fn cudas_loader_behind_a_plugin_that_prefers_its_own_libraries() {
    let loader = need!(cudas_loader(), "CUDA's loader");
    let scene = Scene::new();
    scene.ok("cc -shared -fPIC -Dmain=work $ROOT/examples/accumulate.c -o plugin.so -lOpenCL");
    let work = r#"dlsym(dlopen("./plugin.so", RTLD_LAZY | RTLD_DEEPBIND), "work")"#;
    scene.write("host.c", format!("#include <dlfcn.h>\nint main(void) {{ return ((int (*)(void)){work})(); }}"));
    scene.ok("cc -D_GNU_SOURCE host.c -o host -ldl");

    let line = format!("LD_LIBRARY_PATH={loader} clreplay capture --validate -k add_constants -- ./host");
    assert_captured_through_cudas_loader(&scene, &line);
}

#[test]
fn a_vendors_library_ahead_of_cudas_loader_stays_in_use() {
    let loader = need!(cudas_loader(), "CUDA's loader");
    let scene = with_vendors_library("libOpenCL.so.1");
    scene.write("app.c", OPENING_IT);
    scene.ok("cc app.c -o app -ldl");

    let line = format!("LD_LIBRARY_PATH=lib:{loader} clreplay capture -- ./app libOpenCL.so.1");
    assert_reaches_the_vendor(&scene, &line);
}

const PYOPENCL_APPLICATION: &str = "
import numpy as np, pyopencl as cl, pyopencl.array as a
q = cl.CommandQueue(cl.create_some_context(False))
print((a.to_device(q, np.arange(5, dtype=np.float32)) * 2).get())
";

#[test]
fn pyopencls_wheel_with_its_own_loader() {
    let python = need!(installed("python/bin/python"), "pyopencl's wheel");
    let scene = Scene::new();
    scene.write("app.py", PYOPENCL_APPLICATION);

    let outcome = scene.ok(&format!("clreplay capture --all --validate -- {} app.py", python.display()));
    outcome.says("1 dispatch: 1 identical");
    assert_eq!(outcome.out, "[0. 2. 4. 6. 8.]\n");
}

#[test]
fn cudas_loader_opened_by_its_path() {
    let loader = need!(cudas_loader(), "CUDA's loader");
    let line = format!("OPENCL_LIBRARY={loader}/libOpenCL.so.1 clreplay capture --all --validate -- dlopen_app");
    assert_captured_through_cudas_loader(&Scene::new(), &line);
}

#[test]
fn a_loader_that_takes_layers_and_is_opened_by_the_application_records_once() {
    Scene::new().ok("clreplay capture --all --validate -- dlopen_app").says("1 dispatch: 1 identical");
}

#[test]
fn a_driver_that_is_opened_with_no_loader_is_captured() {
    let scene = need!(with_oclgrind_and_no_loader(), "Oclgrind");
    scene.ok("cp -L libOpenCL.so.1 libvendor.so");
    let line = "OPENCL_LIBRARY=$PWD/libvendor.so clreplay capture --all --validate -- dlopen_app";
    scene.ok(line).says("1 dispatch: 1 identical");
}

/// A scene whose folder has Oclgrind as `libOpenCL`. That library calls its own exported functions.
fn with_oclgrind_and_no_loader() -> Option<Scene> {
    let Runtime(driver) = Runtime::oclgrind()?;
    let scene = Scene::new();
    scene.ok(&format!("ln -s {} libOpenCL.so.1", driver.replace("-icd.so", ".so")));
    Some(scene)
}

#[test]
fn a_vendors_own_references_to_an_event_are_not_taken_for_the_applications() {
    let scene = need!(with_oclgrind_and_no_loader(), "Oclgrind");
    scene.ok("LD_LIBRARY_PATH=$PWD clreplay capture -o c -- order gated_event").says("captured 1 dispatch");
}

#[test]
fn a_task_is_recorded_once_though_the_vendor_makes_a_range_of_it() {
    let scene = need!(with_oclgrind_and_no_loader(), "Oclgrind");
    let outcome = scene.ok("LD_LIBRARY_PATH=$PWD clreplay capture --all -o c -- cases task");
    assert_eq!(scene.names_in("c"), ["0000-target"], "{outcome}");
    assert!(scene.read("c/0000-target/capture.json").contains("Oclgrind"));
}

const VENDORS_LIBRARY: &str = "
int vendors_number = 5;
int vendors_function(void) { return 6; }
int clGetPlatformIDs(unsigned room, void **platforms, unsigned *count) { *count = 7; return 0; }
";

const LINKED_WITH_IT: &str = r#"
#include <stdio.h>
extern int vendors_number;
int vendors_function(void), clGetPlatformIDs(unsigned, void **, unsigned *);
int main(void) {
    unsigned count = 0;
    clGetPlatformIDs(0, NULL, &count);
    printf("%d %d %u\n", vendors_number, vendors_function(), count);
    return 0;
}
"#;

const OPENING_IT: &str = r#"
#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char **argv) {
    void *library = dlopen(argv[1], RTLD_NOW);
    int *number = dlsym(library, "vendors_number"), (*function)(void) = dlsym(library, "vendors_function");
    int (*get_platforms)(unsigned, void **, unsigned *) = dlsym(library, "clGetPlatformIDs");
    if (dlerror() || dlsym(library, "clSVMAlloc") || !dlerror()) return 1;

    unsigned count = 0;
    get_platforms(0, NULL, &count);
    printf("%d %d %u\n", *number, function(), count);
    return 0;
}
"#;

const SONAMES: [&str; 3] = ["libOpenCL.so.1", "libOpenCL.so", "libmali.so.1"];

/// A scene with a vendor's library under this name, in the folder `lib`.
fn with_vendors_library(soname: &str) -> Scene {
    let scene = Scene::new();
    scene.write("vendor.c", VENDORS_LIBRARY);
    scene.ok(&format!("mkdir lib && cc -shared -fPIC vendor.c -Wl,-soname,{soname} -o lib/{soname}"));
    scene
}

#[track_caller]
fn assert_reaches_the_vendor(scene: &Scene, line: &str) {
    let outcome = scene.exits(4, line);
    assert_eq!(outcome.out, "5 6 7\n", "{outcome}");
}

#[test]
fn a_vendors_library_on_the_run_path_keeps_all_its_symbols() {
    for soname in SONAMES {
        let scene = with_vendors_library(soname);
        scene.write("app.c", LINKED_WITH_IT);
        scene.ok(&format!("cc app.c lib/{soname} -Wl,-z,now,--enable-new-dtags,-rpath,$PWD/lib -o app"));
        assert_reaches_the_vendor(&scene, "clreplay capture -- ./app");
    }
}

#[test]
fn a_vendors_library_that_is_opened_keeps_its_symbols_and_gains_none() {
    for soname in SONAMES {
        let scene = with_vendors_library(soname);
        scene.write("app.c", OPENING_IT);
        scene.ok("cc app.c -o app -ldl");
        assert_reaches_the_vendor(&scene, &format!("LD_LIBRARY_PATH=$PWD/lib clreplay capture -- ./app {soname}"));
    }
}

#[test]
fn a_vendors_library_behind_a_plugin_stays_in_use() {
    let scene = with_vendors_library("libmali.so.1");
    scene.write("plugin.c", LINKED_WITH_IT);
    scene.ok("cc -shared -fPIC -Dmain=work plugin.c lib/libmali.so.1 -Wl,-rpath,$PWD/lib -o plugin.so");
    let host = r#"int main(void) { return ((int (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "work"))(); }"#;
    scene.write("host.c", format!("#include <dlfcn.h>\n{host}"));
    scene.ok("cc host.c -o host -ldl");

    assert_reaches_the_vendor(&scene, "clreplay capture -- ./host");
}

#[test]
fn a_sanitizer_still_finds_the_functions_that_come_after_its_own() {
    let scene = Scene::new();
    scene.ok("cc -fsanitize=address $ROOT/examples/accumulate.c -o checked -lOpenCL");
    scene
        .ok("ASAN_OPTIONS=detect_leaks=0 clreplay capture --validate -k add_constants -- ./checked")
        .says("1 identical");
}

#[test]
fn a_sanitizer_starts_behind_a_script_that_sets_its_options() {
    let scene = Scene::new();
    scene.ok("cc -fsanitize=address $ROOT/examples/accumulate.c -o checked -lOpenCL");
    scene.ok("clreplay capture -k add_constants -- sh -c 'ASAN_OPTIONS=detect_leaks=0 ./checked'");
}

#[test]
fn a_sanitizer_sees_no_race_between_the_application_and_a_recording() {
    let scene = Scene::new();
    scene.ok("cc -fsanitize=thread $ROOT/examples/accumulate.c -o checked -lOpenCL");
    // ThreadSanitizer needs fixed addresses on recent kernels, and a container may forbid those.
    let runs_alone = scene.attempt("setarch -R ./checked && echo is-clean").out.contains("is-clean");
    need!(runs_alone.then_some(()), "a ThreadSanitizer that runs");

    scene.ok("clreplay capture --all -- setarch -R ./checked").omits("ThreadSanitizer");
}

//! Getting into an application that does not use the system's loader.

use crate::support::{Scene, installed};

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

//! `validate --explain` names the cause of a failure, and none that it cannot show.

mod changes;
mod compilers;
mod unchanged;

use crate::support::{Runtime, Scene};
use serde_json::Value;

const ON_64_NUMBERS: &str = "--global 64 --local 16 --arg x=range:64";

/// A kernel on `x`, whose `body` begins on line 3.
fn kernel(ty: &str, body: &str) -> String {
    format!("kernel void k(global {ty} *x) {{\nint i = get_global_id(0);\n{body}\n}}\n")
}

/// Runs `k.cl` into the capture `c`.
fn captured_on(runtime: &Runtime, source: &str, flags: &str) -> Scene {
    let scene = Scene::on(std::slice::from_ref(runtime));
    scene.write("k.cl", source);
    scene.ok(&format!("clreplay run k.cl -o c {flags}"));
    scene
}

struct Cause(Value);

impl Cause {
    /// That of the first dispatch of `c`.
    #[track_caller]
    fn of(scene: &Scene, status: i32, flags: &str) -> Self {
        let report = scene.exits(status, &format!("clreplay validate c --explain --json {flags}")).json();
        Self(report["dispatches"][0]["cause"].clone())
    }

    #[track_caller]
    fn has(self, field: &str, value: impl Into<Value>) -> Self {
        assert_eq!(self.0[field], value.into(), "{:#}", self.0);
        self
    }

    #[track_caller]
    fn is(self, kind: &str) -> Self {
        self.has("kind", kind)
    }

    #[track_caller]
    fn says(self, words: &str) -> Self {
        assert!(self.0["message"].as_str().unwrap().contains(words), "{:#}", self.0);
        self
    }

    #[track_caller]
    fn never_says(self, words: &str) -> Self {
        assert!(!self.0["message"].as_str().unwrap().contains(words), "{:#}", self.0);
        self
    }
}

#[test]
fn a_dispatch_that_passes_has_no_cause() {
    let scene = Scene::with_kernel(&kernel("int", "x[i] += 1;"), ON_64_NUMBERS);
    assert!(Cause::of(&scene, 0, "").0.is_null());
}

#[test]
fn a_dispatch_that_reaches_no_device_has_an_unknown_cause() {
    let scene = Scene::with_kernel(&kernel("int", "x[i] += 1;"), ON_64_NUMBERS);
    Cause::of(&scene, 3, "--device gpu").is("unknown").says("no device matches");
}

#[test]
fn experiments_do_not_repeat_what_the_kernel_prints() {
    let scene = Scene::with_kernel(&kernel("int", "if (i == 0) printf(\"hello\\n\");\nx[i] += 1;"), ON_64_NUMBERS);
    scene.edit("k.cl", "+= 1", "+= 2");
    assert_eq!(scene.exits(1, "clreplay validate c --source k.cl --explain").err.matches("hello").count(), 1);
}

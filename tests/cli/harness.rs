//! The checks that the other tests rely on can fail.

use crate::support::{Scene, check_each};
use std::env;
use std::process::Stdio;

const WORKERS_PANIC: &str = "thread 'main' panicked at format/src/chunk.rs:1:1:";

/// A line whose process panics through Rust's own hook: this executable, running the next test.
fn panicking_line() -> String {
    let tests = env::current_exe().unwrap();
    format!("PANIC_ON_REQUEST=1 {} --nocapture --exact harness::a_real_panic_fails_a_test", tests.display())
}

#[test]
#[should_panic(expected = "a process panicked")]
fn a_real_panic_fails_a_test() {
    assert!(env::var_os("PANIC_ON_REQUEST").is_none(), "the panic that PANIC_ON_REQUEST asks for");
    Scene::on(&[]).attempt(&panicking_line());
}

#[test]
#[should_panic(expected = "a process panicked")]
fn a_panic_that_is_sent_to_null_fails_a_test() {
    Scene::on(&[]).attempt(&format!("{} >/dev/null 2>&1", panicking_line()));
}

#[test]
#[should_panic(expected = "a process panicked")]
fn a_panic_that_is_sent_to_a_file_fails_a_test() {
    Scene::on(&[]).attempt(&format!("{} >log 2>&1", panicking_line()));
}

#[test]
#[should_panic(expected = "a process panicked")]
fn a_panic_in_a_bare_command_fails_a_test() {
    let scene = Scene::on(&[]);
    scene.command(&panicking_line()).stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
}

#[test]
#[should_panic(expected = "a process panicked")]
fn a_panic_on_standard_output_fails_a_test() {
    Scene::on(&[]).attempt(&format!("echo \"{WORKERS_PANIC}\""));
}

#[test]
#[should_panic(expected = "a process panicked")]
fn a_panic_under_a_preload_of_the_tests_own_fails_it() {
    Scene::on(&[]).attempt(&format!("LD_PRELOAD=libm.so.6 {}", panicking_line()));
}

#[test]
#[cfg(debug_assertions)]
#[should_panic(expected = "a process panicked")]
fn a_panic_that_the_layer_reports_fails_a_test() {
    Scene::new().attempt("CLREPLAY_TEST_PANIC=1 clreplay capture -- cases plain 2>/dev/null");
}

#[test]
#[should_panic(expected = "failing cases: 1; 3")]
fn every_failing_case_is_named() {
    check_each(1..=4, |number| assert_eq!(number % 2, 0));
}

#[test]
#[should_panic(expected = "no case")]
fn having_no_case_fails_a_test() {
    check_each(0..0, drop);
}

//! The diagnostic log.

use super::application::Application;
use super::launcher::launch;
use clreplay_protocol::{LOG_VARIABLE, SESSION_VARIABLE, Selection, Session, Settings};
use std::ffi::CString;
use std::path::PathBuf;

fn first_only() -> Settings {
    Settings { selection: Selection { count: Some(1), ..Selection::default() }, ..Settings::default() }
}

fn dispatch_three_times() {
    let app = Application::start();
    for _ in 0..3 {
        app.dispatch();
    }
    app.finish();
}

#[test]
fn nothing_is_logged_unless_the_launcher_asks() {
    assert_eq!(launch(first_only(), &[], dispatch_three_times).log(), "");
}

#[test]
fn the_log_follows_a_capture_step_by_step() {
    let log = launch(first_only(), &[LOG_VARIABLE], dispatch_three_times).log();
    let steps = [
        "entered as a loader's layer",
        "is built from source (headers: 0) with options `-DSIZE=64`",
        "kernel `add` is created",
        "dispatch 0 of `add` (enqueue 0, global 64 local 1) is selected",
        "dispatch 0: stored 64 bytes of inputs",
        "dispatch 0: opening the start gate",
        "dispatch 0: stored 64 bytes of outputs",
        "dispatch 0: opening the finish gate",
    ];

    let mut lines = log.lines();
    for step in steps {
        assert!(lines.any(|line| line.contains(step)), "`{step}` is missing or out of order in:\n{log}");
    }
}

#[test]
fn a_dispatch_is_logged_as_passed_over_until_the_fast_path_knows_it() {
    let log = launch(first_only(), &[LOG_VARIABLE], dispatch_three_times).log();
    assert!(log.contains("dispatch 1 of `add` (enqueue 1, global 64 local 1) is passed over, as enough"), "{log}");
    assert!(!log.contains("dispatch 2"), "{log}");
}

#[test]
fn a_very_long_line_is_cut_and_not_lost() {
    let launched = launch(first_only(), &[LOG_VARIABLE], || {
        let options = CString::new(format!("-DLONG={}", "1".repeat(140_000))).unwrap();
        Application::start().build(&options);
    });
    assert_eq!(launched.failures(), [""; 0]);
    assert!(launched.log().contains("-DLONG=111"));
}

#[test]
fn a_line_that_cannot_be_sent_does_not_stop_the_capture() {
    let launched = launch(first_only(), &[LOG_VARIABLE], || {
        let folder = PathBuf::from(std::env::var_os(SESSION_VARIABLE).unwrap());
        crate::log::start(&Session { folder: folder.join("missing") });
        dispatch_three_times();
    });
    assert_eq!(launched.log(), "");
    assert_eq!(launched.snapshots(), [[0, 1]]);
}

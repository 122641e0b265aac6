//! What is captured, and what the application sees meanwhile.

use super::application::Application;
use super::launcher::launch;
use super::mock_device::device;
use clreplay_protocol::{Event, Selection, Settings};

fn selecting(selection: Selection) -> Settings {
    Settings { selection, ..Settings::default() }
}

/// Runs the kernel twice. The queue finishes only if every gate has opened.
fn dispatch_twice() {
    let app = Application::start();
    app.dispatch();
    app.dispatch();
    assert_eq!(app.finish(), 2);
}

#[test]
fn inputs_are_stored_before_the_kernel_runs_and_outputs_after() {
    let launched = launch(Settings::default(), &[], dispatch_twice);
    assert_eq!(launched.snapshots(), [[0, 1], [1, 2]]);
}

#[test]
fn dispatches_behind_a_user_event_are_recorded_in_the_order_of_their_queue() {
    let launched = launch(Settings::default(), &[], || {
        let app = Application::start();
        let user_event = app.user_event();
        app.dispatch_after(&[user_event]);
        app.dispatch();
        app.dispatch();
        app.complete(user_event);
        assert_eq!(app.finish(), 3);
    });
    assert_eq!(launched.snapshots(), [[0, 1], [1, 2], [2, 3]]);
}

#[test]
fn a_later_kernel_waits_until_the_outputs_are_stored() {
    let launched = launch(selecting(Selection { count: Some(1), ..Selection::default() }), &[], || {
        let app = Application::start();
        let user_event = app.user_event();
        app.dispatch_after(&[user_event]);
        let passed_over = app.dispatch_after(&[]);
        app.complete(user_event);
        app.wait_for(passed_over);
    });
    assert_eq!(launched.snapshots(), [[0, 1]]);
}

#[test]
fn a_rejected_enqueue_takes_no_number() {
    let launched = launch(selecting(Selection { count: Some(1), ..Selection::default() }), &[], || {
        let app = Application::start();
        app.dispatch_wrongly();
        app.dispatch();
        assert_eq!(app.finish(), 1);
    });
    assert_eq!(launched.captured_numbers(), [0]);
}

#[test]
fn a_rejected_enqueue_on_the_fast_path_takes_no_number() {
    let launched = launch(selecting(Selection { globs: vec!["other".into()], ..Selection::default() }), &[], || {
        let mut app = Application::start();
        app.dispatch();
        app.dispatch_wrongly();
        app.use_new_kernel(c"other");
        app.dispatch();
        app.finish();
    });
    assert_eq!(launched.captured_numbers(), [1]);
}

#[test]
fn a_new_kernel_with_the_handle_of_one_that_was_passed_over_is_captured() {
    let launched = launch(selecting(Selection { globs: vec!["other".into()], ..Selection::default() }), &[], || {
        let mut app = Application::start();
        app.dispatch();
        app.dispatch();
        app.use_new_kernel(c"other");
        app.dispatch();
        app.finish();
    });
    assert_eq!(launched.snapshots(), [[2, 3]]);
}

#[test]
fn the_size_limit_is_reported_as_such() {
    // There is room for the folder, but not for all its files.
    let launched = launch(Settings { max_size: Some(4 * 4096), ..Settings::default() }, &[], dispatch_twice);

    assert_eq!(launched.events.iter().filter(|event| matches!(event, Event::SizeLimitReached)).count(), 1);
    assert_eq!(launched.failures(), [""; 0]);
    assert_eq!(launched.folder_count(), 0);
}

#[test]
fn a_failed_snapshot_opens_the_gates_and_leaves_no_folder() {
    let launched = launch(Settings { max_size: Some(1 << 30), ..Settings::default() }, &[], || {
        device().fails_to_map = true;
        dispatch_twice();
    });

    assert_eq!(launched.failures(), ["cannot capture `add`: clEnqueueMapBuffer failed with OpenCL error -12"]);
    assert_eq!(launched.folder_count(), 0);
}

#[test]
#[cfg(debug_assertions)]
fn a_panic_in_a_recording_opens_the_gates() {
    let launched = launch(Settings::default(), &["CLREPLAY_TEST_PANIC"], dispatch_twice);
    let failures = launched.failures();
    assert!(matches!(failures[..], [cause] if cause.contains("CLREPLAY_TEST_PANIC")), "{failures:?}");
}

//! A call that the driver rejects is rejected as without the layer, and leaves no trace.

use super::application::Application;
use super::launcher::launch;
use super::mock_device::device;
use clreplay_protocol::Settings;

#[test]
fn a_driver_that_checks_late_behind_a_gate_still_rejects() {
    let launched = launch(Settings::default(), &[], || {
        device().checks_late = true;
        let app = Application::start();
        app.dispatch_wrongly();
        app.dispatch();
        app.dispatch_wrongly();
    });

    assert_eq!(launched.snapshots(), [[0, 1]]);
    assert_eq!(launched.folder_count(), 1);
}

#[test]
fn a_user_event_that_holds_nothing_up_hides_no_rejection() {
    let launched = launch(Settings::default(), &[], || {
        device().checks_late = true;
        let app = Application::start();
        app.user_event();
        app.dispatch();
        app.dispatch_wrongly();
        app.dispatch();
        assert_eq!(app.finish(), 2);
    });
    assert_eq!(launched.snapshots(), [[0, 1], [1, 2]]);
}

#[test]
fn an_unset_argument_is_rejected_while_a_callback_is_pending() {
    let launched = launch(Settings::default(), &[], || {
        device().checks_late = true;
        let mut app = Application::start();
        app.await_a_callback();
        app.dispatch_without_the_argument();
    });
    assert_eq!(launched.folder_count(), 0);
}

#[test]
fn the_wait_list_of_a_rejected_call_holds_nothing_up() {
    let launched = launch(Settings::default(), &[], || {
        let app = Application::start();
        app.dispatch_wrongly_after(&[app.user_event()]);
        app.dispatch();
        assert_eq!(app.finish(), 1);
    });
    assert_eq!(launched.snapshots(), [[0, 1]]);
}

#[test]
fn rejected_calls_do_not_use_up_the_size_limit() {
    let launched = launch(Settings { max_size: Some(16 * 4096), ..Settings::default() }, &[], || {
        let app = Application::start();
        for _ in 0..10 {
            app.dispatch_wrongly();
        }
        app.dispatch();
    });
    assert_eq!(launched.snapshots(), [[0, 1]]);
}

#[test]
fn a_failed_snapshot_of_a_rejected_call_is_no_failure() {
    let launched = launch(Settings::default(), &[], || {
        device().fails_to_map = true;
        Application::start().dispatch_wrongly();
    });
    assert_eq!(launched.failures(), [""; 0]);
}

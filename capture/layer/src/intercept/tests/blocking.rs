//! A driver that runs each command inside its enqueue, and has no property that says so.

use super::application::Application;
use super::launcher::launch;
use super::mock_device::device;
use clreplay_protocol::Settings;
use std::thread;

fn on_a_blocking_driver() -> Application {
    device().blocks = true;
    Application::start()
}

#[test]
fn an_enqueue_that_blocks_is_captured() {
    let launched = launch(Settings::default(), &[], || {
        let app = on_a_blocking_driver();
        app.dispatch();
        app.dispatch();
        assert_eq!(app.finish(), 2);
    });
    assert_eq!(launched.snapshots(), [[0, 1], [1, 2]]);
}

#[test]
fn an_enqueue_that_blocks_is_captured_while_a_callback_is_pending() {
    let launched = launch(Settings::default(), &[], || {
        let app = on_a_blocking_driver();
        app.await_a_callback();
        app.dispatch();
        app.dispatch();
        assert_eq!(app.finish(), 2);
    });
    assert_eq!(launched.snapshots(), [[0, 1], [1, 2]]);
}

#[test]
fn an_enqueue_that_blocks_until_another_thread_acts_is_captured() {
    let launched = launch(Settings::default(), &[], || {
        let app = on_a_blocking_driver();
        let user_event = app.user_event();
        thread::scope(|scope| {
            scope.spawn(|| app.dispatch_after(&[user_event]));
            while app.is_idle() {
                thread::yield_now();
            }
            app.complete(user_event);
        });
        assert_eq!(app.finish(), 1);
    });
    assert_eq!(launched.snapshots(), [[0, 1]]);
}

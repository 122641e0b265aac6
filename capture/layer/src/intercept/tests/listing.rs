//! The list of launches.

use super::application::Application;
use super::launcher::{Launched, launch_with};
use super::mock_device::device;
use clreplay_protocol::{Extras, Selection, Settings};

/// Lists two launches of each combination, and dispatch 7.
fn list(captures: bool, application: impl FnOnce()) -> Launched {
    let settings = Settings { selection: Selection { unique: true, ..Selection::default() }, ..Settings::default() };
    let pinned = [("add".into(), [7].into())].into();
    let extras = Extras { varied: captures, listed_repeats: Some(2), pinned, ..Extras::default() };
    launch_with(settings, &extras, captures, &[], application)
}

fn ten_dispatches() {
    let app = Application::start();
    for _ in 0..10 {
        app.dispatch();
    }
    assert_eq!(app.finish(), 10);
}

#[test]
fn the_first_few_and_the_pinned_ones_are_listed_without_reading_memory() {
    let launched = list(false, || {
        device().fails_to_map = true;
        ten_dispatches();
    });

    assert_eq!(launched.listed_numbers(), [0, 1, 7]);
    assert_eq!(launched.list.programs.len(), 1);
    assert_eq!(launched.failures(), [""; 0]);
}

#[test]
fn one_run_can_both_list_and_capture() {
    let launched = list(true, ten_dispatches);
    assert_eq!(launched.listed_numbers(), [0, 1, 7]);
    assert_eq!(launched.snapshots(), [[0, 1], [7, 8]]);
}

#[test]
fn a_rejected_launch_is_not_listed() {
    let launched = list(false, || {
        let app = Application::start();
        app.dispatch();
        app.dispatch_wrongly();
    });
    assert_eq!(launched.listed_numbers(), [0]);
}

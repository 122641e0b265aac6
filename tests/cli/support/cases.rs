//! Checking independent cases, so that one that fails hides no other.

use std::fmt::Debug;
use std::panic::{self, AssertUnwindSafe};

/// The names of the cases that have failed so far.
#[derive(Default)]
pub struct Failures(Vec<String>);

impl Failures {
    /// Runs one case, and gives its result if it passes. Its assertions print their own messages.
    pub fn check<R>(&mut self, name: &str, case: impl FnOnce() -> R) -> Option<R> {
        let result = panic::catch_unwind(AssertUnwindSafe(case));
        if result.is_err() {
            eprintln!("(that was the case {name})");
            self.0.push(name.into());
        }
        result.ok()
    }

    #[track_caller]
    pub fn assert_none(self) {
        assert!(self.0.is_empty(), "failing cases: {}", self.0.join("; "));
    }
}

/// Checks every case, and then fails with a list of those that did. No case at all is a failure too.
#[track_caller]
pub fn check_each<Case: Debug>(cases: impl IntoIterator<Item = Case>, mut check: impl FnMut(Case)) {
    let cases: Vec<_> = cases.into_iter().collect();
    assert!(!cases.is_empty(), "there is no case to check");

    let mut failures = Failures::default();
    for case in cases {
        let name = format!("{:.200}", format!("{case:?}"));
        failures.check(&name, || check(case));
    }
    failures.assert_none();
}

//! `check -- APP`, on the cases of `tests/corpus/runs.c`.

mod calls;
mod ends;
mod folder;
mod memory;
mod queues;

use crate::support::{Outcome, Scene};
use serde_json::Value;

/// Checks a case into the folder `c`.
#[track_caller]
fn check(scene: &Scene, code: i32, flags: &str, case: &str) -> Outcome {
    scene.exits(code, &format!("clreplay check --json -o c {flags} -- runs {case}"))
}

/// Every finding of a report, each with the kernel, the number and the path of its dispatch.
fn findings(outcome: &Outcome) -> Vec<Value> {
    let mut all = Vec::new();
    for dispatch in outcome.dispatches() {
        for mut finding in dispatch["findings"].as_array().unwrap().clone() {
            for field in ["kernel", "number", "path"] {
                finding[field] = dispatch[field].clone();
            }
            all.push(finding);
        }
    }
    all
}

/// The only finding of a report, which must be of this kind.
#[track_caller]
fn only(kind: &str, outcome: &Outcome) -> Value {
    let findings = findings(outcome);
    assert!(findings.len() == 1 && findings[0]["kind"] == kind, "{outcome}");
    findings[0].clone()
}

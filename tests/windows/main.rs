//! Drives the real binary on Windows, or under Wine, on Intel's runtime. `make test-windows` runs them.
//!
//! They need an elevated process, as each is under Wine. Those whose names start with `quick_` are in `.ci/run`.
#![cfg(windows)]

#[path = "../cli/support/cases.rs"]
mod cases;
#[allow(dead_code)]
#[path = "../cli/support/files.rs"]
mod files;
#[allow(dead_code)]
#[path = "../cli/support/outcome.rs"]
mod outcome;
mod scene;

mod commands;
mod corpus;
mod entrances;
mod failures;
mod paths;

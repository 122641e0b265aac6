//! What cargo tells the build script, and running commands.

use std::env;
use std::path::PathBuf;
use std::process::Command;

pub fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"))
}

pub fn run(command: &mut Command) {
    let status = command.status().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(status.success(), "{command:?} failed");
}

/// Where a crate's sources are: in a checkout, or wherever cargo has unpacked its package.
pub fn folder_of(name: &str) -> PathBuf {
    variable(&format!("DEP_CLREPLAY_LAYER_{}", name.to_uppercase())).into()
}

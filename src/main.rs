//! The `clreplay` command: flags, one file for each subcommand, and rendering. The engine decides every verdict.
#![forbid(unsafe_code)]

// Each module uses only those above it.
mod console;

mod flags;
mod render;

mod commands;

mod cli;

use std::process::ExitCode;

fn main() -> ExitCode {
    let status = cli::run(std::env::args_os().collect()).unwrap_or_else(|error| {
        console::error(&error);
        error.status()
    });
    ExitCode::from(status.code())
}

//! The `clreplay` command: flags, one file for each subcommand, and rendering. The engine decides every verdict.
#![deny(unsafe_code)]

// Each module uses only those above it.
mod os;

mod console;

mod flags;
mod render;

mod commands;

mod cli;

use console::Stream;
use std::process::ExitCode;

fn main() -> ExitCode {
    os::run_command(run)
}

fn run() -> ExitCode {
    let outcome = cli::run(std::env::args_os().collect());
    let delivered = outcome.and_then(|status| Stream::Out.check().map(|()| status));
    let status = delivered.unwrap_or_else(|error| {
        console::error(&error);
        error.status()
    });
    ExitCode::from(status.code())
}

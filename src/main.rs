//! The `clreplay` command.
#![forbid(unsafe_code)]

#[macro_use]
mod console;
mod commands;
mod exit;
mod export;
mod jobs;
mod judge;
mod launcher;
mod load;
mod os;
mod picture;
mod report;
mod rules;
mod worker;

use std::process::ExitCode;

fn main() -> ExitCode {
    let exit = commands::run(std::env::args_os().collect()).unwrap_or_else(|failure| {
        console::error(&failure.message);
        failure.exit
    });
    ExitCode::from(exit.code())
}

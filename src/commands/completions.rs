//! `clreplay completions`, and the man pages.

use crate::console::Stream;
use clreplay_engine::{Error, Result, Status};
use std::path::Path;

/// Print a script that completes clreplay's commands and flags
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clreplay completions bash > ~/.local/share/bash-completion/completions/clreplay")]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args, mut command_line: clap::Command) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command_line, "clreplay", &mut script);
    Stream::Out.raw(&String::from_utf8_lossy(&script));
    Ok(Status::Success)
}

pub fn write_manual(folder: &Path, command_line: clap::Command) -> Result<Status> {
    clap_mangen::generate_to(command_line, folder).map_err(Error::at(folder))?;
    Ok(Status::Success)
}

use super::Cli;
use crate::console::Stream;
use crate::exit::{Exit, Result, at};
use clap::CommandFactory;
use std::path::Path;

/// Print a script that completes clreplay's commands and flags
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clreplay completions bash > ~/.local/share/bash-completion/completions/clreplay")]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "clreplay", &mut script);
    Stream::Out.raw(&String::from_utf8_lossy(&script));
    Ok(Exit::Success)
}

pub fn write_manual(folder: &Path) -> Result<Exit> {
    clap_mangen::generate_to(Cli::command(), folder).map(|()| Exit::Success).map_err(at(folder))
}

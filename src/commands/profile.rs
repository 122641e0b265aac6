//! `clreplay profile`.

use crate::flags::launch::LaunchFlags;
use crate::{console, render};
use clreplay_engine::{Result, Status, profile};
use std::ffi::OsString;

/// Run an application, and rank its kernels by their time on the device
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clreplay profile -- ./app --size 4096")]
pub struct Args {
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    launch: LaunchFlags,
    /// The application and its arguments; its standard output goes to standard error
    #[arg(trailing_var_arg = true, required = true, value_name = "APP")]
    application: Vec<OsString>,
}

pub fn run(args: Args) -> Result<Status> {
    let profile = profile(&args.application, args.launch.options())?;
    if args.json {
        console::json(&profile);
    } else {
        render::profile::print(&profile.kernels);
    }
    for warning in &profile.warnings {
        console::warning(warning);
    }
    if let Some(error) = &profile.error {
        console::error(error);
    }
    profile.pass_on_interruption();
    Ok(profile.status())
}

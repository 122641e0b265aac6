//! `clreplay devices`.

use crate::{console, render};
use clreplay_engine::{Result, Status, Worker, devices};

/// List the OpenCL devices, with their drivers, limits and extensions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clreplay devices --json")]
pub struct Args {
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Status> {
    let devices = devices(&mut Worker::of_this_program())?;
    if args.json {
        console::json(&serde_json::json!({ "version": 1, "devices": devices }));
    } else {
        for device in &devices {
            render::devices::print(device);
        }
    }
    Ok(Status::Success)
}

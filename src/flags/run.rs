//! The flags that say how to run one kernel.

use super::common::{DeviceFlag, WorkerFlags};
use super::rules::SourceFlags;
use super::values::{Sizes, parse_named_value};
use clreplay_engine::format::WorkSizes;
use clreplay_engine::{RunKernelOptions, Worker};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct RunFlags {
    /// The global size, such as 1024 or 640,480
    #[arg(long, value_name = "SIZES")]
    global: Option<Sizes>,
    /// The local size, or auto for the driver's choice [default: the capture's, else auto]
    #[arg(long, value_name = "SIZES")]
    local: Option<Sizes>,
    /// The global offset
    #[arg(long, value_name = "SIZES")]
    offset: Option<Sizes>,
    /// An argument, by its name or index
    #[arg(long = "arg", value_name = "NAME=VALUE", value_parser = parse_named_value)]
    args: Vec<(String, String)>,
    /// Write an ordinary capture into this folder
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Replace the captures in that folder
    #[arg(long, requires = "output")]
    force: bool,
    #[command(flatten)]
    device: DeviceFlag,
    #[command(flatten)]
    worker: WorkerFlags,
    #[command(flatten)]
    source: SourceFlags,
}

impl RunFlags {
    pub fn request(self) -> (Worker, RunKernelOptions) {
        let [global, local, offset] = [self.global, self.local, self.offset].map(|sizes| sizes.map(|sizes| sizes.0));
        let options = RunKernelOptions {
            source: self.source.rule(),
            work: WorkSizes { global: global.unwrap_or_default(), local, offset },
            args: self.args,
            device: self.device.selector,
            output: self.output,
            force: self.force,
            ..RunKernelOptions::default()
        };
        (self.worker.worker(), options)
    }
}

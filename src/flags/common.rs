//! Which kernels, on which device, and for how long.

use super::values::parse_seconds;
use clreplay_engine::Worker;
use std::num::NonZero;
use std::time::Duration;

#[derive(clap::Args)]
pub struct KernelFilter {
    /// Only the kernels with this name or pattern
    #[arg(short = 'k', long = "kernel", value_name = "NAME|GLOB")]
    pub patterns: Vec<String>,
}

#[derive(clap::Args)]
pub struct DeviceFlag {
    /// An index from `clreplay devices`, cpu, gpu, or a part of a name [default: the capture's own, else the first]
    #[arg(long = "device", value_name = "SEL", value_parser = parse_one_device)]
    pub selector: Option<String>,
}

pub fn parse_one_device(selector: &str) -> Result<String, &'static str> {
    if selector.is_empty() || selector.eq_ignore_ascii_case("all") {
        return Err("name one device");
    }
    Ok(selector.into())
}

#[derive(clap::Args)]
pub struct WorkerFlags {
    /// Give up on a kernel after this long; builds do not count
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_seconds)]
    timeout: Duration,
}

impl WorkerFlags {
    pub fn worker(&self) -> Worker {
        Worker::of_this_program().with_timeout(self.timeout)
    }
}

/// For the commands that work on several dispatches at once.
#[derive(clap::Args)]
pub struct PoolFlags {
    /// Work on this many dispatches at once [default: one for each core, as far as memory allows]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    each: WorkerFlags,
}

impl PoolFlags {
    pub fn worker(&self) -> Worker {
        match self.jobs {
            Some(jobs) => self.each.worker().with_jobs(jobs),
            None => self.each.worker(),
        }
    }
}

//! The flags that say how to get into an application.

use clreplay_engine::{Entrance, LaunchOptions};

#[derive(clap::Args)]
pub struct LaunchFlags {
    /// How to get into the application
    #[arg(long, value_enum, default_value_t)]
    entrance: EntranceFlag,
    /// Leave on the kernel caches of pyopencl, OpenCV and SYCL, whose older binaries replay on one device only
    #[arg(long)]
    keep_caches: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum EntranceFlag {
    #[default]
    Both,
    /// Only through OPENCL_LAYERS, which CUDA's loader ignores
    Layer,
    /// Only as a stand-in for libOpenCL
    StandIn,
}

impl LaunchFlags {
    pub fn options(&self) -> LaunchOptions {
        let entrance = match self.entrance {
            EntranceFlag::Both => Entrance::Both,
            EntranceFlag::Layer => Entrance::Layer,
            EntranceFlag::StandIn => Entrance::StandIn,
        };
        LaunchOptions { entrance, keep_caches: self.keep_caches }
    }
}

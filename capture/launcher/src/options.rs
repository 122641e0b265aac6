//! How to get into an application.

/// The ways by which the layer gets into an application.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Entrance {
    #[default]
    Both,
    /// Only as a layer of the loader, which CUDA's loader ignores.
    Layer,
    /// Only as a stand-in for the loader.
    StandIn,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct LaunchOptions {
    pub entrance: Entrance,
    /// Leave on the kernel caches of the libraries that have one.
    pub keep_caches: bool,
}

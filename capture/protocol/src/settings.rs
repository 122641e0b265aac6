//! What the launcher asks of the layer.

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::time::Duration;

/// Names the session's private folder. Without it, the layer only forwards calls.
pub const SESSION_VARIABLE: &str = "CLREPLAY_SESSION";
/// A copy of `OPENCL_LAYERS` that no loader writes into.
pub const LAYERS_VARIABLE: &str = "CLREPLAY_LAYERS";
/// Set for a process of clreplay's that should add to the diagnostic log.
pub const LOG_VARIABLE: &str = "CLREPLAY_LOG";
/// Names the folder that keeps the sources of binaries between runs, or is `off`. The layer takes only an absolute path.
pub const SOURCE_STORE_VARIABLE: &str = "CLREPLAY_SOURCE_STORE";

/// What to record, and where.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Settings {
    /// The absolute path of the output folder, as bytes. None asks for a profile or a list instead of captures.
    pub output: Option<Vec<u8>>,
    pub selection: Selection,
    pub zero_fill: bool,
    pub caches_disabled: bool,
    pub max_size: Option<u64>,
}

/// What is asked for beyond the [`Settings`], whose fields are released and so cannot grow.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Extras {
    /// Whether a unique selection also takes a few dispatches with other by-value arguments.
    pub varied: bool,
    /// Asks for a list with this many launches of each combination of program, kernel and work sizes.
    pub listed_repeats: Option<u64>,
    /// For some kernels' names: which of their dispatches, counted from 0, are listed and captured in any case.
    pub pinned: BTreeMap<String, BTreeSet<u64>>,
    /// The most work-items in a group that the application is told of.
    pub max_group_size: Option<u64>,
    /// Asks to watch the run for `check`, and to end a process whose kernel takes longer than this.
    pub checking: Option<Duration>,
}

/// Which dispatches to capture.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Selection {
    pub globs: Vec<String>,
    pub regex: Option<String>,
    pub numbers: Option<RangeInclusive<u64>>,
    /// Whether `numbers` are Intel's, which count transfers too.
    pub intel_numbers: bool,
    pub unique: bool,
    /// The dispatches to pass over, for each kernel name.
    pub skip: u64,
    /// The dispatches to take, for each kernel name. None is no limit.
    pub count: Option<u64>,
}

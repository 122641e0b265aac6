//! What a validation is asked for.

use super::shard::Shard;
use crate::compare::comparison::Reporting;
use crate::operations::today::TodaysPrograms;
use crate::rules::options::RuleOptions;

/// What to validate, and how. The default is what `clreplay validate` does with no flag.
#[derive(Debug, Clone, Default)]
pub struct ValidateOptions {
    /// Names or globs of the kernels to take. With none, all are taken.
    pub kernels: Vec<String>,
    pub shard: Option<Shard>,
    /// The devices to run on: each an index, `cpu`, `gpu`, a part of a name, or `all`. With none, each dispatch runs
    /// on its own device, or else on the first.
    pub devices: Vec<String>,
    /// Replay today's programs in place of the captured ones.
    pub today: Option<TodaysPrograms>,
    /// Run each dispatch this often, and fail if the runs disagree.
    pub repeat: Option<u32>,
    /// Surround buffers with guard zones, and fail on writes into them.
    pub guard: bool,
    /// The local size in place of the captured one. An empty one leaves the choice to the driver.
    pub local: Option<Vec<u64>>,
    /// Find the cause of each failure, by experiment. That changes no verdict.
    pub explain: bool,
    /// Fail on warnings too.
    pub strict: bool,
    pub rules: RuleOptions,
    pub reporting: Reporting,
}

//! How two sets of outputs compare.

use super::digests::HashKind;
use crate::basics::warning::Warning;
use crate::results::arg::{ArgResult, worst_verdict};
use crate::results::verdict::Verdict;
use clreplay_format::Region;
use clreplay_replay::Overrun;
use serde::{Deserialize, Serialize};

/// What to report beyond the verdicts. None of it changes one.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Reporting {
    /// The hash to give for each argument.
    pub hash: HashKind,
    /// Add histograms, maps and pictures of the differences. A whole report has at most 16 MiB of them, and none
    /// before it is complete.
    pub detail: bool,
}

/// The result for every byte that a kernel can reach.
#[derive(Debug, Clone)]
pub struct Comparison {
    pub args: Vec<ArgResult>,
    /// What the comparison had to leave open.
    pub warnings: Vec<Warning>,
    pub(crate) notes: Vec<String>,
    /// Whether an argument fails whose rules ask for rounding noise, and none has been measured.
    pub(crate) awaits_noise: bool,
    /// One for each of `args`.
    pub(super) expected_regions: Vec<Region>,
    pub(super) actual_regions: Vec<Region>,
}

impl Comparison {
    /// The worst verdict of the arguments.
    pub fn verdict(&self) -> Verdict {
        worst_verdict(&self.args)
    }

    /// Fails the arguments that either side wrote out of bounds, even those that are ignored.
    pub(crate) fn add_overruns(&mut self, expected: &[Overrun], actual: &[Overrun]) {
        for overrun in expected {
            fail_owner(&mut self.args, &self.expected_regions, overrun);
        }
        for overrun in actual {
            fail_owner(&mut self.args, &self.actual_regions, overrun);
        }
    }

    /// Takes over the arguments that fail in the comparison of another run, for a cause that no tolerance should mend.
    pub(crate) fn take_failures(&mut self, other: Self, verdict: Verdict, note: &str) {
        for (arg, mut failed) in self.args.iter_mut().zip(other.args) {
            if arg.verdict.passes() && !failed.verdict.passes() {
                failed.notes.clear();
                failed.fail_beyond_tolerance(verdict, note.into());
                *arg = failed;
            }
        }
    }

    /// Takes over the arguments that come out worse in the comparison of a later run with the same expected outputs.
    pub(crate) fn take_worse(&mut self, later: Self, run: u32) {
        for (arg, mut again) in self.args.iter_mut().zip(later.args) {
            if again.verdict > arg.verdict {
                again.notes.push(format!("these are the differences of run {run}"));
                *arg = again;
            }
        }
        for warning in later.warnings {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }

    pub(crate) fn fails_in(&self, allocation: usize) -> bool {
        let mut all = self.args.iter().zip(&self.expected_regions);
        all.any(|(arg, region)| region.view.allocation == allocation && !arg.verdict.passes())
    }

    /// Fails the arguments that lie in these allocations.
    pub(crate) fn fail_allocations(&mut self, allocations: &[usize], note: &str) {
        for (arg, region) in self.args.iter_mut().zip(&self.expected_regions) {
            if allocations.contains(&region.view.allocation) {
                arg.fail_beyond_tolerance(Verdict::Different, note.into());
            }
        }
    }

    /// Fails the arguments in which a later run disagrees with the first. `repeat` is the comparison of those two.
    pub(crate) fn add_disagreements(&mut self, repeat: &Self, run: u32) {
        for (arg, again) in self.args.iter_mut().zip(&repeat.args) {
            if again.verdict.passes() || arg.verdict == Verdict::Nondeterministic {
                continue;
            }
            let mut note = format!("nondeterministic: runs 1 and {run} differ in {} elements", again.differing);
            if let Some(first) = again.places.first() {
                note += &format!(", first at {}: {}, then {}", first.at, first.expected, first.actual);
            }
            note += "; if that is meant, say `nondeterministic = true` in clreplay.toml";
            arg.fail_beyond_tolerance(Verdict::Nondeterministic, note);
        }
    }
}

fn fail_owner(args: &mut [ArgResult], regions: &[Region], overrun: &Overrun) {
    let Some(owner) = regions.iter().position(|region| region.view.allocation == overrun.allocation) else { return };

    let view = regions[owner].view;
    let first = overrun.offsets.0 - view.offset as i64;
    let last = overrun.offsets.1 - view.offset as i64;
    let size = view.size;
    let note = format!("written out of bounds, in its guard zone: bytes {first} to {last}, and it has {size}");
    args[owner].fail_beyond_tolerance(Verdict::Different, note);
}

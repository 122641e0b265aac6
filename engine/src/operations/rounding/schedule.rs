//! How many seeds to try. An envelope only grows, so to stop early can fail a harmless change, and never pass a bug.

/// The runs before the first look. They are enough for most harmless differences.
pub(super) const FIRST_RUNS: u32 = 8;
/// The runs before any difference counts as real.
const LEAST_FOR_A_FAILURE: u32 = 32;
/// The runs for an export, which has no difference to go by.
pub(super) const RUNS_FOR_A_TABLE: u32 = 128;
const MOST_RUNS: u32 = 1024;
/// So few numbers may be those that lie just off a boundary, which only a rare seed crosses.
const FEW: u64 = 32;

/// How the numbers outside the envelope have dwindled.
#[derive(Debug, Clone, Copy)]
pub(super) struct Progress {
    pub runs: u32,
    pub left: u64,
    /// Those at the look before.
    pub left_before: Option<u64>,
    /// Whether the noise has explained others in the same arguments.
    pub has_explained_some: bool,
}

impl Progress {
    /// The number of runs at which to look again, if that is worth it.
    pub(super) fn next_look(self) -> Option<u32> {
        let most_for_few = if self.has_explained_some { 512 } else { 64 };
        let dwindles = self.left_before.is_some_and(|before| 4 * self.left <= 3 * before);
        let may_help = self.runs < LEAST_FOR_A_FAILURE || dwindles || (self.left <= FEW && self.runs < most_for_few);
        if self.left > 0 && may_help && self.runs < MOST_RUNS { Some(2 * self.runs) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The runs that are made when so many numbers are left after a number of runs.
    fn runs_until_the_end(has_explained_some: bool, left_after: impl Fn(u32) -> u64) -> u32 {
        let mut progress =
            Progress { runs: FIRST_RUNS, left: left_after(FIRST_RUNS), left_before: None, has_explained_some };
        while let Some(runs) = progress.next_look() {
            progress = Progress { runs, left: left_after(runs), left_before: Some(progress.left), ..progress };
        }
        progress.runs
    }

    #[test]
    fn it_stops_as_soon_as_all_is_explained() {
        assert_eq!(runs_until_the_end(true, |_| 0), FIRST_RUNS);
    }

    #[test]
    fn a_plain_bug_costs_few_runs() {
        assert_eq!(runs_until_the_end(true, |_| 5000), 32);
        assert_eq!(runs_until_the_end(false, |_| 1), 64);
    }

    #[test]
    fn stragglers_get_more_seeds_but_not_without_end() {
        assert_eq!(runs_until_the_end(true, |_| 3), 512);
        assert_eq!(runs_until_the_end(true, |runs| 1_000_000 / u64::from(runs)), MOST_RUNS);
    }
}

//! The processes of an application whose dispatches the layer may have missed.

use crate::basics::error::Error;
use crate::basics::warning::Warning;
use clreplay_launcher::Ended;
use clreplay_protocol::Rank;
use std::collections::{BTreeMap, BTreeSet};

/// The most processes or ranks that a message names.
const MOST_NAMED: usize = 8;

#[derive(Default)]
pub(crate) struct Omissions {
    /// About processes that may well have had nothing to do with OpenCL.
    pub warnings: Vec<Warning>,
    pub errors: Vec<Error>,
}

impl Omissions {
    pub(crate) fn of(ended: &Ended) -> Self {
        let mut omissions = Self::default();
        if !ended.still_running.is_empty() {
            omissions.warnings.push(Warning::StillRunning { processes: list(&ended.still_running) });
        }
        if !ended.still_using_opencl.is_empty() {
            omissions.errors.push(Error::Outlived { processes: list(&ended.still_using_opencl) });
        }
        // Where the layer got in nowhere, that is the error.
        if !ended.unreached.is_empty() && ended.reached_any {
            omissions.errors.push(Error::Unreached { processes: list(&ended.unreached) });
        }
        // Ranks that were stopped early had no chance to be heard.
        if ended.exit.status.success() {
            omissions.add_missing_ranks(&ended.ranks, Rank::of_this_process().as_ref());
        }
        omissions
    }

    pub(super) fn is_empty(&self) -> bool {
        self.warnings.is_empty() && self.errors.is_empty()
    }

    fn add_missing_ranks(&mut self, heard: &[Rank], own: Option<&Rank>) {
        let mut jobs = BTreeMap::<_, Vec<_>>::new();
        for rank in heard {
            if let Some(size) = rank.size {
                jobs.entry((&rank.job, size)).or_default().push(rank);
            }
        }

        for ((_, size), ranks) in jobs {
            // A rank that was only inherited is one of a job whose other ranks have launchers of their own.
            if ranks.iter().all(|&rank| Some(rank) == own) {
                continue;
            }
            let numbers: BTreeSet<_> = ranks.iter().map(|rank| rank.number).collect();
            let missing = (0..size).filter(|number| !numbers.contains(number)).take(MOST_NAMED + 1);
            let missing: Vec<_> = missing.map(|number| number.to_string()).collect();
            if missing.is_empty() {
                continue;
            }

            let named = format!("rank{} {}", if missing.len() == 1 { "" } else { "s" }, list(&missing));
            if ranks.iter().all(|rank| rank.on_one_host) {
                self.warnings.push(Warning::SilentRanks { ranks: named, size });
            } else {
                self.errors.push(Error::MissingRanks { ranks: named, size });
            }
        }
    }
}

fn list(names: &[String]) -> String {
    if names.len() > MOST_NAMED {
        return format!("{} and more", names[..MOST_NAMED].join(", "));
    }
    names.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rank(number: u64, size: u64, job: &str) -> Rank {
        Rank { number, size: Some(size), on_one_host: false, job: job.into() }
    }

    fn missing(heard: &[Rank], own: Option<&Rank>) -> Vec<String> {
        let mut omissions = Omissions::default();
        omissions.add_missing_ranks(heard, own);
        omissions.errors.iter().map(Error::to_string).collect()
    }

    #[test]
    fn the_ranks_of_one_job_do_not_stand_in_for_anothers() {
        let errors = missing(&[rank(0, 2, "a"), rank(1, 2, "a"), rank(0, 2, "b")], None);
        assert!(matches!(&errors[..], [error] if error.contains("rank 1 of 2")), "{errors:?}");
    }

    #[test]
    fn a_launcher_that_is_a_rank_expects_no_other() {
        assert_eq!(missing(&[rank(1, 4, "a")], Some(&rank(1, 4, "a"))), [""; 0]);
    }

    #[test]
    fn a_huge_job_gets_a_short_message() {
        let errors = missing(&[rank(0, u64::MAX, "")], None);
        assert!(errors[0].contains("ranks 1, 2, 3, 4, 5, 6, 7, 8 and more"), "{errors:?}");
    }
}

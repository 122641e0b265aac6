//! Chooses few runs that together do all that the others do.

use super::atlas::{Atlas, CountedRun};
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// Some runs, among them `required`, in which each program's kernel counts everything that it counts in all.
pub(super) fn covering_runs(atlas: &Atlas, required: &BTreeSet<usize>) -> BTreeSet<usize> {
    let mut by_chart = vec![Vec::new(); atlas.charts.len()];
    for (index, run) in atlas.runs.iter().enumerate() {
        by_chart[run.chart].push(Candidate { index, deeds: deeds(run), size: run.size });
    }
    by_chart.iter().flat_map(|candidates| cover(candidates, required)).collect()
}

#[derive(Clone)]
struct Candidate {
    index: usize,
    deeds: BTreeSet<usize>,
    size: u64,
}

/// A number for each counter that is not zero, and another if the run also changes memory: code that runs only where
/// an empty kernel would pass is not tested.
fn deeds(run: &CountedRun) -> BTreeSet<usize> {
    let counted = (0..run.counters.len()).filter(|&counter| run.counters[counter] > 0);
    counted.flat_map(|counter| [2 * counter, 2 * counter + usize::from(run.changes_memory)]).collect()
}

/// Takes whichever adds the most, and then gives back those that later ones have made needless.
fn cover(candidates: &[Candidate], required: &BTreeSet<usize>) -> Vec<usize> {
    let deeds_of = |some: &[&Candidate]| BTreeSet::from_iter(some.iter().flat_map(|one| one.deeds.iter().copied()));
    let mut chosen: Vec<_> = candidates.iter().filter(|candidate| required.contains(&candidate.index)).collect();
    loop {
        let done = deeds_of(&chosen);
        let gain = |candidate: &Candidate| candidate.deeds.difference(&done).count();
        match candidates.iter().min_by_key(|candidate| (Reverse(gain(candidate)), candidate.size)) {
            Some(best) if gain(best) > 0 => chosen.push(best),
            _ => break,
        }
    }

    for position in (0..chosen.len()).rev() {
        let one = chosen.remove(position);
        if required.contains(&one.index) || !one.deeds.is_subset(&deeds_of(&chosen)) {
            chosen.insert(position, one);
        }
    }
    chosen.iter().map(|candidate| candidate.index).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(all: &[(&[usize], u64)], required: &[usize]) -> BTreeSet<usize> {
        let candidate = |(index, &(deeds, size)): (usize, &(&[usize], u64))| Candidate {
            index,
            deeds: deeds.iter().copied().collect(),
            size,
        };
        let candidates: Vec<_> = all.iter().enumerate().map(candidate).collect();
        cover(&candidates, &required.iter().copied().collect()).into_iter().collect()
    }

    #[test]
    fn of_like_runs_the_first_of_the_smallest_stays() {
        assert_eq!(chosen(&[(&[1], 9), (&[1], 4), (&[1], 4)], &[]), [1].into());
    }

    #[test]
    fn a_run_goes_once_others_do_all_that_it_does() {
        assert_eq!(chosen(&[(&[1, 2, 3, 4], 1), (&[1, 2, 5], 1), (&[3, 4, 6], 1)], &[]), [1, 2].into());
    }

    #[test]
    fn a_required_run_stays_and_spares_its_like() {
        assert_eq!(chosen(&[(&[1], 1), (&[1], 9), (&[2], 1)], &[1]), [1, 2].into());
    }
}

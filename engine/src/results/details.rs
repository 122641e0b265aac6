//! The charts and pictures of a run, of which only so many are kept, however many dispatches fail.

use super::arg::{ArgResult, Counts, Detail};
use super::dispatch::DispatchResult;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// More than a page can show.
const MOST_BYTES: usize = 16 << 20;
/// A generous guess, for the histograms and the rest.
const BYTES_BESIDE_MAP_AND_PICTURES: usize = 1024;

/// The lowest are kept: failures, each kernel's first dispatches, and then the report's order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    passes: bool,
    among_its_kernel: usize,
    result: usize,
}

/// Keeps the same details in whichever order the results come.
pub(crate) struct Details {
    /// For each result, how many earlier ones have its kernel.
    among_its_kernel: Vec<usize>,
    shelf: Mutex<Shelf>,
}

#[derive(Default)]
struct Shelf {
    /// One for each argument.
    kept: BTreeMap<Rank, Vec<Option<Detail>>>,
    bytes: usize,
    /// The lowest that had to go.
    first_dropped: Option<Rank>,
}

impl Details {
    /// For results of these kernels, in the report's order.
    pub(crate) fn new<'a>(kernels: impl Iterator<Item = &'a str>) -> Self {
        let mut seen = HashMap::<_, usize>::new();
        let mut among_its_kernel = Vec::new();
        for kernel in kernels {
            let earlier = seen.entry(kernel).or_default();
            among_its_kernel.push(*earlier);
            *earlier += 1;
        }
        Self { among_its_kernel, shelf: Mutex::default() }
    }

    fn shelf(&self) -> MutexGuard<'_, Shelf> {
        self.shelf.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn rank(&self, result: usize, passes: bool) -> Rank {
        Rank { passes, among_its_kernel: self.among_its_kernel[result], result }
    }

    /// Whether it is worth drawing a result's.
    pub(crate) fn may_keep(&self, result: usize) -> bool {
        self.shelf().has_room_for(self.rank(result, false))
    }

    pub(crate) fn take_from(&self, result: usize, passes: bool, args: &mut [ArgResult]) {
        let details: Vec<_> = args.iter_mut().map(|arg| arg.detail.take()).collect();
        let bytes = size_of_all(&details);
        let rank = self.rank(result, passes);
        let mut shelf = self.shelf();
        if bytes == 0 || !shelf.has_room_for(rank) {
            return;
        }

        shelf.bytes += bytes;
        shelf.bytes -= size_of_all(&shelf.kept.insert(rank, details).unwrap_or_default());
        // The best stay whatever their size.
        while shelf.bytes > MOST_BYTES && shelf.kept.len() > 1 {
            let (last, dropped) = shelf.kept.pop_last().expect("there are several");
            shelf.bytes -= size_of_all(&dropped);
            shelf.first_dropped = Some(last);
        }
    }

    pub(crate) fn give_back(&self, results: &mut [DispatchResult]) {
        let mut shelf = self.shelf();
        for (index, result) in results.iter_mut().enumerate() {
            let rank = self.rank(index, result.verdict.passes());
            result.lacks_details = !shelf.has_room_for(rank) && result.args.iter().any(|arg| arg.differing > 0);
            let kept = shelf.kept.remove(&rank);
            for (arg, detail) in result.args.iter_mut().zip(kept.unwrap_or_default()) {
                arg.detail = detail;
            }
        }
    }
}

impl Shelf {
    fn has_room_for(&self, rank: Rank) -> bool {
        self.first_dropped.is_none_or(|dropped| rank < dropped)
    }
}

fn size_of_all(details: &[Option<Detail>]) -> usize {
    let mut bytes = 0;
    for detail in details.iter().flatten() {
        bytes += BYTES_BESIDE_MAP_AND_PICTURES + detail.map.len() * size_of::<Counts>();
        bytes += detail.pictures.iter().flatten().map(String::len).sum::<usize>();
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    const KERNELS: [&str; 6] = ["a", "a", "a", "a", "b", "c"];
    const PASSING: usize = 5;

    /// Which are kept of results that come in this order, each with 6 MiB of pictures.
    fn kept_of(order: [usize; 6]) -> Vec<usize> {
        let details = Details::new(KERNELS.into_iter());
        for result in order {
            let pictures = Some(std::array::from_fn(|_| "x".repeat(2 << 20)));
            let detail = Detail { histogram: Vec::new(), against_noise: Vec::new(), map: Vec::new(), pictures };
            details.take_from(
                result,
                result == PASSING,
                &mut [ArgResult { detail: Some(detail), ..ArgResult::default() }],
            );
        }
        assert!(!details.may_keep(2));
        details.shelf().kept.keys().map(|rank| rank.result).collect()
    }

    #[test]
    fn each_kernels_first_failure_is_kept_in_whichever_order_they_come() {
        assert_eq!(kept_of([0, 1, 2, 3, 4, 5]), [0, 4]);
        assert_eq!(kept_of([5, 3, 4, 2, 1, 0]), [0, 4]);
    }
}

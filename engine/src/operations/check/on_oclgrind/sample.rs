//! Some groups of a dispatch, as a dispatch of their own that cannot tell the difference.

use crate::formats::oclgrind::local_size;
use clreplay_format::{Code, Dispatch, ProgramFile, WorkSizes};
use clreplay_reflect::options;
use std::array::from_fn;
use std::collections::BTreeSet;

/// A function that is inlined, and has `restrict` or returns a struct, leaves an instruction that Oclgrind lacks.
const WITHOUT_INLINING: &str = "#define always_inline unused\n#define __always_inline__ unused\n";

type Triple = [u64; 3];

/// Which groups a sample takes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spread {
    /// The first and the last, where edges are, and others between them, each with its neighbours.
    AllOver,
    /// The first ones, which as a rule keep to the start of their buffers.
    AtTheStart,
}

pub(in crate::operations::check) struct Sample {
    work: WorkSizes,
    local: Triple,
    /// None if the dispatch runs as it is.
    groups: Option<Vec<Triple>>,
}

fn padded(sizes: &[u64], filler: u64) -> Triple {
    from_fn(|axis| sizes.get(axis).copied().unwrap_or(filler))
}

impl Sample {
    pub(super) fn new(work: &WorkSizes, most_groups: u64, spread: Spread) -> Self {
        let local = padded(&local_size(work), 1);
        let global = padded(&work.global, 1);
        let all: u64 = from_fn::<_, 3, _>(|axis| global[axis].div_ceil(local[axis])).iter().product();
        // A smaller group at an edge cannot stand in a row of whole ones.
        let whole: Triple = from_fn(|axis| global[axis] / local[axis]);

        let is_uniform = whole.iter().product::<u64>() == all;
        let is_in_one_row = work.global.len() == 1;
        let stays = (all <= most_groups && (is_in_one_row || !is_uniform)) || whole.contains(&0);
        let groups = if stays { None } else { Some(choose(whole, most_groups, spread)) };
        Self { work: work.clone(), local, groups }
    }

    pub(in crate::operations::check) fn all(work: &WorkSizes) -> Self {
        Self { work: work.clone(), local: padded(&local_size(work), 1), groups: None }
    }

    pub(super) fn is_whole(&self) -> bool {
        self.work_items() == self.work.global.iter().product::<u64>()
    }

    /// The axis that the groups are lined up along. Oclgrind misses races between groups unless the work-items of each
    /// are numbered in one stretch, as they are along the last.
    fn axis(&self) -> usize {
        self.work.global.len() - 1
    }

    pub(super) fn group_size(&self) -> u64 {
        self.local.iter().product()
    }

    pub(super) fn work_items(&self) -> u64 {
        self.groups.as_ref().map_or(self.work.global.iter().product(), |groups| groups.len() as u64 * self.group_size())
    }

    /// The real id of a group that ran.
    pub(super) fn group(&self, ran: Triple) -> Triple {
        self.groups.as_ref().and_then(|groups| groups.get(ran[self.axis()] as usize).copied()).unwrap_or(ran)
    }

    /// The real global id of a work-item that ran.
    pub(super) fn work_item(&self, ran: Triple) -> Triple {
        if self.groups.is_none() {
            return ran;
        }
        let group = self.group(from_fn(|axis| ran[axis] / self.local[axis]));
        from_fn(|axis| self.offset()[axis] + group[axis] * self.local[axis] + ran[axis] % self.local[axis])
    }

    fn offset(&self) -> Triple {
        padded(self.work.offset.as_deref().unwrap_or_default(), 0)
    }

    /// Makes a dispatch run only this sample, and without the optimizer, which removes loads and merges lines.
    pub(in crate::operations::check) fn apply_to(&self, dispatch: &mut Dispatch) {
        let dimensions = self.work.global.len();
        let work = &mut dispatch.launch.work;
        work.local = Some(self.local[..dimensions].into());
        if let Some(groups) = &self.groups {
            work.global = self.local[..dimensions].into();
            work.global[self.axis()] *= groups.len() as u64;
            work.offset = None;
        }

        let prelude = self.prelude();
        for unit in dispatch.program.units_mut() {
            let is_in_the_way =
                |flag: &str| matches!(flag, "-Werror" | "-cl-std=CL1.0" | "-cl-std=CL1.1" | "-cl-opt-disable");
            unit.options =
                options::without(&unit.options, |option| is_in_the_way(&option.flag)) + " -w -cl-opt-disable";
            if let Code::Source(source) = &mut unit.code {
                let start = format!("{WITHOUT_INLINING}{prelude}#line 1 \"{}\"\n", source.file.path);
                source.file = ProgramFile::new(&source.file.path, [start.as_bytes(), &source.file.text()].concat());
            }
        }
    }

    fn prelude(&self) -> String {
        let Some(groups) = &self.groups else { return String::new() };
        let braced = |triple: &Triple| format!("{{ {} }}", WorkSizes::list(triple));
        include_str!("sample.cl")
            .replace("AXIS", &self.axis().to_string())
            .replace("GROUPS", &groups.iter().map(braced).collect::<Vec<_>>().join(", "))
            .replace("GLOBAL", &braced(&padded(&self.work.global, 1)))
            .replace("OFFSET", &braced(&self.offset()))
    }
}

/// At most so many of the groups in a grid, in their order.
fn choose(grid: Triple, most: u64, spread: Spread) -> Vec<Triple> {
    let all: u64 = grid.iter().product();
    let most = most.min(all) as usize;

    let mut places = BTreeSet::new();
    let candidates: Box<dyn Iterator<Item = u64>> = match spread {
        Spread::AllOver => Box::new(all_over(grid, most as u64).chain(0..all)),
        Spread::AtTheStart => Box::new(0..all),
    };
    for place in candidates.filter(|&place| place < all) {
        if places.len() == most {
            break;
        }
        places.insert(place);
    }
    places.into_iter().map(|place| [place % grid[0], place / grid[0] % grid[1], place / (grid[0] * grid[1])]).collect()
}

/// Places in a grid, the most telling first.
fn all_over(grid: Triple, most: u64) -> impl Iterator<Item = u64> {
    let all: u64 = grid.iter().product();
    let steps = [0, 1, grid[0], grid[0] * grid[1]];
    let corners = [0, all - 1, grid[0] - 1, all - grid[0]];
    let beside_the_ends = steps.into_iter().flat_map(move |step| [step, (all - 1).saturating_sub(step)]);

    // Steps of the golden ratio fall into no pattern of rows.
    let between = (1..most).map(move |turn| ((turn as f64 * 0.618_033_988_75).fract() * all as f64) as u64);
    corners.into_iter().chain(beside_the_ends).chain(between.flat_map(move |place| steps.map(|step| place + step)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn work() -> WorkSizes {
        WorkSizes { global: vec![64, 30], local: Some(vec![8, 2]), offset: Some(vec![100, 0]) }
    }

    #[test]
    fn two_groups_are_the_first_and_the_last() {
        let sample = Sample::new(&work(), 2, Spread::AllOver);
        assert_eq!(sample.groups, Some(vec![[0, 0, 0], [7, 14, 0]]));
        assert_eq!(sample.work_item([3, 2 + 1, 0]), [100 + 7 * 8 + 3, 29, 0]);
    }

    #[test]
    fn a_sample_has_as_many_groups_as_it_may() {
        for most in [1, 7, 119] {
            assert_eq!(Sample::new(&work(), most, Spread::AllOver).work_items(), most * 16);
        }
        assert!(Sample::new(&work(), 120, Spread::AtTheStart).is_whole());
    }
}

//! Gives each dispatch of one kernel's name a launch of today, by the surest signs first.

use super::lookup;
use super::programs::successors;
use super::sighting::{Kind, Sighting, Sizes};
use clreplay_format::Hash;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// The launch of today that stands for a dispatch.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Match {
    pub launch: usize,
    pub fit: Fit,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Fit {
    /// Its arguments have the same sizes and values, so its work sizes apply too.
    Launch,
    /// It has other arguments, and gives only the program.
    Program,
    /// It gives the program, but stands for another dispatch. Nothing is left for this one.
    Borrowed,
}

/// Which of the launches of today's run are known.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Repeats {
    Listed,
    /// One or more of each program and work sizes, as in most captures.
    OnePerSize,
    Unknown,
}

/// Whose launches a pass looks at.
#[derive(Clone, Copy, PartialEq)]
enum Programs {
    /// What has become of the dispatch's own.
    Successor,
    /// Any, as the application may now pick the wrong one.
    Any,
    /// One that has split off, or that its own has merged into.
    Unspoken,
}

/// How near the work sizes of two launches are.
#[derive(Clone, Copy, PartialEq)]
enum Work {
    Same,
    OtherGroups,
    OtherItems,
}

const PASSES: [(Programs, Work); 7] = [
    (Programs::Successor, Work::Same),
    (Programs::Any, Work::Same),
    (Programs::Successor, Work::OtherGroups),
    (Programs::Successor, Work::OtherItems),
    (Programs::Unspoken, Work::Same),
    (Programs::Unspoken, Work::OtherGroups),
    (Programs::Unspoken, Work::OtherItems),
];

fn work_between(old: &Sighting, new: &Sighting) -> Work {
    let (old, new) = (old.work(), new.work());
    if old == new {
        return Work::Same;
    }
    if old.global == new.global && old.offset == new.offset { Work::OtherGroups } else { Work::OtherItems }
}

/// The dispatches of one kernel's name, in the order of their runs. Launches go by their position in `new`.
pub(super) struct Claims<'a> {
    pub old: &'a [Sighting<'a>],
    pub new: &'a [Sighting<'a>],
    /// These three have an item for each of `old`.
    pub matches: Vec<Option<Match>>,
    in_place: Vec<Option<usize>>,
    agreeing: Vec<Rc<Vec<usize>>>,
    repeats: Repeats,
    successors: HashMap<Hash, Hash>,
    /// The values of `successors`.
    spoken_for: HashSet<Hash>,
    sizes_today: HashSet<(Hash, Sizes<'a>)>,
    is_claimed: Vec<bool>,
    claimed_kinds: HashSet<Kind<'a>>,
}

impl<'a> Claims<'a> {
    pub(super) fn settle(old: &'a [Sighting], new: &'a [Sighting], repeats: Repeats) -> Self {
        let successors = successors(old, new);
        let mut claims = Self {
            old,
            new,
            matches: vec![None; old.len()],
            in_place: lookup::in_place(old, new),
            agreeing: lookup::agreeing(old, new),
            repeats,
            spoken_for: successors.values().copied().collect(),
            successors,
            sizes_today: new.iter().map(|new| (new.program, new.sizes())).collect(),
            is_claimed: vec![false; new.len()],
            claimed_kinds: HashSet::new(),
        };

        for (programs, work) in PASSES {
            claims.claim_in_place(programs, work);
            claims.claim_elsewhere(programs, work);
        }
        claims.share_launches();
        claims.fall_back_on_programs();
        claims
    }

    fn unmatched(&self) -> Vec<usize> {
        (0..self.old.len()).filter(|&position| self.matches[position].is_none()).collect()
    }

    fn claim(&mut self, position: usize, launch: usize, fit: Fit) {
        self.matches[position] = Some(Match { launch, fit });
        self.is_claimed[launch] = true;
        self.claimed_kinds.insert(self.new[launch].kind());
    }

    fn is_successor(&self, position: usize, launch: usize) -> bool {
        self.successors.get(&self.old[position].program) == Some(&self.new[launch].program)
    }

    /// Whether the successor of a dispatch's program is launched with its sizes.
    fn has_its_sizes_today(&self, position: usize) -> bool {
        let old = &self.old[position];
        self.successors.get(&old.program).is_some_and(|&program| self.sizes_today.contains(&(program, old.sizes())))
    }

    fn agreeing_in_place(&self, position: usize) -> Option<usize> {
        self.in_place[position].filter(|launch| self.agreeing[position].binary_search(launch).is_ok())
    }

    /// The first launch that does just what a dispatch did.
    fn same_launch(&self, position: usize) -> Option<usize> {
        let mut agreeing = self.agreeing[position].iter().copied();
        agreeing
            .find(|&launch| self.is_successor(position, launch) && self.old[position].work() == self.new[launch].work())
    }

    /// Whether a pass may give a dispatch a launch whose arguments agree.
    fn suits(&self, position: usize, launch: usize, programs: Programs, work: Work) -> bool {
        let (old, new) = (&self.old[position], &self.new[launch]);
        if self.is_claimed[launch] || work_between(old, new) != work {
            return false;
        }
        match programs {
            Programs::Successor => self.is_successor(position, launch),
            Programs::Any => true,
            Programs::Unspoken => {
                !self.successors.contains_key(&old.program) || !self.spoken_for.contains(&new.program)
            }
        }
    }

    fn claim_in_place(&mut self, programs: Programs, work: Work) {
        for position in self.unmatched() {
            if let Some(launch) = self.agreeing_in_place(position)
                && self.suits(position, launch, programs, work)
            {
                self.claim(position, launch, Fit::Launch);
            }
        }
    }

    /// Whether today's run has the arguments and work sizes of every dispatch that is left, with whatever program.
    fn only_programs_differ(&self) -> bool {
        let has_a_launch = |position: usize| {
            self.agreeing[position].iter().any(|&launch| self.old[position].work() == self.new[launch].work())
        };
        self.repeats == Repeats::Listed && self.unmatched().into_iter().all(has_a_launch)
    }

    /// Whether the launch in a dispatch's place looks like that dispatch with other values or another size of problem.
    fn has_new_arguments_in_place(&self, position: usize) -> bool {
        let Some(launch) = self.in_place[position] else { return false };
        let (old, new) = (&self.old[position], &self.new[launch]);
        let is_free = !self.is_claimed[launch] && self.is_successor(position, launch);
        is_free && (old.work() == new.work() || !old.has_the_memory_of(new))
    }

    fn claim_elsewhere(&mut self, programs: Programs, work: Work) {
        let is_mix_up = programs == Programs::Any && self.only_programs_differ();
        for position in self.unmatched() {
            // Values that move on, such as seeds, meet those of other launches by chance.
            if programs == Programs::Any && self.has_its_sizes_today(position) && !is_mix_up {
                continue;
            }
            if work != Work::Same && self.has_new_arguments_in_place(position) {
                continue;
            }
            // In a selection, it says nothing that a launch is not repeated.
            let is_the_same = programs == Programs::Successor && work == Work::Same;
            if self.repeats != Repeats::Listed && !is_the_same && self.same_launch(position).is_some() {
                continue;
            }

            let mut agreeing = self.agreeing[position].iter().copied();
            let found = agreeing.find(|&launch| {
                // A mere repeat of what another dispatch does is no sign of a change of program.
                self.suits(position, launch, programs, work)
                    && (programs == Programs::Successor || !self.claimed_kinds.contains(&self.new[launch].kind()))
            });
            if let Some(launch) = found {
                self.claim(position, launch, Fit::Launch);
            }
        }
    }

    fn matches_by_kind(&self) -> HashMap<Kind<'a>, Match> {
        let matched = self.old.iter().zip(&self.matches).rev();
        matched.filter_map(|(old, found)| Some((old.kind(), (*found)?))).collect()
    }

    /// Lets a dispatch have a launch that another has, since a selection takes equal launches once.
    fn share_launches(&mut self) {
        let of_twins = self.matches_by_kind();
        for position in self.unmatched() {
            let mut launch = self.same_launch(position);
            launch = launch.or(of_twins.get(&self.old[position].kind()).map(|twin| twin.launch));
            if self.repeats != Repeats::Listed && !self.has_its_sizes_today(position) {
                launch =
                    launch.or(self.agreeing_in_place(position).filter(|&found| self.is_successor(position, found)));
            }
            self.matches[position] = launch.map(|launch| Match { launch, fit: Fit::Launch });
        }
    }

    /// Gives the others a launch of their program with other arguments. No two get the same, unless they are twins.
    fn fall_back_on_programs(&mut self) {
        let mut kinds = HashSet::new();
        let distinct: Vec<_> = (0..self.new.len()).filter(|&launch| kinds.insert(self.new[launch].kind())).collect();
        let mut of_twins = HashMap::new();

        for (needs_its_sizes, needs_its_place) in [(true, true), (true, false), (false, true), (false, false)] {
            for position in self.unmatched() {
                let kind = self.old[position].kind();
                let candidates = if needs_its_place { self.in_place[position].as_slice() } else { &distinct };
                let of_a_twin = of_twins.get(&kind).copied();
                if let Some(launch) = of_a_twin.or_else(|| self.first_free(position, candidates, needs_its_sizes)) {
                    of_twins.insert(kind, launch);
                    self.claim(position, launch, Fit::Program);
                }
            }
        }
        for position in self.unmatched() {
            self.borrow_a_program(position, &distinct);
        }
    }

    /// The first of some launches that has a dispatch's program, and that neither is claimed nor repeats one that is.
    fn first_free(&self, position: usize, launches: &[usize], needs_its_sizes: bool) -> Option<usize> {
        launches.iter().copied().find(|&launch| {
            !self.is_claimed[launch]
                && self.is_successor(position, launch)
                && (!needs_its_sizes || self.old[position].sizes() == self.new[launch].sizes())
                && !self.claimed_kinds.contains(&self.new[launch].kind())
        })
    }

    fn borrow_a_program(&mut self, position: usize, launches: &[usize]) {
        let mut of_successor = launches.iter().copied().filter(|&launch| self.is_successor(position, launch));
        let has_its_sizes = self.has_its_sizes_today(position);
        let found =
            of_successor.find(|&launch| !has_its_sizes || self.new[launch].sizes() == self.old[position].sizes());

        let may_be_unseen = self.repeats == Repeats::Unknown || (self.repeats == Repeats::OnePerSize && has_its_sizes);
        let fit = if may_be_unseen { Fit::Program } else { Fit::Borrowed };
        self.matches[position] = found.map(|launch| Match { launch, fit });
    }
}

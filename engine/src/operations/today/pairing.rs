//! Which of today's launches stands for each dispatch of a baseline, and what the baseline lacks.

use super::arguments::agree;
use super::programs::successors;
use super::sighting::Sighting;
use clreplay_format::{Dispatch, Hash};
use std::collections::{BTreeMap, HashMap, HashSet};

/// The launch of today that stands for a dispatch, by its index.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Match {
    /// Its arguments have the same sizes and values, so its work sizes apply too.
    Launch(usize),
    /// It only has the program.
    Program(usize),
}

impl Match {
    pub(super) fn index(self) -> usize {
        match self {
            Self::Launch(index) | Self::Program(index) => index,
        }
    }
}

/// What is new about a launch that no dispatch of the baseline stands for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Novelty {
    Kernel,
    Program,
    /// It has the number and the arguments of a dispatch whose work sizes were found in another launch.
    WorkSizes,
}

/// Whether today's list has the repeats of a launch too. Captures are mostly a selection.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Repeats {
    Listed,
    Unknown,
}

#[derive(Debug, Default)]
pub(super) struct Pairing {
    /// By the index in the baseline. A dispatch that is missing has no partner.
    pub matches: HashMap<usize, Match>,
    /// By the index of today's launch. Of a program, only its first launch is here.
    pub novelties: BTreeMap<usize, Novelty>,
}

impl Pairing {
    pub(super) fn of<'a>(baseline: &[Sighting<'a>], today: &'a [Dispatch], repeats: Repeats) -> Self {
        let mut by_kernel = HashMap::<_, [Vec<_>; 2]>::new();
        for &old in baseline {
            by_kernel.entry(&old.dispatch.launch.kernel).or_default()[0].push(old);
        }
        for (index, new) in today.iter().enumerate() {
            by_kernel.entry(&new.launch.kernel).or_default()[1].push(Sighting::new(index, new));
        }

        let mut pairing = Self::default();
        for [mut old, mut new] in by_kernel.into_values() {
            old.sort_by_key(Sighting::place);
            new.sort_by_key(Sighting::place);
            let mut kernel = KernelPairing::new(&old, &new);
            kernel.claim_launches(repeats);
            kernel.share_launches();

            pairing.novelties.extend(kernel.novelties());
            pairing.matches.extend(kernel.matches());
        }
        pairing
    }
}

/// How near the work sizes of two launches are.
#[derive(Clone, Copy, PartialEq)]
enum Work {
    Same,
    OtherGroups,
    OtherItems,
}

fn work_between(old: &Sighting, new: &Sighting) -> Work {
    let (old, new) = (old.work(), new.work());
    if old == new {
        return Work::Same;
    }
    if old.global == new.global && old.offset == new.offset { Work::OtherGroups } else { Work::OtherItems }
}

fn arguments_agree(old: &Sighting, new: &Sighting) -> bool {
    agree(&old.dispatch.launch, &new.dispatch.launch)
}

fn is_same_launch(one: &Sighting, other: &Sighting) -> bool {
    one.work() == other.work() && arguments_agree(one, other)
}

/// The dispatches of one kernel's name, in the order of their runs.
struct KernelPairing<'a> {
    old: &'a [Sighting<'a>],
    new: &'a [Sighting<'a>],
    successors: HashMap<Hash, Hash>,
    /// For each of `old`: the position in `new` of a launch whose arguments agree.
    partners: Vec<Option<usize>>,
    /// For each of `new`.
    is_claimed: Vec<bool>,
}

impl<'a> KernelPairing<'a> {
    fn new(old: &'a [Sighting], new: &'a [Sighting]) -> Self {
        let successors = successors(old, new);
        Self { old, new, successors, partners: vec![None; old.len()], is_claimed: vec![false; new.len()] }
    }

    /// Gives dispatches a launch of their own: first of their program's successor, and first with their work sizes.
    fn claim_launches(&mut self, repeats: Repeats) {
        // In a selection, a launch that was not repeated says nothing, and only one with the same number does.
        let stays_in_place: Vec<_> =
            self.old.iter().map(|old| repeats == Repeats::Unknown && self.same_launch_today(old).is_some()).collect();

        for of_successor in [true, false] {
            for work in [Work::Same, Work::OtherGroups, Work::OtherItems] {
                let is_the_same = of_successor && work == Work::Same;
                for is_in_place in [true, false] {
                    for (position, old) in self.old.iter().enumerate() {
                        if is_in_place || is_the_same || !stays_in_place[position] {
                            self.claim(position, |pairing, new| {
                                (!is_in_place || old.place() == new.place())
                                    && work_between(old, new) == work
                                    && pairing.has_fitting_program(old, new, of_successor)
                            });
                        }
                    }
                }
            }
        }
    }

    /// Gives a dispatch that has none the first free launch that is wanted, and whose arguments agree.
    fn claim(&mut self, position: usize, is_wanted: impl Fn(&Self, &Sighting) -> bool) {
        if self.partners[position].is_some() {
            return;
        }
        let old = &self.old[position];
        let mut free = (0..self.new.len()).filter(|&index| !self.is_claimed[index]);
        if let Some(found) =
            free.find(|&index| is_wanted(self, &self.new[index]) && arguments_agree(old, &self.new[index]))
        {
            self.partners[position] = Some(found);
            self.is_claimed[found] = true;
        }
    }

    /// Besides its program's successor, a program that has split off or merged may stand for a dispatch.
    fn has_fitting_program(&self, old: &Sighting, new: &Sighting, of_successor: bool) -> bool {
        let successor = self.successors.get(&old.program);
        if of_successor {
            return successor == Some(&new.program);
        }
        if successor.is_some() {
            return !self.successors.values().any(|taken| *taken == new.program);
        }
        // A mere repeat of what another dispatch does is no sign of the program that is gone.
        old.place() == new.place()
            || !self.claimed().any(|other| other.program == new.program && is_same_launch(other, new))
    }

    fn claimed(&self) -> impl Iterator<Item = &Sighting<'a>> {
        self.new.iter().zip(&self.is_claimed).filter(|(_, is_claimed)| **is_claimed).map(|(new, _)| new)
    }

    fn same_launch_today(&self, old: &Sighting) -> Option<usize> {
        let successor = self.successors.get(&old.program)?;
        self.new.iter().position(|new| new.program == *successor && is_same_launch(old, new))
    }

    /// Lets a dispatch that repeats another have the same launch of today.
    fn share_launches(&mut self) {
        for (position, old) in self.old.iter().enumerate() {
            if self.partners[position].is_some() {
                continue;
            }
            let twins = self.old.iter().zip(&self.partners).filter(|(twin, partner)| {
                partner.is_some() && twin.program == old.program && is_same_launch(twin, old)
            });
            let of_a_twin = twins.filter_map(|(_, partner)| *partner).next();
            self.partners[position] = self.same_launch_today(old).or(of_a_twin);
        }
    }

    fn matches(&self) -> Vec<(usize, Match)> {
        let mut matches = Vec::new();
        for (old, partner) in self.old.iter().zip(&self.partners) {
            if let Some(partner) = partner {
                matches.push((old.index, Match::Launch(self.new[*partner].index)));
                continue;
            }
            let of_successor = self.new.iter().filter(|new| self.successors.get(&old.program) == Some(&new.program));
            if let Some(new) = of_successor.min_by_key(|new| (new.place() != old.place(), new.work() != old.work())) {
                matches.push((old.index, Match::Program(new.index)));
            }
        }
        matches
    }

    fn novelties(&self) -> Vec<(usize, Novelty)> {
        let matched: HashSet<_> = self.matches().into_iter().map(|(_, found)| found.index()).collect();
        let tested = self.new.iter().filter(|new| matched.contains(&new.index));
        let tested: HashSet<_> = tested.map(|new| new.program).collect();

        let mut novelties = Vec::new();
        let mut named = HashSet::new();
        for new in self.new.iter().filter(|new| !matched.contains(&new.index)) {
            if tested.contains(&new.program) {
                if self.displaces_a_dispatch(new) {
                    novelties.push((new.index, Novelty::WorkSizes));
                }
            } else if named.insert(new.program) {
                novelties.push((new.index, if self.old.is_empty() { Novelty::Kernel } else { Novelty::Program }));
            }
        }
        novelties
    }

    /// Whether a launch may be what has become of a dispatch, though a nearer one was found for that.
    fn displaces_a_dispatch(&self, new: &Sighting) -> bool {
        let has_its_place = self.old.iter().any(|old| old.place() == new.place() && arguments_agree(old, new));
        has_its_place && !self.claimed().any(|other| is_same_launch(other, new))
    }
}

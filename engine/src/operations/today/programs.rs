//! Which of today's programs has become of each of the baseline's, among those that have one kernel's name.

use super::arguments::{agree, have_one_signature};
use super::likeness::Fingerprint;
use super::sighting::Sighting;
use clreplay_format::Hash;
use std::cell::LazyCell;
use std::collections::HashMap;

/// The successor of each old program that has one. No two have the same, so that a program which is gone is missed.
pub(super) fn successors(old: &[Sighting], new: &[Sighting]) -> HashMap<Hash, Hash> {
    let mut old = by_program(old);
    let mut new = by_program(new);

    let mut successors = HashMap::new();
    for program in &old {
        if new.iter().any(|other| other.identity == program.identity) {
            successors.insert(program.identity, program.identity);
        }
    }
    old.retain(|program| !successors.contains_key(&program.identity));
    new.retain(|program| !successors.contains_key(&program.identity));

    for (_, old, new) in likeliest_first(&old, &new) {
        let (old, new) = (old.identity, new.identity);
        if !successors.contains_key(&old) && !successors.values().any(|taken| *taken == new) {
            successors.insert(old, new);
        }
    }
    successors
}

/// A program with its dispatches.
struct Used<'a> {
    identity: Hash,
    /// Its place among the kernel's programs, by their first use.
    position: usize,
    dispatches: Vec<Sighting<'a>>,
}

fn by_program<'a>(sightings: &[Sighting<'a>]) -> Vec<Used<'a>> {
    let mut programs = Vec::new();
    let mut positions = HashMap::new();
    for sighting in sightings {
        let position = *positions.entry(sighting.program).or_insert(programs.len());
        if position == programs.len() {
            programs.push(Used { identity: sighting.program, position, dispatches: Vec::new() });
        }
        programs[position].dispatches.push(*sighting);
    }
    programs
}

/// What speaks against a pair, the weightiest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Unlikeness {
    has_other_signature: bool,
    distance_of_code: usize,
    has_other_arguments: bool,
    distance_in_order: usize,
}

fn likeliest_first<'a>(old: &'a [Used], new: &'a [Used]) -> Vec<(Unlikeness, &'a Used<'a>, &'a Used<'a>)> {
    let fingerprint = |program: &Used| Fingerprint::of(&program.dispatches[0].dispatch.program);
    let new_prints = LazyCell::new(|| new.iter().map(fingerprint).collect::<Vec<_>>());
    let has_a_choice = old.len() * new.len() > 1;

    let mut pairs = Vec::new();
    for ours in old {
        let our_print = LazyCell::new(|| fingerprint(ours));
        let launch = &ours.dispatches[0].dispatch.launch;
        for (index, theirs) in new.iter().enumerate() {
            let unlikeness = Unlikeness {
                has_other_signature: !have_one_signature(launch, &theirs.dispatches[0].dispatch.launch),
                distance_of_code: if has_a_choice { our_print.distance(&new_prints[index]) } else { 0 },
                has_other_arguments: !theirs.dispatches.iter().any(|other| agree(launch, &other.dispatch.launch)),
                distance_in_order: ours.position.abs_diff(theirs.position),
            };
            pairs.push((unlikeness, ours, theirs));
        }
    }
    pairs.sort_by_key(|(unlikeness, ..)| *unlikeness);
    pairs
}

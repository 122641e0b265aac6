//! Puts what a watched kernel has seen into words.

use super::rig::Bench;
use crate::basics::wording::{count, triple};
use crate::operations::check::case::Touch;
use crate::results::fault::{Fault, FaultKind};
use crate::run::watched::{arguments, extent_of};
use clreplay_format::{Binding, WorkSizes};
use clreplay_instrument::{Object, Sighting, Subject, Tally, Verb, Watched};
use std::collections::{BTreeSet, HashSet};

/// A fault at a tally's site. `deed` follows the work-item as its subject.
pub(super) fn fault_at(bench: Bench, watched: &Watched, tally: &Tally, kind: FaultKind, deed: &str) -> Fault {
    let work_item = global_id(&bench.launch().work, tally.first.work_item);
    let mut message = format!("work-item {} {deed}", triple(&work_item));
    if tally.work_items > 1 {
        message += &format!(" ({} in all)", count(tally.work_items as usize, "work-item"));
    }

    let object = tally.first.object;
    Fault {
        at: bench.line(&watched.sites[tally.site].at),
        work_item: Some(work_item),
        argument: object.map(|object| watched.objects[object].name.clone()),
        offset: object.map(|object| offset_in(bench, watched, object, tally.first.position)),
        count: Some(tally.work_items),
        ..Fault::new(kind, message)
    }
}

fn global_id(work: &WorkSizes, mut place: u64) -> Vec<u64> {
    let mut id = Vec::new();
    for (axis, &size) in work.global.iter().enumerate() {
        id.push(place % size + work.offset.as_ref().map_or(0, |offset| offset[axis]));
        place /= size;
    }
    id
}

/// The log counts from the start of an allocation, and the user from the pointer that the kernel got.
pub(super) fn offset_in(bench: Bench, watched: &Watched, object: usize, position: i64) -> i64 {
    let before = argument_index(bench, watched, object).map_or(0, |index| extent_of(bench.launch(), index).before);
    position.wrapping_sub(before as i64)
}

fn argument_index(bench: Bench, watched: &Watched, object: usize) -> Option<usize> {
    arguments(watched, bench.launch()).find(|&(own, _)| own == object).map(|(_, index)| index)
}

/// One fault for each line, object and verb.
pub(super) fn strays(bench: Bench, watched: &Watched, tallies: &[Tally]) -> Vec<Fault> {
    let mut tallies: Vec<_> = tallies.iter().collect();
    tallies.sort_by_key(|tally| std::cmp::Reverse(tally.work_items));

    let mut seen = HashSet::new();
    let mut faults = Vec::new();
    for tally in tallies {
        let site = &watched.sites[tally.site];
        let Sighting { position, width, limit, .. } = tally.first;
        let (verb, name, deed) = match &site.subject {
            Subject::Access { verb, .. } => (verb, None, beyond_object(bench, watched, tally.first)),
            Subject::Index { verb, array, length } => {
                (verb, Some(array), format!("element {position} of `{array}`, which has {length}"))
            }
            Subject::Pixel { verb, image } => {
                let axis = ["x", "y", "z"].get(width as usize).unwrap_or(&"?");
                (verb, Some(image), format!("a pixel at {axis} = {position} of `{image}`, whose size there is {limit}"))
            }
            Subject::Operation(_) | Subject::End { .. } => continue,
        };
        if seen.insert((&site.at, tally.first.object, name, words(*verb))) {
            let fault = fault_at(bench, watched, tally, FaultKind::OutOfBounds, &format!("{} {deed}", words(*verb)));
            faults.push(Fault { argument: fault.argument.clone().or(name.cloned()), ..fault });
        }
    }
    faults
}

pub(super) fn missing_returns(bench: Bench, watched: &Watched, tallies: &[Tally]) -> Vec<Fault> {
    let mut faults = Vec::new();
    for tally in tallies {
        if let Subject::End { function } = &watched.sites[tally.site].subject {
            let deed = format!("reaches the end of `{function}` with no `return`, and its value is used");
            faults.push(fault_at(bench, watched, tally, FaultKind::Uninitialized, &deed));
        }
    }
    faults
}

fn words(verb: Verb) -> &'static str {
    match verb {
        Verb::Read => "reads",
        Verb::Write => "writes",
        Verb::Update => "reads and writes",
    }
}

fn beyond_object(bench: Bench, watched: &Watched, sighting: Sighting) -> String {
    let bytes = count(sighting.width as usize, "byte");
    let Some(object) = sighting.object else {
        return format!("{bytes} through a pointer that leads into nothing it was given");
    };
    let Object { name, space, .. } = &watched.objects[object];
    let offset = offset_in(bench, watched, object, sighting.position);

    let binding = argument_index(bench, watched, object).map(|index| &bench.launch().args[index].binding);
    let what = match binding {
        Some(Binding::Null) => "is null".into(),
        Some(Binding::Pointer(view)) if view.offset > 0 => {
            format!("points {} into an allocation of {}", count(view.offset as usize, "byte"), sighting.limit)
        }
        _ => format!("is {} of {} memory", count(sighting.limit as usize, "byte"), space.name()),
    };
    format!("{bytes} at offset {offset} of `{name}`, which {what}")
}

pub(super) fn touches(watched: &Watched) -> Vec<Touch> {
    let mut touches = BTreeSet::new();
    for site in &watched.sites {
        let Subject::Access { verb, objects } = &site.subject else { continue };
        for Object { name, space, .. } in objects.iter().map(|&object| &watched.objects[object]) {
            if matches!(space.name(), "global" | "local") {
                let file = site.at.file.trim_start_matches("./").into();
                let writes = *verb != Verb::Read;
                touches.insert(Touch {
                    file,
                    line: site.at.line,
                    space: space.name().into(),
                    name: name.clone(),
                    writes,
                });
            }
        }
    }
    touches.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_counts_the_first_axis_fastest_and_from_the_offset() {
        let work = WorkSizes { global: vec![4, 3, 2], local: None, offset: Some(vec![10, 0, 100]) };
        assert_eq!(global_id(&work, 4 * 3 + 4 * 2 + 1), [11, 2, 101]);
    }
}

//! Decides whether two commands that nothing orders really touch the same bytes.

use super::experiment::{Bench, Experiment};
use super::watched::Watched;
use crate::basics::warning::Warning;
use crate::results::fault::{Fault, FaultKind};
use clreplay_protocol::{Gap, Observation, Party, Unordered};
use std::collections::BTreeSet;
use std::ops::Range;

pub(super) struct QueueRace<'a> {
    pub unordered: &'a Unordered,
    pub fault: Fault,
}

/// Which of two commands write the bytes that they race for, and the first that one of them writes.
struct Clash {
    writes: [bool; 2],
    /// From the start of the whole buffer.
    offset: Option<usize>,
}

/// One race for each pair of commands and arguments, and a warning for each pair that is left in doubt.
pub(super) fn find<'a>(watched: &'a Watched, bench: &mut Bench) -> (Vec<QueueRace<'a>>, Vec<Warning>) {
    let mut races: Vec<QueueRace> = Vec::new();
    let mut doubts = BTreeSet::new();
    for observation in &watched.ended.observations {
        match observation {
            Observation::Gap { gap: Gap::Unordered { commands }, .. } => {
                doubts.insert(sorted(commands.each_ref().map(String::as_str)));
            }
            Observation::Unordered(unordered) if !races.iter().any(|race| is_like(race.unordered, unordered)) => {
                let clash = examine(watched, bench, unordered).unwrap_or_else(|| {
                    doubts.insert(names_in(unordered));
                    guess(unordered)
                });
                races.extend(clash.map(|clash| QueueRace { unordered, fault: fault(unordered, &clash) }));
            }
            _ => {}
        }
    }

    doubts.retain(|names| !races.iter().any(|race| names_in(race.unordered) == *names));
    let doubt = |[one, other]: [&str; 2]| Warning::NotWatched {
        what: format!(
            "whether `{one}` and `{other}` always keep to their own parts of memory that they share unordered"
        ),
    };
    (races, doubts.into_iter().map(doubt).collect())
}

fn sorted<T: Ord>(mut pair: [T; 2]) -> [T; 2] {
    pair.sort();
    pair
}

fn names_in(unordered: &Unordered) -> [&str; 2] {
    sorted(unordered.sides.each_ref().map(|side| side.name.as_str()))
}

fn is_like(one: &Unordered, other: &Unordered) -> bool {
    let [one, other] = [one, other].map(|unordered| {
        sorted(unordered.sides.each_ref().map(|side| (&side.name, side.dispatch.as_ref().map(|own| own.argument))))
    });
    one == other
}

/// Goes by what the layer has seen change.
fn guess(unordered: &Unordered) -> Option<Clash> {
    let writes = unordered.sides.each_ref().map(|side| side.may_write);
    if unordered.is_likely { Some(Clash { writes, offset: None }) } else { None }
}

/// Replays the kernels among the two. None if that cannot tell.
fn examine(watched: &Watched, bench: &mut Bench, unordered: &Unordered) -> Option<Option<Clash>> {
    let size = unordered.shared.iter().map(Range::len).sum();
    let mut experiments = Vec::new();
    let mut written = Vec::new();
    for side in &unordered.sides {
        let mut experiment = None;
        if let Some(dispatch) = &side.dispatch {
            let folder = watched.folder.join(dispatch.folder.as_ref()?);
            experiment = Some(Experiment::new(bench, &folder, dispatch, &unordered.shared).ok()??);
        }
        written.push(match &experiment {
            Some(experiment) if side.may_write => experiment.written(bench).ok()?,
            _ => vec![side.may_write; size],
        });
        experiments.push(experiment);
    }

    let offset_of = |index| unordered.shared.iter().cloned().flatten().nth(index);
    if let Some(index) = written[0].iter().zip(&written[1]).position(|(one, other)| *one && *other) {
        return Some(Some(Clash { writes: [true, true], offset: offset_of(index) }));
    }
    for (writer, reader) in [(0, 1), (1, 0)] {
        let Some(index) = written[writer].iter().position(|&is_written| is_written) else { continue };
        let writes = [writer == 0, writer == 1];
        match &experiments[reader] {
            None => return Some(Some(Clash { writes, offset: offset_of(index) })),
            Some(kernel) if kernel.reads(bench, &written[writer]).ok()? => {
                return Some(Some(Clash { writes, offset: None }));
            }
            Some(_) => {}
        }
    }
    Some(None)
}

fn fault(unordered: &Unordered, clash: &Clash) -> Fault {
    let [first, second] = &unordered.sides;
    let (place, remedy) = if unordered.in_one_queue {
        ("in the same out-of-order queue", "put a barrier between them")
    } else {
        ("in another queue", "finish the first one's queue before")
    };
    let message = format!(
        "{}, {} {place}, and nothing orders them; put the first one's event in the second one's wait list, or {remedy}",
        deed(first, clash.writes[0], "a buffer"),
        deed(second, clash.writes[1], "the same bytes"),
    );

    let kernel = second.dispatch.as_ref().or(first.dispatch.as_ref());
    Fault {
        argument: kernel.map(|kernel| kernel.argument_name.clone()),
        offset: clash.offset.map(|offset| (offset - kernel.map_or(0, |kernel| kernel.start)) as i64),
        ..Fault::new(FaultKind::QueueRace, message)
    }
}

fn deed(party: &Party, writes: bool, what: &str) -> String {
    let verb = if writes { "writes" } else { "reads" };
    match &party.dispatch {
        Some(own) => format!("`{}` (dispatch {}) {verb} {what} as `{}`", party.name, own.number, own.argument_name),
        None => format!("{} {verb} {what}", party.name),
    }
}

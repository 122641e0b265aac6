//! The check for values that were never set: finds the memory that matters, and then the line that reads it.

use super::rig::{Bench, Rig};
use super::sightings::{fault_at, offset_in};
use super::suspects::{Culprit, Suspect, Trial, apart};
use crate::basics::error::Result;
use crate::basics::wording::listed;
use crate::operations::check::case::Checked;
use crate::results::check::Check;
use crate::results::fault::{Fault, FaultKind};
use crate::run::outputs::Outputs;
use crate::run::watched::arguments;
use clreplay_instrument::{Object, Tally, Watched};
use std::cmp::Reverse;
use std::time::Duration;

/// A read counts if it sees each of these in its run. Real data may look like one, but not like both.
const MARKS: [u8; 2] = [0xa5, 0x5c];
/// A fill may make a loop endless. A run gets this long, and this many times what it took without.
const PATIENCE: (Duration, u32) = (Duration::from_secs(5), 30);

/// `outputs` are a copy of those of the rig's run without a fill.
pub(super) fn check(
    bench: Bench,
    rig: &mut Rig,
    suspects: &[Suspect],
    outputs: &Outputs,
    checked: &mut Checked,
) -> Result<()> {
    let inputs = bench.inputs(rig.dispatch())?;
    let watched = rig.watched;
    let mut trial = Trial { bench, rig, inputs: &inputs, outputs, unsteady: Default::default() };

    let parent = &bench.device.parent;
    parent.limit_kernels_to(Some(PATIENCE.0 + PATIENCE.1 * outputs.time.unwrap_or_default()));
    let culprits = trial.culprits(suspects)?;
    parent.limit_kernels_to(None);

    if !trial.unsteady.is_empty() {
        let names: Vec<_> = trial.unsteady.iter().map(|name| format!("`{name}`")).collect();
        checked.could_not(
            &[Check::Uninitialized],
            format!("what it writes to {} changes from run to run", listed(&names)),
        );
    }
    let Some(watched) = watched else {
        checked.faults.extend(culprits.iter().map(|culprit| without_a_line(bench, None, culprit)));
        return Ok(());
    };

    let traced: Vec<_> = culprits.iter().flat_map(|culprit| objects_of(bench, watched, culprit)).collect();
    let reads = if traced.is_empty() { None } else { trace(bench, &culprits, &traced)? };
    for culprit in &culprits {
        let objects = objects_of(bench, watched, culprit);
        let is_its_read = |tally: &&Tally| tally.first.object.is_some_and(|object| objects.contains(&object));
        // A fill that is copied shows at later reads too, but to no more work-items.
        let read = reads.as_ref().and_then(|(tracing, tallies)| {
            Some((tracing, tallies.iter().filter(is_its_read).min_by_key(|tally| Reverse(tally.work_items))?))
        });
        checked.faults.push(match read {
            Some((tracing, tally)) => at_its_read(bench, tracing, tally, culprit),
            None => without_a_line(bench, objects.first().map(|&object| &watched.objects[object]), culprit),
        });
    }
    Ok(())
}

/// The objects through which a kernel reaches a culprit.
fn objects_of(bench: Bench, watched: &Watched, culprit: &Culprit) -> Vec<usize> {
    let (mut objects, allocations) = apart(&culprit.suspects);
    for (object, index) in arguments(watched, bench.launch()) {
        if bench.launch().args[index].binding.view().is_some_and(|view| allocations.contains(&view.allocation)) {
            objects.push(object);
        }
    }
    objects
}

/// The sites that read the culprits' fill, in a build that looks at each value. None if that fails.
fn trace(bench: Bench, culprits: &[Culprit], traced: &[usize]) -> Result<Option<(Watched, Vec<Tally>)>> {
    let Ok(tracing) = bench.watch(false, true, traced) else { return Ok(None) };
    let suspects: Vec<_> = culprits.iter().flat_map(|culprit| culprit.suspects.clone()).collect();
    let (_, allocations) = apart(&suspects);
    let unwritten = bench.capture.dispatch.unwritten.iter().flatten();

    let reads = bench.device.parent.venture("tracing the reads of a fill".into(), || {
        let mut rig = bench.rig(&tracing)?;
        let log = rig.log_index();
        let mut reads_of = |mark: u8| {
            let alter = |allocation, bytes: &mut [u8]| {
                if allocation == log {
                    traced.iter().for_each(|&object| Watched::set_fill(bytes, object, [mark; 8]));
                } else if allocations.contains(&allocation) {
                    let parts = unwritten.clone().filter(|view| view.allocation == allocation);
                    parts.for_each(|view| bytes[view.range()].fill(mark));
                }
                true
            };
            rig.run(&alter).map(|(_, tallies)| tallies)
        };

        let mut reads = reads_of(MARKS[0])?;
        let again = reads_of(MARKS[1])?;
        reads.retain(|read| again.iter().any(|other| other.site == read.site));
        Ok(reads)
    })?;
    Ok(reads.ok().map(|reads| (tracing, reads)))
}

fn at_its_read(bench: Bench, tracing: &Watched, tally: &Tally, culprit: &Culprit) -> Fault {
    let number = tally.first.object.expect("a traced read has an object");
    let Object { name, declared, argument, space, .. } = &tracing.objects[number];

    let is_whole = argument.is_none() && u64::from(tally.first.width) == tally.first.limit && tally.first.position == 0;
    let offset = offset_in(bench, tracing, number, tally.first.position);
    let what = if is_whole { format!("`{name}`") } else { format!("offset {offset} of `{name}`") };
    let state = match culprit.suspects[0] {
        Suspect::Allocation(_) => "which nothing has written since the buffer was made".into(),
        Suspect::Object(_) => format!("in {} memory, before anything is written there", space.name()),
    };

    let mut fault = fault_at(bench, tracing, tally, FaultKind::Uninitialized, &format!("reads {what}, {state}"));
    fault.message += &format!("; {}", culprit.effect);
    fault.related = Some(bench.line(declared)).filter(|line| *line != fault.at);
    fault
}

/// The best that can be said if the read was not found: it is where the object is declared.
fn without_a_line(bench: Bench, object: Option<&Object>, culprit: &Culprit) -> Fault {
    let launch = bench.launch();
    let (_, allocations) = apart(&culprit.suspects);
    let region = launch.regions().into_iter().find(|region| allocations.contains(&region.view.allocation));
    let name = object.map(|object| object.name.clone()).or(region.map(|region| launch.region_name(&region)));

    let message =
        format!("`{}` is read where nothing has written it; {}", name.as_deref().unwrap_or("?"), culprit.effect);
    let at = object.map(|object| bench.line(&object.declared)).unwrap_or_default();
    Fault { at, argument: name, ..Fault::new(FaultKind::Uninitialized, message) }
}

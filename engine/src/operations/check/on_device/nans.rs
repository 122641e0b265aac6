//! Tells the NaNs that reach an output from those that the kernel drops, as code without branches often does.

use super::rig::Bench;
use super::sightings::fault_at;
use crate::basics::error::Result;
use crate::basics::wording::listed;
use crate::operations::check::case::Checked;
use crate::results::fault::{Fault, FaultKind};
use crate::run::outputs::Outputs;
use clreplay_instrument::{Subject, Tally, Watched};
use std::collections::{BTreeMap, BTreeSet};

pub(super) fn report(
    bench: Bench,
    watched: &Watched,
    outputs: &Outputs,
    tallies: &[Tally],
    checked: &mut Checked,
) -> Result<()> {
    let mut made = Vec::new();
    for tally in tallies {
        if let Subject::Operation(operation) = &watched.sites[tally.site].subject {
            made.push((tally, operation));
        }
    }
    if made.is_empty() {
        return Ok(());
    }

    let reached = outputs_reached(bench, outputs)?;
    let mut reported = BTreeSet::new();
    let mut dropped = BTreeSet::new();
    for (tally, operation) in made {
        let at = &watched.sites[tally.site].at;
        let output = reached.get(&tally.site);
        let fate = match output {
            Some(name) => format!("reaches `{name}`"),
            None if tally.became_a_number => "a conversion, `min` or `max` then hides".into(),
            None => {
                dropped.insert(at);
                continue;
            }
        };
        if reported.insert((at, operation)) {
            let fault =
                fault_at(bench, watched, tally, FaultKind::Nan, &format!("makes a NaN in {operation}, which {fate}"));
            checked.faults.push(Fault { argument: output.cloned(), ..fault });
        }
    }

    if !dropped.is_empty() {
        let lines: Vec<_> = dropped.iter().map(ToString::to_string).collect();
        checked.notes.push(format!("NaNs are made at {}, and reach no output", listed(&lines)));
    }
    Ok(())
}

/// For each site whose NaN lies in memory that the kernel has changed, the name of that.
fn outputs_reached(bench: Bench, outputs: &Outputs) -> Result<BTreeMap<usize, String>> {
    let launch = bench.launch();
    let inputs = bench.inputs(outputs.dispatch.clone())?;

    let mut reached = BTreeMap::new();
    for region in launch.regions() {
        let (allocation, range) = (region.view.allocation, region.view.range());
        let (before, after) = (&inputs.memory[allocation], &outputs.memory[allocation]);
        if before.hashes_of(&range) == after.hashes_of(&range) || bench.rules.for_region(launch, &region).is_ignored() {
            continue;
        }
        for site in Watched::makers_of_nans_in(&after.read(range)?) {
            reached.entry(site).or_insert_with(|| launch.region_name(&region));
        }
    }
    Ok(reached)
}

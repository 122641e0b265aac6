//! Replays one dispatch, and compares all its memory.

use super::subject::{self, Subject};
use crate::exit::Result;
use crate::judge::{Bytes, Case, Judge, Wanted};
use crate::report::{ArgResult, DispatchResult, Verdict};
use crate::rules::{Rules, Settings};
use crate::worker::{Job, Workshop};
use clreplay_format::{Dispatch, Region, Side};
use clreplay_replay::{Engine, Options, Replay};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Validate {
    pub subject: Subject,
    pub wanted: Wanted,
    pub repeat: u32,
    pub guard: bool,
}

impl Job for Validate {
    type Output = DispatchResult;

    fn run(self, workshop: &mut Workshop) -> Result<DispatchResult> {
        let (capture, mut result) = (self.subject.open()?, DispatchResult::default());
        let engine = workshop.engine(self.subject.device.as_deref(), &capture.dispatch.device)?;
        let (judge, rules) = (&mut workshop.judge, &self.subject.rules);
        let options = Options { guard: self.guard };
        let mut replay = subject::prepare((&engine, judge), &capture, &rules.source, options, &mut result, |_| ())?;
        check(&engine, judge, &mut replay, rules, self.wanted, self.repeat, &mut result)?;
        Ok(result)
    }
}

/// Runs `repeat` times, and fills in the verdicts.
pub(super) fn check(
    engine: &Engine,
    judge: &mut Judge,
    replay: &mut Replay,
    rules: &Rules,
    wanted: Wanted,
    repeat: u32,
    result: &mut DispatchResult,
) -> Result<()> {
    replay.run()?;
    let (capture, dispatch) = (replay.capture().clone(), subject::described(replay));
    if !dispatch.outputs_recorded {
        let mut incomplete = capture.lacks_outputs();
        incomplete.cause += "\nthe kernel ran to its end here, but there is nothing to compare with";
        return Err(incomplete.into());
    }
    let stored = |side| -> Result<Vec<Bytes>> {
        (0..dispatch.launch.allocations.len())
            .map(|index| Bytes::stored(engine.reader(), capture.memory(index, side)?))
            .collect()
    };
    let (before, expected) = (stored(Side::Before)?, stored(Side::After)?);
    let regions = dispatch.launch.compared_regions(dispatch.origin.intel_dump);
    let settings: Vec<Settings> = regions.iter().map(|region| rules.for_region(&dispatch.launch, region)).collect();
    let mut bench = Comparer { engine, judge, dispatch: &dispatch };
    let compare = |(region, settings): (&Region, &Settings)| bench.compare(replay, region, settings, &expected, wanted);
    result.args = regions.iter().zip(&settings).map(compare).collect::<Result<_>>()?;
    note_overruns(replay, &regions, &mut result.args);
    if repeat > 1 {
        let keep = |(index, recorded): (usize, &Bytes<'_>)| {
            (recorded.hashes != replay.chunk_hashes(index)).then(|| replay.memory(index).to_vec())
        };
        let copies: Vec<_> = expected.iter().enumerate().map(keep).collect();
        let first: Vec<Bytes> = copies
            .into_iter()
            .zip(&expected)
            .map(|(copy, same)| copy.map_or_else(|| same.clone(), Bytes::owned))
            .collect();
        for run in 2..=repeat {
            replay.run()?;
            for ((region, settings), arg) in regions.iter().zip(&settings).zip(&mut result.args) {
                // No tolerance: the question is whether runs agree, apart from padding and a free order.
                let exact = Settings { tolerance: Default::default(), ..settings.clone() };
                let again = bench.compare(replay, region, &exact, &first, Wanted::default())?;
                if arg.verdict != Verdict::Nondeterministic && !again.verdict.passes() {
                    mark_nondeterministic(arg, &again, run);
                }
            }
            note_overruns(replay, &regions, &mut result.args);
        }
    }
    result.conclude();
    let compared = regions.iter().zip(&settings).filter(|(_, settings)| settings.ignore != Some(true));
    let mut changed = false;
    for (region, _) in compared {
        let (before, after, range) =
            (&before[region.view.allocation], &expected[region.view.allocation], region.view.range());
        let mut digest = |bytes| judge.digest(engine.reader(), bytes, range.clone(), Default::default());
        let whole = region.view.size == dispatch.launch.allocations[region.view.allocation].size;
        changed = changed
            || (before.hashes_of(&range) != after.hashes_of(&range) && (whole || digest(before)? != digest(after)?));
    }
    annotate(result, judge, &dispatch, changed);
    Ok(())
}

struct Comparer<'a> {
    engine: &'a Engine,
    judge: &'a mut Judge,
    dispatch: &'a Dispatch,
}

impl Comparer<'_> {
    fn compare(
        &mut self,
        replay: &Replay,
        region: &Region,
        settings: &Settings,
        expected: &[Bytes],
        wanted: Wanted,
    ) -> Result<ArgResult> {
        let (index, dispatch, engine) = (region.view.allocation, self.dispatch, self.engine);
        let (expected, actual) = (&expected[index], &Bytes::borrowed(replay.memory(index), replay.chunk_hashes(index)));
        let actual_offset = region.view.offset as usize;
        self.judge.region(
            &Case {
                dispatch,
                region,
                settings,
                expected,
                actual,
                actual_offset,
                reader: engine.reader(),
                engine: Some(engine),
            },
            wanted,
        )
    }
}

fn mark_nondeterministic(arg: &mut ArgResult, again: &ArgResult, run: u32) {
    let first =
        again.places.first().map(|place| format!(", first at {}: {}, then {}", place.at, place.expected, place.actual));
    arg.notes.push(format!(
        "nondeterministic: runs 1 and {run} differ in {} elements{}",
        again.differing,
        first.unwrap_or_default()
    ));
    (arg.verdict, arg.smallest_tolerance) = (Verdict::Nondeterministic, None);
    arg.passes_with.clear();
}

/// A write out of bounds fails even an argument that is ignored.
fn note_overruns(replay: &Replay, regions: &[Region], args: &mut [ArgResult]) {
    for overrun in replay.overruns() {
        let Some((region, arg)) =
            regions.iter().zip(&mut *args).find(|(region, _)| region.view.allocation == overrun.allocation)
        else {
            continue;
        };
        let [first, last] = [overrun.offsets.0, overrun.offsets.1].map(|offset| offset - region.view.offset as i64);
        let note = format!(
            "written out of bounds, in its guard zone: bytes {first} to {last}, and it has {}",
            region.view.size
        );
        if !arg.notes.contains(&note) {
            arg.notes.push(note);
        }
        (arg.verdict, arg.smallest_tolerance) = (arg.verdict.max(Verdict::Different), None);
        arg.passes_with.clear();
    }
}

fn annotate(result: &mut DispatchResult, judge: &mut Judge, dispatch: &Dispatch, changed: bool) {
    if !changed {
        let that = if result.args.iter().any(|arg| arg.verdict == Verdict::Ignored) { " that is compared" } else { "" };
        result.warnings.push(format!("the dispatch changed no memory{that}, so an empty kernel would pass it"));
    }
    if dispatch.program_variables {
        result.notes.push(
            "its program-scope variables were set by replaying the earlier dispatches, and are not compared".into(),
        );
    }
    if result.verdict.passes() {
        return;
    }
    for (index, arg) in dispatch.launch.args.iter().enumerate().filter(|(_, arg)| arg.guessed) {
        result.notes.push(format!("that argument {index} is {} was a guess", arg.binding.kind()));
    }
    let imprecise = judge.types.reflection(dispatch).imprecise.iter().cloned().collect::<Vec<_>>().join(", ");
    result.notes.extend(
        (!imprecise.is_empty()).then(|| format!("the program uses {imprecise}, whose precision is up to each vendor")),
    );
}

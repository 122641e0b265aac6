//! Compares one dispatch of two runs: its outputs, and whether its inputs explain them.

use super::{Bytes, Case, Judge, Wanted};
use crate::exit::{Exit, Result};
use crate::report::{ArgResult, DispatchResult, Divergence, Verdict};
use crate::rules::{Rules, TypeSpec};
use clreplay_compare::{Layout, Type, compare};
use clreplay_format::pointers::{Move, Translation};
use clreplay_format::{Binding, Capture, Image, Launch, Reader, Region, Side};

pub fn compare_runs(
    judge: &mut Judge,
    reader: &Reader,
    [a, b]: [&Capture; 2],
    rules: &Rules,
    wanted: Wanted,
    result: &mut DispatchResult,
) -> Result<()> {
    for capture in [a, b] {
        reader.verify_all(capture)?;
        if let Some(cause) = capture.dispatch.unsupported.first() {
            return Err(Exit::CannotReplay
                .because(format_args!("{} was not captured in full: {cause}", capture.folder.display())));
        }
        if !capture.dispatch.outputs_recorded {
            return Err(capture.lacks_outputs().into());
        }
    }
    let (left, right) = (&a.dispatch.launch, &b.dispatch.launch);
    result.device = Some(b.dispatch.device.name.clone()).filter(|name| !name.is_empty());
    let (ours, theirs) = (left.compared_regions(false), right.compared_regions(false));
    let outline = |launch: &Launch, regions: &[Region]| -> Vec<_> {
        let format = |index: usize| {
            launch.args[index]
                .binding
                .image()
                .map(|&Image { kind, order, channel_type, region, .. }| (kind, order, channel_type, region))
        };
        regions.iter().map(|region| (region.arg, region.view.size, region.arg.and_then(format))).collect()
    };
    if outline(left, &ours) != outline(right, &theirs) {
        (result.verdict, result.divergence) = (Verdict::Different, Some(Divergence::Inherited));
        result
            .notes
            .push("its inputs differ: the memory arguments have other sizes or formats in the other run".into());
        return Ok(());
    }
    let pairs: Vec<_> = ours.into_iter().zip(theirs).collect();
    let moves = pairs.iter().filter_map(|(ours, theirs)| {
        let (to, from) = (&left.allocations[ours.view.allocation], &right.allocations[theirs.view.allocation]);
        Some(Move { from: from.address?, to: to.address?, size: from.size })
    });
    let mut both = Both { judge, reader, a, b, rules, translation: Translation::new(moves), pairs };
    result.args = both.memory(Side::After, wanted)?;
    result.conclude();
    result.warnings.extend(
        (result.verdict == Verdict::Ignored).then(|| "all its memory is ignored, so nothing was compared".into()),
    );
    if result.verdict.passes() {
        return Ok(());
    }
    let memory = both
        .memory(Side::Before, Wanted::default())?
        .into_iter()
        .filter(|arg| !arg.verdict.passes())
        .map(|arg| arg.name);
    let sizes = (left.work.global != right.work.global || left.work.offset != right.work.offset)
        .then(|| "the work sizes".to_owned());
    let differing: Vec<String> = memory.chain(both.differing_values()).chain(sizes).collect();
    result.divergence = Some(if differing.is_empty() { Divergence::Origin } else { Divergence::Inherited });
    result.notes.push(match differing.is_empty() {
        true => "its inputs agree and its outputs do not: a difference starts here".into(),
        false => format!("it inherits the difference, as its inputs already differ: {}", differing.join(", ")),
    });
    if a.dispatch.program.identity() != b.dispatch.program.identity() || left.work.local != right.work.local {
        result.notes.push("its program, build options or local size differ between the runs".into());
    }
    Ok(())
}

struct Both<'a> {
    judge: &'a mut Judge,
    reader: &'a Reader,
    a: &'a Capture,
    b: &'a Capture,
    rules: &'a Rules,
    /// From the addresses of `b` to those of `a`.
    translation: Translation,
    pairs: Vec<(Region, Region)>,
}

impl Both<'_> {
    fn memory(&mut self, side: Side, wanted: Wanted) -> Result<Vec<ArgResult>> {
        let (reader, dispatch, mut results) = (self.reader, &self.a.dispatch, Vec::new());
        for (region, other) in &self.pairs {
            let (ours, theirs) =
                (self.a.memory(region.view.allocation, side)?, self.b.memory(other.view.allocation, side)?);
            let (expected, mut actual) = (&Bytes::stored(reader, ours)?, Bytes::stored(reader, theirs)?);
            let translated =
                !self.translation.is_empty() && self.b.dispatch.launch.may_hold_pointers(other.view.allocation);
            if translated && expected.hashes != actual.hashes {
                let mut bytes = reader.read(theirs, 0..theirs.size as usize)?;
                self.translation.apply_unless_equal(&mut bytes, &reader.read(ours, 0..ours.size as usize)?);
                actual = Bytes::owned(bytes);
            }
            let (settings, actual_offset) =
                (&mut self.rules.for_region(&dispatch.launch, region), other.view.offset as usize);
            let mut element =
                |dispatch, region| self.judge.types.layout(dispatch, region, None, None).map(|layout| layout.element);
            let (ours, theirs) = (element(dispatch, region)?, element(&self.b.dispatch, other)?);
            // What is padding or a float in one run only must be compared exactly.
            if theirs != Type::UNKNOWN && !ours.same_layout(&theirs) {
                settings.ty.get_or_insert(TypeSpec { name: "bytes".into(), shape: Vec::new() });
            }
            let case =
                Case { dispatch, region, settings, expected, actual: &actual, actual_offset, reader, engine: None };
            results.push(self.judge.region(&case, wanted)?);
        }
        Ok(results)
    }

    /// The names of the arguments that are no memory, and differ.
    fn differing_values(&mut self) -> Vec<String> {
        let (dispatch, launch) = (&self.a.dispatch, &self.a.dispatch.launch);
        let mut differing = Vec::new();
        for (index, (ours, theirs)) in launch.args.iter().zip(&self.b.dispatch.launch.args).enumerate() {
            let agree = match (&ours.binding, &theirs.binding) {
                (Binding::Value(expected), Binding::Value(actual)) if expected.len() == actual.len() => {
                    let mut actual = actual.clone();
                    self.translation.apply_unless_equal(&mut actual, expected);
                    let layout = Layout::flat(self.judge.types.of_arg(dispatch, ours, None).unwrap_or(Type::UNKNOWN));
                    compare(expected, &actual, &layout, self.rules.for_arg(launch, index).tolerance).passes()
                }
                // Local memory has no content, and its size follows the device's choice of groups.
                (ours, theirs) => ours == theirs || ours.view().is_some() || matches!(ours, Binding::Local(_)),
            };
            differing.extend((!agree).then(|| ours.name.clone().unwrap_or(format!("arg{index}"))));
        }
        differing
    }
}

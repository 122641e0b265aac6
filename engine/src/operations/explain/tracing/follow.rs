//! Chooses a failing work-item, and follows it on both sides.

use super::parting::{Parting, first_difference};
use super::task::{Trace, TraceTask, Wanted};
use crate::basics::error::Result;
use crate::basics::wording::first_line;
use crate::operations::explain::case::Case;
use crate::operations::explain::conclusion::at_place;
use crate::operations::explain::lab::Lab;
use crate::operations::explain::setup::Setup;
use crate::results::arg::{ArgResult, Mismatch};
use crate::run::source_line::SourceLine;
use clreplay_format::WorkSizes;

/// A way to run the dispatch.
pub(in crate::operations::explain) struct Side {
    pub device: usize,
    pub setup: Setup,
    /// What follows a value from there: `on "gpu"`.
    pub name: String,
}

pub(in crate::operations::explain) struct FirstValue {
    pub at: SourceLine,
    pub what: String,
    /// Whether macros give the two sides other code there.
    pub is_by_macros: bool,
}

/// The first value in which a failing work-item differs from the same one on a side that passes.
pub(in crate::operations::explain) fn first_parting(lab: &mut Lab, case: &Case, passing: &Side) -> Option<FirstValue> {
    let (arg, place) = case.failure.failing().find_map(|arg| Some((arg, arg.places.first()?)))?;
    follow(lab, case, passing, arg, place).unwrap_or_else(|error| {
        lab.note("tracing a work-item", first_line(error));
        None
    })
}

fn follow(lab: &mut Lab, case: &Case, passing: &Side, arg: &ArgResult, place: &Mismatch) -> Result<Option<FirstValue>> {
    let failing = Side { device: lab.here, setup: case.setup.clone(), name: "here".into() };
    let measures_noise = !lab.unmeasured.contains_key(&passing.device);
    let mut trace = |side: &Side, wanted| -> Result<Trace> {
        let variant = side.setup.variant.clone();
        lab.perform(&TraceTask { assignment: lab.assignment_on(side.device), variant, watched: arg.index, wanted })
    };

    // One side may not store there at all.
    let mut writer = None;
    for side in [&failing, passing] {
        if let (None, Some(offset)) = (writer, place.offset) {
            writer = trace(side, Wanted::Writer(offset))?.writer;
        }
    }
    let work = case.setup.work();
    let work_item = writer.unwrap_or_else(|| likeliest_writer(arg, place, &work));

    let values = |with_noise| Wanted::Values { work_item, with_noise };
    let ours = trace(&failing, values(false))?;
    let theirs = trace(passing, values(measures_noise)).or_else(|_| trace(passing, values(false)))?;

    let id = global_id(work_item, &work);
    let tried =
        format!("tracing work-item {id}, which {} {}", if writer.is_some() { "stores" } else { "may store" }, place.at);
    let Some(parting) = first_difference(&ours, &theirs) else {
        let among = if ours.is_cut { "its first" } else { "its" };
        lab.note(tried, format!("none of {among} {} values differs beyond rounding", ours.values.len()));
        return Ok(None);
    };

    let at = case.setup.line(&parting.site.file, parting.site.line);
    let values = in_words(&parting, &passing.name);
    lab.note(tried, format!("{values}{}", at_place(&at)));
    let what = format!("in work-item {id}, this is the first line that differs: {values}");
    Ok(Some(FirstValue { at, what, is_by_macros: parting.is_by_macros }))
}

fn in_words(parting: &Parting, there: &str) -> String {
    let [failing, passing] =
        [&parting.failing, &parting.passing].map(|value| value.as_deref().unwrap_or("not in the code"));
    let pass = if parting.pass == 0 { String::new() } else { format!(", in pass {}", parting.pass + 1) };
    format!("{} is {failing} here and {passing} {there}{pass}", parting.site.what)
}

/// The work-item that lies as far into the range as a mismatch does into its argument, as for an image.
fn likeliest_writer(arg: &ArgResult, place: &Mismatch, work: &WorkSizes) -> u64 {
    let work_items: u64 = work.global.iter().product();
    (u128::from(place.offset.unwrap_or(0)) * u128::from(work_items) / u128::from(arg.size.max(1))) as u64
}

fn global_id(mut work_item: u64, work: &WorkSizes) -> String {
    let mut id = Vec::new();
    for (dimension, &size) in work.global.iter().enumerate() {
        id.push(work_item % size.max(1) + work.offset.as_ref().map_or(0, |offset| offset[dimension]));
        work_item /= size.max(1);
    }
    WorkSizes::list(&id)
}

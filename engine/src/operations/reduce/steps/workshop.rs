//! Makes the specimens of a step.

use super::expansion::expansions;
use super::step::Step;
use super::{memory, program, values, work};
use crate::basics::error::Result;
use crate::operations::reduce::case::Case;
use crate::operations::reduce::lane::Lane;
use crate::operations::reduce::specimen::Specimen;
use clreplay_instrument::Draft;

pub(in crate::operations::reduce) struct Workshop<'a> {
    pub lane: &'a mut Lane,
    pub case: &'a Case,
    pub base: &'a Specimen,
}

impl Workshop<'_> {
    /// What a step may make of the base, the best first. It has none if it does not apply.
    pub(in crate::operations::reduce) fn make(self, step: &Step) -> Result<Vec<Specimen>> {
        let Self { lane, case, base } = self;
        let redrafted = |change: &dyn Fn(&Draft) -> Option<Draft>| {
            Vec::from_iter(base.draft.as_ref().and_then(change).map(|draft| base.with_draft(draft)))
        };
        Ok(match *step {
            Step::Expand => expansions(lane, case, base)?,
            Step::Chore(chore) => redrafted(&|draft| Some(draft.with_chores(&[chore]))),
            Step::DropHints => redrafted(&Draft::without_hints),
            Step::InitialValues => redrafted(&Draft::with_initial_values),
            Step::Edits(ref edits) => redrafted(&|draft| draft.edited(edits)),
            Step::Every { kind, .. } => redrafted(&|draft| draft.edited(&draft.edits(kind))),
            Step::DropLines { file, lines } => Vec::from_iter(program::without_lines(base, file, lines)),
            Step::DropOptions => vec![program::without_options(base, |_| true)],
            Step::DropOption { ref flag, ref value } => {
                vec![program::without_options(base, |option| (&option.flag, &option.value) == (flag, value))]
            }
            Step::DropEarlier => Vec::from_iter(program::without_earlier_launches(base)),

            Step::FirstGroup => vec![work::first_group(base)],
            Step::FixGroupSize => work::with_fixed_group_sizes(base),
            Step::HalfOfGroups { axis, .. } => work::halves_of_groups(base, axis),
            Step::OneItem { .. } => work::with_single_items(base),
            Step::HalfOfItems { axis, .. } => Vec::from_iter(work::with_half_of_items(base, axis)),
            Step::ToOrigin { .. } => memory::moved_to_origin(lane, case, base)?,
            Step::DropAxes => vec![work::without_idle_axes(base)],

            Step::PlainBuffers => vec![memory::with_plain_buffers(base)?],
            // Without a draft, the device that recorded the outputs may have read other code, and reached further.
            Step::Cut { .. } if case.needs_recorded_outputs() && base.draft.is_none() => Vec::new(),
            Step::Cut { .. } => vec![memory::cut(lane, case, base)?],
            Step::Crop { allocation, axis, .. } => Vec::from_iter(memory::cropped(base, allocation, axis)?),
            Step::Fill { allocation } => values::filled(base, allocation)?,
            Step::Clear { allocation, part, parts } => Vec::from_iter(values::cleared(base, allocation, part, parts)?),
            Step::Embed { arg } => redrafted(&|draft| draft.with_argument(arg, &values::literal(base, arg)?)),
            Step::Lower { arg, .. } => values::lowered(base, arg),
        })
    }
}

//! Makes the first drafts of a program. Where the failure goes with a macro of the device, they keep its conditional.

use super::program::without_options;
use crate::basics::error::Result;
use crate::operations::reduce::case::Case;
use crate::operations::reduce::lane::{Lane, Side};
use crate::operations::reduce::specimen::Specimen;
use crate::operations::reduce::tasks::{ExpandTask, MacrosTask};
use crate::operations::reduce::trial::passes_lint;
use clreplay_format::{Code, Program};
use clreplay_instrument::{Chore, Draft, Macros, Strictness};

/// Larger than any version that a condition asks for.
const LATEST: &str = "99999";

/// The tidiest come first. A fault of a compiler may need the very code that tidying removes.
pub(super) fn expansions(lane: &mut Lane, case: &Case, base: &Specimen) -> Result<Vec<Specimen>> {
    let drafts = Expander { lane, case, base }.drafts()?;
    let tidy =
        drafts.iter().map(|draft| draft.without_hints().unwrap_or_else(|| draft.clone()).with_chores(&Chore::ALL));
    let reached = drafts.iter().map(|draft| draft.with_chores(&[Chore::Unreached]));

    let mut whole = without_options(base, |option| matches!(option.flag.as_str(), "-D" | "-U" | "-I"));
    let options = whole.capture.dispatch.program.units()[0].options.clone();
    whole.capture.dispatch.program = Program { options, code: Code::Unknown };

    let mut specimens = Vec::new();
    for draft in tidy.chain(reached).chain(drafts.iter().cloned()) {
        let mut specimen = whole.with_draft(draft);
        let capture = specimen.as_it_runs();
        for strictness in [Strictness::Faults, Strictness::Errors] {
            if specimen.strictness.is_none() && passes_lint(lane, case, &specimen, &capture, strictness)? {
                specimen.strictness = Some(strictness);
            }
        }
        specimens.push(specimen);
    }
    Ok(specimens)
}

struct Expander<'a> {
    lane: &'a mut Lane,
    case: &'a Case,
    base: &'a Specimen,
}

impl Expander<'_> {
    /// The failing side's reading alone, then beside that with each one macro of the reference, and then with all.
    fn drafts(&mut self) -> Result<Vec<Draft>> {
        let Some(ours) = self.macros_of(&self.case.failing)? else { return Ok(Vec::new()) };
        let Some(own) = self.draft(&ours)? else { return Ok(Vec::new()) };
        let Some(reference) = &self.case.reference else {
            let is_valid = !self.case.needs_recorded_outputs() || self.is_alike_everywhere(&own, &ours)?;
            return Ok(if is_valid { vec![own] } else { Vec::new() });
        };

        let theirs = self.macros_of(reference)?.unwrap_or_default();
        let mut drafts = vec![own.clone()];
        let mut conditions = Vec::new();
        for (name, other) in theirs.iter().filter(|&(name, other)| ours.get(name).is_some_and(|own| own != other)) {
            let condition = condition_for(name, ours[name].as_deref(), other.as_deref());
            if let Some(draft) =
                self.draft(&with(&ours, name, other.clone()))?.filter(|draft| !draft.has_the_code_of(&own))
            {
                drafts.push(own.or_else(&draft, &condition));
                conditions.insert(0, condition);
            } else {
                conditions.push(condition);
            }
        }
        if conditions.len() > 1
            && let Some(draft) = self.draft(&theirs)?.filter(|draft| !draft.has_the_code_of(&own))
        {
            drafts.push(own.or_else(&draft, &conditions[0]));
        }
        Ok(drafts)
    }

    /// Whether no macro of a device changes the code, as far as changing each alone and all together shows.
    fn is_alike_everywhere(&mut self, own: &Draft, macros: &Macros) -> Result<bool> {
        for definition in [None, Some(LATEST.to_string())] {
            let each = macros.keys().map(|name| with(macros, name, definition.clone()));
            let all = macros.keys().map(|name| (name.clone(), definition.clone())).collect();
            for changed in each.chain([all]) {
                if self.draft(&changed)?.is_some_and(|other| !other.has_the_code_of(own)) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn macros_of(&mut self, side: &Side) -> Result<Option<Macros>> {
        Ok(self.lane.perform(&MacrosTask(side.program(&self.base.capture)?))?.unwrap_or_default())
    }

    fn draft(&mut self, macros: &Macros) -> Result<Option<Draft>> {
        let task = ExpandTask { program: self.case.failing.program(&self.base.capture)?, macros: macros.clone() };
        let texts = self.lane.perform(&task)?.unwrap_or_default();
        let kernels: Vec<_> = self.base.capture.dispatch.launches().map(|launch| launch.kernel.clone()).collect();
        Ok(texts.map(|texts| Draft::new(&texts, &kernels)))
    }
}

fn with(macros: &Macros, name: &str, definition: Option<String>) -> Macros {
    let mut changed = macros.clone();
    changed.insert(name.into(), definition);
    changed
}

/// A directive that holds for our definition of a macro, and not for the other.
fn condition_for(name: &str, ours: Option<&str>, other: Option<&str>) -> String {
    match (ours, other) {
        (None, _) => format!("#ifndef {name}"),
        (Some(_), None) => format!("#ifdef {name}"),
        (Some(value), Some(_)) => format!("#if {name} == {value}"),
    }
}

//! A baseline set against today's run, as `validate` and `accept` need it.

use super::arguments::differing;
use super::origin::{SharedPrograms, TodaysPrograms, TodaysRun};
use super::pairing::{Match, Novelty, Pairing};
use super::sighting::{Sighting, place_of};
use crate::basics::error::{Error, Result};
use crate::basics::warning::Warning;
use crate::basics::wording::listed;
use crate::results::dispatch::{Context, Findings, Whose};
use crate::rules::book::RuleBook;
use crate::run::substitute::Substitute;
use crate::suite::entry::Entry;
use clreplay_format::Dispatch;
use std::collections::HashSet;
use std::path::Path;

pub(crate) struct Survey {
    /// For each entry. One that cannot be opened has no partner, and that error.
    baseline: Vec<Result<Dispatch>>,
    today: TodaysRun,
    pairing: Pairing,
}

/// What of today's stands for one dispatch of the baseline.
pub(crate) struct Partner {
    /// An error if nothing does.
    pub substitute: Result<Substitute>,
    /// Whether the application still gives the kernel arguments of the stored sizes and values.
    pub has_same_arguments: bool,
    whose: Whose,
    name: Option<String>,
    notes: Vec<String>,
}

impl Partner {
    /// Adds the pairing to a result.
    pub(crate) fn describe(&self, context: &mut Context, findings: &mut Findings) {
        context.program = Some(self.whose);
        context.partner.clone_from(&self.name);
        findings.notes.splice(0..0, self.notes.iter().cloned());
    }
}

/// A launch of today that the baseline lacks.
pub(crate) struct Addition<'a> {
    pub kernel: &'a str,
    /// The kernel, and what is new about it.
    pub description: String,
    /// The captures that would stand for it.
    pub captures: Vec<&'a Path>,
}

impl Survey {
    /// `entries` are all that `kernels` select. `memory_under` is where the application's dispatches may be captured.
    pub(crate) fn take(
        from: &TodaysPrograms,
        entries: &[&Entry],
        kernels: &[String],
        book: &RuleBook,
        memory_under: Option<&Path>,
    ) -> Result<Self> {
        let mut programs = SharedPrograms::default();
        let baseline: Vec<_> = entries.iter().map(|entry| Ok(programs.share(entry.open()?.dispatch))).collect();

        let opened: Vec<_> = baseline.iter().flatten().collect();
        let today = TodaysRun::get(from, &opened, kernels, memory_under)?;
        book.check_without(&today.launches)?;

        let sightings =
            baseline.iter().enumerate().filter_map(|(index, old)| Some(Sighting::new(index, old.as_ref().ok()?)));
        let pairing = Pairing::of(&sightings.collect::<Vec<_>>(), &today.launches, today.repeats);
        Ok(Self { baseline, today, pairing })
    }

    /// The warnings about today's run.
    pub(crate) fn warnings(&self) -> &[Warning] {
        &self.today.warnings
    }

    /// The partner of the entry of this index.
    pub(crate) fn partner(&self, index: usize) -> Partner {
        let whose = self.today.whose;
        let without =
            |error| Partner { substitute: Err(error), has_same_arguments: false, whose, name: None, notes: Vec::new() };
        let old = match &self.baseline[index] {
            Ok(old) => old,
            Err(error) => return without(error.clone()),
        };
        let Some(&found) = self.pairing.matches.get(&index) else { return without(self.no_partner(old)) };

        let new = &self.today.launches[found.index()];
        let has_same_arguments = matches!(found, Match::Launch(_));
        let mut substitute = Substitute::program_of(new);
        if has_same_arguments {
            substitute = substitute.map(Substitute::with_work_sizes);
        }

        let name = Some(self.today.names[found.index()].clone());
        Partner { substitute, has_same_arguments, whose, name, notes: notes_on(old, new, has_same_arguments) }
    }

    fn no_partner(&self, old: &Dispatch) -> Error {
        if self.warnings().iter().any(|warning| matches!(warning, Warning::ApplicationFailed { .. })) {
            return Error::NotReached;
        }

        let run = if self.today.whose == Whose::Application { "the application" } else { "the other captured run" };
        if self.today.launches.iter().any(|new| new.launch.kernel == old.launch.kernel) {
            let cause =
                format!("{run} has fewer programs with this kernel than the baseline, and none is left for this one");
            return Error::NoPartner { cause };
        }
        Error::NoPartner { cause: format!("{run} has no launch of this kernel") }
    }

    /// The captures of the program that stands for an entry, those first that are most like the entry.
    pub(crate) fn captures_for(&self, index: usize) -> Vec<&Path> {
        let (Ok(old), Some(found)) = (&self.baseline[index], self.pairing.matches.get(&index)) else {
            return Vec::new();
        };
        let mut captured = self.captured_like(found.index());
        captured.sort_by_key(|(new, _)| (differing(&old.launch, &new.launch).len(), place_of(new) != place_of(old)));
        captured.into_iter().map(|(_, folder)| folder).collect()
    }

    /// The launches that have a capture, and the kernel and the program of this one.
    fn captured_like(&self, launch: usize) -> Vec<(&Dispatch, &Path)> {
        let model = &self.today.launches[launch];
        let program = model.program.identity();

        let mut captured = Vec::new();
        for (new, capture) in self.today.launches.iter().zip(&self.today.captures) {
            if let Some(folder) = capture
                && new.launch.kernel == model.launch.kernel
                && new.program.identity() == program
            {
                captured.push((new, folder.as_path()));
            }
        }
        captured
    }

    /// What the baseline lacks, apart from the kernels for which that is acknowledged.
    pub(crate) fn additions(&self, book: &RuleBook) -> Vec<Addition<'_>> {
        let mut additions = Vec::new();
        for (&index, &novelty) in &self.pairing.novelties {
            let launch = &self.today.launches[index].launch;
            let kernel = launch.kernel.as_str();
            if book.allows_new_kernel(kernel) {
                continue;
            }

            let description = match novelty {
                Novelty::Kernel => format!("`{kernel}`"),
                Novelty::Program => format!("another program of `{kernel}`"),
                Novelty::WorkSizes => format!("`{kernel}` with {}", launch.work),
            };
            let captures = match novelty {
                Novelty::WorkSizes => self.today.captures[index].as_deref().into_iter().collect(),
                _ => self.captured_like(index).into_iter().map(|(_, folder)| folder).collect(),
            };
            additions.push(Addition { kernel, description, captures });
        }
        additions
    }
}

/// The one warning about all that the baseline lacks.
pub(crate) fn warning_about(additions: &[Addition]) -> Option<Warning> {
    let mut named = HashSet::new();
    let descriptions = additions.iter().map(|addition| addition.description.clone());
    let kernels: Vec<_> = descriptions.filter(|description| named.insert(description.clone())).collect();
    if kernels.is_empty() { None } else { Some(Warning::NewKernels { kernels }) }
}

fn notes_on(old: &Dispatch, new: &Dispatch, has_same_arguments: bool) -> Vec<String> {
    let mut notes = Vec::new();
    if old.program.options != new.program.options {
        notes.push(format!("today's build options are `{}`, and were `{}`", new.program.options, old.program.options));
    }

    let (was, is) = (&old.launch.work, &new.launch.work);
    if has_same_arguments {
        if was != is {
            notes.push(format!("today's work sizes are {is}, and were {was}"));
        }
        return notes;
    }

    let names = differing(&old.launch, &new.launch);
    if !names.is_empty() {
        notes.push(format!("today's launch has other arguments ({}), and the stored ones are used", listed(&names)));
    }
    if was != is {
        notes.push(format!("it keeps its work sizes, {was}, as today's, {is}, go with other arguments"));
    }
    notes
}

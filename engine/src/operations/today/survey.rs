//! A baseline set against today's run, as `validate` and `accept` need it.

use super::arguments::{differing, local_sizes};
use super::baseline;
use super::claims::Fit;
use super::novelty::Novelty;
use super::origin::{TodaysPrograms, TodaysRun};
use super::pairing::Correspondence;
use super::sighting::{Sighting, place_of, sizes_of};
use crate::basics::error::{Error, Result};
use crate::basics::warning::Warning;
use crate::basics::wording::listed;
use crate::results::dispatch::{Context, Findings, Whose};
use crate::rules::book::RuleBook;
use crate::run::substitute::Substitute;
use crate::suite::entry::Entry;
use crate::suite::find::Suite;
use clreplay_format::{Dispatch, Hash, WorkSizes};
use std::collections::HashSet;
use std::path::Path;

pub(crate) struct Survey {
    /// For each entry, and then its neighbours. One that cannot be opened has no partner, and that error.
    baseline: Vec<Result<Dispatch>>,
    today: TodaysRun,
    /// The identity of the program of each of today's launches.
    programs: Vec<Hash>,
    pairs: Correspondence,
}

/// What of today's stands for one dispatch of the baseline.
pub(crate) struct Partner {
    /// An error if nothing does.
    pub substitute: Result<Substitute>,
    /// Whether the application still gives the kernel arguments of the stored sizes and values.
    pub has_same_arguments: bool,
    /// Whether it runs with other work sizes, which may lead past the stored memory.
    pub has_other_work: bool,
    whose: Whose,
    name: Option<String>,
    notes: Vec<String>,
    warning: Option<Warning>,
}

impl Partner {
    /// Adds the pairing to a result.
    pub(crate) fn describe(&self, context: &mut Context, findings: &mut Findings) {
        context.program = Some(self.whose);
        context.partner.clone_from(&self.name);
        findings.notes.splice(0..0, self.notes.iter().cloned());
        findings.warnings.extend(self.warning.clone());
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
    /// `entries` are all that `kernels` select of the suite. `memory_under` is where today's dispatches may be captured.
    pub(crate) fn take(
        from: &TodaysPrograms,
        suite: &Suite,
        entries: &[&Entry],
        kernels: &[String],
        book: &RuleBook,
        memory_under: Option<&Path>,
    ) -> Result<Self> {
        let baseline = baseline::read(entries, &suite.paths);
        let opened: Vec<_> = baseline.iter().flatten().collect();
        let mut today = TodaysRun::get(from, &opened, kernels, memory_under)?;
        today.warnings.extend(book.check_against(&today.launches)?);

        let old = baseline.iter().enumerate().filter_map(|(index, old)| Some(Sighting::new(index, old.as_ref().ok()?)));
        let new: Vec<_> = today.launches.iter().enumerate().map(|(index, new)| Sighting::new(index, new)).collect();
        let pairs = Correspondence::of(&old.collect::<Vec<_>>(), &new, today.repeats);
        let programs = new.iter().map(|new| new.program).collect();
        Ok(Self { baseline, today, programs, pairs })
    }

    /// The warnings about today's run.
    pub(crate) fn warnings(&self) -> &[Warning] {
        &self.today.warnings
    }

    /// The identity of the program that the entry at this place gets, if any.
    pub(crate) fn program_for(&self, index: usize) -> Option<Hash> {
        Some(self.programs[self.pairs.matches.get(&index)?.launch])
    }

    /// The partner of the entry of this index.
    pub(crate) fn partner(&self, index: usize) -> Partner {
        let without = |error| Partner {
            substitute: Err(error),
            has_same_arguments: false,
            has_other_work: false,
            whose: self.today.whose,
            name: None,
            notes: Vec::new(),
            warning: None,
        };
        let old = match &self.baseline[index] {
            Ok(old) => old,
            Err(error) => return without(error.clone()),
        };
        let found = self.pairs.matches.get(&index);
        let lacks_a_launch = found.is_none_or(|found| found.fit == Fit::Borrowed);
        if lacks_a_launch && self.warnings().iter().any(Warning::is_application_failure) {
            return without(Error::NotReached);
        }
        let Some(&found) = found else { return without(self.no_partner(old)) };

        let new = &self.today.launches[found.launch];
        let has_same_arguments = found.fit == Fit::Launch;
        let mut substitute = Substitute::program_of(new);
        if has_same_arguments {
            substitute = substitute.map(Substitute::with_work_sizes);
        }

        Partner {
            substitute,
            has_same_arguments,
            has_other_work: has_same_arguments && old.launch.work != new.launch.work,
            whose: self.today.whose,
            name: Some(self.today.names[found.launch].clone()),
            notes: notes_on(old, new, found.fit),
            warning: if found.fit == Fit::Borrowed { Some(Warning::LaunchMissing) } else { None },
        }
    }

    fn no_partner(&self, old: &Dispatch) -> Error {
        let run = if self.today.whose == Whose::Application { "the application" } else { "the other captured run" };
        if self.today.launches.iter().any(|new| new.launch.kernel == old.launch.kernel) {
            let cause =
                format!("{run} has fewer programs with this kernel than the baseline, and none is left for this one");
            return Error::NoPartner { cause };
        }
        Error::NoPartner { cause: format!("{run} has no launch of this kernel") }
    }

    /// The captures with the program and sizes of an entry's partner, those first that are most like the entry.
    pub(crate) fn captures_for(&self, index: usize) -> Vec<&Path> {
        let (Ok(old), Some(found)) = (&self.baseline[index], self.pairs.matches.get(&index)) else {
            return Vec::new();
        };
        let mut captured = self.captured_like(found.launch);
        let partner = &self.today.launches[found.launch];
        captured.retain(|(new, _)| sizes_of(new) == sizes_of(partner));
        captured
            .sort_by_key(|(new, _)| (differing(&old.launch, &new.launch).len(), place_of(new) != place_of(partner)));
        captured.into_iter().map(|(_, folder)| folder).collect()
    }

    /// The launches that have a capture, and the kernel and the program of this one.
    fn captured_like(&self, launch: usize) -> Vec<(&Dispatch, &Path)> {
        let mut captured = Vec::new();
        for (index, new) in self.today.launches.iter().enumerate() {
            if let Some(folder) = &self.today.captures[index]
                && self.programs[index] == self.programs[launch]
                && new.launch.kernel == self.today.launches[launch].launch.kernel
            {
                captured.push((new, folder.as_path()));
            }
        }
        captured
    }

    /// What the baseline lacks, apart from the kernels for which that is acknowledged.
    pub(crate) fn additions(&self, book: &RuleBook) -> Vec<Addition<'_>> {
        let mut additions = Vec::new();
        for (&index, &novelty) in &self.pairs.novelties {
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
            let mut captured = self.captured_like(index);
            if novelty == Novelty::WorkSizes {
                captured.retain(|(new, _)| sizes_of(new) == sizes_of(&self.today.launches[index]));
            }
            let captures = captured.into_iter().map(|(_, folder)| folder).collect();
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

fn notes_on(old: &Dispatch, new: &Dispatch, fit: Fit) -> Vec<String> {
    let mut notes = Vec::new();
    if old.program.options != new.program.options {
        notes.push(format!("today's build options are `{}`, and were `{}`", new.program.options, old.program.options));
    }

    if fit == Fit::Borrowed {
        notes.push("if today's run is meant to lack this launch, remove this dispatch's folder".into());
        return notes;
    }

    let (was, is) = (&old.launch.work, &new.launch.work);
    if fit == Fit::Launch {
        if was != is {
            notes.push(format!("today's work sizes are {is}, and were {was}"));
        }
        let [had, has] = [old, new].map(|dispatch| WorkSizes::list(&local_sizes(&dispatch.launch)));
        if had != has {
            notes.push(format!("today's local memory has {has} bytes, and had {had}"));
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

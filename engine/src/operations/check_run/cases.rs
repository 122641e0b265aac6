//! Turns what the layer has seen into the entries of the report.

use super::case::{Case, Subject};
use super::experiment::Bench;
use super::queue_races::QueueRace;
use super::watched::Watched;
use super::{builds, untouched};
use crate::basics::error::Result;
use crate::basics::warning::Warning;
use crate::operations::capture::mishaps::Mishaps;
use crate::results::fault::{Fault, FaultKind};
use crate::suite::entry::Entry;
use clreplay_protocol::{Interest, Moment, Observation};
use std::collections::BTreeMap;
use std::time::Duration;

pub(super) struct Cases<'a> {
    watched: &'a Watched,
    /// By the names of their captures.
    dispatches: BTreeMap<String, Case>,
    others: Vec<Case>,
}

impl<'a> Cases<'a> {
    /// Starts with the dispatches that the layer has chosen, and those that did not end.
    pub(super) fn new(watched: &'a Watched, timeout: Duration) -> Self {
        let mut cases = Self { watched, dispatches: BTreeMap::new(), others: Vec::new() };
        for (folder, interest) in &watched.ended.interests {
            cases.dispatch(folder).interest = Some(interest.clone());
        }
        for folder in &watched.unfinished {
            cases.add_unfinished(folder, timeout);
        }
        cases
    }

    fn dispatch(&mut self, folder: &str) -> &mut Case {
        self.dispatches.entry(folder.into()).or_insert_with(|| {
            let entry = Entry::in_folder(self.watched.folder.join(folder));
            let origin = entry.manifest().map(|dispatch| dispatch.origin).unwrap_or_default();
            Case::new(Moment { process: origin.process, dispatch: origin.dispatch }, Subject::Dispatch(entry))
        })
    }

    fn add_unfinished(&mut self, name: &str, timeout: Duration) {
        let watched = self.watched;
        let case = self.dispatch(name);
        let mut has_failed = false;
        for observation in &watched.ended.observations {
            match observation {
                Observation::KernelFailed { folder } if folder == name => has_failed = true,
                // Each check would only wait as long again.
                Observation::TimedOut { folder } if folder == name => {
                    let message = format!(
                        "the kernel did not end in {timeout:?}, so its process was ended; if it is only slow, raise \
                         --timeout"
                    );
                    case.faults.push(Fault::new(FaultKind::Hang, message));
                    return;
                }
                _ => {}
            }
        }

        case.interest = Some(Interest::sample());
        let has_a_hang = watched.ended.observations.iter().any(|seen| matches!(seen, Observation::TimedOut { .. }));
        if has_failed {
            case.faults.push(Fault::new(FaultKind::Crash, "the device ended the kernel with an error".into()));
        } else if watched.has_crashed() && !has_a_hang {
            let message = format!("the application died with {} while this kernel was running", watched.status());
            case.faults.push(Fault::new(FaultKind::Crash, message));
        } else {
            let kernel = case.entry().and_then(Entry::kernel).unwrap_or("?");
            let what = format!("the end of `{kernel}`, which was still running when its process ended");
            case.warnings.push(Warning::NotWatched { what });
        }
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = Entry> {
        self.dispatches.values().filter_map(Case::entry).cloned()
    }

    /// Adds the rejected launches and the builds, apart from those that `is_allowed`. Returns the doubts about builds.
    pub(super) fn add_mishaps(&mut self, is_allowed: impl Fn(&Warning) -> bool) -> Vec<Warning> {
        let watched = self.watched;
        let fault = |kind, warning: &Warning, count| {
            let mut message = warning.to_string();
            if watched.has_succeeded() {
                message += &format!("; if the application expects that, say --allow {}", warning.name());
            }
            Fault { count: Some(count), ..Fault::new(kind, message) }
        };

        let mishaps = Mishaps::among(&watched.ended.observations);
        for rejection in mishaps.rejections.iter().filter(|rejection| !is_allowed(&rejection.warning())) {
            let fault = fault(FaultKind::Rejected, &rejection.warning(), rejection.count);
            let subject = Subject::Call { kernel: rejection.first.kernel.clone() };
            self.others.push(Case::with_fault(&rejection.first.moment, subject, fault));
        }
        for build in mishaps.builds.iter().filter(|build| !is_allowed(&build.warning())) {
            let fault = fault(FaultKind::Build, &build.warning(), build.count);
            self.others.push(builds::failed(watched, build.first, fault));
        }

        let (cases, doubts) = builds::unfinished(watched);
        self.others.extend(cases);
        doubts
    }

    /// Has those dispatches checked whose inputs an earlier kernel has left unwritten.
    pub(super) fn add_untouched_memory(&mut self, bench: &mut Bench) -> Result<()> {
        let watched = self.watched;
        for (name, interest) in watched.ended.interests.iter().filter(|(_, interest)| !interest.untouched.is_empty()) {
            if untouched::add_to_capture(bench, &watched.folder, name, &interest.untouched)? {
                self.dispatch(name).interest.get_or_insert_default().is_sample = true;
            }
        }
        Ok(())
    }

    pub(super) fn add_unwritten_reads(&mut self) {
        for observation in &self.watched.ended.observations {
            if let Observation::UnwrittenRead { moment, command } = observation {
                let message = format!("{command} reads memory that no command and no kernel has written");
                let fault = Fault::new(FaultKind::Uninitialized, message);
                self.others.push(Case::with_fault(moment, Subject::Call { kernel: None }, fault));
            }
        }
    }

    /// A race belongs to the later of its kernels.
    pub(super) fn add_race(&mut self, race: QueueRace) {
        let kernels = || race.unordered.sides.iter().rev().filter(|side| side.dispatch.is_some());
        match kernels().find_map(|side| side.dispatch.as_ref()?.folder.as_deref()) {
            Some(folder) => self.dispatch(folder).faults.push(race.fault),
            None => {
                let subject = Subject::Call { kernel: kernels().next().map(|side| side.name.clone()) };
                self.others.push(Case::with_fault(&race.unordered.moment, subject, race.fault));
            }
        }
    }

    pub(super) fn in_order(self) -> Vec<Case> {
        let mut cases = self.others;
        cases.extend(self.dispatches.into_values());
        cases.sort_by_cached_key(Case::position);
        cases
    }
}

//! Narrows all changes down to those that matter: first the options and the code as a whole, then edits, then lines.

use super::departure::{Change, Departure};
use super::minimize::minimize;
use super::wording::{cause_of, in_brief};
use crate::basics::error::Result;
use crate::operations::explain::case::Case;
use crate::operations::explain::lab::Lab;
use crate::operations::explain::setup::Setup;
use crate::operations::explain::trial::{Outcome, Trial};
use crate::results::cause::Cause;
use clreplay_format::Hash;
use std::collections::HashMap;

/// Each costs a build.
const MOST_TRIALS: usize = 40;

/// What has mended other dispatches, by their device, their captured program and today's.
#[derive(Default)]
pub(in crate::operations::explain) struct Hints(HashMap<(usize, [Hash; 2]), Vec<Change>>);

/// A failure that goes away when all changes are undone.
#[derive(Clone, Copy)]
pub(in crate::operations::explain) struct Suspicion<'a> {
    pub case: &'a Case,
    pub departure: &'a Departure,
}

impl Suspicion<'_> {
    pub(in crate::operations::explain) fn is_mended_in(self, trial: &Trial) -> bool {
        match self.case.failure.outcome {
            Outcome::DoesNotBuild => trial.outcome != Outcome::DoesNotBuild,
            Outcome::Fails => trial.has_outputs(),
            _ => trial.passes(),
        }
    }
}

pub(in crate::operations::explain) struct Found {
    pub cause: Cause,
    /// Today's dispatch without the change.
    pub mended: Setup,
}

pub(in crate::operations::explain) fn smallest_change(
    lab: &mut Lab,
    suspicion: Suspicion,
    hints: &mut Hints,
) -> Result<Found> {
    let departure = suspicion.departure;
    let all = departure.changes();
    let mut search = Search { lab, suspicion, tried: vec![(all.clone(), true)] };

    let programs = [&departure.captured.program, &departure.today.dispatch.program].map(|program| program.identity());
    let key = (search.lab.here, programs);
    let changes = match hints.0.get(&key) {
        Some(hint) if search.mends(hint) => search.minimize(hint.clone()),
        _ => search.narrow(all),
    };
    hints.0.insert(key, changes.clone());

    let mut cause = cause_of(departure, &changes, &suspicion.case.failure);
    if search.tried.len() > MOST_TRIALS {
        cause = cause.and(format!("the search ended after {MOST_TRIALS} builds, so fewer changes may do"));
    }
    Ok(Found { cause, mended: departure.without(&changes)? })
}

struct Search<'a, 'b> {
    lab: &'a mut Lab<'b>,
    suspicion: Suspicion<'a>,
    /// Each set of changes, and whether undoing it mends the dispatch.
    tried: Vec<(Vec<Change>, bool)>,
}

impl Search<'_, '_> {
    fn narrow(&mut self, all: Vec<Change>) -> Vec<Change> {
        let departure = self.suspicion.departure;
        let coarse = self.minimize(all);
        let Some((Change::Code, others)) = coarse.split_first() else { return coarse };

        // What looks like a new name may be another function, and is then no harmless edit.
        let with_edits = |hides_renames| -> Vec<_> {
            departure.edits(hides_renames).into_iter().map(Change::Edit).chain(others.iter().cloned()).collect()
        };
        let Some(edits) = [true, false].into_iter().map(with_edits).find(|edits| self.mends(edits)) else {
            return coarse;
        };
        let edits = self.minimize(edits);

        let mut lines = Vec::new();
        for change in &edits {
            match change.edit() {
                Some(edit) => {
                    lines.extend(edit.line_by_line(&departure.lines_of(&edit.file)).into_iter().map(Change::Edit))
                }
                None => lines.push(change.clone()),
            }
        }
        if lines.len() == edits.len() {
            return edits;
        }
        self.minimize(lines)
    }

    fn minimize(&mut self, changes: Vec<Change>) -> Vec<Change> {
        minimize(changes, |part| self.mends(part))
    }

    fn mends(&mut self, changes: &[Change]) -> bool {
        if let Some((_, mends)) = self.tried.iter().find(|(known, _)| known == changes) {
            return *mends;
        }
        if changes.is_empty() || self.tried.len() > MOST_TRIALS {
            return false;
        }
        let Suspicion { case, departure } = self.suspicion;
        let Ok(setup) = departure.without(changes) else { return false };

        let runs = if case.is_steady() { 1 } else { 2 * case.runs };
        let trial = self.lab.trial(&format!("without {}", in_brief(departure, changes)), &setup, runs);
        let mends = self.suspicion.is_mended_in(&trial);
        self.tried.push((changes.into(), mends));
        mends
    }
}

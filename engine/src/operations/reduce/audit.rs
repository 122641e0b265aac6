//! Finds what steps have brought into an exhibit that would make its failure our own: undefined behaviour, or rounding.

use super::case::Case;
use super::lane::{Lane, Side, unless_fatal};
use super::tasks::NoiseTask;
use super::trial::{Exhibit, Rejection};
use crate::basics::error::{Error, Result};
use crate::basics::warning::Warning;
use crate::basics::wording::in_brief;
use crate::operations::explain::ScrutinyTask;
use crate::results::check::Check;
use crate::results::dispatch::Findings;
use crate::results::fault::{Fault, FaultKind};
use crate::results::reduction::FailureKind;
use crate::rules::allowance::ToleranceMode;
use crate::run::variant::Variant;
use crate::suite::packed::PackedCapture;
use std::time::Duration;

/// One part of an audit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Guard {
    /// `check`.
    Faults,
    /// The operations that get operands for which they are not defined.
    Arithmetic,
    /// Whether a difference is beyond the rounding noise, and a hang beyond the time-out.
    Failure,
}

impl Guard {
    pub(super) const ALL: [Self; 3] = [Self::Faults, Self::Arithmetic, Self::Failure];
}

/// What the guards have found in an exhibit. The default is a clean bill.
#[derive(Clone, Default)]
pub(super) struct Health {
    pub faults: Vec<Fault>,
    /// Each undefined operation, in words.
    pub undefined: Vec<String>,
    /// Each is a [`Warning::NotChecked`].
    pub gaps: Vec<Warning>,
    /// Whether the checks on the device could not run at all.
    pub is_unwatched: bool,
    /// Whether the noise explains its difference, if that has been measured.
    pub is_rounding: Option<bool>,
    is_only_slow: bool,
}

impl Health {
    /// What it has that a predecessor has not.
    pub(super) fn objection(&self, before: &Self) -> Option<Rejection> {
        if let Some(fault) = self.faults.iter().find(|fault| !fault.is_among(&before.faults)) {
            return Some(Rejection::Fault(fault.kind));
        }
        // The words quote the operation, and then say what is wrong with it.
        let wrongs = |health: &'_ Self| -> Vec<String> {
            health.undefined.iter().filter_map(|what| what.rsplit('`').next()).map(String::from).collect()
        };
        if wrongs(self).iter().any(|wrong| !wrongs(before).contains(wrong)) {
            return Some(Rejection::UndefinedArithmetic);
        }
        if self.is_only_slow {
            return Some(Rejection::Passes);
        }
        match (self.is_rounding, before.is_rounding) {
            (Some(true), Some(false) | None) => return Some(Rejection::Rounding),
            (Some(false), Some(true)) => return Some(Rejection::FailsOtherwise),
            _ => {}
        }
        let is_less_checked = self.unchecked().any(|check| before.unchecked().all(|other| other != check));
        if is_less_checked || (self.is_unwatched && !before.is_unwatched) { Some(Rejection::Unchecked) } else { None }
    }

    fn unchecked(&self) -> impl Iterator<Item = &String> {
        self.gaps.iter().flat_map(|gap| if let Warning::NotChecked { checks, .. } = gap { &checks[..] } else { &[] })
    }

    fn add_faults_of(&mut self, other: &Self) {
        let new_faults: Vec<_> = other.faults.iter().filter(|fault| !fault.is_among(&self.faults)).cloned().collect();
        let new_operations: Vec<_> =
            other.undefined.iter().filter(|what| !self.undefined.contains(what)).cloned().collect();
        self.faults.extend(new_faults);
        self.undefined.extend(new_operations);
    }

    fn add_gap(&mut self, gap: Warning) {
        if !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }
}

pub(super) struct Audit<'a> {
    pub lane: &'a mut Lane,
    pub case: &'a Case,
    pub exhibit: &'a Exhibit,
}

impl Audit<'_> {
    /// Adds what one guard finds.
    pub(super) fn examine(&mut self, guard: Guard, health: &mut Health) -> Result<()> {
        if guard == Guard::Failure {
            return self.confirm_the_failure(health);
        }
        for (place, side) in self.sides().into_iter().enumerate() {
            let runs_to_its_end = self.case.kind() == FailureKind::Differs || !side.is_same(&self.case.failing);
            self.lane.wait_at_most(if runs_to_its_end { Duration::MAX } else { self.exhibit.patience() / 2 });

            let found = if guard == Guard::Faults { self.check(&side)? } else { self.look_at_arithmetic(&side)? };
            health.add_faults_of(&found);
            // Where it breaks down, a guard gets only so far, and each step changes how far.
            if runs_to_its_end {
                health.is_unwatched |= place == 0 && found.is_unwatched;
                for gap in found.gaps {
                    health.add_gap(gap);
                }
            }
        }
        Ok(())
    }

    /// The inspector, and the other side if that may read the source otherwise, and can show anything.
    fn sides(&self) -> Vec<Side> {
        let Case { failing, reference, .. } = self.case;
        match (self.case.kind(), reference) {
            (FailureKind::Build, _) | (FailureKind::Hang, Some(_)) => return Vec::from_iter(reference.clone()),
            _ => {}
        }
        let mut sides = vec![self.case.inspector().clone()];
        if self.exhibit.specimen.draft.as_ref().is_none_or(|draft| draft.condition().is_some()) {
            let other = if sides[0].is_same(failing) { reference.as_ref() } else { Some(failing) };
            sides.extend(other.filter(|side| !side.is_simulated()).cloned());
        }
        sides
    }

    fn check(&mut self, side: &Side) -> Result<Health> {
        let assignment = side.assignment(&self.exhibit.capture, &self.exhibit.rules)?;
        let Lane { worker, checker, .. } = &mut *self.lane;
        let outcome = unless_fatal(checker.check(worker, &assignment, &Variant::default()).outcome)?;
        // A check takes the end of the budget for a failure of its own.
        worker.check_time()?;

        let Findings { mut faults, mut warnings, checks, error, .. } = Findings::or_error(outcome);
        faults.retain(|fault| fault.is_undefined() || fault.kind == FaultKind::Nan);
        warnings.retain(|warning| matches!(warning, Warning::NotChecked { .. }));
        warnings.extend(error.map(|error| not_checked(&Check::ALL.map(Check::name), error)));
        let is_unwatched = checks.iter().flatten().all(|run| run.check != Check::Bounds);
        Ok(Health { faults, gaps: warnings, is_unwatched, ..Health::default() })
    }

    fn look_at_arithmetic(&mut self, side: &Side) -> Result<Health> {
        let assignment = side.assignment(&self.exhibit.capture, &self.exhibit.rules)?;
        let mut health = Health::default();
        match self.lane.perform(&ScrutinyTask { assignment, variant: Variant::default(), runs: true })? {
            Ok(found) => health.undefined.extend(found.liberties.into_iter().map(|liberty| liberty.what)),
            Err(error) => health.add_gap(not_checked(&["arithmetic"], error)),
        }
        Ok(health)
    }

    fn confirm_the_failure(&mut self, health: &mut Health) -> Result<()> {
        let Exhibit { capture, actual, rules, .. } = self.exhibit;
        self.lane.wait_at_most(Duration::MAX);
        if self.case.kind() == FailureKind::Hang {
            let outcome = self.lane.run(&self.case.failing, capture, false)?;
            health.is_only_slow = !outcome.is_err_and(|breakdown| breakdown.kind == FailureKind::Hang);
        }

        let Some(actual) = actual else { return Ok(()) };
        // That is where `validate --tolerance auto` will measure it.
        let assignment =
            self.case.failing.assignment(&self.case.as_recorded(capture), &rules.with_mode(ToleranceMode::Auto))?;
        match self.lane.perform(&NoiseTask { assignment, actual: PackedCapture::new(actual.clone())? })? {
            Ok(passes) => health.is_rounding = Some(passes),
            Err(error) => health.add_gap(not_checked(&["rounding"], error)),
        }
        Ok(())
    }
}

fn not_checked(checks: &[&str], cause: Error) -> Warning {
    Warning::NotChecked {
        checks: checks.iter().map(|&check| check.into()).collect(),
        cause: in_brief(&cause.to_string()),
    }
}

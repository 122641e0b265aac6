//! Finds what steps have brought into an exhibit that would make its failure our own: undefined behaviour, or rounding.

use super::case::Case;
use super::lane::{Lane, Side, unless_fatal};
use super::tasks::NoiseTask;
use super::trial::{Exhibit, Rejection};
use crate::basics::error::Result;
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
    pub is_rounding: bool,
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
        if self.is_rounding && !before.is_rounding {
            return Some(Rejection::Rounding);
        }
        let is_less_checked = self.unchecked().any(|check| before.unchecked().all(|other| other != check));
        if is_less_checked || (self.is_unwatched && !before.is_unwatched) { Some(Rejection::Unchecked) } else { None }
    }

    fn unchecked(&self) -> impl Iterator<Item = &String> {
        self.gaps.iter().flat_map(|gap| if let Warning::NotChecked { checks, .. } = gap { &checks[..] } else { &[] })
    }

    fn could_not(&mut self, check: &str, cause: impl ToString) {
        self.add_gap(Warning::NotChecked { checks: vec![check.into()], cause: in_brief(&cause.to_string()) });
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
            let may_hang = self.case.kind() == FailureKind::Hang && (place > 0 || self.case.reference.is_none());
            self.lane.wait_at_most(if may_hang { self.exhibit.patience() / 2 } else { Duration::MAX });
            if guard == Guard::Faults {
                let findings = self.check(&side)?;
                let has_bounds = findings.checks.iter().flatten().any(|run| run.check == Check::Bounds);
                health.is_unwatched |= place == 0 && !has_bounds;
                add_findings(findings, health);
            } else {
                self.look_at_arithmetic(&side, health)?;
            }
        }
        Ok(())
    }

    /// The inspector, and the failing side if that may read the source otherwise. Not one on which it does not build.
    fn sides(&self) -> Vec<Side> {
        let Case { failing, reference, .. } = self.case;
        if self.case.kind() == FailureKind::Build {
            return Vec::from_iter(reference.clone());
        }
        let mut sides = vec![self.case.inspector().clone()];
        if self.exhibit.specimen.draft.as_ref().is_none_or(|draft| draft.condition().is_some()) {
            let other = if sides[0].is_same(failing) { reference.as_ref() } else { Some(failing) };
            sides.extend(other.filter(|side| !side.is_simulated()).cloned());
        }
        sides
    }

    fn check(&mut self, side: &Side) -> Result<Findings> {
        let assignment = side.assignment(&self.exhibit.capture, &self.exhibit.rules)?;
        let Lane { worker, checker, .. } = &mut *self.lane;
        let findings =
            Findings::or_error(unless_fatal(checker.check(worker, &assignment, &Variant::default()).outcome)?);
        // A check takes the end of the budget for a failure of its own.
        self.lane.worker.check_time()?;
        Ok(findings)
    }

    fn look_at_arithmetic(&mut self, side: &Side, health: &mut Health) -> Result<()> {
        let assignment = side.assignment(&self.exhibit.capture, &self.exhibit.rules)?;
        match self.lane.perform(&ScrutinyTask { assignment, variant: Variant::default(), runs: true })? {
            Ok(found) => health.undefined.extend(found.liberties.into_iter().map(|liberty| liberty.what)),
            Err(error) => health.could_not("arithmetic", error),
        }
        Ok(())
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
            Ok(passes) => health.is_rounding = passes,
            Err(error) => health.could_not("rounding", error),
        }
        Ok(())
    }
}

fn add_findings(findings: Findings, health: &mut Health) {
    let is_ours = |fault: &Fault| fault.is_undefined() || fault.kind == FaultKind::Nan;
    for fault in findings.faults.into_iter().filter(is_ours) {
        if !fault.is_among(&health.faults) {
            health.faults.push(fault);
        }
    }
    for gap in findings.warnings.into_iter().filter(|warning| matches!(warning, Warning::NotChecked { .. })) {
        health.add_gap(gap);
    }
    if let Some(error) = findings.error {
        let checks = Check::ALL.map(|check| check.name().into()).into();
        health.add_gap(Warning::NotChecked { checks, cause: in_brief(&error.to_string()) });
    }
}

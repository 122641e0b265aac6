//! Runs a specimen, to see whether it still fails in the same way.

use super::case::{Case, Symptom};
use super::lane::{Lane, Run};
use super::margin::Margin;
use super::specimen::{Specimen, fingerprint};
use super::tasks::LintTask;
use crate::basics::error::Result;
use crate::operations::check::glance;
use crate::results::arg::ArgResult;
use crate::results::fault::FaultKind;
use crate::results::reduction::FailureKind;
use crate::rules::criteria::Rules;
use clreplay_format::{Capture, Code, Hash, Source};
use clreplay_instrument::Strictness;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

/// A specimen gets this long, and this many times what its predecessor took.
const PATIENCE: (Duration, u32) = (Duration::from_secs(5), 5);
/// Each step that keeps a hang has to wait for it. An audit waits for the whole time-out.
const PATIENCE_WITH_A_HANG: (Duration, u32) = (Duration::from_secs(1), 2);
/// A glance gets this long, and this many times what the trial before it took.
const GLANCE: (Duration, u32) = (Duration::from_secs(1), 3);

/// A specimen that fails as it should.
pub(super) struct Exhibit {
    pub specimen: Specimen,
    /// As it runs, with the outputs that are expected of it if any are known.
    pub capture: Capture,
    /// With the outputs of the failing side, if those differ.
    pub actual: Option<Capture>,
    pub rules: Rules,
    pub symptoms: Vec<String>,
    pub fingerprint: Hash,
    /// What a glance has shown in it, if it has had one.
    pub glimpsed: Option<BTreeSet<FaultKind>>,
    /// About how long a run of it takes.
    pub time: Duration,
}

impl Exhibit {
    pub(super) fn patience(&self) -> Duration {
        PATIENCE.0 + PATIENCE.1 * self.time
    }
}

/// Why a specimen is no exhibit, or an exhibit fails its audit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Rejection {
    /// clang or the reference does not take it.
    Invalid,
    Passes,
    FailsOtherwise,
    Rounding,
    Fault(FaultKind),
    UndefinedArithmetic,
    /// A guard that could run on its predecessor cannot run on it.
    Unchecked,
}

impl Rejection {
    pub(super) fn name(self) -> String {
        let name = match self {
            Self::Invalid => "invalid",
            Self::Passes => "passes",
            Self::FailsOtherwise => "fails_otherwise",
            Self::Rounding => "rounding",
            Self::Fault(kind) => &kind.words().replace(' ', "_").to_lowercase(),
            Self::UndefinedArithmetic => "undefined_arithmetic",
            Self::Unchecked => "unchecked",
        };
        name.into()
    }
}

pub(super) type Verdict<T> = std::result::Result<T, Rejection>;

/// Whether clang takes each reading of a specimen's draft. `capture` is that specimen as it runs.
pub(super) fn passes_lint(
    lane: &mut Lane,
    case: &Case,
    specimen: &Specimen,
    capture: &Capture,
    strictness: Strictness,
) -> Result<bool> {
    let texts = specimen.draft.iter().flat_map(|draft| draft.readings()).collect();
    let task = LintTask { program: case.failing.program(capture)?, texts, strictness };
    Ok(lane.perform(&task)?.unwrap_or(false))
}

pub(super) struct Trial<'a> {
    pub lane: &'a mut Lane,
    pub case: &'a Case,
    /// What the specimen was made of. None for the dispatch itself.
    pub base: Option<&'a Exhibit>,
    /// About how long a run of it will take.
    pub time: Duration,
}

impl Trial<'_> {
    /// `capture` is the specimen as it runs.
    pub(super) fn judge(mut self, specimen: Specimen, capture: Capture) -> Result<Verdict<Exhibit>> {
        if self.has_lost_its_condition(&specimen) {
            return Ok(Err(Rejection::Passes));
        }
        let program = capture.dispatch.program.identity();
        if let Some(strictness) = specimen.strictness
            && self.base.is_some_and(|base| base.capture.dispatch.program.identity() != program)
            && !passes_lint(self.lane, self.case, &specimen, &capture, strictness)?
        {
            return Ok(Err(Rejection::Invalid));
        }

        let mut exhibit = Exhibit {
            rules: self.case.rules.for_part_of(&self.case.launch, &specimen.kept_args()),
            fingerprint: fingerprint(&capture.dispatch),
            specimen,
            capture,
            actual: None,
            symptoms: Vec::new(),
            glimpsed: None,
            // A build that is kept makes one run quick, and says little of the next.
            time: self.time / 2,
        };
        let start = Instant::now();
        let mut verdict = match &self.case.symptom {
            Symptom::Differs { args, margin } => self.show_a_difference(&mut exhibit, args, *margin)?,
            _ => self.show_a_breakdown(&mut exhibit)?,
        };
        if verdict.is_ok() {
            verdict = self.glance_at(&mut exhibit, start.elapsed())?;
        }
        exhibit.specimen.take_types(&exhibit.capture.dispatch.launch.args);
        Ok(verdict.map(|()| exhibit))
    }

    /// Undefined behaviour often looks like the failure. Most of it shows here, for far less than an audit that fails.
    fn glance_at(&mut self, exhibit: &mut Exhibit, trial_time: Duration) -> Result<Verdict<()>> {
        let never_ends = self.case.kind() == FailureKind::Hang && self.case.reference.is_none();
        let Some(draft) = exhibit.specimen.draft.as_ref().filter(|_| !never_ends) else { return Ok(Ok(())) };
        // Oclgrind has macros of its own, and may not get through what fails.
        let mut readings = draft.readings();
        let text = if self.case.kind() == FailureKind::Differs {
            readings.swap_remove(0)
        } else {
            readings.pop().unwrap_or_default()
        };
        let mut capture = exhibit.capture.clone();
        capture.dispatch.program.code = Code::Source(Source::new(text.into()));

        self.lane.wait_at_most(GLANCE.0 + GLANCE.1 * trial_time);
        let assignment = self.case.failing.assignment(&capture, &exhibit.rules)?;
        exhibit.glimpsed = glance(&self.lane.worker, assignment, &capture.dispatch.launch)?;

        let before = self.base.and_then(|base| base.glimpsed.as_ref());
        let new = exhibit.glimpsed.as_ref().zip(before).and_then(|(now, before)| now.difference(before).next());
        Ok(new.map_or(Ok(()), |&kind| Err(Rejection::Fault(kind))))
    }

    /// A draft has a conditional only if the failure went with it. Without that, any failure is another one.
    fn has_lost_its_condition(&self, specimen: &Specimen) -> bool {
        let has_one = |specimen: &Specimen| specimen.draft.as_ref().is_some_and(|draft| draft.condition().is_some());
        let was_needed =
            self.case.kind() == FailureKind::Differs && self.base.is_some_and(|base| has_one(&base.specimen));
        was_needed && !has_one(specimen)
    }

    fn wait(&mut self, (least, factor): (Duration, u32)) {
        self.lane.wait_at_most(least + factor * self.time);
    }

    /// Gives an exhibit the outputs of the reference, if there is one.
    fn expect_outputs(&mut self, exhibit: &mut Exhibit) -> Result<Verdict<()>> {
        let Some(reference) = &self.case.reference else { return Ok(Ok(())) };
        self.wait(PATIENCE);
        match self.lane.run(reference, &exhibit.capture, self.case.kind() == FailureKind::OutOfBounds)? {
            Ok(Run { capture, overruns, time }) if overruns.is_empty() => {
                exhibit.capture = capture;
                exhibit.time = exhibit.time.max(time);
                Ok(Ok(()))
            }
            _ => Ok(Err(Rejection::Invalid)),
        }
    }

    fn show_a_difference(
        &mut self,
        exhibit: &mut Exhibit,
        args: &[Option<usize>],
        margin: Margin,
    ) -> Result<Verdict<()>> {
        if let Err(rejection) = self.expect_outputs(exhibit)? {
            return Ok(Err(rejection));
        }
        let kept = exhibit.specimen.kept_args();
        self.wait(PATIENCE);

        for _ in 0..self.case.runs {
            let Ok(run) = self.lane.run(&self.case.failing, &exhibit.capture, false)? else {
                return Ok(Err(Rejection::FailsOtherwise));
            };
            let Ok(differences) = margin.differences(&exhibit.capture, &run.capture, &exhibit.rules) else {
                // A rule names a type that is gone.
                return Ok(Err(Rejection::Invalid));
            };
            if differences.is_empty() {
                continue;
            }

            let is_the_same = differences.iter().any(|arg| args.contains(&arg.index.map(|index| kept[index])));
            exhibit.symptoms = differences.iter().flat_map(ArgResult::symptoms).collect();
            exhibit.time = exhibit.time.max(run.time);
            exhibit.actual = Some(run.capture);
            let is_valid =
                !self.case.needs_recorded_outputs() || self.base.is_none_or(|base| has_the_same_errors(base, exhibit));
            return Ok(if is_the_same && is_valid { Ok(()) } else { Err(Rejection::FailsOtherwise) });
        }
        Ok(Err(Rejection::Passes))
    }

    fn show_a_breakdown(&mut self, exhibit: &mut Exhibit) -> Result<Verdict<()>> {
        let case = self.case;
        self.wait(if case.kind() == FailureKind::Hang { PATIENCE_WITH_A_HANG } else { PATIENCE });
        for _ in 0..case.runs {
            let outcome = self.lane.run(&case.failing, &exhibit.capture, case.kind() == FailureKind::OutOfBounds)?;
            exhibit.symptoms.push(match (outcome, &case.symptom) {
                (Ok(run), _) if run.overruns.is_empty() => continue,
                (Ok(_), Symptom::Overruns) => "the kernel writes outside a buffer, which --guard shows".into(),
                (Err(breakdown), Symptom::BreaksDown(original)) if breakdown.is_like(original) => breakdown.in_words(),
                _ => return Ok(Err(Rejection::FailsOtherwise)),
            });
            return self.expect_outputs(exhibit);
        }
        Ok(Err(Rejection::Passes))
    }
}

/// A step that leaves the recorded outputs valid changes no result, so the same numbers must differ.
fn has_the_same_errors(base: &Exhibit, exhibit: &Exhibit) -> bool {
    base.symptoms == exhibit.symptoms
}

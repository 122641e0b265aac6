//! Differences that are no fault: rounding, and the order of atomics.

use super::case::Case;
use super::lab::Lab;
use super::trial::{Outcome, Trial};
use crate::results::cause::{Cause, CauseKind};
use crate::rules::allowance::ToleranceMode;
use crate::rules::criteria::Criteria;

/// What has made a failing dispatch pass.
pub(super) enum Excuse {
    Rounding(Cause),
    /// Noise that would excuse gross errors too.
    WideNoise(Cause),
    Order(Cause),
}

impl Excuse {
    pub(super) fn into_cause(self) -> Cause {
        let (Self::Rounding(cause) | Self::WideNoise(cause) | Self::Order(cause)) = self;
        cause
    }
}

/// Tries ever more lenient rules. If none passes, the lab keeps the last, so that what is harmless misleads no later
/// experiment.
pub(super) fn excuse(lab: &mut Lab, case: &mut Case) -> Option<Excuse> {
    lab.rules = lab.rules.with_mode(ToleranceMode::Auto);
    let has_atomics = case.order_matters();
    if has_atomics {
        lab.rules = lab.rules.overruled_by(Criteria { nondeterministic: Some(true), ..Criteria::default() });
    }
    // Without atomics, nothing harmless changes from run to run.
    let is_worth_trying = case.failure.has_outputs() && (has_atomics || case.is_steady());

    if is_worth_trying {
        let trial = lab.trial("with --tolerance auto", &case.setup, case.runs);
        if trial.passes() && !lab.unmeasured.contains_key(&lab.here) {
            return Some(within_noise(case, &trial));
        }
        // Its mismatches are those beyond rounding.
        if trial.outcome == Outcome::Differs && case.failure.outcome == Outcome::Differs {
            case.failure = trial;
        }
    }
    if !has_atomics {
        return None;
    }

    lab.rules = lab.rules.overruled_by(Criteria { unordered: Some(true), ..Criteria::default() });
    if !is_worth_trying || !lab.trial("with every argument --unordered", &case.setup, case.runs).passes() {
        return None;
    }
    let flags: Vec<_> = case.failure.failing().map(|arg| arg.name.as_str()).collect();
    let message = format!(
        "the outputs are the same values in another order, which atomics decide; if that is meant, say --unordered {}",
        flags.join(",")
    );
    Some(Excuse::Order(case.blame_order(&message)))
}

fn within_noise(case: &Case, trial: &Trial) -> Excuse {
    // The capture is one more run, if nothing has changed.
    let is_as_captured =
        trial.findings.program_changed == Some(false) && case.setup.work() == case.setup.stored.dispatch.launch.work;
    if !case.is_steady() || (case.order_matters() && case.is_at_home() && is_as_captured) {
        return Excuse::Order(case.blame_order(
            "atomics add in another order in each run, and the results differ by rounding alone; \
             say `nondeterministic = true` in clreplay.toml, with --tolerance auto",
        ));
    }

    let worst = trial.findings.args.iter().filter_map(|arg| arg.noise?.times).fold(0.0, f64::max);
    let message =
        format!("the worst difference is {worst:.2} times this kernel's rounding noise, so --tolerance auto passes it");
    let cause = Cause::new(CauseKind::Rounding, message);
    if trial.has_wide_noise() {
        return Excuse::WideNoise(cause.and("that noise is so wide that it would excuse gross errors too"));
    }
    Excuse::Rounding(cause)
}
